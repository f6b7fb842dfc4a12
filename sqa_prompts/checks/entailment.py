"""The entailment model, which tells whether one text follows from another or contradicts it."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from rcd_io.errors import InputError
from rcd_io.text import read_packaged

MODEL = "cross-encoder/nli-deberta-v3-base"
MODEL_LANGUAGE = "en"

_BATCH = 8
_one_at_a_time = threading.Lock()  # a tokenizer holds state

Pair = tuple[str, str]  # premise, hypothesis


class Scores(NamedTuple):
    """Two probabilities. The remainder is that of "neutral"."""

    entailment: float
    contradiction: float


class Entailment:
    """Scores pairs for one check, and caches them. The model is loaded on first use."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._scores: dict[Pair, Scores] = {}

    def scores(self, pairs: Sequence[Pair]) -> list[Scores]:
        """Score several pairs in one batch, which is much quicker than one at a time."""
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in self._scores]:
            self._scores.update(zip(new, predict(self._name, new), strict=True))
        return [self._scores[pair] for pair in pairs]

    def score(self, premise: str, hypothesis: str) -> Scores:
        return self.scores([(premise, hypothesis)])[0]


def entailment_for(meaning: bool | str, languages: set[str]) -> Entailment | None:
    """Return the model that `meaning` names. The default one is used for English only."""
    if meaning is False:
        return None
    name = MODEL if meaning is True else meaning
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"meaning must be True, False or a model's name, not {meaning!r}")
    return None if name == MODEL and languages - {MODEL_LANGUAGE} else Entailment(name)


def hypotheses() -> dict[str, Any]:
    return read_packaged(__file__, "hypotheses.yaml")


def predict(name: str, pairs: Sequence[Pair]) -> list[Scores]:
    with _one_at_a_time:
        model, columns = _load(name)
        rows = model.predict(
            list(pairs),
            batch_size=_BATCH,
            activation_fn=lambda logits: logits.float().softmax(-1),
            show_progress_bar=False,
        )
    return [Scores(*(float(row[column]) for column in columns)) for row in rows]


@cache
def _load(name: str) -> tuple[Any, list[int]]:
    """Return the model, and the columns of its output that hold the fields of `Scores`."""
    import torch

    from sqa_prompts.search.models import load_classifier

    try:
        model = load_classifier(name, "entailment model")
    except InputError as error:
        hint = "The check runs without a model with --no-meaning, or meaning=False"
        raise InputError(f"{str(error).rstrip('.')}. {hint}") from error
    labels = {label.lower(): column for column, label in model.model.config.id2label.items()}
    if not labels.keys() >= set(Scores._fields):
        raise InputError(
            f"{name} is not an entailment model: its labels are {', '.join(labels)}, "
            "and entailment and contradiction must be among them"
        )
    # bfloat16 is three times as quick where the processor has it, and far slower elsewhere.
    if model.device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)():
        model.to(torch.bfloat16)
    return model, [labels[name] for name in Scores._fields]
