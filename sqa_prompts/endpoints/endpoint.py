"""The interface that all endpoints share: `EndpointSpec`, `Request`, `Reply` and `Endpoint`."""

import json
import math
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import accumulate
from statistics import fmean
from typing import Any, Literal, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

from rcd_io.errors import InputError
from rcd_io.text import read_packaged
from sqa_prompts.prompts import Constraint, Message
from sqa_prompts.prompts.thinking import find_answer, without_thinking

SHAPING = ("alpha", "tau", "top_n", "mode", "weighting")  # the settings that need a store
TOP_LOGPROBS = 20  # the most that OpenAI and vLLM return by default
FORMAT_BROKEN = "the response does not keep the constrained format"
GUARD_MISSED = "the guard did not act: the response does not start as its rules say"

# Servers write spaces and partial characters differently in their tokens. So an answer is looked
# for first by all its letters and digits, and then by the ASCII ones only.
_IGNORED_IN_TOKENS = (re.compile(r"[\W_]+"), re.compile(r"[^A-Za-z0-9]+"))
_LABEL = re.compile(r"[\W\d]{0,12}answer\W{0,3}:", re.IGNORECASE)
_ONLY_MARKS = re.compile(r"(?:\s|<[^<>]*>|\[[^\[\]]*\])*")

Engine = Literal["auto", "transformers", "vllm", "llama.cpp", "ollama", "openai", "azure"]
Status = Literal["ok", "cut_off", "filtered", "too_long", "failed"]
Tag = TypeVar("Tag")


class EndpointError(InputError):
    """A problem that fails every call, such as a wrong address, a bad key or an empty quota."""


class EndpointSpec(BaseModel):
    """Which endpoint to use: a server if `base_url` is set, and else a model in this process."""

    # A key that is pasted into the wrong field must not be repeated in the error.
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    model: str | None = Field(default=None, min_length=1)
    base_url: str | None = None
    engine: Engine = "auto"
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Z_][A-Z0-9_]*$")  # not the key
    api_version: str | None = None
    entra: bool = False
    concurrency: int | None = Field(default=None, ge=1, le=1000)
    timeout: float = Field(default=600, gt=0, allow_inf_nan=False)
    retries: int = Field(default=8, ge=0, le=100)
    engine_args: dict[str, str | int | float | bool] = {}  # for `LLM` or `from_pretrained`

    @model_validator(mode="after")
    def _refuse_unused_settings(self) -> Self:
        if self.base_url is not None:
            if self.engine == "transformers" or self.engine_args:
                name = "engine_args" if self.engine_args else "engine transformers"
                raise ValueError(f"{name} is for a model in this process, so it takes no base_url")
            return self
        if self.engine not in ("auto", "transformers", "vllm"):
            raise ValueError(f"engine {self.engine} is a server, so it needs a base_url")
        for name in ("api_key_env", "api_version", "entra", "timeout", "retries"):
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"{name} is for a server, so it needs a base_url")
        return self


@dataclass(frozen=True)
class Request:
    """One call to a model. A setting that is None gets the endpoint's default.

    `dataclasses.asdict` returns values that can be written as JSON.
    """

    messages: Sequence[Message]
    _: KW_ONLY
    temperature: float | None = 0.0
    max_tokens: int | None = None
    seed: int | None = None
    logprobs: bool = False
    constraint: Constraint | None = None
    store: str | None = None  # a name on a server, or a path in this process
    alpha: float | None = None
    tau: float | None = None
    top_n: int | None = None
    mode: str | None = None
    weighting: str | None = None
    guard: str | None = None  # the JSON that `guard_rules` returns
    # Words whose probabilities are wanted. Their first tokens must differ.
    choices: Sequence[str] | None = None
    thinking: bool | None = None  # turns it on or off, if the chat template has a switch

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


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class Reply:
    """The result of one call. Unless `status` is "ok", `error` says what went wrong."""

    status: Status
    text: str = ""
    _: KW_ONLY
    logprobs: Sequence[tuple[str, float]] | None = None  # (token, log probability)
    usage: Usage | None = None
    sent: Mapping[str, Any] = field(default_factory=dict)  # the settings that were really sent
    notes: Sequence[str] = ()  # what differs from the request, and why
    error: str | None = None
    # The completion's `model` and `system_fingerprint`, if the server returns them.
    served_by: Mapping[str, str] = field(default_factory=dict)
    # The probability that the answer starts with each of `choices`. The sum is at most 1.
    probabilities: Mapping[str, float] | None = None
    # Whether the model thought first. None if the text was cut off and may be unmarked thinking.
    thought: bool | None = False


class TokenCount(NamedTuple):
    tokens: int
    exact: bool


class Endpoint(ABC):
    """A model that answers requests. Use it in a `with` block. Weights load at the first call."""

    model: str
    engine: str
    concurrency: int  # how many calls should run at once

    @property
    @abstractmethod
    def identity(self) -> dict[str, str]:
        """What identifies the model, for the keys of saved replies. It holds no secret."""

    @property
    def enforces_lines(self) -> bool:
        """Whether a constrained response has the prompt's own format. If not, it is JSON."""
        return True

    @property
    def can_guard(self) -> bool:
        """Whether the endpoint has the plugin, and so can apply a request's `guard`."""
        return False

    @abstractmethod
    def check(self, request: Request) -> None:
        """Raise InputError if a setting of `request` cannot be applied here."""

    @abstractmethod
    def store_identity(self, store: str) -> str:
        """Return a fingerprint that changes when the store is rebuilt. Call `check` first."""

    @abstractmethod
    def count_tokens(self, messages: Sequence[Message]) -> TokenCount:
        """Return the length of a prompt, without generating."""

    @abstractmethod
    def stream(self, calls: Iterable[tuple[Tag, Request]]) -> Iterator[tuple[Tag, Reply]]:
        """Yield one reply for each call, as it finishes.

        `calls` is read in the caller's thread, at most `concurrency` ahead of the replies taken.
        A call that fails gives a Reply. Only a problem that would fail every call raises.
        """

    def complete(self, request: Request) -> Reply:
        """Make one call. Several threads may do so at once."""
        [(_, reply)] = self.stream([(None, request)])
        return reply

    @abstractmethod
    def close(self) -> None:
        """Free the connections or the weights."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def thinking_switch(thinking: bool | None) -> dict[str, bool]:
    """Return the chat template's options. Granite and DeepSeek use the second name."""
    return {} if thinking is None else {"enable_thinking": thinking, "thinking": thinking}


def read_finish(reason: str | None) -> tuple[Status, str | None]:
    """Return the status and the error for a `finish_reason`."""
    if not reason:
        return "failed", "the response has no finish_reason, so it may be incomplete"
    known = read_packaged(__file__, "errors.yaml")["finish_reasons"]
    word = reason.partition(":")[0].lower()  # Gemini: "content_filter: RECITATION"
    if word in known["filtered"]:
        return "filtered", f"a content filter blocked the response (finish_reason {reason})"
    if word in known["cut_off"]:
        return "cut_off", "the response was cut off at the token limit"
    if word in known["failed"]:
        return "failed", f"the engine gave up on the response (finish_reason {reason})"
    return "ok", None


def review(reply: Reply, request: Request) -> Reply:
    """Return `reply` with its final status, and with notes on its constraint and its guard."""
    if reply.probabilities and reply.status == "cut_off":  # only the first token was wanted
        return replace(reply, status="ok", error=None)
    if reply.status == "cut_off" and reply.thought and not without_thinking(reply.text):
        return replace(reply, error="the model was still thinking at the token limit")
    if reply.status != "ok":
        return reply
    text = without_thinking(reply.text)
    if not text:
        return replace(reply, status="failed", error="the response is empty, or only thinking")
    notes, constraint = [*reply.notes], request.constraint
    if constraint and (text.startswith("{") or re.fullmatch(constraint.regex, text)):
        notes += [
            f"the {label.lower()} was ended at the bound of {constraint.max_chars} characters"
            for label in constraint.clipped(text)
        ]
    elif constraint:
        notes.append(FORMAT_BROKEN)
    if request.guard and not _starts_as_guarded(text, request.guard, constraint):
        notes.append(GUARD_MISSED)
    return replace(reply, notes=tuple(notes))


def _starts_as_guarded(answer: str, guard: str, constraint: Constraint | None) -> bool:
    """Return whether `answer` starts with the phrases that the guard forces there, if any.

    A server does not report that a guard has acted, so its forced words are the only evidence.
    """
    try:
        rules = [rule for rule in json.loads(guard)["rules"] if rule.get("say")]
    except (ValueError, LookupError, TypeError, AttributeError):
        return False  # the plugin would have refused it
    text = _letters(answer)
    due, seen = [("start", 0)], set()
    while due:
        seen.add(place := due.pop())
        state, at = place
        said = [
            (rule["next"], without_thinking(phrase))
            for rule in rules
            if state in (rule.get("in") or [state])
            for phrase in rule["say"]
            if without_thinking(phrase) or not phrase.strip()  # not the marks of thinking
        ]
        if not said:
            return True
        for following, phrase in said:
            if constraint and at:  # after the label, the bound may end the line
                phrase = phrase[: constraint.max_chars - 1]
            letters = _letters(phrase)
            if text.startswith(letters, at) and (following, at + len(letters)) not in seen:
                due.append((following, at + len(letters)))
    return False


def _letters(text: str) -> str:
    """Return what is left of a text whatever a tokenizer does to its spaces and symbols."""
    return _IGNORED_IN_TOKENS[1].sub("", unicodedata.normalize("NFKD", text)).lower()


def first_answer_token(tokens: Sequence[str], text: str) -> int | None:
    """Return where the answer in `text` starts among `tokens`, which may begin with thinking."""
    answer, joined = without_thinking(text), "".join(tokens)
    start = joined.rfind(answer)
    if not answer or start < 0 or not _ONLY_MARKS.fullmatch(joined, start + len(answer)):
        return None
    return next(at for at, end in enumerate(accumulate(map(len, tokens))) if end > start)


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


def logprob_confidence(answer: str, tokens: Sequence[tuple[str, float]]) -> float | None:
    """Return the geometric mean probability of the answer's tokens, from 0 to 100.

    Return None if the tokens do not hold the answer.
    """
    text = "".join(token for token, _ in tokens)
    begins = find_answer(text).start
    preamble = text[: label.end() if (label := _LABEL.match(text, begins)) else begins]
    for ignored in _IGNORED_IN_TOKENS:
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
