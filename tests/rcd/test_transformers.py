from itertools import pairwise
from unittest import mock

import numpy as np
import pytest
import torch

from rcd_io.errors import InputError
from tests.rcd import guards, tiny
from tests.rcd.conftest import DEVICE
from tests.rcd.guard_reference import GuardReference
from tests.rcd.reference import Reference
from vllm_rcd import TransformersProcessor, generate
from vllm_rcd.models import load_model

QUESTION = tiny.ROWS[1]["question"]


@pytest.fixture(scope="module")
def loaded(tiny_model):
    return load_model(tiny_model, torch.device("cpu"))


def test_generate_decodes_as_the_reference_does(tiny_model, tiny_embedder, tiny_store, loaded):
    reference, options = Reference(tiny_model, tiny_embedder, tiny.ROWS), {"alpha": 0.8, "tau": 0.8}
    history, counts = reference.prompt(QUESTION), []
    for _ in range(12):
        logits = loaded[0](torch.tensor([history])).logits[0, -1].detach().double().numpy()
        logits, count = reference.shape(logits, history, **options)
        history.append(int(logits.argmax()))
        counts.append(count)
    options |= {"store": tiny_store, "max_tokens": 12, "device": "cpu"}
    result = generate(QUESTION, tiny_model, **options, trace=True)
    assert result.token_ids == history[-12:]
    assert [step["neighbours"] for step in result.trace] == counts
    assert 0 < result.steps_shaped == sum(map(bool, counts)) < 12
    assert generate(QUESTION, tiny_model, **options).token_ids == result.token_ids
    assert generate(QUESTION, tiny_model, max_tokens=12).token_ids != result.token_ids


def test_padding_stays_out_of_windows_and_samples_share_settings(tiny_model, tiny_store, loaded):
    processor = TransformersProcessor(*loaded, stores={"s": tiny_store})
    args, scores = {"rcd_store": "s", "rcd_tau": 0}, torch.randn(4, 768)
    short, padding = loaded[1].encode("The pump"), loaded[1].encode(" shall")[:1] * 9
    alone = processor.for_batch([args])(torch.tensor([short]), scores[:1])

    mask = torch.tensor([[0] * 9 + [1] * len(short)] * 2)
    before = scores.clone()
    batch = processor.for_batch([args, {}], attention_mask=mask)(
        torch.tensor([padding + short] * 4), scores
    )
    torch.testing.assert_close(batch[:1], alone)
    assert [torch.equal(a, b) for a, b in zip(batch, before, strict=True)] == [0, 0, 1, 1]
    assert torch.equal(scores, before)
    with pytest.raises(InputError, match="2 requests, but 3 rows"):
        processor.for_batch([args, {}])(torch.tensor([short] * 3), scores[:3])


@pytest.mark.parametrize("path", guards.PATHS)
def test_a_guard_follows_beams_and_skips_padding_with_no_store(loaded, path):
    rules = [
        {"on": ["pad>a"], "next": "misled"},
        {"in": ["start"], "say": [" must be", " shall not", " may", " should"], "next": "start2"},
        {"in": ["start2"], "on": ["e", "t"], "next": "start"},
        {"in": ["start2"], "hold": "end", "to": "."},
    ]
    (network, tokenizer), words = loaded, guards.family()[1]
    reference = GuardReference(words, rules, [guards.END, 400])
    prompts = [words.tokens("a"), words.tokens(QUESTION)]
    width = len(prompts[1])
    inputs = torch.tensor([[0] * (width - 1) + prompts[0], prompts[1]])
    processor = TransformersProcessor(network, tokenizer)
    with mock.patch.object(network.generation_config, "eos_token_id", [400]):
        batch = processor.for_batch(
            [{"rcd_guard": guards.as_json(*rules)}, {}], attention_mask=inputs != 0
        )
    beams = []

    def checked(input_ids, scores):
        guarded = batch(input_ids.to(DEVICE), scores.to(DEVICE)).cpu()
        beams.append(input_ids[:3, width:].tolist())
        for old, new, output in zip(scores[:3], guarded[:3], beams[-1], strict=True):
            np.testing.assert_allclose(new, reference.guard(old, prompts[0], output), atol=1e-4)
        assert torch.equal(guarded[3:], scores[3:])
        return guarded

    def open_guard(vocabulary, slots, device):
        return guards.open_guard(path, vocabulary, slots)

    with mock.patch("vllm_rcd.engines.transformers_adapter.open_guard", open_guard):
        options = {"num_beams": 3, "max_new_tokens": 7, "logits_processor": [checked]}
        network.generate(inputs, attention_mask=inputs != 0, **options)
    assert any([beam[:-1] for beam in now] != before for before, now in pairwise(beams))


def test_a_guard_comes_after_the_mix(tiny_store, loaded):
    processor, scores = (
        TransformersProcessor(*loaded, stores={"s": tiny_store}),
        torch.randn(1, 768),
    )
    args = {"rcd_store": "s", "rcd_tau": 0, "rcd_mode": "prob_interp"}
    guard = {"rcd_guard": guards.as_json({"hold": "line", "to": "."})}
    prompt = torch.tensor([loaded[1].encode(QUESTION)])
    in_turn = processor.for_batch([guard])(prompt, processor.for_batch([args])(prompt, scores))
    assert torch.equal(processor.for_batch([args | guard])(prompt, scores), in_turn)
    assert processor.for_batch([{}])(prompt, scores) is scores
