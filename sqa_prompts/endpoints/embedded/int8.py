"""Load a model with 8-bit weights, so that 3B parameters take about 3 GB on a CPU.

The matrix products are PyTorch's own int8 kernels. Attention over a prompt is in bfloat16 on
processors that have instructions for it. Everything else stays in float32.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from scipy.linalg import hadamard
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface, AutoConfig

# A few input channels of a language model are hundreds of times larger than the rest, which
# would round the others to zero. Rotating both the inputs and the weights spreads them out and
# leaves the product unchanged.
_BLOCK = 64
_ROTATION = torch.tensor(hadamard(_BLOCK), dtype=torch.float32) / _BLOCK**0.5
_ROWS_AT_ONCE = 512  # of a weight matrix, while it is held in float32
_FEW_TOKENS = 16
_QUERIES_AT_ONCE = 128  # so that their attention scores stay in the cache
_LARGE = 700e6  # parameters


class Int8Linear(nn.Module):
    """`nn.Linear` with one scale for each output channel, and one for each token."""

    weight: Tensor  # [outputs, inputs], int8
    scales: Tensor  # [outputs]

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.out_features, self.in_features = weight.shape
        self.register_buffer("weight", torch.empty(weight.shape, dtype=torch.int8))
        self.register_buffer("scales", torch.empty(len(weight)))
        self.bias = None if bias is None else bias.detach().float()
        # Without these instructions, PyTorch multiplies int8 by int8 in a plain loop.
        self.integer_products = torch.cpu._is_vnni_supported()
        for start in range(0, len(weight), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            self.weight[rows], self.scales[rows] = _rounded(_rotated(weight[rows]))

    def forward(self, inputs: Tensor) -> Tensor:
        x = _rotated(inputs.reshape(-1, self.in_features))  # [tokens, inputs]
        if self.integer_products:
            x, scales = _rounded(x)
            y = torch._int_mm(x, self.weight.T).float().mul_(scales[:, None])
        elif len(x) <= _FEW_TOKENS:
            ones = torch.ones(self.out_features, dtype=torch.bfloat16)
            y = torch._weight_int8pack_mm(x.bfloat16(), self.weight, ones).float()
        else:
            y = torch.cat([x @ rows.float().T for rows in self.weight.split(_ROWS_AT_ONCE)], 1)
        y = y.mul_(self.scales).view(*inputs.shape[:-1], -1)  # [..., outputs]
        return y if self.bias is None else y + self.bias


def _rotated(rows: Tensor) -> Tensor:
    return (rows.float().reshape(-1, _BLOCK) @ _ROTATION).view(rows.shape)


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    scales = rows.abs().amax(1).clamp_(min=1e-12) / 127  # [rows]
    return rows.div_(scales[:, None]).round_().to(torch.int8), scales


def bfloat16_attention(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **more: Any
) -> tuple[Tensor, None]:
    """Causal attention over several tokens, about three times as fast as PyTorch's on a CPU."""
    rows, heads, length, width = query.shape
    if (
        length == 1
        or not getattr(module, "is_causal", True)
        or more.get("position_bias") is not None
    ):
        return AttentionInterface()["sdpa"](module, query, key, value, mask, **more)
    if mask is None:
        mask = torch.ones(1, 1, length, key.shape[2], dtype=torch.bool).tril(key.shape[2] - length)
    query = (query * (more.get("scaling") or width**-0.5)).bfloat16()
    key, value, blocks = key.bfloat16(), value.bfloat16(), []
    for start in range(0, length, _QUERIES_AT_ONCE):
        block = query[:, :, start : start + _QUERIES_AT_ONCE]  # [rows, heads, count, width]
        count = block.shape[2]
        end = key.shape[2] - length + start + count  # later keys are masked for the whole block
        # The heads that share their keys are stacked, so that no key is copied.
        scores = block.reshape(rows, key.shape[1], -1, width) @ key[:, :, :end].mT
        hidden = ~mask[:, :, start : start + count, :end]
        scores.view(rows, heads, count, end).add_(hidden.bfloat16(), alpha=-1e30)
        blocks.append((scores.softmax(-1) @ value[:, :, :end]).view(rows, heads, count, -1))
    return torch.cat(blocks, 2).transpose(1, 2).float().contiguous(), None


AttentionInterface.register("rcd_bfloat16", bfloat16_attention)
AttentionMaskInterface.register("rcd_bfloat16", AttentionMaskInterface()["sdpa"])


def wants_int8(model: str, arguments: Mapping[str, Any]) -> bool:
    """Return whether `model` is large and will run on the CPU. Its weights are not loaded."""
    if torch.cuda.is_available():
        return False
    source = {
        name: arguments[name] for name in ("revision", "trust_remote_code") if name in arguments
    }
    config = AutoConfig.from_pretrained(model, **source).get_text_config()
    layers, width = (getattr(config, name, 0) for name in ("num_hidden_layers", "hidden_size"))
    if "mamba" in str(config.to_dict()).lower():  # such layers read their weights directly
        return False
    # A transformer layer has about 12 × width² parameters.
    return 12 * layers * width**2 > _LARGE and not hasattr(config, "quantization_config")


@torch.no_grad()
def to_int8(network: Any, folder: Path) -> Any:
    """Convert `network` in place. It must be loaded from `folder`, in its stored precision."""
    files: dict[str, Path] = {}
    for file in folder.glob("*.safetensors"):
        with safe_open(file, "pt") as opened:
            files |= dict.fromkeys(opened.keys(), file)
    # A tied weight is stored under only one of its names.
    parameters = network.named_parameters(remove_duplicate=False)
    stored_as = {id(weight): name for name, weight in parameters if name in files}

    def stored(weight: Tensor) -> Tensor:
        """Read a weight through a new memory map, so that its pages are freed after use."""
        if (name := stored_as.get(id(weight))) is None:
            return weight
        with safe_open(files[name], "pt") as opened:
            return opened.get_tensor(name)

    for name, module in list(network.named_modules()):
        if type(module) is nn.Linear and module.in_features % _BLOCK == 0:
            network.set_submodule(name, Int8Linear(stored(module.weight), module.bias))
        elif isinstance(module, nn.Embedding):  # only the rows that are used get read
            module.register_forward_hook(lambda _, __, vectors: vectors.float())
        else:
            for parameter in module.parameters(recurse=False):
                parameter.data = parameter.data.float()
    if torch.cpu._is_avx512_bf16_supported() and network.config._attn_implementation == "sdpa":
        network.set_attn_implementation("rcd_bfloat16")
    return network
