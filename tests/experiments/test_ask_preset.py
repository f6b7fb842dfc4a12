"""`sqa run --preset ask` answers by the procedure of `sqa ask`, with every call in the journal."""

import json
import threading
from dataclasses import asdict

import pytest

from rcd_io.errors import InputError
from sqa_prompts import dry_run, load_run, preset_experiment, run_experiment
from sqa_prompts.answers import Question, ask_many
from sqa_prompts.endpoints import EndpointSpec
from tests.answers.reader import Reader, case_in, step_of
from tests.experiments.stage import refusal, rows, sqa


@pytest.fixture
def reader(stage):
    reader = Reader()
    stage.script = lambda body: reader(body)[:2]
    return reader


@pytest.fixture
def experiment(stage, dataset, reader):
    def experiment(**settings):
        spec = EndpointSpec(base_url=stage.url, concurrency=4, retries=0)
        return preset_experiment(dataset, "ask", endpoints={"a": spec}, meaning=False, **settings)

    return experiment


def sent(stage):
    bodies, stage.bodies = stage.bodies, []
    return sorted(json.dumps({k: v for k, v in b.items() if k != "logprobs"}) for b in bodies)


@pytest.mark.parametrize("guard", ["auto", False])
@pytest.mark.parametrize("stores", [{}, None], ids=["with the plugin", "without"])
def test_it_sends_and_stores_what_ask_does(stage, experiment, out, stores, guard):
    stage.stores = stores
    planned = experiment(decodings={"plain": {"guard": guard}})
    done, ran = run_experiment(planned, out), sent(stage)
    questions = [Question(row["question"], row["passages"], row["id"]) for row in rows()]
    spec = EndpointSpec(base_url=stage.url)
    answers = list(ask_many(questions, endpoint=spec, meaning=False, guard=bool(guard)))
    assert ran == sent(stage) and len(ran) > 3 * 12
    given = json.loads(json.dumps([asdict(each) | {"notes": []} for each in answers]))
    assert [r.delivered | {"notes": []} for r in done.results] == given  # one is on logprobs
    assert [r.answer for r in done.results] == [each.answer for each in answers]
    assert done.arms[0].guarded == (stores is not None and bool(guard))
    assert run_experiment(planned, out, offline=True) == done == run_experiment(planned, out)
    assert not stage.bodies and load_run(out).results == done.results


@pytest.mark.parametrize("step", ["notes", "covered", "answer"])
@pytest.mark.usefixtures("no_figures")
def test_only_a_failed_call_and_those_after_it_are_made_again(stage, reader, dataset, out, step):
    usual = getattr(reader, step)
    setattr(reader, step, lambda b: refusal(400, "broken") if "valve 3 " in case_in(b) else usual)
    command = ("run", dataset, "--preset", "ask", "--no-meaning", "--base-url", stage.url)
    failed = sqa(*command, "--out", out)
    assert failed.status == 2 and "1 of 12" in failed.err and "broken" in failed.err
    stage.bodies.clear()
    setattr(reader, step, usual)
    done = sqa(*command, "--out", out)
    steps = ["notes", "covered", "answer"]
    assert done.status == 0 and [*map(step_of, stage.bodies)] == steps[steps.index(step) :]
    assert "Questions: 12/12" in done.err and "miss the format" not in done.out


def test_questions_are_answered_concurrently(reader, experiment, out):
    together = threading.Barrier(4, timeout=30)
    reader.cites = lambda body: together.wait() and None
    assert {each.status for each in run_experiment(experiment(), out).results} == {"ok"}


def test_arms_share_equal_calls_and_repeats_do_not(stage, reader, experiment, out):
    decodings = {"short": {"max_tokens": 50}, "long": {"max_tokens": 99}}
    done = run_experiment(experiment(rows=1, repeats=2, decodings=decodings), out)
    assert (reader.steps.count("notes"), reader.steps.count("answer")) == (2, 4)
    assert [arm.sent["max_tokens"] for arm in done.arms] == [50, 99]


def test_offline_names_what_is_missing(experiment, out):
    run_experiment(experiment(), out)
    with pytest.raises(InputError, match="12 questions need calls that are not in the journal"):
        run_experiment(experiment(repeats=2), out, offline=True)


def test_a_dry_run_counts_the_next_call_of_each_question(stage, experiment, out):
    [cost] = dry_run(experiment(), out=out)
    assert (cost.to_make, cost.unfinished, stage.bodies, out.exists()) == (12, 12, [], False)
    run_experiment(experiment(), out)
    made = len(sent(stage))
    [cost] = dry_run(experiment(), out=out)
    assert (cost.calls, cost.to_make, cost.unfinished, stage.bodies) == (made, 0, 0, [])


def test_the_calls_of_an_earlier_model_are_made_again(stage, reader, experiment, out, caplog):
    def serve(model):
        def script(body):
            status, content, _ = reader(body)
            return status, content | {"model": model}

        stage.script = script

    serve("m-may")
    run_experiment(experiment(), out)
    first = len(sent(stage))
    serve("m-june")
    done = run_experiment(experiment(repeats=2), out)
    assert len(sent(stage)) == 2 * first and done.arms[0].served_by == ["m-june"]
    assert f"from m-may to m-june, so {first} saved calls" in caplog.text
    assert run_experiment(experiment(repeats=2), out) == done and not stage.bodies


def test_an_empty_quota_stops_the_run_with_its_cause(reader, experiment, out):
    empty = refusal(429, "You exceeded your current quota", code="insufficient_quota")
    reader.covered = ["Yes"] * 5 + [empty, "Yes"]
    with pytest.raises(InputError, match="quota"):
        run_experiment(experiment(), out)
    assert {each.status for each in run_experiment(experiment(), out).results} == {"ok"}


def test_a_model_that_takes_no_temperature_is_run(stage, reader, experiment, out):
    refused = refusal(400, "Unsupported parameter: 'temperature'", param="temperature")
    stage.script = lambda body: refused if "temperature" in body else reader(body)[:2]
    assert run_experiment(experiment(rows=1), out).results[0].eligible


def test_an_experiment_file_can_ask(reader, run):
    assert run(ask=True, meaning=False, methods=None, rows=1).results[0].delivered["citations"]
    with pytest.raises(InputError, match="meaning does nothing without --preset ask"):
        run(meaning=False)
