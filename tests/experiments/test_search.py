"""Runs over documents. The embedder is a stand-in, and there is no reranker."""

import pytest

from sqa_prompts import preset_experiment, run_experiment, search
from sqa_prompts.answers import ask_many
from sqa_prompts.calibration import calibrate
from sqa_prompts.endpoints import EndpointSpec
from tests.answers.reader import Reader, case_in
from tests.experiments.stage import PLAIN, completion, prompt_of, write_rows
from tests.search.conftest import embedded  # noqa: F401

RULES = """# Kitchen rules

## 1 Terms

In this document, "will" indicates a requirement.

## 2 Ovens

Each oven will be cleaned every Monday.

## 3 Knives

Knives should be kept in the drawer.

## Annex A (informative) Hints

Aprons shall be washed at sixty degrees.
"""
OVEN, KNIVES = "When should each oven be cleaned?", "Where should knives be kept?"
FOOTBALL = "Who won the football cup in 1998?"


def support(collection, query, ranking):
    """A score that differs for each question, in place of the one that needs real models."""
    return 0.0 if "football" in query.text else 1 - len(query.text) / 1000


@pytest.fixture
def index(embedded, tmp_path, monkeypatch):  # noqa: F811
    (document := tmp_path / "rules.md").write_text(RULES)
    built = search.build_index(document, tmp_path / "index", progress=False, reranker=False)
    monkeypatch.setattr("sqa_prompts.search.index.support", support)
    monkeypatch.setattr(search, "open_index", lambda *_, **__: built)
    return built


@pytest.fixture
def run(stage, index, tmp_path, out):
    def run(questions, presets, reference="On Mondays.", **settings):
        listed = [{"question": each, "answer": reference} for each in questions]
        dataset = write_rows(tmp_path / "rows.jsonl", listed)
        settings |= {"index": str(index.path), "endpoints": {"a": {"base_url": stage.url}}}
        return run_experiment(preset_experiment(dataset, presets, **settings), out)

    return run


def test_a_run_over_documents_answers_as_ask_does(stage, index, run, out, caplog):
    def cites(body):
        question = case_in(body).rpartition("Question: ")[2]
        return {OVEN: "Each oven", KNIVES: "Knives"}.get(question, "no such rule")

    reader = Reader(
        cites=cites,
        covered=lambda body: "No" if FOOTBALL in case_in(body) else "Yes",
    )
    stage.script, questions = lambda body: reader(body)[:2], [OVEN, KNIVES, FOOTBALL]
    done = run(questions, "ask", meaning=False)
    found, _, declined = done.results
    assert (found.force, found.verdict, declined.abstained) == ("obligation", "kept", True)
    assert found.passages == [*done.instances[0].passages] and "Monday" in found.passages[0]
    made = calibrate(out)
    assert made.indexed and "retrieval" in made.signals
    assert (made.eligible, made.questions) == (2, 3)

    score = done.instances[0].extra["retrieval_score"]
    settings = {"endpoint": EndpointSpec(base_url=stage.url), "index": index, "meaning": False}
    for threshold, accepted in ((score, True), (score + 1e-9, False)):
        cut = made.model_copy(update={"signal": "retrieval", "threshold": threshold})
        answers = list(ask_many(questions, calibration=cut, **settings))
        assert [each.answer for each in answers] == [each.answer for each in done.results]
        assert (answers[0].accepted, answers[2].accepted) == (accepted, False)
    assert "the search's errors" not in caplog.text
    list(ask_many([OVEN], calibration=cut.model_copy(update={"indexed": False}), **settings))
    assert "the search's errors" in caplog.text


def test_a_judge_cannot_pass_a_paste_of_what_the_answer_cites(stage, run):
    """The model cites another provision than the search does, and gives no Yes or No."""
    reader = Reader(cites="Each oven", answer="Each oven will be cleaned every Monday.")

    def script(body):
        return completion("yes") if "Possible answer" in prompt_of(body) else reader(body)[:2]

    stage.script, judge = script, {"endpoint": {"base_url": stage.url}}
    question = "When should each oven be cleaned, and the knives?"
    done = run([question], "ask", reference="Yes.", meaning=False, judge=judge)
    [result] = done.results
    assert "oven" in result.passages[0] and "oven" not in done.baseline[0].answer
    assert (result.scores["judge"], result.scores["correct"]) == (1, 0)


def test_without_the_preset_each_row_found_is_one_call(stage, run):
    stage.stores = {}
    stage.script = lambda body: completion("1. Answer: Each oven will be cleaned every Monday.")
    questions = [OVEN, "At how many degrees shall aprons be washed?", FOOTBALL]
    done = run(questions, [], methods=[PLAIN], decodings={"a": {"guard": True}})
    guarded = {"Aprons" in prompt_of(body): "vllm_xargs" in body for body in stage.bodies}
    assert len(stage.bodies) == 2 and guarded == {False: True, True: False}  # an annex binds nobody
    assert (done.results[0].verdict, done.results[2].abstained) == ("kept", True)
