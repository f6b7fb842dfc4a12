"""The model's output head, which turns a stored hidden state back into whole logits."""

from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from rcd_io.errors import InputError
from vllm_rcd.stores.manifest import HeadSpec

WEIGHT_DTYPES = (torch.float32, torch.float16, torch.bfloat16)
QUANTISED = "a quantised output head is not supported; use a checkpoint that leaves it in 16 bits"


@dataclass(frozen=True)
class Head:
    weight: Tensor  # [vocab, hidden]
    bias: Tensor | None  # [vocab]
    scale: float
    cap: float | None

    def __call__(self, states: Tensor) -> Tensor:
        logits = F.linear(states.to(self.weight.dtype), self.weight, self.bias).float()
        return _finish(logits, self.scale, self.cap)


@dataclass(frozen=True)
class Probe:
    """A few logits by which a store knows its head again, and the head's bias."""

    states: Tensor  # [probes, hidden]
    tokens: Tensor  # [tokens]
    logits: Tensor  # [probes, tokens] before bias, scale and cap
    bias: Tensor | None = None  # [vocab]

    def matches(self, rows: Tensor) -> bool:
        """Whether `rows` [tokens, hidden] are the same weights, up to rounding to bfloat16."""
        rows = rows.float().cpu()
        spread = (self.states.square() @ rows.square().T).sqrt() * 2**-8
        return bool(((self.states @ rows.T - self.logits).abs() <= 4 * spread + 1e-5).all())


def head_of(model: Any) -> torch.nn.Linear:
    """The output layer of a Transformers model, if it is one that we can reproduce."""
    if getattr(model, "peft_config", None):
        raise InputError("LoRA adapters are not supported; merge the adapter into the model first")
    layer = model.get_output_embeddings()
    if not isinstance(layer, torch.nn.Module):
        raise InputError(f"{type(model).__name__} has no output head")
    if type(layer) is not torch.nn.Linear or layer.weight.dtype not in WEIGHT_DTYPES:
        raise InputError(f"{model.name_or_path}: {QUANTISED}")
    return layer


def take_probe(layer: torch.nn.Linear, vocab: int) -> Probe:
    states = torch.randn(4, layer.in_features, generator=torch.Generator().manual_seed(0))
    tokens = torch.linspace(0, vocab - 1, min(vocab, 256)).long()
    logits = states @ layer.weight.detach()[tokens].float().cpu().T
    bias = None if layer.bias is None else layer.bias.detach().float().cpu()
    return Probe(states, tokens, logits, bias)


def measure_head(model: Any) -> HeadSpec:
    """Find the scale and the cap by feeding known logits through the end of the model.

    Every family names them differently in its configuration, and some apply them unnamed.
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
    expected = _finish(ramp, scale, cap)
    if seen.shape != ramp.shape or not torch.allclose(seen, expected, rtol=1e-3, atol=1e-3):
        raise InputError(
            f"{type(model).__name__} changes its logits after the output head "
            "by more than a scale and a soft cap, which is not supported"
        )
    return HeadSpec(
        vocab_size=layer.out_features, hidden_size=layer.in_features, scale=scale, cap=cap
    )


def _finish(logits: Tensor, scale: float, cap: float | None) -> Tensor:
    return logits * scale if cap is None else cap * torch.tanh(logits * (scale / cap))
