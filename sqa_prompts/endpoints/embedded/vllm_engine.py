"""Run vLLM in this process. A new call is added whenever one finishes."""

import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from itertools import count
from typing import Any

from rcd_io.errors import InputError
from sqa_prompts.endpoints.embedded.engine import (
    EmbeddedEngine,
    Output,
    Prompt,
    temperature_of,
    too_long,
)
from sqa_prompts.endpoints.endpoint import (
    TOP_LOGPROBS,
    EndpointError,
    EndpointSpec,
    Reply,
    Request,
    Tag,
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
        # Each running call's output, by name, once a step of any thread has finished it.
        self._outputs: dict[str, Any] = {}

    def check(self, request: Request) -> None:
        if self._llm and request.store and request.store not in self._llm_stores.values():
            raise InputError(
                f"vLLM loads stores as it starts, and {request.store!r} was not among them; "
                "check() a request for each store before the first call"
            )
        super().check(request)

    def stream(self, calls: Iterable[tuple[Tag, Request]]) -> Iterator[tuple[Tag, Reply]]:
        running: dict[str, tuple[Tag, Request, Prompt, int]] = {}
        try:
            for tag, request in calls:
                self.check(request)
                prompt = self._prompt(request)
                with self._running:
                    context = self._start().max_model_len
                    if fits := len(prompt.tokens) < context:
                        limit = self._limit(request, context - len(prompt.tokens))
                        name = self._add(request, prompt.tokens, limit)
                        running[name] = tag, request, prompt, limit
                if not fits:
                    yield tag, too_long(prompt, context)
                while len(running) >= self.concurrency:
                    yield from self._step(running)
            while running:
                yield from self._step(running)
        finally:
            if running:
                with self._running:
                    for name in running:
                        self._outputs.pop(name, None)
                    if self._llm:
                        self._llm.llm_engine.abort_request(list(running))

    def close(self) -> None:
        llm, self._llm = self._llm, None
        self._outputs.clear()
        if llm:
            llm.llm_engine.engine_core.shutdown()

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
            with self._closed_if_dead():
                self._llm.llm_engine.add_request(name, {"prompt_token_ids": prompt}, parameters)
        except ValueError as error:
            raise InputError(str(error)) from None
        self._outputs[name] = None
        return name

    def _step(
        self, running: dict[str, tuple[Tag, Request, Prompt, int]]
    ) -> Iterator[tuple[Tag, Reply]]:
        """Yield the finished calls among `running`, after one step if there are none yet."""
        with self._running:
            if not running.keys() <= self._outputs.keys():
                raise EndpointError("vLLM's engine has stopped")
            if not any(map(self._outputs.get, running)):
                with self._closed_if_dead():
                    results = self._llm.llm_engine.step()
                for result in results:
                    if result.finished and result.request_id in self._outputs:
                        self._outputs[result.request_id] = result.outputs[0]
            names = [name for name in running if self._outputs[name]]
            finished = [(running.pop(name), self._outputs.pop(name)) for name in names]
        for (tag, request, prompt, limit), output in finished:
            yield tag, self._reply(request, prompt, limit, _read_output(output, request))

    @contextmanager
    def _closed_if_dead(self) -> Iterator[None]:
        """Drop an engine whose process has died, so that the next call starts another."""
        from vllm.v1.engine.exceptions import EngineDeadError

        try:
            yield
        except EngineDeadError:
            with suppress(Exception):
                self.close()
            raise EndpointError("vLLM's engine has stopped; its log gives the cause") from None


def _read_output(output: Any, request: Request) -> Output:
    tokens, tops = output.token_ids, output.logprobs or ()
    steps = zip(tokens, tops, strict=False)
    logprobs = tuple((top[token].decoded_token, top[token].logprob) for token, top in steps)
    listed = tops if request.choices else ()
    likeliest = [[(token, each.logprob) for token, each in top.items()] for top in listed]
    tokens = tokens[:-1] if output.finish_reason == "stop" else tokens
    return Output(tokens, output.finish_reason, logprobs or None, likeliest)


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
