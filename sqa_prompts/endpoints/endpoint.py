"""What every endpoint can do."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from statistics import fmean
from typing import Any, Literal, NamedTuple, Self, TypeVar

from rcd_io.errors import InputError
from sqa_prompts.prompts import Constraint, Message
from sqa_prompts.prompts.response import without_thinking

# One call to a model, the same for every endpoint.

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


# How a call ended.

Status = Literal["ok", "cut_off", "filtered", "too_long", "failed"]

TOP_LOGPROBS = 20  # the most that OpenAI and vLLM give by default


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class Reply:
    """Only an `ok` reply holds a whole response; any other says why not in `error`."""

    status: Status
    text: str = ""
    _: KW_ONLY
    logprobs: Sequence[tuple[str, float]] | None = None  # (token, log probability)
    usage: Usage | None = None
    sent: Mapping[str, Any] = field(default_factory=dict)  # the settings really sent
    notes: Sequence[str] = ()  # what differs from the request, and why
    error: str | None = None
    # The completion's `model` and `system_fingerprint`, where the server gives them.
    served_by: Mapping[str, str] = field(default_factory=dict)
    # Of the request's `choices`, as the response's first token; their sum is at most 1.
    probabilities: Mapping[str, float] | None = None


def choice_probabilities(
    likeliest: Iterable[tuple[str, float]], choices: Sequence[str]
) -> dict[str, float]:
    """Add up the (token, log probability) pairs that start each choice, in any letter case."""
    found = dict.fromkeys(choices, 0.0)
    for token, logprob in likeliest:
        text = token.strip().lower()
        started = [each for each in choices if text and each.lower().startswith(text)]
        # One letter, such as the "N" of "No", starts too many other words.
        if len(started) == 1 and len(text) >= min(len(started[0]), 3):
            found[started[0]] += math.exp(min(logprob, 0))
    return found


def read_finish(reason: str | None) -> tuple[Status, str | None]:
    """The status and error that OpenAI's `finish_reason` stands for."""
    if not reason:
        return "failed", "the response has no finish_reason, so it may be incomplete"
    if reason == "content_filter":
        return "filtered", "a content filter blocked the response"
    if reason in ("length", "max_tokens", "model_length"):
        return "cut_off", "the response was cut off at the token limit"
    if reason in ("error", "abort", "repetition", "insufficient_system_resource"):
        return "failed", f"the engine gave up on the response (finish_reason {reason})"
    return "ok", None


Tag = TypeVar("Tag")


class EndpointError(InputError):
    """No call can succeed until the user acts: a wrong address, a bad key, an empty quota."""


class TokenCount(NamedTuple):
    tokens: int
    exact: bool


class Endpoint(ABC):
    """Use it in a `with` block. Weights are loaded at the first call, not on opening."""

    model: str
    engine: str
    concurrency: int  # how many calls it is worth having in flight

    @property
    @abstractmethod
    def identity(self) -> dict[str, str]:
        """All that is known of which model answers, for keys of saved replies. Holds no secret."""

    @property
    def enforces_lines(self) -> bool:
        """Whether a constraint keeps the prompt's own format, rather than turning it into JSON."""
        return True

    @property
    def can_guard(self) -> bool:
        """Whether the plugin is there to apply a request's `guard`."""
        return False

    @abstractmethod
    def check(self, request: Request) -> None:
        """Raise InputError if a setting of `request` cannot be applied here."""

    @abstractmethod
    def store_identity(self, store: str) -> str:
        """Changes when a store that `check` has passed is rebuilt; for keys of saved replies."""

    @abstractmethod
    def count_tokens(self, messages: Sequence[Message]) -> TokenCount:
        """The length of a prompt, without generating."""

    @abstractmethod
    def stream(self, calls: Iterable[tuple[Tag, Request]]) -> Iterator[tuple[Tag, Reply]]:
        """Yield one reply for each call, as it finishes.

        `calls` is read in the caller's thread, at most `concurrency` ahead of the replies taken.
        A call that fails is a Reply; only what would fail every call raises.
        """

    def complete(self, request: Request) -> Reply:
        """Make one call. Several threads may do so at once."""
        [(_, reply)] = self.stream([(None, request)])
        return reply

    @abstractmethod
    def close(self) -> None:
        """Free connections or weights."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


# The last look at a reply, the same for every engine.

FORMAT_BROKEN = "the response does not keep the constrained format"


def review(reply: Reply, request: Request) -> Reply:
    if reply.probabilities and reply.status == "cut_off":  # only the first token was wanted
        return replace(reply, status="ok", error=None)
    if reply.status != "ok":
        return reply
    text = without_thinking(reply.text)
    if not text:
        return replace(reply, status="failed", error="the response is empty, or only thinking")
    if (constraint := request.constraint) is None:
        return reply
    if text.startswith("{") or re.fullmatch(constraint.regex, text):
        notes = [
            f"the {label.lower()} was ended at the bound of {constraint.max_chars} characters"
            for label in constraint.clipped(text)
        ]
    else:
        notes = [FORMAT_BROKEN]
    return replace(reply, notes=(*reply.notes, *notes))


# A confidence that the model does not have to put into words.

# Servers spell spaces and parts of characters in different ways, so only letters and digits are
# compared: all of them if that finds the answer, else those in ASCII.
_IGNORED = (re.compile(r"[\W_]+"), re.compile(r"[^A-Za-z0-9]+"))
_PREAMBLE = re.compile(r"(?s:.*</think>)?(?:[\W\d]{0,12}answer\W{0,3}:)?", re.IGNORECASE)


def logprob_confidence(answer: str, tokens: Sequence[tuple[str, float]]) -> float | None:
    """The geometric mean probability of the answer's tokens, from 0 to 100; None if not found."""
    text = "".join(token for token, _ in tokens)
    preamble = match[0] if (match := _PREAMBLE.match(text)) else ""
    for ignored in _IGNORED:
        wanted = ignored.sub("", answer)
        start = ignored.sub("", text).find(wanted, len(ignored.sub("", preamble)))
        if not wanted or start < 0:
            continue
        inside, at = [], 0
        for token, logprob in tokens:
            before, at = at, at + len(ignored.sub("", token))
            if at > start and before < start + len(wanted):
                inside.append(logprob)
        return 100 * math.exp(min(0.0, fmean(inside)))
    return None
