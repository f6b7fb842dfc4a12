"""Each kind of output head works, or is refused by name."""

import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from rcd_io.errors import InputError
from tests.rcd import tiny
from tests.rcd.batches import check_random_batch
from tests.rcd.paths import open_library
from tests.rcd.reference import Reference
from vllm_rcd import TransformersProcessor, inspect_store
from vllm_rcd.models import load_model
from vllm_rcd.stores.store import measure_head
from vllm_rcd.stores.weights import read_head_weight

CPU = torch.device("cpu")


@pytest.mark.parametrize(
    ("kind", "options", "scale", "cap"),
    [
        ("llama", {"tie_word_embeddings": True}, 1, None),
        ("granite", {"logits_scaling": 8.0}, 0.125, None),
        ("cohere", {"logit_scale": 0.3}, 0.3, None),
        ("gemma2", {"final_logit_softcapping": 2.5}, 1, 2.5),
        ("phi", {}, 1, None),  # its head has a bias
    ],
)
def test_tied_scaled_capped_and_biased_heads(
    build, tiny_embedder, tmp_path, kind, options, scale, cap
):
    model = tiny.save_model(tmp_path, kind, **options)
    store = build(tiny.ROWS[:3], model)
    facts = inspect_store(store)
    assert (facts["scale"], facts["cap"]) == (scale, cap)
    references = {"s": Reference(model, tiny_embedder, tiny.ROWS[:3])}
    for path in ("torch", "kernels"):
        seen = check_random_batch(open_library(model, {"s": store}, path, rows=8), references, 0, 8)
        assert any(count for _, count in seen)

    network = load_model(model, CPU)[0]
    network.save_pretrained(tmp_path / "sharded", max_shard_size="200KB")
    for folder in (tmp_path, tmp_path / "sharded"):
        weight = read_head_weight(str(folder))
        assert torch.equal(weight, network.get_output_embeddings().weight)


@pytest.mark.parametrize(
    "quantise",
    [
        lambda weight: {"weight": weight.to(torch.int8)},
        lambda weight: {"weight": weight.to(torch.float8_e4m3fn), "weight_scale": torch.ones(1)},
        lambda weight: {"qweight": weight.int(), "scales": torch.ones(1)},
    ],
)
def test_a_quantised_head_in_a_checkpoint_is_refused(tiny_model, tmp_path, quantise):
    tensors = load_file(Path(tiny_model) / "model.safetensors")
    head = {
        f"lm_head.{name}": value for name, value in quantise(tensors.pop("lm_head.weight")).items()
    }
    save_file(tensors | head, tmp_path / "model.safetensors")
    with pytest.raises(InputError, match="quantised output head"):
        read_head_weight(str(tmp_path))


def test_a_quantised_head_in_a_model_is_refused(tiny_model, tiny_store):
    network, tokenizer = load_model(tiny_model, CPU)
    network.lm_head.weight = torch.nn.Parameter(network.lm_head.weight.to(torch.int8), False)
    with pytest.raises(InputError, match="quantised output head"):
        TransformersProcessor(network, tokenizer, stores={"s": tiny_store})


def test_gguf_and_pickled_weights_are_refused(tmp_path):
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(InputError, match="only safetensors"):
        read_head_weight(str(tmp_path))
    with pytest.raises(InputError, match="GGUF"):
        read_head_weight(str(tmp_path / "model.gguf"))


def test_a_lora_adapter_is_refused(build, tiny_model, tmp_path):
    adapter = shutil.copytree(tiny_model, tmp_path / "adapter")
    (adapter / "adapter_config.json").write_text('{"peft_type": "LORA"}')
    with pytest.raises(InputError, match="LoRA adapter; merge it"):
        build(model=adapter)


def test_a_model_that_does_more_to_its_logits_is_refused(tiny_model):
    network = load_model(tiny_model, CPU)[0]

    def forbid_a_token(module, inputs, output):
        output.logits[..., 50] = -1e9

    network.register_forward_hook(forbid_a_token)
    with pytest.raises(InputError, match="by more than a scale and a soft cap"):
        measure_head(network)
