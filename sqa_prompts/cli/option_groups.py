"""Options that go together. A command gets each field as a flag."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from rcd_io.errors import InputError

if TYPE_CHECKING:
    from sqa_prompts.endpoints import EndpointSpec


def _endpoint(flag: str, metavar: str | None, help: str, **more: Any) -> Any:
    return Option(flag, metavar=metavar, help=help, rich_help_panel="Endpoint", **more)


def _shaping(flag: str, metavar: str, help: str) -> Any:
    return Option(flag, metavar=metavar, help=help, rich_help_panel="Store")


@dataclass(frozen=True)
class EndpointOptions:
    """Named after the fields of EndpointSpec."""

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
            "The environment variable that holds the key. "
            "Default: OPENAI_API_KEY, or AZURE_OPENAI_API_KEY on Azure.",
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
        _endpoint("--retries", "N", "Further tries after a server's passing error. Default: 8."),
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
    """Named after the plugin's request parameters."""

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
        _shaping("--weighting", "NAME", "Of neighbours: similarity (default), uniform or softmax."),
    ] = None


def given(**values: Any) -> dict[str, Any]:
    """Without the options that were not typed."""
    return {name: value for name, value in values.items() if value not in (None, {}, [])}
