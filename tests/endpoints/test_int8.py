"""8-bit weights, on tiny random models."""

from pathlib import Path

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from rcd_io.errors import InputError
from sqa_prompts import EndpointSpec, Request, open_endpoint
from sqa_prompts.endpoints.embedded import int8
from sqa_prompts.endpoints.embedded.int8 import Int8Linear, to_int8, wants_int8
from tests.rcd import tiny
from vllm_rcd import build_store

pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="int8 is for a CPU")


def error_of(found, expected):
    return float((found - expected).norm() / expected.norm())


def in_bfloat16(folder, **options):
    """Save a model as large ones are stored."""
    tiny.save_model(folder, **options)
    AutoModelForCausalLM.from_pretrained(folder, dtype="bfloat16").save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize(
    ("integer_products", "tokens"), [(True, 1), (True, 40), (False, 1), (False, 8), (False, 40)]
)
def test_each_path_is_near_float_with_outlier_channels(integer_products, tokens, bias):
    torch.manual_seed(0)
    exact, inputs = torch.nn.Linear(256, 600, bias=bias), torch.randn(2, tokens, 256)
    with torch.no_grad():
        # The outputs depend on the small channels, which plain rounding would lose.
        inputs[..., [3, 130]] *= 60
        exact.weight[:, [3, 130]] /= 60
        exact.weight[7] = 0
        layer = Int8Linear(exact.weight, exact.bias)
        layer.integer_products = integer_products
        found, expected = layer(inputs), exact(inputs)
    assert (found.shape, found.dtype) == (expected.shape, torch.float32)
    assert error_of(found, expected) < 0.06
    assert layer.weight.dtype == torch.int8


@pytest.mark.parametrize("padding", [0, 5])
def test_bfloat16_attention_after_a_prefix_agrees_with_float32(tmp_path, monkeypatch, padding):
    monkeypatch.setattr(int8, "_QUERIES_AT_ONCE", 16)
    network = AutoModelForCausalLM.from_pretrained(in_bfloat16(tmp_path), dtype="float32")
    tokens = torch.arange(3, 123).view(2, 60)
    mask = torch.ones_like(tokens)
    mask[0, :padding] = 0
    with torch.no_grad():
        expected = network(tokens, mask).logits[:, 20:]
        network.set_attn_implementation("rcd_bfloat16")
        cache = network(tokens[:, :20], mask[:, :20], use_cache=True).past_key_values
        found = network(tokens[:, 20:], mask, past_key_values=cache).logits
    assert 0 < error_of(found, expected) < 0.02


@pytest.mark.parametrize("tied", [True, False])
@pytest.mark.parametrize("intermediate_size", [128, 100])  # 100 inputs cannot be rotated
def test_a_converted_model_computes_nearly_the_same(tmp_path, tied, intermediate_size):
    sizes = {"intermediate_size": intermediate_size, "initializer_range": 0.05}
    folder = in_bfloat16(tmp_path, tie_word_embeddings=tied, **sizes)
    exact = AutoModelForCausalLM.from_pretrained(folder, dtype="float32")
    network = to_int8(AutoModelForCausalLM.from_pretrained(folder, dtype="auto"), Path(folder))
    tokens = torch.arange(3, 43)[None]
    with torch.no_grad():
        assert error_of(network(tokens).logits, exact(tokens).logits) < 0.05
    assert isinstance(network.lm_head, Int8Linear)
    assert network.get_input_embeddings().weight.dtype == torch.bfloat16
    left = [each for each in network.modules() if isinstance(each, torch.nn.Linear)]
    assert [each.in_features for each in left] == [100] * 2 * (intermediate_size == 100)


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"num_hidden_layers": 36, "hidden_size": 2048}, True),
        ({"num_hidden_layers": 30, "hidden_size": 576}, False),
        ({"hidden_size": 2048, "quantization_config": {"quant_method": "gptq"}}, False),
    ],
)
def test_only_large_unquantised_models_are_converted(tmp_path, sizes, expected):
    AutoConfig.for_model("llama", **sizes).save_pretrained(tmp_path)
    assert wants_int8(str(tmp_path), {}) == expected


@pytest.fixture
def large(tmp_path, monkeypatch):
    """A tiny model that counts as a large one."""
    monkeypatch.setattr(int8, "_LARGE", 0)
    return in_bfloat16(tmp_path / "model", tie_word_embeddings=True)


def test_a_dtype_turns_int8_off_and_saved_replies_tell_the_two_apart(large):
    for arguments, dtype in (({}, "int8"), ({"dtype": "float32"}, "float32")):
        with open_endpoint(EndpointSpec(model=large, engine_args=arguments)) as endpoint:
            assert endpoint.identity["dtype"] == dtype
            assert isinstance(endpoint._network.lm_head, Int8Linear) == (dtype == "int8")


def test_an_int8_model_takes_batches(large):
    chats = [[{"role": "user", "content": text}] for text in ("Hello.", "Where do slings hang?")]
    calls = [Request(chat, max_tokens=1) for chat in chats]
    with open_endpoint(EndpointSpec(model=large, concurrency=2)) as endpoint:
        together = [reply.text for _, reply in endpoint.stream(enumerate(calls))]
        assert together == [endpoint.complete(call).text for call in calls]


def test_a_store_shapes_an_int8_model_and_another_models_store_is_refused(large, tmp_path):
    embedder, stores = tiny.save_embedder(tmp_path), {}
    other = in_bfloat16(tmp_path / "other", tie_word_embeddings=True, seed=1)
    for model in (large, other):
        stores[model] = f"{model}-store"
        build_store(tiny.PAIRS, model, stores[model], embedder=embedder, limit=4, progress=False)
    chat = [{"role": "user", "content": tiny.ROWS[0]["question"]}]

    def text(**shaping):
        return endpoint.complete(Request(chat, max_tokens=12, **shaping)).text

    with open_endpoint(EndpointSpec(model=large)) as endpoint:
        plain = text()
        assert text(store=stores[large], alpha=0) == plain
        assert text(store=stores[large], alpha=1, tau=0) != plain
        assert isinstance(endpoint._network.lm_head, Int8Linear)
        with pytest.raises(InputError, match="does not fit"):
            text(store=stores[other])
