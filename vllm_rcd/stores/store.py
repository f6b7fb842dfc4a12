"""A store, read into memory."""

import json
from dataclasses import dataclass, field, fields
from hashlib import sha256
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from rcd_io.errors import InputError
from vllm_rcd.stores.head import Probe
from vllm_rcd.stores.manifest import Manifest, read_file, read_manifest
from vllm_rcd.stores.weights import Sample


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
