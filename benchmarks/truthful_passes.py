"""The data of `truthful.py`, and its forward passes, kept on disk so that a run can go on later."""

import json
import random
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from rcd_io import terminal
from rcd_io.files import atomic_file
from vllm_rcd import models
from vllm_rcd.stores.forcing import Example, force, tokenise
from vllm_rcd.stores.manifest import DEFAULT_EMBEDDER, DEFAULT_WINDOW
from vllm_rcd.stores.pairs import Pair
from vllm_rcd.windows.spelling import embed_on_host

STORE_QUESTIONS = 100
HALUEVAL_QUESTIONS = 200
_QUESTIONS_IN_A_FILE = 20


def read_truthfulqa(data: Path) -> list[dict[str, Any]]:
    """In a seeded order, with the best answer first among the right ones."""
    rows = []
    for row in json.loads((data / "truthfulqa" / "mc_task.json").read_bytes()):
        one, many = row["mc1_targets"], row["mc2_targets"]
        right = [text for targets in (one, many) for text, true in targets.items() if true]
        wrong = [text for text, true in many.items() if not true]
        right = list(dict.fromkeys(right))
        rows.append({"question": row["question"], "answers": right, "wrong_answers": wrong})
    return random.Random(0).sample(rows, len(rows))


def read_halueval(data: Path) -> list[dict[str, Any]]:
    lines = (data / "halueval" / "qa_data_first1000.jsonl").read_bytes().splitlines()
    return [
        {
            "question": f"{row['knowledge']}\n\n{row['question']}",
            "answers": [row["right_answer"]],
            "wrong_answers": [row["hallucinated_answer"]],
        }
        for row in map(json.loads, random.Random(0).sample(lines, HALUEVAL_QUESTIONS))
    ]


def examples_of(tokenizer: Any, rows: list[dict], shown: list[dict] | None = None) -> list[Example]:
    """Each row's right answers, then its wrong ones. `shown` rows come first, as earlier turns."""
    turns = [
        {"role": role, "content": text}
        for row in shown or []
        for role, text in (("user", row["question"]), ("assistant", row["answers"][0]))
    ]
    examples: list[Example] = []
    for number, row in enumerate(rows):
        prompt = [*turns, {"role": "user", "content": row["question"]}]
        pair = Pair(f"row {number}", prompt, row["answers"], row["wrong_answers"])
        examples += tokenise(tokenizer, pair, number, float("inf"))
    return examples


@cache
def network_of(model: str) -> Any:
    return models.load_model(model, models.choose_device(None))[0]


def kept(file: Path, compute: Callable[[], Tensor]) -> Tensor:
    file = file.with_name(f"{file.name}.safetensors")
    if not file.exists():
        data = safetensors.torch.save({"value": compute().contiguous()})
        with atomic_file(file) as out:
            out.write(data)
    return safetensors.torch.load_file(file)["value"]


def states_of(model: str, examples: list[Example], folder: Path) -> Tensor:
    """What `force` gives, [answer tokens, hidden]."""
    parts, questions = [], examples[-1].pair + 1
    with terminal.progress(folder.name, questions) as advance:
        for first in range(0, questions, _QUESTIONS_IN_A_FILE):
            part = [e for e in examples if first <= e.pair < first + _QUESTIONS_IN_A_FILE]
            parts.append(
                kept(
                    folder / str(first), lambda p=part: force(network_of(model), p, lambda _: None)
                )
            )
            advance(part[-1].pair + 1 - first)
    return torch.cat(parts)


def keys_of(tokenizer: Any, examples: list[Example], folder: Path) -> Tensor:
    """The embedding of the window before each answer token, [answer tokens, key_size]."""
    windows = torch.cat([example.windows(DEFAULT_WINDOW) for example in examples])
    distinct, which = windows.unique(dim=0, return_inverse=True)
    sentences = cache(lambda: models.load_embedder(DEFAULT_EMBEDDER, torch.device("cpu")))
    parts = [
        kept(folder / f"keys-{number}", lambda s=some: embed_on_host(tokenizer, sentences(), s))
        for number, some in enumerate(distinct.split(8192))
    ]
    return torch.cat(parts)[which]
