"""`build_store`: pairs in, a store out, one part at a time."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from rcd_io import terminal
from rcd_io.errors import InputError
from vllm_rcd import models
from vllm_rcd.stores.corrections import Corrector
from vllm_rcd.stores.draft import Draft, check_destination
from vllm_rcd.stores.forcing import Example, force, tokenise
from vllm_rcd.stores.head import Head, head_of, measure_head, take_probe
from vllm_rcd.stores.manifest import (
    DEFAULT_EMBEDDER,
    DEFAULT_WINDOW,
    FORMAT_VERSION,
    MAX_WINDOW,
    VALUES,
    Manifest,
    Recipe,
    describe,
)
from vllm_rcd.stores.pairs import Pair, PairSource, read_pairs
from vllm_rcd.stores.store import Entries, fingerprint
from vllm_rcd.stores.weights import sample_model
from vllm_rcd.windows.text import embed_on_host

_PART_TOKENS = 32_768  # prompts included: this bounds both memory and what a crash costs


def build_store(
    pairs: PairSource,
    model: str,
    out: str | os.PathLike[str],
    *,
    limit: int | None = None,
    window: int = DEFAULT_WINDOW,
    embedder: str = DEFAULT_EMBEDDER,
    values: str = VALUES[0],
    device: str | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Build a store at `out` and describe it, as `inspect_store` does.

    `pairs` is a file, or rows with `question` and `answer`, `answers` or `messages`; `limit`
    takes the first so many. A store already at `out` stays whole until the new one replaces
    it, and an interrupted build goes on where it stopped. `values` is "logits", as the method was
    published, or "corrections", which also learns from the rows' wrong answers.
    """
    if not 1 <= window <= MAX_WINDOW:
        raise InputError(f"the window must be from 1 to {MAX_WINDOW} tokens, not {window}")
    if limit is not None and limit < 1:
        raise InputError(f"the limit must be 1 or more, not {limit}")
    if values not in VALUES:
        raise InputError(f"the values must be {' or '.join(VALUES)}, not {values!r}")
    check_destination(Path(out))
    corrects = values == "corrections"
    # Pairs are read twice, first to find a bad row before any model is loaded.
    source = list(islice(pairs, limit)) if isinstance(pairs, Iterator) else pairs
    answers, content, prompts = _survey(islice(read_pairs(source, wrong=corrects), limit))
    if not answers:
        raise InputError(f"{pairs if isinstance(pairs, str | os.PathLike) else 'input'}: no pairs")

    place = models.choose_device(device)
    network, tokenizer = models.load_model(str(model), place)
    sentences = models.load_embedder(str(embedder), place)
    recipe = Recipe(
        model=models.lasting_name(str(model)),
        tokenizer=models.lasting_name(str(model)),
        tokenizer_sha256=fingerprint(tokenizer),
        embedder=models.lasting_name(str(embedder)),
        window=window,
        head=measure_head(network),
        values="corrections" if corrects else "logits",
    )
    layer, vocab = head_of(network), min(len(tokenizer), recipe.head.vocab_size)
    probe = take_probe(layer, vocab)
    head = Head(layer.weight[:vocab], layer.bias, recipe.head.scale, recipe.head.cap)
    corrector = Corrector(head) if corrects else None
    weights = dict(sample_model(network))
    checksum = sum(each.double().sum().item() for each in (probe.logits, *weights.values()))
    job = f"{FORMAT_VERSION} {content} {recipe.model_dump_json()} {checksum}"

    with (
        Draft(Path(out), job) as draft,
        terminal.progress("answers", answers, show=progress) as step,
    ):
        step(sum(part.answers for part in draft.parts))
        done = sum(part.pairs for part in draft.parts)
        todo = islice(enumerate(read_pairs(source, wrong=corrects)), done, limit)
        for examples in _parts(todo, tokenizer, models.context_length(network)):
            entries = _entries(examples, network, tokenizer, sentences, window, step)
            if corrector:
                entries = replace(entries, states=corrector(examples, entries.states))
            digests = torch.tensor(prompts[examples[0].pair : examples[-1].pair + 1])
            draft.add_part(vars(entries) | {"prompts": digests}, len(digests), len(examples))
        tensors = {name: value for name, value in vars(probe).items() if value is not None}
        manifest = Manifest(
            **dict(recipe),
            key_size=sentences.encode([""]).shape[1],
            head_file=draft.write("head", tensors),
            parts=draft.parts,
            weights_file=draft.write("weights", weights) if weights else None,
        )
        draft.publish(manifest)
    return describe(manifest)


def _survey(pairs: Iterable[Pair]) -> tuple[int, str, list[int]]:
    answers, digest, prompts = 0, sha256(), []
    for pair in pairs:
        answers += len(pair.answers) + len(pair.wrong)
        digest.update(ascii((pair.prompt, pair.answers, pair.wrong)).encode())
        prompts.append(pair.digest)
    return answers, digest.hexdigest(), prompts


def _parts(
    pairs: Iterable[tuple[int, Pair]], tokenizer: Any, context: float
) -> Iterator[list[Example]]:
    part: list[Example] = []
    for number, pair in pairs:
        part += tokenise(tokenizer, pair, number, context)
        if sum(len(example.tokens) for example in part) >= _PART_TOKENS:
            yield part
            part = []
    if part:
        yield part


def _entries(
    examples: list[Example],
    network: Any,
    tokenizer: Any,
    sentences: Any,
    window: int,
    advance: Callable[[int], None],
) -> Entries:
    states = force(network, examples, advance)
    windows = torch.cat([example.windows(window) for example in examples])
    answers: list[Tensor] = [example.answer for example in examples]
    pairs = [torch.full_like(answer, e.pair) for answer, e in zip(answers, examples, strict=True)]
    return Entries(
        keys=embed_on_host(tokenizer, sentences, windows).half().cpu(),
        states=states,
        windows=windows.int(),
        next_tokens=torch.cat(answers).int(),
        pairs=torch.cat(pairs).int(),
    )
