"""A store takes a copy of its model in any dtype, and refuses a fine-tune that kept the head."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from rcd_io.errors import InputError
from tests.rcd import tiny
from vllm_rcd import TransformersProcessor
from vllm_rcd.engines.loading import load_library
from vllm_rcd.models import load_model
from vllm_rcd.stores.weights import (
    difference,
    is_comparable,
    read_head_weight,
    sample_checkpoint,
    sample_model,
)

CPU = torch.device("cpu")


def with_transformers(folder, store):
    TransformersProcessor(*load_model(folder, CPU), stores={"s": store})


def from_checkpoint(folder, store):
    """As a vLLM worker loads it."""
    tokenizer, weight = load_model(folder, CPU)[1], read_head_weight(folder)
    load_library({"s": store}, tokenizer, weight, CPU, 4, folder, layers=sample_checkpoint(folder))


@pytest.fixture(params=[with_transformers, from_checkpoint])
def load(request):
    return request.param


@pytest.fixture
def variant(tiny_model, tmp_path):
    def variant(change):
        folder = shutil.copytree(tiny_model, tmp_path / "variant")
        tensors = load_file(Path(tiny_model) / "model.safetensors")
        changed = {name: change(name, tensor) for name, tensor in tensors.items()}
        save_file(changed, folder / "model.safetensors", {"format": "pt"})
        return str(folder)

    return variant


def merged_lora(name, tensor):
    """Rank 1 in one matrix, at half a percent of its size, saved in 16 bits."""
    if "layers.1.self_attn.v_proj" in name:
        left, right = torch.randn(2, len(tensor), generator=torch.Generator().manual_seed(0))
        tensor = tensor + 0.005 * tensor.std() * left.outer(right)
    return tensor.bfloat16()


def tuned_norms(name, tensor):
    return tensor * 1.02 if "layernorm" in name else tensor


@pytest.mark.parametrize("dtypes", [["float32"], ["float16"], ["bfloat16", "float16"]])
def test_a_copy_is_taken_without_a_warning(load, variant, tiny_store, caplog, dtypes):
    def converted(name, tensor):
        for dtype in dtypes:
            tensor = tensor.to(getattr(torch, dtype))
        return tensor

    load(variant(converted), tiny_store)
    assert "was built for" not in caplog.text


@pytest.mark.parametrize(("change", "named"), [(merged_lora, "v_proj"), (tuned_norms, "layernorm")])
def test_a_fine_tune_is_refused(load, variant, tiny_store, change, named):
    with pytest.raises(InputError, match=f"other weights, such as .*{named}.* fine-tune"):
        load(variant(change), tiny_store)


def test_training_under_the_same_name_is_refused(tiny_model, tiny_store):
    network, tokenizer = load_model(tiny_model, CPU)
    tokens = torch.arange(3, 40)[None]
    network(tokens, labels=tokens).loss.backward()
    torch.optim.Adam(network.model.layers.parameters(), lr=1e-4).step()
    with pytest.raises(InputError, match="fine-tune"):
        TransformersProcessor(network, tokenizer, stores={"s": tiny_store})


def test_a_model_with_layers_removed_is_refused(tiny_model, tiny_store):
    network, tokenizer = load_model(tiny_model, CPU)
    del network.model.layers[1]
    with pytest.raises(InputError, match="fewer layers"):
        TransformersProcessor(network, tokenizer, stores={"s": tiny_store})


def test_an_older_store_is_compared_with_its_model_while_that_is_here(
    load, variant, tiny_store, tmp_path, caplog
):
    store, tuned = shutil.copytree(tiny_store, tmp_path / "store"), variant(merged_lora)
    manifest = json.loads((store / "store.json").read_text())
    del manifest["weights_file"]
    (store / "store.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="fine-tune"):
        load(tuned, store)
    (store / "store.json").write_text(json.dumps(manifest | {"model": str(tmp_path / "gone")}))
    load(tuned, store)
    assert "the store has no sample" in caplog.text


def test_a_quantised_checkpoint_has_no_sample(variant):
    folder = variant(lambda name, tensor: tensor.char() if "proj" in name else tensor)
    assert sample_checkpoint(folder) == {}


@pytest.mark.parametrize("kind", ["gpt2", "gemma2", "mixtral", "phi"])
def test_a_checkpoint_and_its_loaded_model_agree(tmp_path, kind):
    folder = tiny.save_model(tmp_path, kind)
    loaded, saved = sample_model(load_model(folder, CPU)[0]), sample_checkpoint(folder)
    assert is_comparable(loaded, saved) and difference(loaded, saved) is None
