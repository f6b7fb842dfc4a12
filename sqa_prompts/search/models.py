"""The embedder and the cross-encoders. Each is loaded once, when it is first needed."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from rcd_io.errors import InputError

EMBEDDER = "ibm-granite/granite-embedding-107m-multilingual"
ENGLISH_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

_MAX_TOKENS = 256  # a statement is a sentence, so only tables and code come near this
_BATCH = 16
_lock = threading.Lock()  # tokenizers are not thread-safe


def embed(name: str, texts: Sequence[str]) -> np.ndarray:
    """Return unit vectors, [texts, dimensions]."""
    with _lock:
        model = _load("SentenceTransformer", "embedder", name)
        return model.encode(
            list(texts), batch_size=_BATCH, normalize_embeddings=True, show_progress_bar=False
        )


def rerank(name: str, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """Return, for each pair of question and text, the logit that the text answers the question."""
    with _lock:
        model = _load("CrossEncoder", "reranker", name)
        # Small batches, sorted by length, waste the least on padding.
        return model.predict(
            list(pairs), batch_size=4, activation_fn=lambda logits: logits, show_progress_bar=False
        )


def is_word(name: str, word: str) -> bool:
    """Return whether this word is one token for the reranker, as most common words are."""
    with _lock:
        return len(_load("CrossEncoder", "reranker", name).tokenizer.tokenize(word)) == 1


def load_classifier(name: str, role: str) -> Any:
    """Return a cross-encoder for a caller that does its own locking. `role` names it in errors."""
    with _lock:
        return _load("CrossEncoder", role, name)


def reranker_name(reranker: str | bool, english: bool) -> str:
    """Return `reranker` if it is a name, and else the default for the language."""
    if isinstance(reranker, str):
        return reranker
    return ENGLISH_RERANKER if english else RERANKER


@cache
def _load(kind: str, role: str, name: str) -> Any:
    import sentence_transformers
    import torch
    from transformers.utils import logging

    def load(**where: bool) -> Any:
        options = {"dtype": torch.float32, "use_safetensors": True}
        return getattr(sentence_transformers, kind)(name, model_kwargs=options, **where)

    # Hide the progress bar for loading weights. The hub's download bars stay.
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
    if _MAX_TOKENS < (model.max_seq_length or 0) < float("inf"):  # a static embedder has no limit
        model.max_seq_length = _MAX_TOKENS
    return model
