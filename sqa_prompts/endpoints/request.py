"""One call to a model, the same for every endpoint."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from rcd_io.errors import InputError
from sqa_prompts.prompts import Constraint, Message

SHAPING = ("alpha", "tau", "top_n", "mode", "weighting")  # the settings of a store


@dataclass(frozen=True)
class Request:
    """None leaves a setting to the endpoint. `dataclasses.asdict` gives JSON-ready values."""

    messages: Sequence[Message]
    _: KW_ONLY
    temperature: float | None = 0.0
    max_tokens: int | None = None
    seed: int | None = None
    logprobs: bool = False
    constraint: Constraint | None = None
    store: str | None = None  # a name on a server, a path in process
    alpha: float | None = None
    tau: float | None = None
    top_n: int | None = None
    mode: str | None = None
    weighting: str | None = None
    guard: str | None = None  # rules, as `guard_rules` writes them
    # Ask for one of these words, and for the probability of each. Their first tokens must differ.
    choices: Sequence[str] | None = None
    thinking: bool | None = None  # False turns it off, where the chat template has that switch

    def __post_init__(self) -> None:
        for name in ("temperature", "alpha", "tau"):
            if (value := getattr(self, name)) is not None and not math.isfinite(value):
                raise InputError(f"{name} must be a finite number, not {value}")
        if self.temperature is not None and self.temperature < 0:
            raise InputError(f"temperature must be 0 or more, not {self.temperature}")
        if self.max_tokens is not None and self.max_tokens < 1:
            raise InputError(f"max_tokens must be 1 or more, not {self.max_tokens}")
        if self.store == "":
            raise InputError("the store's name is empty")
        for name in SHAPING:
            if self.store is None and getattr(self, name) is not None:
                raise InputError(f"{name} does nothing without a store")

    @property
    def xargs(self) -> dict[str, str | float]:
        """The plugin's request parameters."""
        values = {f"rcd_{name}": getattr(self, name) for name in ("store", *SHAPING, "guard")}
        return {name: value for name, value in values.items() if value is not None}
