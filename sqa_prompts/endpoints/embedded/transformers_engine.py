"""Run a model with Transformers, in batches, on a GPU if there is one."""

import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import torch

from sqa_prompts.endpoints.embedded.decoding import (
    Generation,
    Sampler,
    Shaper,
    SingleDecoder,
    can_rewind,
)
from sqa_prompts.endpoints.embedded.engine import (
    EmbeddedEngine,
    Output,
    Prompt,
    temperature_of,
    too_long,
)
from sqa_prompts.endpoints.embedded.int8 import to_int8, wants_int8
from sqa_prompts.endpoints.endpoint import EndpointSpec, Reply, Request, Tag

DEFAULT_ROWS = 8
BATCH_TOKENS = 16_384  # prompt tokens with padding, so that one long passage cannot exhaust memory


class TransformersEngine(EmbeddedEngine):
    engine = "transformers"
    _processor: Any = None
    _processor_stores: dict[str, str] | None = None

    def __init__(self, spec: EndpointSpec) -> None:
        super().__init__(spec)
        self._int8 = "dtype" not in spec.engine_args and wants_int8(self.model, spec.engine_args)
        # On a CPU, a large model gains more from reusing prefixes than from batches.
        self.concurrency = spec.concurrency or (1 if self._int8 else DEFAULT_ROWS)

    @property
    def identity(self) -> dict[str, str]:
        return super().identity | ({"dtype": "int8"} if self._int8 else {})

    def stream(self, calls: Iterable[tuple[Tag, Request]]) -> Iterator[tuple[Tag, Reply]]:
        batch: list[tuple[Tag, Request, Prompt]] = []
        for tag, request in calls:
            self.check(request)
            prompt = self._prompt(request)
            with self._running:
                context = self._context
            if len(prompt.tokens) >= context:
                yield tag, too_long(prompt, context)
                continue
            longest = max(len(each.tokens) for each in [prompt, *(call[2] for call in batch)])
            if longest * (len(batch) + 1) > BATCH_TOKENS:
                yield from self._run_batch(batch)
            batch.append((tag, request, prompt))
            if len(batch) == self.concurrency:
                yield from self._run_batch(batch)
        yield from self._run_batch(batch)

    def close(self) -> None:
        self._processor = self._processor_stores = None
        vars(self).pop("_network", None)
        vars(self).pop("_single", None)

    @cached_property
    def _network(self) -> Any:
        return to_int8(self._load(), self._folder) if self._int8 else self._load()

    def _load(self) -> Any:
        from transformers import AutoModelForCausalLM, GenerationConfig
        from transformers.utils import logging

        if not sys.stderr.isatty():
            logging.disable_progress_bar()
        gpu = torch.cuda.is_available()
        arguments = {"dtype": "auto" if gpu or self._int8 else "float32", **self._spec.engine_args}
        network = AutoModelForCausalLM.from_pretrained(self.model, **arguments)
        ends = network.generation_config.eos_token_id
        ends = [self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])]
        ends = [end for end in dict.fromkeys(ends) if end is not None]
        # The model's own defaults would add penalties that no request asked for.
        network.generation_config = GenerationConfig(eos_token_id=ends, pad_token_id=ends[0])
        return network.to("cuda") if gpu and "device_map" not in arguments else network

    @cached_property
    def _single(self) -> SingleDecoder | None:
        return SingleDecoder(self._network) if can_rewind(self._network) else None

    @property
    def _ends(self) -> list[int]:
        return self._network.generation_config.eos_token_id

    @property
    def _context(self) -> int:
        config = self._network.config.get_text_config()
        return getattr(config, "max_position_embeddings", self._tokenizer.model_max_length)

    @cached_property
    def _vocabulary(self) -> Any:
        from llguidance.hf import from_tokenizer

        size = max(self._network.config.get_text_config().vocab_size, len(self._tokenizer))
        return from_tokenizer(self._tokenizer, n_vocab=size, eos_token=self._ends[0])

    def _start(self, request: Request, prompt: list[int]) -> Generation:
        limit = self._limit(request, self._context - len(prompt))
        row = Generation(prompt, limit, temperature_of(request), request.seed)
        row.lists_likeliest = bool(request.choices)
        if request.constraint:
            from llguidance import LLMatcher

            grammar = LLMatcher.grammar_from_regex(request.constraint.regex)
            row.matcher = LLMatcher(self._vocabulary, grammar, log_level=0)
        return row

    def _run_batch(self, batch: list[tuple[Tag, Request, Prompt]]) -> Iterator[tuple[Tag, Reply]]:
        """Generate for `batch`, and empty it."""
        if not batch:
            return
        with self._running:
            rows = [self._start(request, prompt.tokens) for _, request, prompt in batch]
            self._generate([request for _, request, _ in batch], rows)
        for row in rows:
            tag, request, prompt = batch.pop(0)
            yield tag, self._reply(request, prompt, row.limit, self._output(request, row))

    def _generate(self, requests: list[Request], rows: list[Generation]) -> None:
        width, device = max(len(row.prompt) for row in rows), self._network.device
        padded = [[self._ends[0]] * (width - len(row.prompt)) + row.prompt for row in rows]
        lengths = torch.tensor([len(row.prompt) for row in rows])  # [rows]
        mask = (torch.arange(width, 0, -1) <= lengths[:, None]).long().to(device)  # [rows, width]
        sampler = Sampler(rows, self._ends, self._shaper(requests, mask))
        if len(rows) == 1 and self._single:
            self._single.decode(rows[0], sampler)
            return
        self._network.generate(
            torch.tensor(padded, device=device),
            attention_mask=mask,
            max_new_tokens=max(row.limit for row in rows),
            logits_processor=[sampler],
        )

    def _shaper(self, requests: list[Request], mask: torch.Tensor) -> Shaper | None:
        if not any(request.xargs for request in requests):
            return None
        if self._processor_stores != (stores := self._stores()):
            from vllm_rcd import TransformersProcessor

            # A store needs the unquantised output head and a sample of each layer. This second
            # copy is memory-mapped and never run, so little else of it is read.
            network = self._load() if stores and self._int8 else self._network
            self._processor = TransformersProcessor(network, self._tokenizer, stores=stores)
            self._processor_stores = stores
        return self._processor.for_batch(list(map(self._xargs, requests)), attention_mask=mask)

    def _output(self, request: Request, row: Generation) -> Output:
        pieces = [self._decode([token]) for token in row.tokens if request.logprobs]
        logprobs = tuple(zip(pieces, row.logprobs, strict=True)) if request.logprobs else None
        return Output(row.tokens, "stop" if row.stopped else "length", logprobs, row.likeliest)
