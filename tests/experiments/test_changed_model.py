"""A resumed run does not mix the replies of two models that had one name."""

from itertools import cycle, repeat

import pytest

from tests.experiments.stage import completion, sqa


def serving(stage, modal, **told):
    def script(body):
        status, reply = completion(f"1. Answer: It {modal} be shut.\n2. Confidence: 90")
        return status, reply | {name: next(values) for name, values in told.items()}

    stage.script, stage.bodies = script, []


@pytest.mark.parametrize("field", ["model", "system_fingerprint"])
def test_saved_replies_of_the_earlier_model_are_asked_for_again(run, stage, caplog, field):
    serving(stage, "should", **{field: repeat("january")})
    run()
    serving(stage, "shall", **{field: repeat("june")})
    assert {each.answer for each in run(repeats=2).results} == {"It shall be shut."}
    assert len(stage.bodies) == 24 and "from january to june, so 12 saved" in caplog.text
    run(repeats=2)
    assert len(stage.bodies) == 24


def test_an_unchanged_model_keeps_its_replies(run, stage, caplog):
    serving(stage, "shall", model=repeat("m"), system_fingerprint=repeat("a"))
    run()
    serving(stage, "shall", model=repeat("m"))
    assert len(run(repeats=2).results) == 24 and len(stage.bodies) == 12 and not caplog.text


def test_fingerprints_that_alternate_are_no_change(run, stage, caplog):
    serving(stage, "shall", system_fingerprint=cycle("abc"))
    run(), run(), run(repeats=2)
    assert len(stage.bodies) == 24 and not caplog.text


def test_a_change_is_still_noticed_when_no_call_is_missing(run, stage, out):
    serving(stage, "should", model=repeat("january"))
    run()
    serving(stage, "shall", model=repeat("june"))
    run(repeats=2)
    lines = (out / "calls.jsonl").read_text().splitlines(keepends=True)
    (out / "calls.jsonl").write_text("".join(lines[:-5]))  # killed while asking again
    stage.bodies = []
    assert {each.answer for each in run(repeats=2).results} == {"It shall be shut."}
    assert len(stage.bodies) == 5


def test_a_change_within_one_run_is_reported(experiment_file, stage, out, no_figures):
    serving(stage, "shall", model=iter(["january"] * 6 + ["june"] * 6))
    printed = " ".join(sqa("run", experiment_file(), "--out", out).out.split())
    for text in (printed, (out / "report.html").read_text("utf-8")):
        assert "come from several models: january, june" in text
