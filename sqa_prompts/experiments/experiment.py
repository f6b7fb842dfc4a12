"""The settings of an experiment, read from a YAML file or made from a preset."""

import os
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WrapValidator,
    model_validator,
)

from rcd_io.errors import InputError
from rcd_io.files import is_pipe
from rcd_io.text import read_packaged, read_settings
from sqa_prompts.answers.answer import DEFAULT_METHOD
from sqa_prompts.answers.asking import DEFAULT_MAX_CHARS
from sqa_prompts.endpoints import EndpointSpec

DEFAULT_METRICS = ["correct", "check", "keyword", "bleu", "rouge_l"]
_NOT_AN_EXPERIMENT = "is not an experiment file; to run a dataset, add --preset rq1 or --method"


# Field types that accept YAML as people write it.


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def _rejoin_methods(parts: list[str]) -> list[str]:
    """Join methods again that YAML split at their commas, as it does in a list between [ ]."""
    methods: list[str] = []
    for part in parts:
        if methods and methods[-1].count("(") > methods[-1].count(")") and len(methods[-1]) < 2000:
            methods[-1] += f",{part}"
        else:
            methods.append(part)
    return methods


def _metric_name(name: str) -> str:
    return name if ":" in name else name.lower().replace("-", "_")  # ROUGE-L is rouge_l


def _refuse_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


def _switch(value: Any, validate: Callable[[Any], Any]) -> Any:
    try:
        return validate(value)
    except ValueError:
        raise ValueError("Input should be true, false or auto") from None


Integer = Annotated[int, BeforeValidator(_refuse_bool)]
Number = Annotated[float, BeforeValidator(_refuse_bool)]
Switch = Annotated[bool | Literal["auto"], WrapValidator(_switch)]
Location = Annotated[str, AfterValidator(os.path.expanduser)]
Metric = Annotated[str, AfterValidator(_metric_name)]
Paths = Annotated[list[Location], BeforeValidator(_as_list)]
Names = Annotated[list[str], BeforeValidator(_as_list), Field(min_length=1)]
Metrics = Annotated[list[Metric], BeforeValidator(_as_list), Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        hide_input_in_errors=True,
    )


class Decoding(Section):
    """How replies are generated.

    If the endpoint cannot apply a setting that the user wrote, the run stops. A default is dropped.
    """

    temperature: Number | None = 0.7
    max_tokens: Integer | None = None
    # Not sent by default: a seeded prompt that is prefilled in chunks kills vLLM 0.32 on a CPU.
    seed: Integer | None = None
    logprobs: bool = True
    constrained: Switch = False  # "auto" is on where the endpoint can apply it, as in `sqa ask`
    max_chars: Integer = 400
    guard: Switch = False
    store: Location | None = None
    alpha: Number | None = None
    tau: Number | None = None
    top_n: Integer | None = None
    mode: str | None = None
    weighting: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _empty_means_defaults(cls, stated: Any) -> Any:
        return {} if stated is None else stated

    @model_validator(mode="after")
    def _check_max_chars(self) -> Self:
        if self.requires("max_chars") and not self.constrained:
            raise ValueError("max_chars does nothing without constrained: true")
        return self

    def requires(self, setting: str) -> bool:
        """Return whether the user wrote this setting, with a value that must be applied."""
        value = getattr(self, setting)
        is_optional = value is None or value is False or value == "auto"
        return setting in self.model_fields_set and not is_optional


class Judge(Section):
    """A second model that scores each answer."""

    endpoint: EndpointSpec
    graded: bool = False
    constrained: bool = False


class Threshold(Section):
    """A condition of the gate, for every arm or for the named endpoint, method and decoding."""

    metric: Metric
    at_least: Number | None = None
    at_most: Number | None = None
    scored: Number = Field(0.9, ge=0, le=1)  # the minimum share of replies that have a score
    endpoint: str | None = None
    method: str | None = None
    decoding: str | None = None

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("a threshold needs at_least or at_most")
        return self


class Experiment(Section):
    """Endpoints × methods × decodings × repeats, over one dataset."""

    dataset: Location
    columns: dict[str, Names] = {}
    index: Location | None = None  # with `index` or `docs`, each row's passages are searched for
    docs: Paths = []
    rows: Integer | None = Field(None, ge=1)
    seed: Integer = 0
    endpoints: dict[str, EndpointSpec] = Field(
        {"default": EndpointSpec.model_validate({})}, min_length=1
    )
    methods: Annotated[Names, AfterValidator(_rejoin_methods)]
    ask: bool = False  # answer by the steps of `sqa ask`, and not with one call
    meaning: bool | str = True  # as for `ask`
    library: Location | None = None
    decodings: dict[str, Decoding] = Field({"plain": Decoding()}, min_length=1)
    repeats: Integer = Field(1, ge=1, le=1000)
    metrics: Metrics = DEFAULT_METRICS  # the first one ranks the arms
    words: Paths = []  # for the check and the guard
    keywords: Location | None = None
    judge: Judge | None = None
    gate: Annotated[list[Threshold], BeforeValidator(_as_list)] = []
    folder: Path = Path()  # where relative paths start

    @model_validator(mode="before")
    @classmethod
    def _add_judge_to_default_metrics(cls, stated: Any) -> Any:
        if isinstance(stated, dict) and stated.get("judge") and "metrics" not in stated:
            return stated | {"metrics": [*DEFAULT_METRICS, "judge"]}
        return stated

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.index is not None and self.docs:
            raise ValueError("give either an index or docs")
        if self.meaning is not True and not self.ask:
            raise ValueError("meaning does nothing without --preset ask, or ask: true")
        if "judge" in self.metrics and self.judge is None:
            raise ValueError("the judge metric needs a judge section that names its endpoint")
        if "judge" not in self.metrics and self.judge is not None:
            raise ValueError("the judge section does nothing unless judge is among the metrics")
        return self


def load_experiment(path: str | os.PathLike[str], **overrides: Any) -> Experiment:
    """Read an experiment file. Each of `overrides` replaces one of its top-level keys."""
    path = Path(path)
    if path.suffix.lower() in (".jsonl", ".csv", ".tsv", ".xlsx") or (
        str(path).partition(":")[0] == "rulebook" and not path.exists()
    ):
        raise InputError(f"{path} {_NOT_AN_EXPERIMENT}")
    stated = read_settings(path)
    if not isinstance(stated, dict):
        raise InputError(f"{path} {'is empty' if stated is None else _NOT_AN_EXPERIMENT}")
    stated = {key: value for key, value in stated.items() if value is not None}
    home = Path() if is_pipe(path) or path.match("/dev/stdin") else path.parent
    if isinstance(folder := stated.get("folder", "."), str):
        stated["folder"] = home / os.path.expanduser(folder)  # noqa: PTH111
    return _validate(stated | overrides, f"{path}: ")


def preset_experiment(
    dataset: str | os.PathLike[str], presets: Sequence[str] | str, **settings: Any
) -> Experiment:
    """Return one experiment with the methods of all the named presets.

    "rq1" to "rq4" and "all" are the paper's studies. "ask" answers as `sqa ask` does.
    `settings` are the keys of an experiment file; their `methods` are added to the presets'.
    """
    known = read_packaged(__file__, "presets.yaml")
    names = [name.lower() for name in ([presets] if isinstance(presets, str) else presets)]
    if unknown := [name for name in names if name not in (*known, "all", "ask")]:
        listed = ", ".join([*known, "all", "ask"])
        raise InputError(f"unknown preset {unknown[0]!r}; the presets are {listed}")
    chosen = [preset for name, preset in known.items() if name in names or "all" in names]
    methods = [method for preset in chosen for method in preset["methods"]]
    stated = {
        "dataset": str(dataset),
        "methods": [*dict.fromkeys(methods), *settings.pop("methods", ())],
        "repeats": max((preset["repeats"] for preset in chosen), default=1),
        "ask": "ask" in names,
    }
    return _validate(stated | settings, "")


def _with_ask_defaults(stated: dict[str, Any]) -> dict[str, Any]:
    """Add the default method and decoding of `sqa ask`. Malformed values are left to validation."""

    def decoding(own: Any) -> Any:
        if not isinstance(own := own or {}, dict):
            return own
        bound = {"max_chars": DEFAULT_MAX_CHARS} if own.get("constrained", True) else {}
        return {"temperature": 0, "constrained": "auto", "guard": "auto", **bound, **own}

    if isinstance(decodings := stated.get("decodings", {"plain": {}}), dict):
        decodings = {name: decoding(own) for name, own in decodings.items()}
    return stated | {"methods": stated.get("methods") or [DEFAULT_METHOD], "decodings": decodings}


def _validate(stated: dict[str, Any], prefix: str) -> Experiment:
    """Return the experiment, or raise InputError with its first problem in one line."""
    if stated.get("ask"):
        stated = _with_ask_defaults(stated)
    try:
        return Experiment.model_validate(stated)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is the better message.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        where = ".".join(str(at + 1 if isinstance(at, int) else at) for at in first["loc"])
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            problem = f"unknown key; {_suggest_key(first['loc'])}"
        elif first["type"] in ("model_type", "dict_type"):
            problem = "expected keys with values, one `key: value` a line"
        raise InputError(f"{prefix}{where}{': ' if where else ''}{problem}") from None


def _suggest_key(location: tuple[int | str, ...]) -> str:
    models: dict[int | str, type[BaseModel]] = {
        "decodings": Decoding,
        "endpoints": EndpointSpec,
        "endpoint": EndpointSpec,
        "gate": Threshold,
        "judge": Judge,
    }
    section = next((models[at] for at in reversed(location[:-1]) if at in models), Experiment)
    keys = list(section.model_fields)
    close = get_close_matches(str(location[-1]).lower(), keys, n=1)
    return f"did you mean {close[0]}?" if close else f"use {', '.join(keys)}"
