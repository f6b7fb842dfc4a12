"""`sqa ask` against a scripted server, for input and output; test_real.py has real models."""

import json

import pytest

from tests.answers.reader import Reader, calls_of, case_in
from tests.endpoints.scripted import completion, error, models
from tests.experiments.stage import sqa

ASKED = ("ask", "Must I wear gloves?", "--passage", "Gloves shall be worn.", "--no-meaning")
CONTRACT = {
    "id": None,
    "answer": "Yes, it is required. Gloves shall be worn.",
    "decision": "yes",
    "depends_on": None,
    "confidence": None,
    "explanation": None,
    "force": "obligation",
    "verdict": "kept",
    "findings": [],
    "route": "plain",
    "abstained": False,
    "warning": False,
    "calls": 1,
}


def test_json_has_every_key_and_claims_no_more_than_happened(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    status, out, _ = sqa(*ASKED, "--json")
    assert status == 0
    assert json.loads(out).items() >= (CONTRACT | {"model": "only", "store": None}).items()


def test_the_terminal_shows_the_rule_first_and_does_not_call_the_answer_verified(server):
    _, out, err = sqa(*ASKED, "--base-url", server.url)
    assert out.startswith(CONTRACT["answer"]) and "“Gloves shall be worn.”" in err
    assert "does not show that the answer is right" in " ".join(out.split())
    assert "kept" not in out


def test_the_terminal_shows_what_was_rejected(server):
    server.chat = Reader(answer="Gloves should be worn.")
    out = sqa(*ASKED, "--base-url", server.url).out
    assert out.startswith("“Gloves shall be worn.”")
    for part in ("Force:      obligation", "Route:      quoted", "Rejected:"):
        assert part in out


def test_a_terminal_obeys_nothing_in_an_answer(server):
    server.chat = Reader(answer="[red]Yes[/red]\x1b]0;x\x07")
    lines = sqa(*ASKED, "--base-url", server.url, "--no-guard").out.splitlines()
    assert lines[0] == r"[red]Yes[/red]\x1b]0;x\x07"


def test_not_found_is_not_a_failure(server):
    server.chat = Reader(notes="The rules do not say.", covered="No")
    status, out, _ = sqa("ask", "Where do I park?", *ASKED[2:], "--base-url", server.url, "--json")
    assert (status, json.loads(out)["abstained"], json.loads(out)["decision"]) == (0, True, None)


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (completion("1. Answer: You shall", "length"), "cut off"),
        (completion("2. Confidence: 90"), "holds no answer"),
        (completion("1. Answer: " + "Gloves are worn. " * 1000), "too long to check"),
        (error(400, "Blocked.", code="content_filter"), "filtered"),
    ],
)
def test_without_the_guard_half_an_answer_is_no_answer(server, response, message):
    server.chat = Reader(answer=response)
    status, out, err = sqa(*ASKED, "--base-url", server.url, "--no-guard", "--json")
    assert (status, out) == (2, "") and message in err


@pytest.mark.parametrize(
    "arguments",
    [
        ("Must I wear gloves?", "--passage", "Visitors should sign in.", "Gloves shall be worn."),
        ("--passage", "Visitors should sign in.", "Gloves shall be worn.", "Must I wear gloves?"),
    ],
)
def test_one_flag_takes_several_passages(server, arguments):
    server.chat = Reader(cites="Gloves")
    out = sqa("ask", *arguments, "--base-url", server.url, "--no-meaning", "--json").out
    answer = json.loads(out)
    assert (answer["question"], answer["force"]) == ("Must I wear gloves?", "obligation")
    assert "Visitors should sign in." in case_in(server.calls[0].body)


@pytest.mark.parametrize(
    ("owner", "flags", "fields"),
    [
        ("vllm", [], {"structured_outputs", "chat_template_kwargs"}),
        ("vllm", ["--no-constrained", "--max-tokens", "9"], {"max_tokens"}),
        ("system", [], set()),
        ("system", ["--constrained"], {"response_format"}),
    ],
)
def test_when_the_format_is_constrained(server, owner, flags, fields):
    server.routes["/v1/models"] = models("only", owner=owner)
    assert sqa(*ASKED, "--base-url", server.url, *flags).status == 0
    sent = set(calls_of(server, "answer")[0]) - {"skip_special_tokens"}
    assert sent == {"model", "messages", "temperature", *fields}


def test_many_questions_come_back_in_order_and_past_a_failure(server, tmp_path):
    path = tmp_path / "questions.csv"
    path.write_text("id;question;passage\na;Which?;Own rule.\nb;Kill line?;\nc;What else?;\n")
    blocked = error(400, "Blocked.", code="content_filter")
    server.chat = Reader(notes=lambda body: blocked if "Kill line?" in case_in(body) else "[1]")
    options = ("--passage", "Shared rule.", "--base-url", server.url, "--no-meaning")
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
