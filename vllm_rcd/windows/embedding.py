"""Embed windows of tokens: on the device if the embedder is a plain BERT, otherwise on the host."""

import logging
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from vllm_rcd.models import load_embedder
from vllm_rcd.windows import NeedsHost
from vllm_rcd.windows.retokeniser import Retokeniser, read_retokeniser
from vllm_rcd.windows.spelling import embed_on_host, window_texts

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class DeviceEmbedder:
    """Turns windows [rows, window] into unit vectors [rows, width] with tensor operations only."""

    retokeniser: Retokeniser
    encoder: "Encoder"

    def __call__(self, windows: Tensor) -> Tensor:
        return self.encoder(*self.retokeniser(windows))


@dataclass(frozen=True)
class HostEmbedder:
    """Does the same with any SentenceTransformer, but copies the windows to the host each step."""

    tokenizer: Any
    sentences: Any

    def __call__(self, windows: Tensor) -> Tensor:
        return embed_on_host(self.tokenizer, self.sentences, windows)


Embedder = DeviceEmbedder | HostEmbedder


def open_embedder(name: str, tokenizer: Any, device: torch.device, dtype: torch.dtype) -> Embedder:
    """Load the embedder `name` for windows of `tokenizer`. Warn if it needs the host path."""
    sentences = load_embedder(name, torch.device("cpu"))
    try:
        encoder = read_encoder(sentences, device, dtype)
        limit = sentences.max_seq_length
        embedder = DeviceEmbedder(
            read_retokeniser(tokenizer, sentences.tokenizer, limit, device), encoder
        )
        _check_against_host(embedder, tokenizer, sentences)
    except NeedsHost as reason:
        logger.warning("%s takes the slower host path, a sync in every step: %s", name, reason)
        return HostEmbedder(tokenizer, sentences.to(device))
    return embedder


def _check_against_host(embedder: DeviceEmbedder, tokenizer: Any, sentences: Any) -> None:
    """Raise NeedsHost unless `embedder` agrees with the real one on random windows.

    Tokenizers and embedders have more options than this package implements or can recognise.
    """
    device = embedder.encoder.words.device
    windows = torch.randint(len(tokenizer), (512, 8), generator=torch.Generator().manual_seed(0))
    windows[::2] %= 512  # single bytes come first in most vocabularies
    pieces, counts = embedder.retokeniser(windows.to(device))
    ours = [row[:count] for row, count in zip(pieces.tolist(), counts.tolist(), strict=True)]
    texts, limit = window_texts(tokenizer, windows), embedder.retokeniser.limit
    if ours != sentences.tokenizer(texts, truncation=True, max_length=limit)["input_ids"]:
        raise NeedsHost("its word pieces could not be reproduced on the device")
    expected = embed_on_host(tokenizer, sentences, windows[:8])
    if not ((embedder(windows[:8].to(device)).cpu() * expected).sum(1) > 0.9995).all():
        raise NeedsHost("its vectors could not be reproduced on the device")


# BERT as plain tensors


class Affine(NamedTuple):
    weight: Tensor
    bias: Tensor


class Layer(NamedTuple):
    qkv: Affine
    out: Affine
    out_norm: Affine
    up: Affine
    down: Affine
    down_norm: Affine


@dataclass(frozen=True)
class Encoder:
    """The weights of a BERT sentence embedder. It runs on rows packed without padding."""

    words: Tensor  # [pieces, width]
    positions: Tensor  # [limit, width], with the token type's embedding added in
    norm: Affine
    layers: list[Layer]
    heads: int
    epsilon: float
    first_only: bool  # pool by taking [CLS], not the mean

    def __call__(self, pieces: Tensor, counts: Tensor) -> Tensor:
        """Return unit vectors [rows, width] for the first `counts` [rows] of `pieces`."""
        valid = torch.arange(pieces.shape[1], device=pieces.device) < counts[:, None]
        x = self.words[pieces[valid]] + self.positions[valid.nonzero()[:, 1]]  # [packed, width]
        x = self._norm(x, self.norm)
        for layer in self.layers:
            attended = self._attend(F.linear(x, *layer.qkv), valid)
            x = self._norm(x + F.linear(attended, *layer.out), layer.out_norm)
            x = self._norm(
                x + F.linear(F.gelu(F.linear(x, *layer.up)), *layer.down), layer.down_norm
            )
        x = _unpack(x.float(), valid)
        return F.normalize(x[:, 0] if self.first_only else x.sum(1))

    def _attend(self, qkv: Tensor, valid: Tensor) -> Tensor:
        # Each is [rows, heads, longest row, head size].
        q, k, v = _unpack(qkv, valid).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = F.scaled_dot_product_attention(q, k, v, attn_mask=valid[:, None, None])
        return attended.transpose(1, 2)[valid].flatten(1)

    def _norm(self, x: Tensor, norm: Affine) -> Tensor:
        return F.layer_norm(x, x.shape[1:], *norm, self.epsilon)


def _unpack(x: Tensor, valid: Tensor) -> Tensor:
    """Return the packed `x` as [rows, longest row, width], with zeros where `valid` is false."""
    return x.new_zeros(*valid.shape, x.shape[1]).index_put_((valid,), x)


def read_encoder(sentences: Any, device: torch.device, dtype: torch.dtype) -> Encoder:
    """Return the weights of the SentenceTransformer `sentences`, or raise NeedsHost."""
    stages = [type(module).__name__ for module in sentences]
    if stages not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
        raise NeedsHost(f"the embedder's stages are {', '.join(stages)}")
    bert = sentences[0].auto_model
    if type(bert).__name__ != "BertModel" or bert.config.hidden_act != "gelu":
        raise NeedsHost(f"the embedder is a {type(bert).__name__}, not a plain BERT")
    pooling = sentences[1].get_config_dict()

    def place(*tensors: Tensor) -> Tensor:
        return torch.cat(tensors).detach().to(device, dtype)

    def affine(*modules: Any) -> Affine:
        return Affine(place(*(m.weight for m in modules)), place(*(m.bias for m in modules)))

    def layer(block: Any) -> Layer:
        inner, outer = block.attention.self, block.attention.output
        return Layer(
            qkv=affine(inner.query, inner.key, inner.value),
            out=affine(outer.dense),
            out_norm=affine(outer.LayerNorm),
            up=affine(block.intermediate.dense),
            down=affine(block.output.dense),
            down_norm=affine(block.output.LayerNorm),
        )

    embeddings = bert.embeddings
    return Encoder(
        words=place(embeddings.word_embeddings.weight),
        positions=place(
            embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]
        ),
        norm=affine(embeddings.LayerNorm),
        layers=[layer(block) for block in bert.encoder.layer],
        heads=bert.config.num_attention_heads,
        epsilon=bert.config.layer_norm_eps,
        first_only=pooling.get("pooling_mode") == "cls"
        or pooling.get("pooling_mode_cls_token", False),
    )
