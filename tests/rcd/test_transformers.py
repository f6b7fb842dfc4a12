import pytest
import torch

from rcd_io.errors import InputError
from tests.rcd import tiny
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
    processor = TransformersProcessor(*loaded, {"s": tiny_store})
    args, scores = {"rcd_store": "s", "rcd_tau": 0}, torch.randn(4, 768)
    short, padding = loaded[1].encode("The pump"), loaded[1].encode(" shall")[:1] * 9
    alone = processor.for_batch([args])(torch.tensor([short]), scores[:1])

    mask = torch.tensor([[0] * 9 + [1] * len(short)] * 2)
    before = scores.clone()
    batch = processor.for_batch([args, {}], mask)(torch.tensor([padding + short] * 4), scores)
    torch.testing.assert_close(batch[:1], alone)
    assert [torch.equal(a, b) for a, b in zip(batch, before, strict=True)] == [0, 0, 1, 1]
    assert torch.equal(scores, before)
    with pytest.raises(InputError, match="2 requests, but 3 rows"):
        processor.for_batch([args, {}])(torch.tensor([short] * 3), scores[:3])
