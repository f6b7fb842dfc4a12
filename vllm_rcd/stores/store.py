"""A store in memory, and the output head that turns its hidden states into logits.

A store has one entry for each token of each answer. It keeps the input of the model's output head
and not the logits, which would be many times larger.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from hashlib import sha256
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
import torch.nn.functional as F
from torch import Tensor

from rcd_io.errors import InputError
from vllm_rcd.stores.manifest import HeadSpec, Manifest, read_file, read_manifest

HEAD_DTYPES = (torch.float32, torch.float16, torch.bfloat16)
QUANTISED = "a quantised output head is not supported; use a checkpoint that leaves it in 16 bits"


@dataclass(frozen=True)
class Entries:
    """One row for each token of each answer."""

    keys: Tensor  # [keys, key_size] float16: the window's embedding, of unit length
    states: Tensor  # [keys, hidden] float16: the head's input
    windows: Tensor  # [keys, window] int32: the tokens before it, -1 before the start of the text
    next_tokens: Tensor  # [keys] int32
    pairs: Tensor  # [keys] int32: the number of its pair, from 0


@dataclass(frozen=True)
class Probe:
    """A few logits by which a store recognises its output head, and the head's bias."""

    states: Tensor  # [probes, hidden]
    tokens: Tensor  # [tokens]
    logits: Tensor  # [probes, tokens] before bias, scale and cap
    bias: Tensor | None = None  # [vocab]

    def matches(self, rows: Tensor) -> bool:
        """Return whether `rows` [tokens, hidden] are the same weights, up to bfloat16 rounding."""
        rows = rows.float().cpu()
        spread = (self.states.square() @ rows.square().T).sqrt() * 2**-8
        return bool(((self.states @ rows.T - self.logits).abs() <= 4 * spread + 1e-5).all())


@dataclass(frozen=True)
class Store:
    path: Path
    manifest: Manifest
    entries: Entries
    probe: Probe
    prompts: Tensor | None  # [pairs] int64: each pair's digest; None in format 1
    weights: Mapping[str, Tensor] = field(default_factory=dict)  # see weights.py; may be empty

    def refusal(self, reason: str) -> InputError:
        return InputError(f"store {self.path}, built for {self.manifest.model}, {reason}")


@dataclass(frozen=True)
class Head:
    """A model's output head: hidden states [rows, hidden] to float32 logits [rows, vocab]."""

    weight: Tensor  # [vocab, hidden]
    bias: Tensor | None  # [vocab]
    scale: float
    cap: float | None

    def __call__(self, states: Tensor) -> Tensor:
        logits = F.linear(states.to(self.weight.dtype), self.weight, self.bias).float()
        return _scale_and_cap(logits, self.scale, self.cap)


def load_store(path: Path) -> Store:
    """Read a store into host memory, checking each file's checksum."""
    manifest = read_manifest(path)
    probe, *parts = (safetensors.torch.load(read_file(path, file)) for file in manifest.files)
    weights = parts.pop() if manifest.weights_file else {}
    entries = Entries(*(torch.cat([part[f.name] for part in parts]) for f in fields(Entries)))
    found = (entries.keys.shape[1], entries.states.shape[1], entries.windows.shape[1])
    if found != (manifest.key_size, manifest.head.hidden_size, manifest.window):
        raise InputError(f"store {path} is damaged: its manifest does not describe its tensors")
    prompts = torch.cat([part["prompts"] for part in parts]) if "prompts" in parts[0] else None
    return Store(path, manifest, entries, Probe(**probe), prompts, weights)


def fingerprint(tokenizer: Any) -> str:
    """Return a hash of the vocabulary. It stays the same if the tokenizer's file format changes."""
    return sha256(json.dumps(sorted(tokenizer.get_vocab().items())).encode()).hexdigest()


def head_of(model: Any) -> torch.nn.Linear:
    """Return the output layer of a Transformers model. Refuse one that `Head` cannot reproduce."""
    if getattr(model, "peft_config", None):
        raise InputError("LoRA adapters are not supported; merge the adapter into the model first")
    layer = model.get_output_embeddings()
    if not isinstance(layer, torch.nn.Module):
        raise InputError(f"{type(model).__name__} has no output head")
    if type(layer) is not torch.nn.Linear or layer.weight.dtype not in HEAD_DTYPES:
        raise InputError(f"{model.name_or_path}: {QUANTISED}")
    return layer


def take_probe(layer: torch.nn.Linear, vocab: int) -> Probe:
    """Return the logits of 256 tokens for 4 fixed random states."""
    states = torch.randn(4, layer.in_features, generator=torch.Generator().manual_seed(0))
    tokens = torch.linspace(0, vocab - 1, min(vocab, 256)).long()
    logits = states @ layer.weight.detach()[tokens].float().cpu().T
    bias = None if layer.bias is None else layer.bias.detach().float().cpu()
    return Probe(states, tokens, logits, bias)


def measure_head(model: Any) -> HeadSpec:
    """Find the head's scale and soft cap by passing known logits through the end of the model.

    Each model family names them differently in its configuration, and some do not name them.
    """
    layer = head_of(model)
    small, huge = 2.0**-20, 2.0**40
    ramp = torch.linspace(-40, 40, layer.out_features)
    ramp[:2] = torch.tensor([small, huge])
    hook = layer.register_forward_hook(lambda *_: ramp.clone()[None, None].to(model.device))
    with hook, torch.no_grad():
        seen = model(torch.zeros(1, 1, dtype=torch.long, device=model.device)).logits
    seen = seen.flatten().float().cpu()
    scale = float(f"{seen[0] / small:.6g}")
    cap = float(seen[1]) if seen[1] < scale * huge / 2 else None
    expected = _scale_and_cap(ramp, scale, cap)
    if seen.shape != ramp.shape or not torch.allclose(seen, expected, rtol=1e-3, atol=1e-3):
        raise InputError(
            f"{type(model).__name__} changes its logits after the output head "
            "by more than a scale and a soft cap, which is not supported"
        )
    return HeadSpec(
        vocab_size=layer.out_features, hidden_size=layer.in_features, scale=scale, cap=cap
    )


def _scale_and_cap(logits: Tensor, scale: float, cap: float | None) -> Tensor:
    return logits * scale if cap is None else cap * torch.tanh(logits * (scale / cap))
