"""Write all that needs the network or `sqa_prompts` to a folder, for copying to an offline host.

python -m benchmarks.throughput.inputs FOLDER
"""

import json
import random
import sys
from collections import Counter
from itertools import count
from pathlib import Path

import torch

from vllm_rcd.models import load_embedder, load_tokenizer
from vllm_rcd.stores.manifest import DEFAULT_EMBEDDER

SMALL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
_QWEN_TOKENS = 151_669


def prepare(folder: Path) -> None:
    if (folder / "texts.json").exists():
        return
    from sqa_prompts import guard_body
    from sqa_prompts.datasets import RULEBOOK, load_dataset

    folder.mkdir(parents=True, exist_ok=True)
    sentences = load_embedder(DEFAULT_EMBEDDER, torch.device("cpu"))
    sentences.save(str(folder / "embedder"), create_model_card=False)
    load_tokenizer(SMALL_MODEL).save_pretrained(folder / "tokenizer")
    load_tokenizer(SMALL_MODEL).save_pretrained(folder / "wide-tokenizer")
    _widen(folder / "wide-tokenizer" / "tokenizer.json")
    rows = load_dataset("rulebook")
    bodies = filter(None, (guard_body(row.question, row.passages) for row in rows))
    stored = " ".join(f"{row.question} {row.answer}" for row in load_dataset("rulebook:dev"))
    texts = {
        "stored": RULEBOOK.read_text("utf-8") + stored,
        "prompts": [row.question for row in load_dataset("rulebook:test")],
        "rules": [json.loads(body["vllm_xargs"]["rcd_guard"]) for body in bodies],
    }
    (folder / "texts.json").write_text(json.dumps(texts))


def _widen(file: Path) -> None:
    """Grow the vocabulary to Qwen's size, with words in mixed case.

    The new tokens need real text, because an empty token would cost nothing to embed.
    """
    tokenizer, rng = json.loads(file.read_text("utf-8")), random.Random(0)
    vocab = tokenizer["model"]["vocab"]
    words = [name[1:] for name in vocab if name[0] == "Ġ" and name[1:].isascii()]
    while len(vocab) < _QWEN_TOKENS:
        word = "".join(rng.choice([letter, letter.swapcase()]) for letter in rng.choice(words))
        vocab.setdefault(f"Ġ{word}", len(vocab))
    file.write_text(json.dumps(tokenizer), "utf-8")


class Texts:
    def __init__(self, folder: Path) -> None:
        texts = json.loads((folder / "texts.json").read_text())
        self.stored, self.prompts, self._guards = texts["stored"], texts["prompts"], texts["rules"]
        self._uses = Counter(
            text for guard in self._guards for text in set(map(_wording, guard["rules"]))
        )
        self._serials = count()

    def new_rules(self) -> str:
        """Return rules from `guard_body`, changed so that no cache has their question's phrases."""
        serial = next(self._serials)
        guard, rules = self._guards[serial % len(self._guards)], []
        for rule in guard["rules"]:
            if self._uses[_wording(rule)] < len(self._guards) / 16:
                if "say" in rule:
                    rule = rule | {"say": [f"{phrase} {serial}" for phrase in rule["say"]]}
                elif key := next((key for key in ("on", "after", "from") if key in rule), None):
                    rule = rule | {key: [*rule[key], f" {serial}"]}
            rules.append(rule)
        return json.dumps(guard | {"rules": rules})


def _wording(rule: dict) -> str:
    return json.dumps(rule | {"in": None, "next": None}, sort_keys=True)


if __name__ == "__main__":
    prepare(Path(sys.argv[1]))
