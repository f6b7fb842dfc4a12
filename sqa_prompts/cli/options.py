"""Options that several commands share."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from rcd_io.errors import InputError

if TYPE_CHECKING:
    from sqa_prompts.endpoints import EndpointSpec


def _refuse_paths(passages: list[str] | None) -> list[str] | None:
    """Refuse a path, which would otherwise be read as the text of a rule."""
    for passage in passages or ():
        if os.path.exists(passage):  # noqa: PTH110 (Path.exists raises on a long text)
            raise InputError(
                f"--passage takes a rule's text, and {passage} is a file or folder; "
                "`sqa ask --docs` and `sqa search --docs` read those"
            )
    return passages


LibraryFolder = Annotated[
    Path | None,
    Option(
        "--library", metavar="DIR", help="A folder with your own fragments, role and vocabulary."
    ),
]
Passages = Annotated[
    list[str] | None,
    Option(
        "--passage",
        metavar="TEXT",
        callback=_refuse_paths,
        help="A rule's text; repeat for several.",
    ),
]
AnsweringMethod = Annotated[
    str | None,
    Option(
        "--method",
        metavar="METHOD",
        help="A method in the paper's notation. Default: M((Pssg),(R_Ans)).",
    ),
]
Words = Annotated[
    list[Path] | None,
    Option("--words", metavar="FILE", help="Your own word lists, added to the built-in ones."),
]
Methods = Annotated[
    list[str] | None,
    Option("--method", metavar="METHOD", help="In the paper's notation. Repeat for several."),
]
Rows = Annotated[
    int | None,
    Option("--rows", metavar="N", help="Use a sample, spread over group and question type."),
]
Seed = Annotated[int | None, Option("--seed", metavar="N", help="Chooses the sample. Default: 0.")]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="OURS=YOURS",
        help="Which of your columns holds a part, as in question=Frage. Repeat for several.",
    ),
]
Constrained = Annotated[
    bool | None,
    Option(
        "--constrained/--no-constrained",
        help="Have the engine enforce the format; small models need it.",
        show_default=False,
    ),
]
MaxTokens = Annotated[
    int | None, Option("--max-tokens", metavar="N", help="The longest response, thinking included.")
]
Meaning = Annotated[
    bool,
    Option(
        "--meaning/--no-meaning",
        help="Check the answer's meaning with an entailment model, as well as its force.",
    ),
]
SavedIndex = Annotated[
    Path | None, Option(metavar="DIR", help="An index that `sqa index` has made.")
]
Json = Annotated[bool, Option("--json", help="Print JSON only.")]


def question_and_docs(arguments: list[str], docs: list[str]) -> tuple[str | None, list[str]]:
    """Separate the question from the paths. `--docs a.pdf b.pdf` parses b.pdf as an argument."""
    more = [each for each in arguments if docs and os.path.exists(each)]  # noqa: PTH110
    texts = [each for each in arguments if each not in more]
    if len(texts) > 1:
        named = " nor ".join(map(repr, texts[:4]))
        cause = f"neither {named} is a file or folder" if docs else "put the question in quotes"
        raise InputError(f"got {len(texts)} arguments for one question; {cause}")
    return (texts[0] if texts else None), [*docs, *more]


def columns(pairs: list[str] | None) -> dict[str, list[str]]:
    """Parse the values of `--column`."""
    mapped: dict[str, list[str]] = {}
    for pair in pairs or ():
        ours, _, theirs = map(str.strip, pair.partition("="))
        if not (ours and theirs):
            raise InputError(f"--column takes OURS=YOURS, as in question=Frage, not {pair!r}")
        mapped.setdefault(ours, []).append(theirs)
    return mapped


# Groups of options. A command that takes one of these dataclasses gets a flag for each field.


def _endpoint(flag: str, metavar: str | None, help: str, **more: Any) -> Any:
    return Option(flag, metavar=metavar, help=help, rich_help_panel="Endpoint", **more)


def _shaping(flag: str, metavar: str, help: str) -> Any:
    return Option(flag, metavar=metavar, help=help, rich_help_panel="Store")


@dataclass(frozen=True)
class EndpointOptions:
    """The fields have the same names as those of `EndpointSpec`."""

    model: Annotated[
        str | None,
        _endpoint(
            "--model",
            "NAME",
            "A Hugging Face name or a folder; with --base-url, the server's name for the model. "
            "Default: the server's only model, or SmolLM3-3B in this process.",
        ),
    ] = None
    base_url: Annotated[
        str | None,
        _endpoint(
            "--base-url",
            "URL",
            "An OpenAI-compatible server, or an Azure address as the portal shows it.",
            envvar="OPENAI_BASE_URL",
        ),
    ] = None
    engine: Annotated[
        str | None,
        _endpoint(
            "--engine",
            "NAME",
            "In this process: transformers (default) or vllm. With --base-url it is detected: "
            "vllm, llama.cpp, ollama, openai or azure.",
        ),
    ] = None
    api_key_env: Annotated[
        str | None,
        _endpoint(
            "--api-key-env",
            "VARIABLE",
            "The environment variable that holds the key. Default: OPENAI_API_KEY for OpenAI or "
            "the server in OPENAI_BASE_URL, AZURE_OPENAI_API_KEY for Azure, and no key for others.",
        ),
    ] = None
    entra: Annotated[
        bool | None, _endpoint("--entra", None, "Sign in to Azure with Microsoft Entra ID.")
    ] = None
    concurrency: Annotated[
        int | None, _endpoint("--concurrency", "N", "Calls in flight, or rows in a batch.")
    ] = None
    timeout: Annotated[
        float | None,
        _endpoint(
            "--timeout",
            "SECONDS",
            "How long to wait for a server's reply. A call that times out is tried once more. "
            "Default: 600.",
        ),
    ] = None
    retries: Annotated[
        int | None,
        _endpoint("--retries", "N", "Retries after a server's temporary error. Default: 8."),
    ] = None

    def spec(self) -> "EndpointSpec":
        from pydantic import ValidationError

        from sqa_prompts.endpoints import EndpointSpec

        try:
            return EndpointSpec(**given(**asdict(self)))
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f"--{name}: ".replace("_", "-") for name in first["loc"][:1])
            raise InputError(where + first["msg"].removeprefix("Value error, ")) from None


@dataclass(frozen=True)
class StoreOptions:
    """The fields have the same names as those of `Request`."""

    store: Annotated[
        str | None,
        _shaping(
            "--store",
            "STORE",
            "Shape decoding with a store: its name on a server, its path in this process.",
        ),
    ] = None
    alpha: Annotated[float | None, _shaping("--alpha", "A", "Its strength. Default: 0.5.")] = None
    tau: Annotated[
        float | None, _shaping("--tau", "T", "The least similarity that counts. Default: 0.7.")
    ] = None
    top_n: Annotated[
        int | None, _shaping("--top-n", "N", "The most neighbours used. Default: all.")
    ] = None
    mode: Annotated[
        str | None,
        _shaping("--mode", "NAME", "How to mix: linear (default), delta or prob_interp."),
    ] = None
    weighting: Annotated[
        str | None,
        _shaping("--weighting", "NAME", "Weights: similarity (default), uniform or softmax."),
    ] = None


def given(**values: Any) -> dict[str, Any]:
    """Return only the options that the user gave."""
    return {name: value for name, value in values.items() if value not in (None, {}, [])}
