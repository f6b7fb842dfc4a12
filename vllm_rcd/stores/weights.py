"""Read a model's weights, and check that it is the model that a store was built with.

A fine-tune can keep the tokenizer and the output head, and still compute other hidden states.
vLLM gives a logits processor no model to run, so a store keeps a sample of every tensor, and that
is compared with the checkpoint. A copy in another dtype differs only by rounding; training moves
weights by more.
"""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from rcd_io.errors import InputError
from vllm_rcd.stores.store import HEAD_DTYPES, QUANTISED, Store, fingerprint

logger = logging.getLogger(__name__)

Sample = Mapping[str, Tensor]  # by tensor name and shape: at most _ROWS * _COLUMNS float32 weights

_ROWS, _COLUMNS = 4, 32
# Twice the rounding error of bfloat16, and enough for the smallest numbers of float16.
_RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE = 2**-7, 1e-6
_FLOAT_DTYPES = (torch.float64, *HEAD_DTYPES)
# A checkpoint and a loaded model may nest the same layers under different ones of these names.
_WRAPPERS = {"model", "language_model", "transformer", "_orig_mod"}
_HEAD_NAMES = {"lm_head", "embed_out", "output", "output_layer"}
_EMBEDDING_NAMES = {"embed_tokens", "wte", "word_embeddings", "tok_embeddings", "embeddings"}


def check_model(store: Store, model: str, tokenizer: Any, head: Tensor, layers: Sample) -> None:
    """Refuse a model whose tokenizer, `head` [vocab, hidden] or `layers` are not the store's."""
    spec, built = store.manifest.head, store.weights
    if fingerprint(tokenizer) != store.manifest.tokenizer_sha256:
        raise store.refusal(f"does not fit {model}: the tokenizers differ")
    if head.shape != (spec.vocab_size, spec.hidden_size):
        raise store.refusal(
            f"does not fit {model}: its output head is {len(head)} x {head.shape[1]}, "
            f"not {spec.vocab_size} x {spec.hidden_size}"
        )
    if not store.probe.matches(head[store.probe.tokens]):
        raise store.refusal(f"does not fit {model}: the output head has other weights")

    is_renamed = model != store.manifest.model
    if is_renamed and layers and not built:
        # The store has no sample. Take one from its own model, if that is still on this machine.
        with suppress(InputError, OSError, ValueError, SafetensorError):
            saved = sample_checkpoint(store.manifest.model, local_files_only=True)
            if is_comparable(layers, saved):
                built = {key: saved[key] for key in layers if key in saved}
    if found := difference(built, layers):
        raise store.refusal(
            f"does not fit {model}: {found}, as in a fine-tune; build a store for this model"
        )
    if is_renamed and not is_comparable(built, layers):
        logger.warning(
            "store %s was built for %s, not %s. Head and tokenizer match, but the layers cannot be "
            "compared, as %s; if this is a fine-tune, build the store again",
            *(store.path, store.manifest.model, model),
            "the model is quantised or renames them" if built else "the store has no sample",
        )


def difference(built: Sample, found: Sample) -> str | None:
    """Describe how the sample `found` differs from a store's sample, or return None."""
    shared = [key for key in built if key in found]
    tolerances = _RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE
    changed = [
        key
        for key in shared
        if not torch.allclose(found[key], built[key], *tolerances, equal_nan=True)
    ]
    if changed:
        example = min(changed).partition(" ")[0]
        return f"{len(changed)} of {len(shared)} tensors have other weights, such as {example}"
    # Extra layers are allowed, since a checkpoint may also hold those of a draft model.
    before, now = _last_layers(built), _last_layers(found)
    if any(now[stack] < before[stack] for stack in before.keys() & now.keys()):
        return "it has fewer layers"
    return None


def is_comparable(built: Sample, found: Sample) -> bool:
    """Return whether most of the tensors in `built` have a counterpart in `found`."""
    return sum(key in found for key in built) > len(built) / 2


def _last_layers(sample: Sample) -> dict[str, int]:
    """Return the highest layer number in each stack of layers."""
    layers = filter(None, (re.match(r"(.*?)\.(\d+)\.", key) for key in sample))
    return dict(sorted((layer[1], int(layer[2])) for layer in layers))


# Reading weights. `model` is a folder, or a hub name with `revision`, `cache_dir` and `token`.


def sample_model(model: Any) -> Sample:
    """Sample a loaded Transformers model. A quantised one gives an empty sample."""
    weights = {name: each.detach() for name, each in model.named_parameters() if not each.is_meta}
    is_float = all(each.dtype in _FLOAT_DTYPES for each in weights.values())
    if getattr(model, "is_quantized", False) or not is_float:
        return {}
    return dict(_sample_tensor(name, each, list(each.shape)) for name, each in weights.items())


def sample_checkpoint(model: str, **hub: Any) -> Sample:
    """Return what `sample_model` would, without loading the model."""
    sample: dict[str, Tensor] = {}
    for file in _weight_files(model, hub):
        tensors = safe_open(file, "pt")
        for name in tensors.keys():  # noqa: SIM118 (it is not a dict)
            tensor = tensors.get_slice(name)
            if tensor.get_dtype() in ("F64", "F32", "F16", "BF16"):
                sample.update([_sample_tensor(name, tensor, tensor.get_shape())])
            elif name.endswith(("weight", "weight_packed", "blocks")):
                return {}  # quantisation may also have rescaled the tensors that stay floats
    return sample


def read_head_weight(model: str, **hub: Any) -> Tensor:
    """Return the output head's weight [vocab, hidden] from a checkpoint."""
    files: dict[str, Path] = {}
    for file in _weight_files(model, hub):
        files |= dict.fromkeys(safe_open(file, "pt").keys(), file)
    # Numbered layers belong to the body, or to a draft model or a vision tower.
    paths = [name.split(".")[:-1] for name in files]
    layers = sorted((p for p in paths if p and not any(map(str.isdigit, p))), key=len)
    # A tied head is saved as the embedding.
    heads = [p for names in (_HEAD_NAMES, _EMBEDDING_NAMES) for p in layers if p[-1] in names]
    if not heads:
        raise InputError(f"{model}: found no output head in its safetensors files")
    prefix = ".".join(heads[0]) + "."
    own = {name.removeprefix(prefix) for name in files if name.startswith(prefix)}
    if own - {"bias"} == {"weight"}:
        weight = safe_open(files[f"{prefix}weight"], "pt").get_tensor(f"{prefix}weight")
        if weight.dtype in HEAD_DTYPES:
            return weight
    raise InputError(f"{model}: {QUANTISED}")


def _sample_tensor(name: str, tensor: Any, shape: list[int]) -> tuple[str, Tensor]:
    """Return the key and the sample of a tensor or a safetensors slice, reading only a few rows."""
    if len(shape) < 2 or 0 in shape:
        values = _evenly_spaced(tensor[...].flatten(), _ROWS * _COLUMNS)
    else:
        rows = _evenly_spaced(torch.arange(shape[0]), _ROWS).tolist()
        values = torch.cat([_evenly_spaced(tensor[at : at + 1].flatten(), _COLUMNS) for at in rows])
    path = ".".join(part for part in name.split(".") if part not in _WRAPPERS)
    return f"{path} {'x'.join(map(str, shape))}", values.float().cpu()


def _evenly_spaced(values: Tensor, most: int) -> Tensor:
    return values[:: max(1, len(values) // most)][:most].clone()


def _weight_files(model: str, hub: dict[str, Any]) -> Iterator[Path]:
    from transformers.utils import cached_file

    def fetch(name: str) -> Path | None:
        found = cached_file(
            model,
            name,
            _raise_exceptions_for_missing_entries=False,
            _raise_exceptions_for_connection_errors=False,  # offline, a missing index raises one
            **hub,
        )
        return Path(found) if found else None

    if model.lower().endswith(".gguf"):
        raise InputError(f"{model}: GGUF files are not supported; {QUANTISED}")
    names = {"model.safetensors"}
    if index := fetch("model.safetensors.index.json"):
        names = set(json.loads(index.read_bytes())["weight_map"].values())
    for name in sorted(names):
        if not (file := fetch(name)):
            raise InputError(f"{model} has no {name}, and only safetensors weights are read")
        yield file
