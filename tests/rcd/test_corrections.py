import numpy as np
import pytest
import torch

from rcd_io.errors import InputError
from tests.rcd import tiny
from tests.rcd.paths import open_library
from tests.rcd.reference import Reference, softmax
from vllm_rcd import evaluate_store, inspect_store
from vllm_rcd.stores.weights import read_head_weight

ROW = {"question": "Who signs?", "answer": "The area supervisor.", "canard": "A sling shall."}


@pytest.mark.parametrize(("kind", "options"), [("llama", {}), ("granite", {"logits_scaling": 4})])
def test_values_are_the_least_squares_fit_of_the_wanted_change(
    build, tiny_embedder, tmp_path, kind, options
):
    model = tiny.save_model(tmp_path, kind, **options)
    store = build([ROW], model, values="corrections")
    facts = inspect_store(store)
    assert (facts["values"], facts["answers"]) == ("corrections", 2)
    ((bank, _),) = open_library(model, {"s": store}).banks
    found = bank.values.retrieve(torch.eye(facts["keys"])).numpy()

    reference = Reference(model, tiny_embedder, [ROW, ROW | {"answer": ROW["canard"]}])
    weight = read_head_weight(model).double().numpy()[: found.shape[1]]
    alone = weight @ np.linalg.pinv(weight)  # each row: the nearest to moving one logit alone
    alone /= alone.diagonal()[:, None]
    wanted = np.eye(len(weight))[reference.next_tokens] - [*map(softmax, reference.values)]
    wanted[len(reference.tokenizer.encode(ROW["answer"])) :] *= -1
    np.testing.assert_allclose(found, 12 * wanted @ alone, atol=0.05)


def test_eval_tells_a_store_that_helps_from_one_with_its_answers_swapped(build, tiny_model):
    def rows(numbers, right, wrong):
        return [{"question": f"Is {n} safe?", "answer": right, "canard": wrong} for n in numbers]

    held_out = rows(range(10, 34), "A gas", "The area")
    options = {"samples": 0, "progress": False}
    for verdict, answers in ("helps", ("A gas", "The area")), ("hurts", ("The area", "A gas")):
        store = build(rows(range(4), *answers), values="corrections")
        assert evaluate_store(held_out, tiny_model, store, **options)["verdict"] == verdict
    with pytest.raises(InputError, match="only the mode linear"):
        evaluate_store(held_out, tiny_model, store, mode="delta")


def test_logits_take_no_notice_of_wrong_answers(build):
    assert inspect_store(build([ROW | {"canard": {"not": "text"}}]))["answers"] == 1


def test_a_head_with_a_bias_is_refused(build, tmp_path):
    with pytest.raises(InputError, match="no bias"):
        build([ROW], tiny.save_model(tmp_path, "phi"), values="corrections")
