"""The base class of the in-process engines: the tokenizer, stores by path, and replies."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import Future
from functools import cached_property
from pathlib import Path
from threading import Condition, Lock
from typing import NamedTuple

from rcd_io.errors import InputError
from sqa_prompts.endpoints.endpoint import (
    Endpoint,
    EndpointError,
    EndpointSpec,
    Reply,
    Request,
    TokenCount,
    Usage,
    choice_probabilities,
    first_answer_token,
    read_finish,
    review,
    thinking_switch,
)
from sqa_prompts.prompts import Message
from sqa_prompts.prompts.method import without_control_tokens
from sqa_prompts.prompts.thinking import has_thinking, is_part_of_mark, open_thinking

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
DEFAULT_MAX_TOKENS, THINKING_MAX_TOKENS = 512, 4096


class Prompt(NamedTuple):
    tokens: list[int]
    opening: str = ""  # the mark with which it opens the model's thinking, if it does


class Output(NamedTuple):
    """What a model generated. `tokens` does not have the token that ended it."""

    tokens: Sequence[int]
    finish_reason: str | None
    logprobs: Sequence[tuple[str, float]] | None
    likeliest: Sequence[Sequence[tuple[int, float]]]  # (token, log probability) at each position


class EmbeddedEngine(Endpoint):
    def __init__(self, spec: EndpointSpec) -> None:
        from transformers import AutoTokenizer
        from transformers.utils import cached_file

        self.model = spec.model or DEFAULT_MODEL
        self._spec = spec
        self._store_names: dict[str, str] = {}  # by path; the plugin knows stores only by name
        self._waiting: list[tuple[Future[Reply], Request]] = []
        self._changed, self._is_batching = Condition(), False
        self._checking = Lock()
        self._running = Lock()  # held while the model is loaded or run, and never across a yield
        source = {
            name: value
            for name, value in spec.engine_args.items()
            if name in ("revision", "trust_remote_code")
        }
        try:
            self._folder = Path(cached_file(self.model, "config.json", **source)).parent
            # Mistral's own tokenizer class has no chat template, and cannot be guarded.
            self._tokenizer = AutoTokenizer.from_pretrained(
                self.model, mistral_format=False, **source
            )
        except (OSError, ValueError, TypeError) as error:
            cause = str(error).partition("\n")[0]
            raise EndpointError(
                f"cannot load the model {self.model!r} (for a server's model, give --base-url): "
                f"{cause}"
            ) from None
        if not self._tokenizer.chat_template:
            raise EndpointError(f"{self.model} has no chat template; use an instruction model")

    @property
    def identity(self) -> dict[str, str]:
        weights = self._folder.name  # a commit, for a model from the hub
        if Path(self.model).is_dir():
            files = sorted((path.name, path.stat()) for path in self._folder.iterdir())
            listing = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in files]
            weights = hashlib.sha256(repr(listing).encode()).hexdigest()
        arguments = {name: str(value) for name, value in self._spec.engine_args.items()}
        return arguments | {"engine": self.engine, "model": self.model, "weights": weights}

    @property
    def can_guard(self) -> bool:
        return self._guard_problem is None

    def check(self, request: Request) -> None:
        if not request.xargs:
            return
        from vllm_rcd.params import read_params

        if request.guard is not None and self._guard_problem:
            raise InputError(f"{self.model} cannot be guarded: {self._guard_problem}")
        read_params(request.xargs, [request.store or ""])
        if request.store is None or request.store in self._store_names:
            return
        if not Path(request.store).exists():
            raise InputError(
                f"no store at {request.store!r}; without a base URL, a store is given by its path"
            )
        with self._checking:
            self._store_names.setdefault(request.store, f"store{len(self._store_names)}")

    def complete(self, request: Request) -> Reply:
        """Make one call. One of the waiting threads runs all waiting calls as one batch."""
        self.check(request)  # before batching, so that a bad request fails only its own call
        own: Future[Reply] = Future()
        with self._changed:
            self._waiting.append((own, request))
            self._changed.wait_for(lambda: own.done() or not self._is_batching)
            if own.done():
                return own.result()
            batch, self._waiting, self._is_batching = self._waiting, [], True
        try:
            self._run_waiting(batch)
        finally:
            with self._changed:
                self._is_batching = False
                self._changed.notify_all()
        return own.result()

    def _run_waiting(self, batch: list[tuple[Future[Reply], Request]]) -> None:
        try:
            for future, reply in self.stream(batch):
                future.set_result(reply)
                with self._changed:
                    self._changed.notify_all()
        except BaseException as error:
            left = [call for call in batch if not call[0].done()]
            if len(left) > 1 and isinstance(error, Exception):
                for call in left:  # so that only the call at fault fails
                    self._run_waiting([call])
                return
            for future, _ in left:
                future.set_exception(error)

    def store_identity(self, store: str) -> str:
        from vllm_rcd.stores.manifest import read_manifest

        return read_manifest(Path(store)).fingerprint

    def count_tokens(self, messages: Sequence[Message]) -> TokenCount:
        return TokenCount(len(self._prompt(Request(messages)).tokens), exact=True)

    @cached_property
    def _guard_problem(self) -> str | None:
        from vllm_rcd.guarding.vocabulary import with_backend

        try:
            with_backend(self._tokenizer)
        except InputError as error:
            return str(error)
        return None

    @cached_property
    def _hidden(self) -> frozenset[int]:
        """The special tokens that are left out of a response. Marks of thinking have to stay."""
        added = self._tokenizer.added_tokens_decoder.items()
        special = ((token, each.content) for token, each in added if each.special)
        return frozenset(token for token, text in special if not is_part_of_mark(text))

    @cached_property
    def _can_think(self) -> bool:
        added = (each.content for each in self._tokenizer.added_tokens_decoder.values())
        return has_thinking(" ".join([str(self._tokenizer.chat_template), *added]))

    def _prompt(self, request: Request) -> Prompt:
        # A constraint holds from the first token on, so it leaves no room for thinking.
        thinking = False if request.constraint else request.thinking
        text = self._tokenizer.apply_chat_template(
            without_control_tokens(request.messages, self._tokenizer),
            add_generation_prompt=True,
            tokenize=False,
            **thinking_switch(thinking),
        )
        opening, closing = open_thinking(text) or ("", "")
        if opening and thinking is False:  # the template has no switch, so end the thinking here
            opening, text = "", text + (f"\n{closing}\n\n" if "</" in closing else closing)
        tokens = self._tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        return Prompt(tokens, opening)

    def _limit(self, request: Request, room: int) -> int:
        """Return the most tokens to generate, given the `room` that is left in the context."""
        usual = THINKING_MAX_TOKENS if self._can_think else DEFAULT_MAX_TOKENS
        usual = request.constraint.max_tokens if request.constraint else usual
        return min(request.max_tokens or usual, room)

    def _reply(self, request: Request, prompt: Prompt, limit: int, output: Output) -> Reply:
        settings = {
            "temperature": temperature_of(request),
            "seed": request.seed,
            "max_tokens": limit,
            "logprobs": request.logprobs or None,
            "structured_outputs": request.constraint and {"regex": request.constraint.regex},
            "vllm_xargs": request.xargs or None,
        }
        status, error = read_finish(output.finish_reason)
        text = prompt.opening + self._decode([n for n in output.tokens if n not in self._hidden])
        thought, probabilities = has_thinking(text), None
        if request.choices and output.likeliest:
            pieces = [self._decode([token]) for token in output.tokens]
            if (at := first_answer_token(pieces, text) if thought else 0) is not None:
                top = ((self._decode([token]), value) for token, value in output.likeliest[at])
                probabilities = choice_probabilities(top, request.choices)
        reply = Reply(
            status,
            text,
            logprobs=output.logprobs,
            usage=Usage(len(prompt.tokens), len(output.tokens) + (output.finish_reason == "stop")),
            sent={name: value for name, value in settings.items() if value is not None},
            error=error,
            probabilities=probabilities,
            thought=thought,
        )
        return review(reply, request)

    def _decode(self, tokens: Sequence[int]) -> str:
        return self._tokenizer.decode([*tokens], clean_up_tokenization_spaces=False)

    def _stores(self) -> dict[str, str]:
        """Return the stores' paths by name. Another thread may be adding one."""
        return {name: path for path, name in [*self._store_names.items()]}

    def _xargs(self, request: Request) -> dict[str, str | float]:
        if request.store is None:
            return request.xargs
        return request.xargs | {"rcd_store": self._store_names[request.store]}


def temperature_of(request: Request) -> float:
    return 1.0 if request.temperature is None else request.temperature


def too_long(prompt: Prompt, context: int) -> Reply:
    error = f"the prompt has {len(prompt.tokens)} tokens; the model takes {context}"
    return Reply("too_long", error=error)
