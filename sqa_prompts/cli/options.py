"""Options that several commands share."""

import os
from pathlib import Path
from typing import Annotated

from typer import Option

from rcd_io.errors import InputError


def _as_text(passages: list[str] | None) -> list[str] | None:
    """A path would be taken for the rule itself, and judged to state no force."""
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
        "--passage", metavar="TEXT", callback=_as_text, help="A rule's text; repeat for several."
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
    Option("--words", metavar="FILE", help="Your own word lists, laid over the built-in ones."),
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
Json = Annotated[bool, Option("--json", help="Print JSON only.")]


def question_and_docs(arguments: list[str], docs: list[str]) -> tuple[str | None, list[str]]:
    """`--docs a.pdf b.pdf` leaves b.pdf among the arguments, before or after the question."""
    more = [each for each in arguments if docs and os.path.exists(each)]  # noqa: PTH110
    texts = [each for each in arguments if each not in more]
    if len(texts) > 1:
        named = " nor ".join(map(repr, texts[:4]))
        cause = f"neither {named} is a file or folder" if docs else "put the question in quotes"
        raise InputError(f"got {len(texts)} arguments for one question; {cause}")
    return (texts[0] if texts else None), [*docs, *more]


def columns(pairs: list[str] | None) -> dict[str, list[str]]:
    mapped: dict[str, list[str]] = {}
    for pair in pairs or ():
        ours, _, theirs = map(str.strip, pair.partition("="))
        if not (ours and theirs):
            raise InputError(f"--column takes OURS=YOURS, as in question=Frage, not {pair!r}")
        mapped.setdefault(ours, []).append(theirs)
    return mapped
