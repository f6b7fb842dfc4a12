"""The three tables together: decoding and re-tokenising as tensor work."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from vllm_rcd.windows import NeedsHost
from vllm_rcd.windows.alphabet import Alphabet, normalise, read_alphabet
from vllm_rcd.windows.spelling import Spelling, join_bytes, read_spelling
from vllm_rcd.windows.trie import Trie, read_trie, split_words


@dataclass(frozen=True)
class Retokeniser:
    spelling: Spelling
    alphabet: Alphabet
    trie: Trie
    opening: int  # [CLS]
    closing: int  # [SEP]
    limit: int  # the embedder's own, those two included

    def __call__(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """`windows` [rows, window] to pieces [rows, most] and how many of them count [rows]."""
        symbols = normalise(self.alphabet, join_bytes(self.spelling, windows))
        line, rows = split_words(self.trie, symbols)
        found = rows.bincount(minlength=len(windows))
        counts = (found + 2).clamp(max=self.limit)
        places = torch.arange(len(rows), device=rows.device) - (found.cumsum(0) - found)[rows] + 1
        fits = places < self.limit - 1
        pieces = line.new_full((len(windows), int(counts.max())), self.closing)
        pieces[:, 0] = self.opening
        pieces[rows[fits], places[fits]] = line[fits]
        return pieces, counts


def read_retokeniser(source: Any, target: Any, limit: int, device: torch.device) -> Retokeniser:
    """From two Transformers tokenizers, the model's and the embedder's. May raise NeedsHost."""
    if not all(hasattr(tokenizer, "backend_tokenizer") for tokenizer in (source, target)):
        raise NeedsHost("a tokenizer is not built on the `tokenizers` library")
    backend = target.backend_tokenizer
    parts = [type(part).__name__ for part in (backend.normalizer, backend.pre_tokenizer)]
    parts.append(type(backend.model).__name__)
    if parts != ["BertNormalizer", "BertPreTokenizer", "WordPiece"]:
        raise NeedsHost(f"the embedder's tokenizer is {parts[-1]}, not BERT's WordPiece")
    if target("")["input_ids"] != [target.cls_token_id, target.sep_token_id]:
        raise NeedsHost("the embedder's tokenizer does not frame a text as BERT's does")
    spelling = read_spelling(source.backend_tokenizer, device)
    alphabet = read_alphabet(backend, device)
    trie = read_trie(backend, alphabet)
    return Retokeniser(spelling, alphabet, trie, target.cls_token_id, target.sep_token_id, limit)
