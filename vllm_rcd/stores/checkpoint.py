"""The output head, read from a checkpoint: vLLM hands a logits processor no model."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from safetensors import safe_open
from torch import Tensor

from rcd_io.errors import InputError
from vllm_rcd.stores.head import QUANTISED, WEIGHT_DTYPES

_HEAD_NAMES = {"lm_head", "embed_out", "output", "output_layer"}
_EMBEDDING_NAMES = {"embed_tokens", "wte", "word_embeddings", "tok_embeddings", "embeddings"}


def read_head_weight(model: str, tied: bool, **hub: Any) -> Tensor:
    """[vocab, hidden] from a folder, or from the hub with `revision`, `cache_dir` and `token`."""
    files: dict[str, Path] = {}
    for file in _weight_files(model, hub):
        files |= dict.fromkeys(safe_open(file, "pt").keys(), file)
    # A tied head is the embedding, whatever else the checkpoint holds under the head's name.
    for wanted in [_EMBEDDING_NAMES, _HEAD_NAMES] if tied else [_HEAD_NAMES]:
        layers = {name.rpartition(".")[0] for name in files}
        layers = {layer for layer in layers if layer.rpartition(".")[2] in wanted}
        if layers:
            # Draft and vision towers have layers of the same name, deeper down.
            layer = min(layers, key=lambda layer: (layer.count("."), layer))
            return _plain_weight(model, layer, files)
    raise InputError(f"{model}: found no output head in its safetensors files")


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
        found = cached_file(model, name, _raise_exceptions_for_missing_entries=False, **hub)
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
