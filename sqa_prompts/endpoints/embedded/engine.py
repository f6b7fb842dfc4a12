"""The base class of the in-process engines: the tokenizer, stores by path, and replies."""

import hashlib
from collections import deque
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from pathlib import Path
from threading import Lock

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
    read_finish,
    review,
)
from sqa_prompts.prompts import Message
from sqa_prompts.prompts.method import without_control_tokens

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
DEFAULT_MAX_TOKENS = 512


class EmbeddedEngine(Endpoint):
    def __init__(self, spec: EndpointSpec) -> None:
        from transformers import AutoTokenizer
        from transformers.utils import cached_file

        self.model = spec.model or DEFAULT_MODEL
        self._spec = spec
        self._store_names: dict[str, str] = {}  # by path; the plugin knows stores only by name
        self._waiting: deque[tuple[Future[Reply], Request]] = deque()
        self._running, self._checking = Lock(), Lock()
        source = {
            name: value
            for name, value in spec.engine_args.items()
            if name in ("revision", "trust_remote_code")
        }
        try:
            self._folder = Path(cached_file(self.model, "config.json", **source)).parent
            self._tokenizer = AutoTokenizer.from_pretrained(self.model, **source)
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
        return True

    def check(self, request: Request) -> None:
        if not request.xargs:
            return
        from vllm_rcd.params import read_params

        read_params(request.xargs, [request.store or ""])
        if request.store is None or request.store in self._store_names:
            return
        if not Path(request.store).exists():
            raise InputError(
                f"no store at {request.store!r}; without a base URL, a store is given by its path"
            )
        self._store_names[request.store] = f"store{len(self._store_names)}"

    def complete(self, request: Request) -> Reply:
        """Make one call. The thread that gets the lock runs all waiting calls as one batch."""
        with self._checking:  # before batching, so that a bad request fails only its own call
            self.check(request)
        own: Future[Reply] = Future()
        self._waiting.append((own, request))
        with self._running:
            batch = (
                [] if own.done() else [self._waiting.popleft() for _ in range(len(self._waiting))]
            )
            try:
                for future, reply in self.stream(batch):
                    future.set_result(reply)
            except BaseException as error:
                for future, _ in batch:
                    if not future.done():
                        future.set_exception(error)
        return own.result()

    def store_identity(self, store: str) -> str:
        from vllm_rcd.stores.manifest import read_manifest

        return read_manifest(Path(store)).fingerprint

    def count_tokens(self, messages: Sequence[Message]) -> TokenCount:
        return TokenCount(len(self._prompt(messages)), exact=True)

    def _prompt(self, messages: Sequence[Message], thinking: bool | None = None) -> list[int]:
        switch = {} if thinking is None else {"enable_thinking": thinking}
        text = self._tokenizer.apply_chat_template(
            without_control_tokens(messages, self._tokenizer),
            add_generation_prompt=True,
            tokenize=False,
            **switch,
        )
        return self._tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]

    def _stores(self) -> dict[str, str]:
        """Return the stores' paths by name. Another thread may be adding one."""
        return {name: path for path, name in [*self._store_names.items()]}

    def _xargs(self, request: Request) -> dict[str, str | float]:
        if request.store is None:
            return request.xargs
        return request.xargs | {"rcd_store": self._store_names[request.store]}


def token_limit(request: Request, room: int) -> int:
    """Return the most tokens to generate, given the `room` that is left in the context."""
    usual = request.constraint.max_tokens if request.constraint else DEFAULT_MAX_TOKENS
    return min(request.max_tokens or usual, room)


def temperature_of(request: Request) -> float:
    return 1.0 if request.temperature is None else request.temperature


def finished_reply(
    request: Request,
    text: str,
    *,
    finish_reason: str | None,
    limit: int,
    usage: Usage,
    logprobs: Sequence[tuple[str, float]] | None,
    likeliest: Iterable[tuple[str, float]],
) -> Reply:
    """Return the reply to a finished generation. `likeliest` is for its first token."""
    settings = {
        "temperature": temperature_of(request),
        "seed": request.seed,
        "max_tokens": limit,
        "logprobs": request.logprobs or None,
        "structured_outputs": request.constraint and {"regex": request.constraint.regex},
        "vllm_xargs": request.xargs or None,
    }
    status, error = read_finish(finish_reason)
    top = list(likeliest) if request.choices else []
    reply = Reply(
        status,
        text,
        logprobs=logprobs,
        usage=usage,
        sent={name: value for name, value in settings.items() if value is not None},
        error=error,
        probabilities=choice_probabilities(top, request.choices or ()) if top else None,
    )
    return review(reply, request)


def too_long(prompt: Sequence[int], context: int) -> Reply:
    error = f"the prompt has {len(prompt)} tokens; the model takes {context}"
    return Reply("too_long", error=error)
