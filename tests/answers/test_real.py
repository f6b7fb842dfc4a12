"""`sqa ask` with a real model, on the embedded engine and through `vllm serve`."""

import json

import pytest

from tests.conftest import MODEL
from tests.endpoints.real import PASSAGE, QUESTION
from tests.experiments.stage import sqa

ASKED = ("ask", QUESTION, "--passage", PASSAGE, "--max-chars", 120, "--json")


def assert_answered(outcome, store):
    assert outcome.status == 0, outcome.err
    answer = json.loads(outcome.out)
    assert "red bin" in answer["answer"] and 0 <= answer["confidence"] <= 100
    assert answer["store"] == store


@pytest.mark.model
def test_the_embedded_engine_with_a_store(store):
    assert_answered(sqa(*ASKED, "--model", MODEL, "--store", store), str(store))


@pytest.mark.model
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--model", MODEL, "--store", "absent"), "no store at 'absent'"),
        (("--model", MODEL, "--store", ".", "--alpha", 7), "alpha must be a number from 0 to 1"),
        (("--model", "./no/such/folder"), "cannot load the model"),
    ],
)
def test_the_embedded_engine_refuses_before_loading_weights(options, message):
    status, _, err = sqa(*ASKED, *options)
    assert status == 2 and message in err


@pytest.mark.vllm
def test_a_vllm_server_with_a_store(vllm_server):
    served = (*ASKED, "--base-url", vllm_server)
    assert_answered(sqa(*served, "--store", "rules", "--alpha", 0.4, "--tau", 0.6), "rules")
    assert "no store named 'rule'; it has: rules" in sqa(*served, "--store", "rule").err
    assert "rcd_alpha must be" in sqa(*served, "--store", "rules", "--alpha", 7).err
