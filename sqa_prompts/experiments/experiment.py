"""An experiment as its YAML file states it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WrapValidator,
    model_validator,
)

from sqa_prompts.endpoints import EndpointSpec

DEFAULT_METRICS = ["correct", "check", "keyword", "bleu", "rouge_l"]


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def _rejoined(parts: list[str]) -> list[str]:
    """In a list between [ ], YAML cuts a method at each of its commas."""
    methods: list[str] = []
    for part in parts:
        if methods and methods[-1].count("(") > methods[-1].count(")") and len(methods[-1]) < 2000:
            methods[-1] += f",{part}"
        else:
            methods.append(part)
    return methods


def _metric_name(name: str) -> str:
    return name if ":" in name else name.lower().replace("-", "_")  # ROUGE-L


def _refuse_yes_no(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


def _name_the_choices(value: Any, validate: Callable[[Any], Any]) -> Any:
    try:
        return validate(value)
    except ValueError:
        raise ValueError("Input should be true, false or auto") from None


Whole = Annotated[int, BeforeValidator(_refuse_yes_no)]
Number = Annotated[float, BeforeValidator(_refuse_yes_no)]
Switch = Annotated[bool | Literal["auto"], WrapValidator(_name_the_choices)]
Location = Annotated[str, AfterValidator(os.path.expanduser)]
Metric = Annotated[str, AfterValidator(_metric_name)]
Paths = Annotated[list[Location], BeforeValidator(_listed)]
Names = Annotated[list[str], BeforeValidator(_listed), Field(min_length=1)]
Metrics = Annotated[list[Metric], BeforeValidator(_listed), Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        hide_input_in_errors=True,
    )


class Decoding(Section):
    """A setting that is written down is applied or refused. A default yields to the endpoint."""

    temperature: Number | None = 0.7
    max_tokens: Whole | None = None
    # Not sent by default: a seeded prompt that is prefilled in chunks kills vLLM 0.32 on a CPU.
    seed: Whole | None = None
    logprobs: bool = True
    constrained: Switch = False  # "auto": where the endpoint can, as `ask` does
    max_chars: Whole = 400
    guard: Switch = False
    store: Location | None = None
    alpha: Number | None = None
    tau: Number | None = None
    top_n: Whole | None = None
    mode: str | None = None
    weighting: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_name_means_defaults(cls, stated: Any) -> Any:
        return {} if stated is None else stated

    @model_validator(mode="after")
    def _refuse_idle_bound(self) -> Self:
        if self.demands("max_chars") and not self.constrained:
            raise ValueError("max_chars does nothing without constrained: true")
        return self

    def demands(self, setting: str) -> bool:
        value = getattr(self, setting)
        is_open = value is None or value is False or value == "auto"
        return setting in self.model_fields_set and not is_open


class Judge(Section):
    endpoint: EndpointSpec
    graded: bool = False
    constrained: bool = False


class Threshold(Section):
    """Holds for every arm, or for those of the named endpoint, method and decoding."""

    metric: Metric
    at_least: Number | None = None
    at_most: Number | None = None
    scored: Number = Field(0.9, ge=0, le=1)  # the least share of replies that have a score
    endpoint: str | None = None
    method: str | None = None
    decoding: str | None = None

    @model_validator(mode="after")
    def _need_a_bound(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("a threshold needs at_least or at_most")
        return self


class Experiment(Section):
    """Endpoints × methods × decodings × repeats, over one dataset."""

    dataset: Location
    columns: dict[str, Names] = {}
    index: Location | None = None  # with one of these two, passages are searched for as `ask` does
    docs: Paths = []
    rows: Whole | None = Field(None, ge=1)
    seed: Whole = 0
    endpoints: dict[str, EndpointSpec] = Field(
        {"default": EndpointSpec.model_validate({})}, min_length=1
    )
    methods: Annotated[Names, AfterValidator(_rejoined)]
    ask: bool = False  # answer by the procedure of `sqa ask`, and not with one call
    meaning: bool | str = True  # as for `ask`
    library: Location | None = None
    decodings: dict[str, Decoding] = Field({"plain": Decoding()}, min_length=1)
    repeats: Whole = Field(1, ge=1, le=1000)
    metrics: Metrics = DEFAULT_METRICS  # the first one ranks
    words: Paths = []  # for the check and the guard
    keywords: Location | None = None
    judge: Judge | None = None
    gate: Annotated[list[Threshold], BeforeValidator(_listed)] = []
    folder: Path = Path()  # where relative paths start

    @model_validator(mode="before")
    @classmethod
    def _add_judge_to_default_metrics(cls, stated: Any) -> Any:
        if isinstance(stated, dict) and stated.get("judge") and "metrics" not in stated:
            return stated | {"metrics": [*DEFAULT_METRICS, "judge"]}
        return stated

    @model_validator(mode="after")
    def _refuse_two_sources(self) -> Self:
        if self.index is not None and self.docs:
            raise ValueError("give either an index or docs")
        return self

    @model_validator(mode="after")
    def _refuse_idle_meaning(self) -> Self:
        if self.meaning is not True and not self.ask:
            raise ValueError("meaning does nothing without --preset ask, or ask: true")
        return self

    @model_validator(mode="after")
    def _pair_judge_and_metric(self) -> Self:
        if "judge" in self.metrics and self.judge is None:
            raise ValueError("the judge metric needs a judge section that names its endpoint")
        if "judge" not in self.metrics and self.judge is not None:
            raise ValueError("the judge section does nothing unless judge is among the metrics")
        return self
