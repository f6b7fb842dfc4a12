import pytest

from sqa_prompts.answers import Question, ask_many
from sqa_prompts.calibrating import calibrate
from sqa_prompts.endpoints import EndpointSpec
from sqa_prompts.experiments import preset_experiment, run_experiment
from sqa_prompts.search import cached_index
from tests.experiments.stage import completion, write_rows

RULES = """# Kitchen rules

## 1 Terms

In this document, "will" indicates a requirement.

## 2 Ovens

Each oven will be cleaned every Monday.

## 3 Knives

Knives should be kept in the drawer.
"""
QUESTIONS = ["When should each oven be cleaned?", "Who won the football cup in 1998?"]


@pytest.mark.model
def test_a_run_over_documents_asks_as_ask_does(stage, tmp_path, out, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (document := tmp_path / "rules.md").write_text(RULES)
    listed = [{"question": each, "answer": "On Mondays."} for each in QUESTIONS]
    dataset, spec = write_rows(tmp_path / "rows.jsonl", listed), EndpointSpec(base_url=stage.url)
    stage.stores = {}
    stage.script = lambda body: completion("1. Answer: Each oven must be cleaned every Monday.")
    experiment = preset_experiment(dataset, "ask", docs=str(document), endpoints={"a": spec})
    done, index = run_experiment(experiment, out), cached_index(document, progress=False)
    list(ask_many([*map(Question, QUESTIONS)], endpoint=spec, index=index))
    ran, asked = stage.bodies
    assert ran == asked | {"logprobs": True}
    found, declined = done.results
    assert (found.force, found.verdict, declined.abstained) == ("obligation", "kept", True)
    scores = [each.extra["retrieval_score"] for each in done.instances]
    assert scores == [index.evidence(each).score for each in QUESTIONS]
    made = calibrate(out)
    assert (
        made.indexed and "retrieval" in made.signals and (made.eligible, made.questions) == (1, 2)
    )
