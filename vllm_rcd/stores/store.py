"""A store, read into memory."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from hashlib import sha256
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
import torch.nn.functional as F
from safetensors import safe_open
from torch import Tensor

from rcd_io.errors import InputError
from vllm_rcd.stores.manifest import HeadSpec, Manifest, read_file, read_manifest

# The model's output head, which turns a stored hidden state back into whole logits.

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


# A sample of every layer's weights, by which a store tells its model from a fine-tune of it.
#
# A fine-tune can keep the tokenizer and the output head, and still compute other hidden states.
# vLLM hands a logits processor no model to run, so the layers are compared one by one: each sampled
# weight is what its layer outputs for one unit input. A copy in another dtype differs only by
# rounding, and training moves weights by more.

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


# Weights read from a checkpoint: vLLM hands a logits processor no model.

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


@dataclass(frozen=True)
class Entries:
    """One row for each token of each answer."""

    keys: Tensor  # [keys, key_size] float16: the window's embedding, of unit length
    states: Tensor  # [keys, hidden] float16: the head's input, from which the value follows
    windows: Tensor  # [keys, window] int32: the tokens before, -1 where the text had not begun
    next_tokens: Tensor  # [keys] int32
    pairs: Tensor  # [keys] int32: which pair it came from, counting from 0


@dataclass(frozen=True)
class Store:
    path: Path
    manifest: Manifest
    entries: Entries
    probe: Probe
    prompts: Tensor | None  # [pairs] int64: each pair's digest, from format 2 on
    weights: Sample = field(default_factory=dict)  # of the model; empty in older stores

    def refusal(self, reason: str) -> InputError:
        return InputError(f"store {self.path}, built for {self.manifest.model}, {reason}")


def load_store(path: Path) -> Store:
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
    """Of the vocabulary alone, which outlives changes to the tokenizer's file format."""
    return sha256(json.dumps(sorted(tokenizer.get_vocab().items())).encode()).hexdigest()
