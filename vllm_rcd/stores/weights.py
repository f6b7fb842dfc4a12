"""A sample of every layer's weights, by which a store tells its model from a fine-tune of it.

A fine-tune can keep the tokenizer and the output head, and still compute other hidden states.
vLLM hands a logits processor no model to run, so the layers are compared one by one: each sampled
weight is what its layer outputs for one unit input. A copy in another dtype differs only by
rounding, and training moves weights by more.
"""

import re
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

Sample = Mapping[str, Tensor]  # by tensor name and shape: [at most _ROWS * _COLUMNS] float32

_PLAIN_DTYPES = (torch.float64, torch.float32, torch.float16, torch.bfloat16)
_ROWS, _COLUMNS = 4, 32
# Twice the rounding of bfloat16, and enough for the smallest numbers of float16.
_RELATIVE, _ABSOLUTE = 2**-7, 1e-6
# A checkpoint and a loaded model may nest the same layers under different ones of these.
_WRAPPERS = {"model", "language_model", "transformer", "_orig_mod"}


def sample_model(model: Any) -> Sample:
    """Sample a Transformers model. Empty if it is quantised, as its weights then differ anyway."""
    weights = {name: each.detach() for name, each in model.named_parameters() if not each.is_meta}
    is_plain = all(each.dtype in _PLAIN_DTYPES for each in weights.values())
    if getattr(model, "is_quantized", False) or not is_plain:
        return {}
    return dict(sample_tensor(name, each, list(each.shape)) for name, each in weights.items())


def sample_tensor(name: str, tensor: Any, shape: list[int]) -> tuple[str, Tensor]:
    """The key and sample of a tensor or a safetensors slice. Only a few rows are read."""
    if len(shape) < 2 or 0 in shape:
        values = _spaced(tensor[...].flatten(), _ROWS * _COLUMNS)
    else:
        rows = _spaced(torch.arange(shape[0]), _ROWS).tolist()
        values = torch.cat([_spaced(tensor[at : at + 1].flatten(), _COLUMNS) for at in rows])
    path = ".".join(part for part in name.split(".") if part not in _WRAPPERS)
    return f"{path} {'x'.join(map(str, shape))}", values.float().cpu()


def difference(built: Sample, found: Sample) -> str | None:
    """How the model `found` differs from the one that a store was built with, if it does."""
    shared = [key for key in built if key in found]
    changed = [
        key
        for key in shared
        if not torch.allclose(found[key], built[key], _RELATIVE, _ABSOLUTE, equal_nan=True)
    ]
    if changed:
        example = min(changed).partition(" ")[0]
        return f"{len(changed)} of {len(shared)} tensors have other weights, such as {example}"
    # More layers are no sign of a change: a checkpoint may also hold a draft model's.
    before, now = _last_layers(built), _last_layers(found)
    if any(now[stack] < before[stack] for stack in before.keys() & now.keys()):
        return "it has fewer layers"
    return None


def is_comparable(built: Sample, found: Sample) -> bool:
    return sum(key in found for key in built) > len(built) / 2


def _spaced(values: Tensor, most: int) -> Tensor:
    return values[:: max(1, len(values) // most)][:most].clone()


def _last_layers(sample: Sample) -> dict[str, int]:
    """The highest layer number in each stack of layers."""
    layers = filter(None, (re.match(r"(.*?)\.(\d+)\.", key) for key in sample))
    return dict(sorted((layer[1], int(layer[2])) for layer in layers))
