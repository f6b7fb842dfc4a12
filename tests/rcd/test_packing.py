import pytest
import torch

from tests.rcd import tiny
from vllm_rcd.models import load_model
from vllm_rcd.stores import forcing
from vllm_rcd.stores.forcing import force, tokenise
from vllm_rcd.stores.pairs import read_pairs

ROWS = [
    {"question": row["question"], "answers": [row["answer"], row["answer"][:20], "No", "No, not"]}
    for row in tiny.ROWS[:4]
]


@pytest.mark.parametrize(
    ("kind", "options", "template", "packs"),
    [
        ("llama", {}, True, True),
        ("llama", {}, False, True),  # the prompts have nothing in common
        ("mistral", {"sliding_window": 12}, True, False),
        ("bloom", {}, True, False),  # it takes positions from a 2D mask
    ],
)
def test_states_are_those_of_each_answer_alone(
    tmp_path, monkeypatch, kind, options, template, packs
):
    monkeypatch.setattr(forcing, "_ENOUGH_NODES", 60)
    network, tokenizer = load_model(tiny.save_model(tmp_path, kind, **options), torch.device("cpu"))
    tokenizer.chat_template = tokenizer.chat_template if template else None
    examples = [e for n, p in enumerate(read_pairs(ROWS)) for e in tokenise(tokenizer, p, n, 999)]
    assert forcing.can_pack(network, 100) == packs
    done = []
    with torch.no_grad():
        logits = network.get_output_embeddings()(force(network, examples, done.append).float())
        alone = torch.cat([network(e.tokens[None]).logits[0, e.start - 1 : -1] for e in examples])
    torch.testing.assert_close(logits, alone, atol=0.01, rtol=0)
    assert sum(done) == len(examples)
