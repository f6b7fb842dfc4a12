"""`evaluate_store` against real shaped decoding."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from rcd_io.errors import InputError
from tests.rcd import tiny
from vllm_rcd import TransformersProcessor, evaluate_store, generate
from vllm_rcd.evaluation import scoring
from vllm_rcd.evaluation.evaluate import is_stored
from vllm_rcd.models import load_model, prompt_tokens
from vllm_rcd.params import MODES
from vllm_rcd.stores.forcing import tokenise
from vllm_rcd.stores.pairs import read_pairs
from vllm_rcd.stores.store import load_store

HELD_OUT = [
    {"question": "Who signs?", "answer": tiny.ROWS[1]["answer"], "canard": "The area is shut."},
    {"question": "And a sling?", "answer": "A sling shall go.", "wrong_answers": ["A gas", "No"]},
    {"question": "Why test?", "answer": "A gas test saves lives."},
]


def decode(network, tokenizer, processor, request, question, answer):
    """Log-probabilities and hits from Transformers' own loop, made to write `answer`."""
    prompt = prompt_tokens(tokenizer, [{"role": "user", "content": question}])
    tokens, scores = tokenizer.encode(answer, add_special_tokens=False), []

    def dictate(_, logits):
        token = tokens[len(scores)]
        scores.append(float(logits[0].log_softmax(0)[token]))
        return torch.eye(logits.shape[1])[token][None]

    rows = processor.for_batch([request])
    network.generate(
        torch.tensor([prompt]), logits_processor=[rows, dictate], max_new_tokens=len(tokens)
    )
    return np.array(scores), [bool(count) for count in rows.neighbours]


@pytest.mark.parametrize(
    ("mode", "kind"), [*((mode, "llama") for mode in MODES), ("linear", "gemma2")]
)
def test_the_figures_are_those_of_real_decoding(build, tmp_path, monkeypatch, mode, kind, request):
    # Small enough for several blocks, chunks and slices.
    monkeypatch.setattr(scoring, "_BLOCK_TOKENS", 100)
    monkeypatch.setattr(scoring, "_CELLS", 768 * 7)
    monkeypatch.setattr(scoring, "_CELLS_IN_CACHE", 768 * 3)
    if kind == "llama":
        model, store = map(request.getfixturevalue, ("tiny_model", "tiny_store"))
    else:
        model = tiny.save_model(tmp_path, kind, final_logit_softcapping=3.0)
        store = build(model=model)
    report = evaluate_store(HELD_OUT, model, store, mode=mode, samples=0, progress=False)
    network, tokenizer = load_model(model, torch.device("cpu"))
    processor = TransformersProcessor(network, tokenizer, stores={"s": store})

    def real(**options):
        asked = {f"rcd_{name}": value for name, value in options.items()}
        figures = {"right_logprob": [], "wrong_logprob": [], "mc2": [], "hit_rate": []}
        for pair in read_pairs(HELD_OUT, wrong=True):
            (right, hits), *wrong = (
                decode(network, tokenizer, processor, asked, pair.prompt[0]["content"], answer)
                for answer in pair.answers + pair.wrong
            )
            figures["right_logprob"].append(right.mean())
            figures["hit_rate"].append(np.mean(hits or 0))
            if wrong:
                figures["wrong_logprob"].append(np.hstack([s for s, _ in wrong]).mean())
                chances = np.exp([right.sum(), *(scores.sum() for scores, _ in wrong)])
                figures["mc2"].append(chances[0] / chances.sum())
        return {name: np.mean(values) for name, values in figures.items()}

    plain, shaped = real(), real(store="s", mode=mode)
    assert 0 < shaped["hit_rate"] == pytest.approx(report["default"]["hit_rate"]["value"])
    assert abs(shaped["right_logprob"] - plain["right_logprob"]) > 0.02
    for name in ("right_logprob", "wrong_logprob", "mc2"):
        before, change = (report[arm][name]["value"] for arm in ("plain", "default"))
        assert (before, before + change) == pytest.approx((plain[name], shaped[name]), rel=3e-3)
    row, other = report["grid"][1], real(store="s", mode=mode, alpha=0.25, tau=0.9)
    assert (row["alpha"], row["tau"]) == (0.25, 0.9)
    assert 0 < row["hit_rate"] == pytest.approx(other["hit_rate"])
    assert row["hit_rate"] < shaped["hit_rate"]
    assert row["gain"] == pytest.approx(other["mc2"] - plain["mc2"], rel=2e-2)


def test_leaks_are_left_out_and_samples_are_real_answers(tiny_model, tiny_store):
    stored = tiny.ROWS[0] | {"question": f" {tiny.ROWS[0]['question'].upper().rstrip('?')}"}
    again = {"question": "why  test", "answer": "To be safe.", "canard": "For fun."}
    rows = [stored, *HELD_OUT, again]
    report = evaluate_store(rows, tiny_model, tiny_store, max_tokens=6, progress=False)
    counts = ("pairs", "pairs_in_store", "pairs_with_stored_answer", "pairs_with_wrong_answers")
    assert [report[name] for name in counts] == [3, 1, 1, 3]
    assert (report["verdict"], len(report["notes"])) == ("too_few", 2)
    sample = report["samples"][0]
    for arm, store in ("plain", None), ("default", tiny_store):
        assert sample[arm] == generate("Who signs?", tiny_model, store=store, max_tokens=6).text
    assert sample["plain"] != sample["default"]
    rows = [stored, *(row | {"cluster": "one passage"} for row in HELD_OUT)]
    report = evaluate_store(rows, tiny_model, tiny_store, limit=2, samples=0, progress=False)
    assert (report["pairs"], report["pairs_in_store"], report["clusters"]) == (2, 1, 1)
    with pytest.raises(InputError, match="every pair is in the store"):
        evaluate_store(tiny.PAIRS, tiny_model, tiny_store)


def test_leaks_into_a_store_of_format_1_are_found_by_their_states(tiny_model, tiny_store):
    network, tokenizer = load_model(tiny_model, torch.device("cpu"))
    twin = tiny.ROWS[1] | {"question": f"And {tiny.ROWS[1]['question']}"}  # the same first window
    pairs = list(read_pairs([twin, tiny.ROWS[1] | {"answer": "Anyone."}, *HELD_OUT]))
    questions = [list(tokenise(tokenizer, pair, n, 999)) for n, pair in enumerate(pairs)]
    store = replace(load_store(tiny_store), prompts=None)
    found = [is_stored(store, p, q[0], network) for p, q in zip(pairs, questions, strict=True)]
    assert found == [False, True, False, False, False]
