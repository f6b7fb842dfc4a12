"""The two ways to embed a window, and the choice between them."""

import logging
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from vllm_rcd.embedding.encoder import Encoder, read_encoder
from vllm_rcd.models import load_embedder
from vllm_rcd.windows import NeedsHost
from vllm_rcd.windows.retokeniser import Retokeniser, read_retokeniser
from vllm_rcd.windows.text import embed_on_host, window_texts

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class DeviceEmbedder:
    retokeniser: Retokeniser
    encoder: Encoder

    def __call__(self, windows: Tensor) -> Tensor:
        return self.encoder(*self.retokeniser(windows))


@dataclass(frozen=True)
class HostEmbedder:
    """Takes any embedder, at the price of a copy to the host in every step."""

    tokenizer: Any
    sentences: Any

    def __call__(self, windows: Tensor) -> Tensor:
        return embed_on_host(self.tokenizer, self.sentences, windows)


Embedder = DeviceEmbedder | HostEmbedder


def open_embedder(name: str, tokenizer: Any, device: torch.device, dtype: torch.dtype) -> Embedder:
    sentences = load_embedder(name, torch.device("cpu"))
    try:
        encoder = read_encoder(sentences, device, dtype)
        limit = sentences.max_seq_length
        embedder = DeviceEmbedder(
            read_retokeniser(tokenizer, sentences.tokenizer, limit, device), encoder
        )
        _compare(embedder, tokenizer, sentences)
    except NeedsHost as reason:
        logger.warning("%s takes the slower host path, a sync in every step: %s", name, reason)
        return HostEmbedder(tokenizer, sentences.to(device))
    return embedder


def _compare(embedder: DeviceEmbedder, tokenizer: Any, sentences: Any) -> None:
    """Tokenizers and embedders have more options than we model, so try ours against the real."""
    device = embedder.encoder.words.device
    windows = torch.randint(len(tokenizer), (512, 8), generator=torch.Generator().manual_seed(0))
    windows[::2] %= 512  # single bytes come first in most vocabularies
    pieces, counts = embedder.retokeniser(windows.to(device))
    ours = [row[:count] for row, count in zip(pieces.tolist(), counts.tolist(), strict=True)]
    texts, limit = window_texts(tokenizer, windows), embedder.retokeniser.limit
    if ours != sentences.tokenizer(texts, truncation=True, max_length=limit)["input_ids"]:
        raise NeedsHost("its word pieces could not be reproduced on the device")
    real = embed_on_host(tokenizer, sentences, windows[:8])
    if not ((embedder(windows[:8].to(device)).cpu() * real).sum(1) > 0.9995).all():
        raise NeedsHost("its vectors could not be reproduced on the device")
