"""`sqa ask` against a scripted server, for input and output; test_real.py has real models."""

import json
import threading

import pytest

from sqa_prompts import EndpointSpec, ask
from tests.endpoints.scripted import completion, error, models
from tests.experiments.stage import sqa

ASKED = ("ask", "Should I wear gloves?", "--passage", "Gloves shall be worn.")
CONTRACT = {
    "id": None,
    "answer": "Gloves shall be worn.",
    "confidence": 90,
    "explanation": None,
    "force": "obligation",
    "verdict": "kept",
    "findings": [],
    "route": "plain",
    "abstained": False,
    "calls": 1,
}


def test_json_has_every_key_and_claims_no_more_than_happened(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    status, out, _ = sqa(*ASKED, "--json")
    assert status == 0
    assert json.loads(out).items() >= (CONTRACT | {"model": "only", "store": None}).items()


def test_the_python_function(server):
    answer = ask("Gloves?", ["Gloves shall be worn."], endpoint=EndpointSpec(base_url=server.url))
    assert (answer.answer, answer.confidence) == ("Gloves shall be worn.", 90)


def test_a_terminal_obeys_nothing_in_an_answer(server):
    server.in_turn(completion("Answer: [red]Yes[/red]\x1b]0;x\x07\nConfidence: 7"))
    lines = sqa(*ASKED, "--base-url", server.url, "--no-guard").out.splitlines()
    assert lines[0] == r"[red]Yes[/red]\x1b]0;x\x07" and "Confidence: 7" in lines[-1]


def test_abstaining_is_not_a_failure(server):
    server.in_turn(completion("I don't know."))
    status, out, _ = sqa(*ASKED, "--base-url", server.url, "--json")
    assert (status, json.loads(out)["abstained"], json.loads(out)["confidence"]) == (0, True, None)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (completion("1. Answer: You shall", "length"), "cut off"),
        (completion("2. Confidence: 90"), "holds no answer"),
        (error(400, "Blocked.", code="content_filter"), "filtered"),
    ],
)
def test_half_an_answer_is_no_answer(server, answer, message):
    server.in_turn(answer)
    status, out, err = sqa(*ASKED, "--base-url", server.url, "--json")
    assert (status, out) == (2, "") and message in err


@pytest.mark.parametrize(
    ("owner", "flags", "fields"),
    [
        ("vllm", [], {"structured_outputs"}),
        ("vllm", ["--no-constrained", "--max-tokens", "9"], {"max_tokens"}),
        ("system", [], set()),
        ("system", ["--constrained"], {"response_format"}),
    ],
)
def test_when_the_format_is_constrained(server, owner, flags, fields):
    server.routes["/v1/models"] = models("only", owner=owner)
    assert sqa(*ASKED, "--base-url", server.url, *flags).status == 0
    assert set(server.calls[0].body) == {"model", "messages", "temperature", *fields}


def test_many_questions_come_back_in_order_and_past_a_failure(server, tmp_path):
    path = tmp_path / "questions.csv"
    path.write_text("id;question;passage\na;Slow?;Own rule.\nb;Kill line?;\nc;Quick?;\n")
    last_arrived = threading.Event()

    def chat(body):
        prompt = body["messages"][-1]["content"]
        if "Quick?" in prompt:
            last_arrived.set()
        if "Slow?" in prompt:
            last_arrived.wait(30)
        if "Kill line?" in prompt:
            return error(400, "Blocked.", code="content_filter")
        return completion(prompt.split("Passage: ")[1].split('"')[1])

    server.chat = chat
    options = ("--passage", "Shared rule.", "--base-url", server.url, "--concurrency", 2)
    status, out, err = sqa("ask", "--questions", path, *options, "--json")
    rows = [(row["id"], row["status"], row["answer"]) for row in map(json.loads, out.splitlines())]
    assert rows == [("a", "ok", "Own rule."), ("b", "filtered", None), ("c", "ok", "Shared rule.")]
    assert status == 2 and "1 of 3 questions got no answer; the first is b" in err


def test_a_bad_row_is_found_before_any_call(server, tmp_path):
    path = tmp_path / "questions.jsonl"
    path.write_text('{"question": "A?", "passages": ["P."]}\n{"id": "b", "question": "B?"}\n')
    status, _, err = sqa("ask", "--questions", path, "--base-url", server.url)
    assert (status, server.calls) == (2, []) and "question b" in err and "needs a passage" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("ask",), "either a QUESTION or --questions"),
        (("ask", "Q?"), "give a --passage"),
        (("ask", "--questions", "absent.csv"), "absent.csv"),
        (("ask", "Should", "I?", "--passage", "P."), "put the question in quotes"),
        (("ask", "Q?", "--docs", "a.pdf", "b.pdf"), "neither 'Q?' nor 'b.pdf' is a file"),
        ((*ASKED, "--index", "rules"), "only one of --passage, --docs and --index"),
        ((*ASKED, "--document", "a.pdf"), "no index in which to choose"),
        ((*ASKED, "--words", "absent.yaml"), "absent.yaml"),
        ((*ASKED, "--alpha", "0.3"), "alpha does nothing without a store"),
        ((*ASKED, "--store", "s", "--tau", "nan"), "tau must be a finite number"),
        ((*ASKED, "--store", "s"), "does not have the rcd plugin"),
        ((*ASKED, "--method", "M((AnAw),(R_Jdgm))"), "does not answer a question"),
        ((*ASKED, "--no-constrained", "--max-chars", "9"), "turned off"),
        ((*ASKED, "--concurrency", "0"), "--concurrency"),
        ((*ASKED, "--engine", "olama"), "'ollama'"),
    ],
)
def test_bad_input_gets_one_line(server, arguments, message):
    status, out, err = sqa(*arguments, "--base-url", server.url)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err
