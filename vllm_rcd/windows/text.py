"""A window's text: the definition that every faster path has to agree with."""

from typing import Any

from torch import Tensor

NO_TOKEN = -1  # fills a window that reaches back past the first token


def window_texts(tokenizer: Any, windows: Tensor) -> list[str]:
    """Decode `windows` [rows, window] on the host, special tokens skipped."""
    rows = [[token for token in row if token >= 0] for row in windows.tolist()]
    return [
        tokenizer.decode(row, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        for row in rows
    ]


def embed_on_host(tokenizer: Any, sentences: Any, windows: Tensor) -> Tensor:
    """Unit vectors [rows, key_size] for `windows`, from the SentenceTransformer `sentences`."""
    texts = window_texts(tokenizer, windows)
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    vectors = sentences.encode(
        list(places),
        batch_size=256,
        convert_to_tensor=True,
        normalize_embeddings=True,
        show_progress_bar=False,
    )
    return vectors[[places[text] for text in texts]]
