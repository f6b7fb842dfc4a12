"""`evaluate_store`: held-out pairs in, a verdict out."""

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
from vllm_rcd.engines.loading import load_library
from vllm_rcd.engines.transformers_adapter import BatchProcessor
from vllm_rcd.evaluation import scoring as leakage
from vllm_rcd.evaluation.report import (
    caveats,
    compare,
    compare_repetition,
    conclude,
    count_loops,
)
from vllm_rcd.evaluation.scoring import Setting, score
from vllm_rcd.models import context_length
from vllm_rcd.params import Params, read_params
from vllm_rcd.shaping import Library, Shaper
from vllm_rcd.stores.forcing import Example, tokenise
from vllm_rcd.stores.manifest import read_manifest
from vllm_rcd.stores.pairs import Pair, PairSource, read_pairs
from vllm_rcd.stores.store import head_of, sample_model

# Real answers, decoded greedily with and without the store, and how much they repeat.

_BATCH_TOKENS = 16_384
_BATCH_ROWS = 72


def answer_arms(
    network: Any,
    library: Library,
    examples: Sequence[Example],
    arms: Mapping[str, Sequence[Setting | None]],
    max_tokens: int,
    progress: bool,
) -> dict[str, list[list[int]]]:
    """For each arm, the answer to each example's prompt at its setting, with no end token."""
    wanted = list(dict.fromkeys(asked for arm in arms.values() for asked in enumerate(arm)))
    longest = max((example.start for example in examples), default=0)
    room = int(min(max_tokens, context_length(network) - longest))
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
        logits_processor=[BatchProcessor(shaper, [None] * len(prompts), mask)],
        max_new_tokens=room,
        do_sample=False,
        repetition_penalty=1.0,
        pad_token_id=0,
    )
    ends = network.generation_config.eos_token_id
    ends = ends if isinstance(ends, list) else [ends]
    rows = sequences[:, tokens.shape[1] :].tolist()
    return [list(takewhile(lambda token: token not in ends, row)) for row in rows]


# The mildest first, as the first wins a tie.
ALPHAS = (0.1, 0.25, 0.5, 1.0)
TAUS = (0.9, 0.8, 0.7, 0.6, 0.5)
_NAME = "store"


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
    """Tell whether `store` helps `model` on `pairs`, and at which alpha and tau.

    `pairs` is what `build_store` takes, at best with wrong answers too; those that are in the store
    are left out, and `limit` counts the rest. `samples` of them are answered, in up to
    `max_tokens`, to measure repetition.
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
    weight, name = head_of(network).weight.detach(), models.lasting_name(str(model))
    library = load_library(
        {_NAME: Path(store)},
        tokenizer,
        weight,
        weight.device,
        32,
        name,
        layers=sample_model(network),
    )
    questions: list[list[Example]] = []
    leaked = 0
    for number, pair in enumerate(given):
        examples = list(tokenise(tokenizer, pair, number, models.context_length(network)))
        if leakage.is_stored(library.stores[_NAME], pair, examples[0], network):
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
        "pairs_with_stored_answer": leakage.stored_answers(library.stores[_NAME], questions),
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
    """Rows that ask the same are one pair, or it could be tuned on and then judged."""
    merged: dict[int, Pair] = {}
    for pair in pairs:
        first = merged.get(pair.digest, pair)
        right = list(dict.fromkeys(first.answers + pair.answers))
        wrong = [text for text in dict.fromkeys(first.wrong + pair.wrong) if text not in right]
        merged[pair.digest] = replace(first, answers=right, wrong=wrong)
    return list(merged.values())
