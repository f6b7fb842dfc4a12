"""Weights read from a checkpoint: vLLM hands a logits processor no model."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from safetensors import safe_open
from torch import Tensor

from rcd_io.errors import InputError
from vllm_rcd.stores.head import QUANTISED, WEIGHT_DTYPES
from vllm_rcd.stores.weights import Sample, sample_tensor

_HEAD_NAMES = {"lm_head", "embed_out", "output", "output_layer"}
_EMBEDDING_NAMES = {"embed_tokens", "wte", "word_embeddings", "tok_embeddings", "embeddings"}
_QUIETLY: dict[str, Any] = {
    "_raise_exceptions_for_missing_entries": False,
    "_raise_exceptions_for_connection_errors": False,  # offline, a missing index looks like one
}


def read_head_weight(model: str, **hub: Any) -> Tensor:
    """[vocab, hidden] from a folder, or from the hub with `revision`, `cache_dir` and `token`."""
    files: dict[str, Path] = {}
    for file in _weight_files(model, hub):
        files |= dict.fromkeys(safe_open(file, "pt").keys(), file)
    # Numbered layers belong to the body, or to a draft model or a vision tower.
    paths = [name.split(".")[:-1] for name in files]
    layers = sorted((p for p in paths if p and not any(map(str.isdigit, p))), key=len)
    for wanted in (_HEAD_NAMES, _EMBEDDING_NAMES):  # a tied head is saved as the embedding
        for layer in layers:
            if layer[-1] in wanted:
                return _plain_weight(model, ".".join(layer), files)
    raise InputError(f"{model}: found no output head in its safetensors files")


def sample_checkpoint(model: str, **hub: Any) -> Sample:
    """What `sample_model` gives for the loaded model. Takes `read_head_weight`'s arguments."""
    sample: dict[str, Tensor] = {}
    for file in _weight_files(model, hub):
        tensors = safe_open(file, "pt")
        for name in tensors.keys():  # noqa: SIM118 (it is no dict)
            tensor = tensors.get_slice(name)
            if tensor.get_dtype() in ("F64", "F32", "F16", "BF16"):
                sample.update([sample_tensor(name, tensor, tensor.get_shape())])
            elif name.endswith(("weight", "weight_packed", "blocks")):
                return {}  # quantised, which may also have rescaled the tensors that are not
    return sample


def _plain_weight(model: str, layer: str, files: dict[str, Path]) -> Tensor:
    own = {name.removeprefix(f"{layer}.") for name in files if name.startswith(f"{layer}.")}
    if own - {"bias"} == {"weight"}:
        weight = safe_open(files[f"{layer}.weight"], "pt").get_tensor(f"{layer}.weight")
        if weight.dtype in WEIGHT_DTYPES:
            return weight
    raise InputError(f"{model}: {QUANTISED}")


def _weight_files(model: str, hub: dict[str, Any]) -> Iterator[Path]:
    from transformers.utils import cached_file

    def fetch(name: str) -> Path | None:
        found = cached_file(model, name, **_QUIETLY, **hub)
        return Path(found) if found else None

    if model.lower().endswith(".gguf"):
        raise InputError(f"{model}: GGUF files are not supported; {QUANTISED}")
    index = fetch("model.safetensors.index.json")
    names = (
        json.loads(index.read_bytes())["weight_map"].values() if index else ["model.safetensors"]
    )
    for name in sorted(set(names)):
        if not (file := fetch(name)):
            raise InputError(f"{model} has no {name}, and only safetensors weights are read")
        yield file
