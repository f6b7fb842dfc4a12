"""Write a model with dummy weights, and a store of any size for it or for a real model."""

from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor
from transformers import AutoConfig, Qwen3Config

from vllm_rcd.models import lasting_name, load_tokenizer
from vllm_rcd.stores.build import Draft
from vllm_rcd.stores.manifest import DEFAULT_WINDOW, HeadSpec, Manifest
from vllm_rcd.stores.store import Entries, fingerprint, take_probe
from vllm_rcd.stores.weights import read_head_weight
from vllm_rcd.windows.spelling import embed_on_host

_SIZES = (
    "hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads",
    "num_key_value_heads", "head_dim",
)  # fmt: skip
SHAPES = {"8B": (4096, 12_288, 36, 32, 8, 128), "tiny": (128, 256, 2, 2, 2, 64)}
VOCAB = 151_936
_SPREAD = 2  # of the stored logits: large enough to change many tokens, but not all


def write_model(folder: Path, shape: str, tokenizer_folder: Path) -> str:
    """Write the configuration, and the head that the plugin reads. vLLM generates the weights."""
    if not (folder / "config.json").exists():
        tokenizer = load_tokenizer(str(tokenizer_folder))
        tokenizer.save_pretrained(folder)
        config = Qwen3Config(
            **dict(zip(_SIZES, SHAPES[shape], strict=True)),
            architectures=["Qwen3ForCausalLM"],
            vocab_size=VOCAB,
            eos_token_id=tokenizer.eos_token_id,
            dtype="bfloat16",
        )
        head = torch.empty(VOCAB, config.hidden_size).normal_(0, 0.02).bfloat16()
        safetensors.torch.save_file({"lm_head.weight": head}, folder / "model.safetensors")
        config.save_pretrained(folder)
    return str(folder.resolve())


def store_windows(tokenizer: Any, text: str, keys: int) -> Tensor:
    """Return the windows of `text`, then random ones, like the output of dummy weights."""
    tokens = tokenizer.encode(text, add_special_tokens=False, verbose=False)
    windows = torch.randint(len(tokenizer), (keys, DEFAULT_WINDOW), dtype=torch.int32)
    if len(tokens) >= DEFAULT_WINDOW:
        real = torch.tensor(tokens).unfold(0, DEFAULT_WINDOW, 1)[:keys]
        windows[: len(real)] = real
    return windows


def random_states(keys: int, head: Tensor) -> Tensor:
    sample = head[:: max(len(head) // 1024, 1)].float().cpu()
    size = (sample - sample.mean(0)).norm(dim=1).mean()
    return (torch.randn(keys, head.shape[1]) * (_SPREAD / size)).half()


def write_store(
    out: Path, model: str, embedder: Path, sentences: Any, text: str, keys: int
) -> None:
    """Write a store with real keys and random values. The values do not affect the speed."""
    if out.exists():
        return
    tokenizer, weight = load_tokenizer(model), read_head_weight(model)
    windows, zeros = store_windows(tokenizer, text, keys), torch.zeros(keys, dtype=torch.int32)
    vectors = embed_on_host(tokenizer, sentences, windows).half().cpu()
    scale = 1 / getattr(AutoConfig.from_pretrained(model), "logits_scaling", 1)  # Granite's
    entries = Entries(vectors, random_states(keys, weight) / scale, windows, zeros, zeros.clone())
    layer = torch.nn.Linear(weight.shape[1], 1, bias=False)
    layer.weight = torch.nn.Parameter(weight)
    probe = vars(take_probe(layer, len(tokenizer)))
    with Draft(out, job="benchmark") as draft:
        draft.add_part(vars(entries), 1, 1)
        manifest = Manifest(
            model=lasting_name(model),
            tokenizer=lasting_name(model),
            tokenizer_sha256=fingerprint(tokenizer),
            embedder=lasting_name(str(embedder)),
            window=DEFAULT_WINDOW,
            head=HeadSpec(
                vocab_size=len(weight), hidden_size=weight.shape[1], scale=scale, cap=None
            ),
            key_size=vectors.shape[1],
            head_file=draft.write("head", {k: v for k, v in probe.items() if v is not None}),
            parts=draft.parts,
        )
        draft.publish(manifest)
