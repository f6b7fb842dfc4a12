"""`sqa ask` with a real model, on the embedded engine and through `vllm serve`.

The model is too weak to read a rule well, so these tests hold whatever it decides. Where a test is
about the wording, the steps before it are scripted.
"""

import json
from contextlib import contextmanager

import openai
import pytest

from sqa_prompts import EndpointSpec, InputError, Reply, Request, ask, open_endpoint
from sqa_prompts.answers.guard import guard_body
from tests.answers.reader import step_of
from tests.answers.test_any_reply import opening_of
from tests.conftest import MODEL
from tests.endpoints.real import PASSAGE, QUESTION
from tests.experiments.stage import sqa

ASKED = ("ask", QUESTION, "--passage", PASSAGE, "--max-chars", 120, "--no-meaning", "--json")
LEANING = [
    ("When should the till be counted?", "The till shall be counted at closing.", "The till shall"),
    (
        "Must I shower before swimming?",
        "Swimmers should shower before they enter the pool.",
        "No, it is recommended but not required. Swimmers should shower",
    ),
]


@pytest.fixture(
    params=[
        pytest.param("embedded", marks=pytest.mark.model),
        pytest.param("server", marks=pytest.mark.vllm),
    ]
)
def spec(request):
    if request.param == "embedded":
        return EndpointSpec(model=MODEL)
    return EndpointSpec(base_url=request.getfixturevalue("vllm_server"))


@contextmanager
def wording_only(spec):
    """Open an endpoint whose model is sure of the first rule, and really words the answer."""
    with open_endpoint(spec) as endpoint:
        real = endpoint.complete

        def complete(request):
            if step_of({"messages": request.messages}) == "answer":
                return real(request)
            said = request.messages[-1]["content"]
            denies = "Must I shower" in said and "So what is the answer" in said
            word = "No" if denies else "Yes"
            return Reply("ok", word if request.choices else "That is laid down in [1].")

        endpoint.complete = complete
        yield endpoint


def test_every_step_runs_and_the_answer_agrees_with_its_decision(spec):
    where = ("--base-url", spec.base_url) if spec.base_url else ("--model", spec.model)
    outcome = sqa("ask", "Can I keep a cracked helmet?", *ASKED[2:], *where)
    assert outcome.status == 0, outcome.err
    answer = json.loads(outcome.out)
    assert answer["warning"] or answer["decision"] == opening_of(answer["answer"])
    assert [each["quote"] for each in answer["citations"]] == [PASSAGE] * (not answer["abstained"])
    assert answer["findings"] == [] and answer["confidence"] is None


def test_a_choice_has_probabilities(spec):
    chat = [{"role": "user", "content": "Is snow white? Reply with one word: Yes or No."}]
    with open_endpoint(spec) as endpoint:
        reply = endpoint.complete(Request(chat, max_tokens=1, choices=("Yes", "No")))
    assert reply.status == "ok" and set(reply.probabilities) == {"Yes", "No"}
    assert 0 < sum(reply.probabilities.values()) <= 1.001


def test_the_guard_starts_the_answer_with_the_decision_and_the_rule(spec):
    with wording_only(spec) as endpoint:
        method = "M((Pssg),(R_Ans,R_Conf))"  # with R_Ans alone, code copies the rule after a No
        settings = {"endpoint": endpoint, "method": method, "max_chars": 160, "meaning": False}
        for question, passage, start in LEANING:
            answer = ask(question, [passage], **settings)
            first = answer.rejected[0] if answer.rejected else answer  # it may ramble on
            assert first.answer.startswith(start) and answer.calls == 1
            assert answer.route == ("quoted" if answer.rejected else "guarded")
        plain = ask(question, [passage], guard=False, **settings)
    assert plain.route == "plain" and not (plain.answer or "").startswith(start)


def test_a_store_shapes_the_wording(spec, store):
    name = "rules" if spec.base_url else str(store)
    with wording_only(spec) as endpoint:
        settings = {"guard": False, "max_chars": 120, "meaning": False}
        answer = ask(QUESTION, [PASSAGE], endpoint=endpoint, store=name, alpha=0.4, **settings)
    assert (answer.status, answer.store) == ("ok", name) and answer.answer


@pytest.mark.vllm
def test_the_plain_client_with_the_extra_body(vllm_server):
    question, passage, start = LEANING[1]
    printed = json.loads(sqa("guard", question, "--passage", passage, "--decision", "no").out)
    assert printed == guard_body(question, [passage], decision="no")
    with openai.OpenAI(base_url=vllm_server, api_key="none") as client:
        completion = client.chat.completions.create(
            model=MODEL,
            messages=[{"role": "user", "content": f"{passage}\n\n{question}"}],
            temperature=0,
            max_tokens=24,
            extra_body=printed,
        )
    assert completion.choices[0].message.content.startswith(start)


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
def test_a_vllm_server_refuses_a_bad_store_or_setting(vllm_server):
    served = (*ASKED, "--base-url", vllm_server)
    assert "no store named 'rule'; it has: rules" in sqa(*served, "--store", "rule").err
    with (
        wording_only(EndpointSpec(base_url=vllm_server)) as endpoint,
        pytest.raises(InputError, match="rcd_alpha must be"),
    ):
        ask(QUESTION, [PASSAGE], endpoint=endpoint, store="rules", alpha=7)
