"""Run vLLM in this process. A new call is added whenever one finishes."""

import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import count
from typing import Any

from rcd_io.errors import InputError
from sqa_prompts.endpoints.embedded.engine import (
    EmbeddedEngine,
    finished_reply,
    temperature_of,
    token_limit,
    too_long,
)
from sqa_prompts.endpoints.endpoint import (
    TOP_LOGPROBS,
    EndpointError,
    EndpointSpec,
    Reply,
    Request,
    Tag,
    Usage,
)

DEFAULT_CONCURRENCY = 256


class VllmEngine(EmbeddedEngine):
    engine = "vllm"

    def __init__(self, spec: EndpointSpec) -> None:
        if find_spec("vllm") is None:
            raise EndpointError("vLLM is not installed; install it, or give a server's --base-url")
        super().__init__(spec)
        self.concurrency = spec.concurrency or DEFAULT_CONCURRENCY
        self._llm: Any = None
        self._llm_stores: dict[str, str] = {}
        self._numbers = count()

    def check(self, request: Request) -> None:
        if self._llm and request.store and request.store not in self._llm_stores.values():
            raise InputError(
                f"vLLM loads stores as it starts, and {request.store!r} was not among them; "
                "check() a request for each store before the first call"
            )
        super().check(request)

    def stream(self, calls: Iterable[tuple[Tag, Request]]) -> Iterator[tuple[Tag, Reply]]:
        running: dict[str, tuple[Tag, Request, int]] = {}
        try:
            for tag, request in calls:
                self.check(request)
                prompt = self._prompt(request.messages, request.thinking)
                context = self._start().max_model_len
                if len(prompt) >= context:
                    yield tag, too_long(prompt, context)
                    continue
                limit = token_limit(request, context - len(prompt))
                running[self._add(request, prompt, limit)] = tag, request, limit
                while len(running) >= self.concurrency:
                    yield from self._step(running)
            while running:
                yield from self._step(running)
        finally:
            if running and self._llm:
                self._llm.llm_engine.abort_request(list(running))

    def close(self) -> None:
        if self._llm:
            self._llm.llm_engine.engine_core.shutdown()
            self._llm = None

    def _start(self) -> Any:
        """Start the engine unless it is running, and return its model configuration."""
        if self._llm is None:
            self._llm_stores = self._stores()
            # With vLLM's fixed default seed, a later run would sample the same texts again.
            arguments: dict[str, Any] = {"seed": secrets.randbits(31), **self._spec.engine_args}
            arguments["logits_processors"] = ["rcd"]
            arguments["additional_config"] = {"rcd": {"stores": self._llm_stores}}
            os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")
            os.environ.setdefault("VLLM_LOGGING_LEVEL", "WARNING")
            with _stdout_to_stderr():
                from vllm import LLM

                self._llm = LLM(self.model, **arguments)
        return self._llm.llm_engine.model_config

    def _add(self, request: Request, prompt: list[int], limit: int) -> str:
        from vllm.sampling_params import RequestOutputKind, SamplingParams, StructuredOutputsParams

        constraint, name = request.constraint, str(next(self._numbers))
        try:
            parameters = SamplingParams(
                temperature=temperature_of(request),
                seed=request.seed,
                max_tokens=limit,
                logprobs=TOP_LOGPROBS if request.choices else 0 if request.logprobs else None,
                structured_outputs=constraint and StructuredOutputsParams(regex=constraint.regex),
                extra_args=self._xargs(request) or None,
                output_kind=RequestOutputKind.FINAL_ONLY,
            )
            self._llm.llm_engine.add_request(name, {"prompt_token_ids": prompt}, parameters)
        except ValueError as error:
            raise InputError(str(error)) from None
        return name

    def _step(self, running: dict[str, tuple[Tag, Request, int]]) -> Iterator[tuple[Tag, Reply]]:
        for result in self._llm.llm_engine.step():
            if not result.finished or result.request_id not in running:
                continue
            tag, request, limit = running.pop(result.request_id)
            output = result.outputs[0]
            steps = zip(output.token_ids, output.logprobs or (), strict=False)
            logprobs = tuple((top[token].decoded_token, top[token].logprob) for token, top in steps)
            first = output.logprobs[0].values() if output.logprobs else ()
            reply = finished_reply(
                request,
                output.text,
                finish_reason=output.finish_reason,
                limit=limit,
                usage=Usage(len(result.prompt_token_ids), len(output.token_ids)),
                logprobs=logprobs or None,
                likeliest=((each.decoded_token, each.logprob) for each in first),
            )
            yield tag, reply


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Redirect file descriptor 1. vLLM's workers inherit it, and would print among the results."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
