"""`rcd eval`: choose the held-out pairs, score them, answer some, and give a verdict."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from rcd_io import terminal
from rcd_io.errors import InputError
from vllm_rcd import models
from vllm_rcd.engines.transformers_adapter import BatchProcessor, library_for
from vllm_rcd.evaluation.report import (
    caveats,
    compare,
    compare_repetition,
    conclude,
    count_loops,
)
from vllm_rcd.evaluation.scoring import Setting, score
from vllm_rcd.params import Params, read_params
from vllm_rcd.shaping import Library, Shaper
from vllm_rcd.stores.forcing import Example, force, tokenise
from vllm_rcd.stores.manifest import read_manifest
from vllm_rcd.stores.pairs import Pair, PairSource, read_pairs
from vllm_rcd.stores.store import Store

# The weakest settings come first, since the first wins a tie.
ALPHAS = (0.1, 0.25, 0.5, 1.0)
TAUS = (0.9, 0.8, 0.7, 0.6, 0.5)
_NAME = "store"
_BATCH_TOKENS = 16_384
_BATCH_ROWS = 72
_SAME_STATE = 0.9995  # cosine similarity; allows for a store built in bfloat16
_LONG_ANSWER = 8  # tokens; a shorter answer may well be right for two questions


def evaluate_store(
    pairs: PairSource,
    model: str,
    store: str | os.PathLike[str],
    *,
    mode: str = Params.mode,
    limit: int | None = None,
    samples: int = 24,
    max_tokens: int = 96,
    device: str | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Measure whether `store` helps `model` on `pairs`. Return what `rcd eval --json` prints.

    `pairs` is what `build_store` takes, ideally with wrong answers too. Pairs that are in the store
    are left out, and `limit` counts the rest. To measure repetition, `samples` of them are answered
    in up to `max_tokens` tokens.
    """
    mode = (read_params({"rcd_store": _NAME, "rcd_mode": mode}, [_NAME]) or Params).mode
    for name, value, least in (
        ("limit", limit, 1),
        ("samples", samples, 0),
        ("max tokens", max_tokens, 1),
    ):
        if value is not None and value < least:
            raise InputError(f"{name} must be {least} or more, not {value}")
    if read_manifest(Path(store)).values == "corrections" and mode != "linear":
        raise InputError(f"{store} holds corrections, which only the mode linear can use")
    source = pairs if isinstance(pairs, str | os.PathLike) else "input"
    if not (given := _merge(read_pairs(pairs, wrong=True))):
        raise InputError(f"{source}: no pairs")

    network, tokenizer = models.load_model(str(model), models.choose_device(device))
    library = library_for(network, tokenizer, {_NAME: Path(store)})
    questions: list[list[Example]] = []
    leaked = 0
    for number, pair in enumerate(given):
        examples = list(tokenise(tokenizer, pair, number, models.context_length(network)))
        if is_stored(library.stores[_NAME], pair, examples[0], network):
            leaked += 1
        else:
            questions.append(examples)
        if len(questions) == limit:
            break
    if not questions:
        raise InputError(f"{source}: every pair is in the store; give pairs that it has not seen")

    settings = [Setting(mode, alpha, tau) for tau in TAUS for alpha in ALPHAS]
    default = settings.index(Setting(mode, Params.alpha, Params.tau))
    with torch.no_grad(), terminal.progress("pairs", len(questions), show=progress) as advance:
        scores = score(network, library, questions, settings, advance)
    # A cluster gets the number of its first pair. A pair without one is its own cluster.
    numbers: dict[str | None, int] = {}
    own = [(given[first.pair].cluster, first.pair) for first, *_ in questions]
    clusters = np.array([numbers.setdefault(key, n) if key else n for key, n in own])
    figures, chosen = compare(scores, settings, default, clusters)

    picked = np.sort(np.random.default_rng(0).permutation(len(questions))[:samples])
    firsts = [questions[index][0] for index in picked]
    arms: dict[str, list[Setting | None]] = {
        "plain": [None] * len(picked),
        "default": [settings[default]] * len(picked),
        "tuned": [settings[index] for index in chosen[picked]],
    }
    answers = answer_arms(network, library, firsts, arms, max_tokens, progress)
    for arm, repetition in compare_repetition(answers, clusters[picked]).items():
        figures[arm]["repetition"] = repetition

    report = {
        "pairs": len(questions),
        "pairs_in_store": leaked,
        "pairs_with_stored_answer": _count_stored_answers(library.stores[_NAME], questions),
        **figures,
        "loops": count_loops(answers["plain"], answers["tuned"]),
        "samples": [
            {"question": given[first.pair].prompt[-1]["content"]}
            | {arm: tokenizer.decode(answers[arm][n], skip_special_tokens=True) for arm in arms}
            for n, first in enumerate(firsts)
        ],
    }
    verdict, summary = conclude(report)
    return {"verdict": verdict, "summary": summary, "notes": caveats(report, verdict), **report}


def _merge(pairs: Iterable[Pair]) -> list[Pair]:
    """Merge rows with the same question, which could otherwise be used both to tune and to test."""
    merged: dict[int, Pair] = {}
    for pair in pairs:
        first = merged.get(pair.digest, pair)
        right = list(dict.fromkeys(first.answers + pair.answers))
        wrong = [text for text in dict.fromkeys(first.wrong + pair.wrong) if text not in right]
        merged[pair.digest] = replace(first, answers=right, wrong=wrong)
    return list(merged.values())


# Pairs that the store was built from would make it look better than it is.


def is_stored(store: Store, pair: Pair, example: Example, network: Any) -> bool:
    """Return whether the pair's question is in the store. `example` is any of its answers."""
    if store.prompts is not None:
        return pair.digest in store.prompts
    # Format 1 has no digests, but the state before an answer depends on the prompt alone.
    window = example.windows(store.manifest.window)[0]
    stored = store.entries.states[(store.entries.windows == window).all(1)].float()
    if not len(stored):
        return False
    opening = Example(example.pair, example.tokens[: example.start + 1], example.start)
    state = force(network, [opening]).float()
    return bool((torch.cosine_similarity(stored, state) > _SAME_STATE).any())


def _count_stored_answers(store: Store, questions: list[list[Example]]) -> int:
    """Count the questions with a long right answer that the store holds word for word."""
    stored = store.entries.next_tokens.int().numpy().tobytes()

    def is_copy(example: Example) -> bool:
        is_long = example.right and len(example.answer) >= _LONG_ANSWER
        return is_long and example.answer.int().numpy().tobytes() in stored

    return sum(any(map(is_copy, examples)) for examples in questions)


# Greedy answers with and without the store, to measure repetition.


def answer_arms(
    network: Any,
    library: Library,
    examples: Sequence[Example],
    arms: Mapping[str, Sequence[Setting | None]],
    max_tokens: int,
    progress: bool,
) -> dict[str, list[list[int]]]:
    """Answer each example's prompt at each arm's setting for it. End tokens are left out."""
    wanted = list(dict.fromkeys(asked for arm in arms.values() for asked in enumerate(arm)))
    longest = max((example.start for example in examples), default=0)
    room = int(min(max_tokens, models.context_length(network) - longest))
    size = max(1, min(_BATCH_ROWS, _BATCH_TOKENS // (longest + room)))
    written: dict[tuple[int, Setting | None], list[int]] = {}
    with terminal.progress("answers", len(wanted), show=progress) as advance:
        for first in range(0, len(wanted), size):
            batch = wanted[first : first + size]
            prompts = [examples[index].tokens[: examples[index].start] for index, _ in batch]
            answers = _decode(network, library, prompts, [setting for _, setting in batch], room)
            written |= zip(batch, answers, strict=True)
            advance(len(batch))
    return {name: [written[asked] for asked in enumerate(arm)] for name, arm in arms.items()}


def _decode(
    network: Any, library: Library, prompts: list[Tensor], settings: list[Setting | None], room: int
) -> list[list[int]]:
    shaper, (name,) = Shaper(library, len(prompts)), library.stores
    for slot, setting in enumerate(settings):
        shaper.admit(slot, Params(name, **setting._asdict()) if setting else None)
    tokens, mask = (
        pad_sequence(rows, batch_first=True, padding_side="left").to(network.device)
        for rows in (prompts, [torch.ones_like(prompt) for prompt in prompts])
    )
    sequences = network.generate(
        tokens,
        attention_mask=mask,
        logits_processor=[BatchProcessor(shaper, [None] * len(prompts), None, mask)],
        max_new_tokens=room,
        do_sample=False,
        repetition_penalty=1.0,
        pad_token_id=0,
    )
    ends = network.generation_config.eos_token_id
    ends = ends if isinstance(ends, list) else [ends]
    rows = sequences[:, tokens.shape[1] :].tolist()
    return [list(takewhile(lambda token: token not in ends, row)) for row in rows]
