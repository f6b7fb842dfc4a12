"""The embedder and the rerankers. Each is loaded when first needed, and once."""

import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rcd_io.errors import InputError

EMBEDDER = "ibm-granite/granite-embedding-107m-multilingual"
ENGLISH_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

_MOST_TOKENS = 256  # a statement is a sentence; only tables and code come near this
_BATCH = 16
_one_at_a_time = threading.Lock()  # a tokenizer holds state


def embed(name: str, texts: Sequence[str]) -> np.ndarray:
    """Unit vectors, [texts, dimensions]."""
    with _one_at_a_time:
        model = _load("SentenceTransformer", "embedder", name)
        return model.encode(
            list(texts), batch_size=_BATCH, normalize_embeddings=True, show_progress_bar=False
        )


def rerank(name: str, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """For each question and text, the logit that the text answers the question."""
    with _one_at_a_time:
        model = _load("CrossEncoder", "reranker", name)
        # Small batches, sorted by length, waste the least on padding.
        return model.predict(
            list(pairs), batch_size=4, activation_fn=lambda logits: logits, show_progress_bar=False
        )


def is_word(name: str, word: str) -> bool:
    """Return whether a reranker's vocabulary has this word whole, as it has most common words."""
    with _one_at_a_time:
        return len(_load("CrossEncoder", "reranker", name).tokenizer.tokenize(word)) == 1


def load_classifier(name: str, role: str) -> Any:
    """Return a cross-encoder for a caller that does its own locking. `role` names it in errors."""
    with _one_at_a_time:
        return _load("CrossEncoder", role, name)


def lasting_name(name: str) -> str:
    """A hub name as it is; a folder by a path that holds from any working directory."""
    return str(Path(name).resolve()) if Path(name).is_dir() else name


@cache
def _load(kind: str, role: str, name: str) -> Any:
    import sentence_transformers
    import torch
    from transformers.utils import logging

    def load(**where: bool) -> Any:
        options = {"dtype": torch.float32, "use_safetensors": True}
        return getattr(sentence_transformers, kind)(name, model_kwargs=options, **where)

    # A bar for reading a small model's weights is noise; the hub's download bars stay.
    earlier = logging.set_tqdm_hook(lambda bar, args, kw: bar(*args, **kw | {"disable": True}))
    try:
        try:
            model = load(local_files_only=True)  # asking the hub takes longer than a search
        except (OSError, ValueError):
            model = load()
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load the {role} {name}: {cause}") from error
    finally:
        logging.set_tqdm_hook(earlier)
    if _MOST_TOKENS < (model.max_seq_length or 0) < float("inf"):  # a static embedder has no limit
        model.max_seq_length = _MOST_TOKENS
    return model
