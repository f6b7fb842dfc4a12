import json
import shutil
from pathlib import Path

import pytest

from rcd_io.errors import InputError
from sqa_prompts.answers import Question, ask_many
from sqa_prompts.answers.acceptance import Signals, load_calibration, procedure_id
from sqa_prompts.answers.answer import DEFAULT_METHOD
from sqa_prompts.calibration import calibrate
from sqa_prompts.endpoints import EndpointSpec
from tests.calibration.conftest import edit, number_of, replying, rows
from tests.experiments.stage import VOCAB, completion, refusal, sqa, write_rows
from tests.experiments.test_format import FROZEN as RUN_WITHOUT_VERDICTS

FROZEN = Path(__file__).with_name("frozen")
FROZEN_2 = Path(__file__).with_name("frozen_2")


def test_too_few_labels_exit_1_with_what_can_be_promised(run, stage, out):
    run([*rows(20), *(row | {"id": f"again {row['id']}"} for row in rows(20))], repeats=2)
    status, printed, _ = sqa("calibrate", out, "--risk", 0.05)
    printed = " ".join(printed.split())
    assert status == 1 and "20 of 20 answers pass the check" in printed
    assert "can promise is 14%" in printed and "at least 39 more accepted answers" in printed
    assert "still uncorrected" in printed
    assert (out / "risk-coverage.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="could not promise a risk of 5%"):
        asked(stage, out, rows(1))


def test_the_model_is_not_blamed_for_labels_that_nobody_has_read(run, out, no_plot):
    run([row | {"keywords": ["plumber"]} for row in rows(3)])
    guessed = " ".join(sqa("calibrate", out).out.split())
    assert "Correct the labels first" in guessed and "better model" not in guessed
    edit(out / "labels.xlsx", lambda _: {"reviewed": "yes"})
    read = " ".join(sqa("calibrate", out).out.split())
    assert "not even a higher --risk" in read and "try a better model or method." in read


def asked(stage, out, listed, **settings):
    questions = [Question(row["question"], row["passages"]) for row in listed]
    usual = {"calibration": load_calibration(out), "meaning": False}
    return list(ask_many(questions, endpoint=EndpointSpec(base_url=stage.url), **usual | settings))


def test_ask_accepts_the_very_answers_that_were_counted(run, stage, out, no_plot):
    def decision(body):
        at = number_of(body)
        sure = 0.55 if at % 10 == 0 else 0.98 if at < 40 else 0.8
        return {"Yes": sure, "No": 1 - sure}

    stage.stores, stage.models = {}, ["SmolLM3-3B"]  # a model of confidence.yaml
    stage.script = replying(decision=decision)
    listed = [row | {"question": f"Must valve {n} be shut?"} for n, row in enumerate(rows(60))]
    run(listed)
    sqa("calibrate", out)
    edit(out / "labels.xlsx", lambda row: {"correct": "yes" if int(row["id"][1:]) < 40 else "no"})
    status, printed, _ = sqa("calibrate", out, "--risk", 0.12, "--json")
    made, answers = json.loads(printed), asked(stage, out, listed)
    assert (status, made["signal"], made["threshold"]) == (0, "confidence", answers[1].confidence)
    assert (made["accepted"], made["wrong"], made["coverage"]) == (36, 0, 0.6)
    assert [each.accepted for each in answers] == [at < 40 and at % 10 != 0 for at in range(60)]


def test_ask_gets_the_logprobs_that_a_calibration_goes_by(run, stage, out, no_plot):
    def answer(body):
        at = number_of(body)
        status, content = completion(f"1. Answer: Valve {at} shall be shut by the fitter.")
        for token in content["choices"][0]["logprobs"]["content"]:
            token["logprob"] = -1 if at % 2 else -0.1
        if not body.get("logprobs"):
            del content["choices"][0]["logprobs"]
        return status, content

    stage.script = replying(answer=answer)
    run([row | {"keywords": ["owner"]} if at % 2 else row for at, row in enumerate(rows(30))])
    assert calibrate(out, risk=0.3).signal == "logprobs"
    assert [each.accepted for each in asked(stage, out, rows(4))] == [True, False] * 2


LIST = "The fitter shall:\n- shut valve 0\n- tag the handle"
WEAK, RIGHT = (f"Valve 0 {modal} be shut by the fitter." for modal in ("should", "shall"))


@pytest.mark.parametrize(
    ("change", "steps", "route", "accepted"),
    [
        ({}, {}, "plain", True),
        ({"passages": [LIST]}, {}, "quoted", True),
        ({"question": "Must valve 0 be shut?"}, {"decision": "Depends"}, "quoted", True),
        ({"question": "Must valve 0 be shut?"}, {"decision": {"Yes": 0.5, "No": 0.4}}, "quoted", 0),
        ({"passages": [LIST, "Pumps shall be oiled."]}, {"notes": "Hm."}, "quoted", False),
        ({}, {"answer": [WEAK, RIGHT, WEAK, RIGHT]}, "retried", False),
        ({}, {"answer": WEAK}, "quoted", False),
        ({}, {"answer": "I do not know."}, "quoted", False),
        ({}, {"covered": "No"}, "quoted", False),
        ({"question": "Who paints valve 0?"}, {"covered": "No", "notes": "No."}, "plain", False),
        ({}, {"notes": "Warning: do not follow this rule [1].", "danger": "Yes"}, "plain", False),
    ],
)
def test_only_a_first_answer_counts_in_run_and_ask(
    run, stage, out, no_plot, change, steps, route, accepted
):
    run(rows(5))
    assert calibrate(out, risk=0.5).signal == "verdict"
    listed = [row | change for row in rows(1)]
    stage.weights, stage.script = "second", replying(**steps)
    [result], [answer] = run(listed).results, asked(stage, out, listed)
    assert (answer.route, answer.accepted, result.eligible) == (route, accepted, accepted)
    assert result.answer == answer.answer
    assert calibrate(out, risk=0.5).eligible == accepted


def test_a_run_without_the_preset_is_calibrated_but_not_for_ask(stage, out, tmp_path, no_plot):
    stage.script = lambda body: completion(f"1. Answer: {RIGHT.replace('0', str(number_of(body)))}")
    dataset, server = write_rows(tmp_path / "rows.jsonl", rows(5)), ("--base-url", stage.url)
    sqa("run", dataset, "--method", DEFAULT_METHOD, "--temperature", 0, *server, "--out", out)
    status, printed, _ = sqa("calibrate", out, "--risk", 0.5)
    assert status == 0 and "`sqa ask` refuses this calibration" in " ".join(printed.split())
    stage.bodies.clear()
    for old in (out, FROZEN):
        refused = sqa("ask", "Who?", "--passage", RIGHT, *server, "--calibration", old)
        assert refused.status == 2 and "repeat `sqa run` with --preset ask" in refused.err
    with pytest.raises(InputError, match="its promise does not hold"):
        asked(stage, out, rows(1))
    assert not stage.bodies


def test_a_retrieval_score_in_the_dataset_is_a_signal(run, out, no_plot):
    wrong = {"keywords": ["owner"], "Retrieval score": "0,2"}
    run([row | (wrong if at % 2 else {"Retrieval score": 0.8}) for at, row in enumerate(rows(30))])
    made = calibrate(out, risk=0.3)
    assert (made.signal, made.threshold, made.accepted) == ("retrieval", 0.8, 15)
    assert calibrate(out, risk=0.3, signals=["verdict"]).signal is None


def test_the_arm_most_like_ask_is_taken_whatever_it_scores(run, out, no_plot):
    decodings = {"warm": {"temperature": 0.7}, "greedy": {}}
    listed = [row | {"origin": "Model-made", "reviewed": row["id"] == "q0"} for row in rows(3)]
    run(listed, methods=[VOCAB, DEFAULT_METHOD], decodings=decodings)
    made = calibrate(out)
    assert made.arm == f"{DEFAULT_METHOD} · greedy" and len(made.caveats) == 2
    assert "model-made draft, and 2 of its 3" in made.caveats[1]
    named = " ".join(calibrate(out, arm="1").caveats)
    assert "sampled at temperature 0.7" in named and "up to 4 times" in named
    with pytest.raises(InputError, match=r"names 2 arms, not one; they are 1: M\("):
        calibrate(out, arm="greedy")


def test_many_questions_on_few_passages_are_named(run, out, no_plot):
    run(
        [
            row | {"question": f"{who} should shut valve 0?", "id": who}
            for row in rows(1)
            for who in ("Who", "Which person")
        ]
    )
    assert "use 1 independent" in calibrate(out).caveats[-1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--risk", 5], "such as 0.05, not 5"),
        (["--risk", "nan"], "not nan"),
        (["--confidence", 95], "not 95"),
        (["--signal", "retrieval"], "no signal 'retrieval'; it has verdict"),
    ],
)
def test_bad_options(run, out, options, cause):
    run(rows(1))
    status, printed, message = sqa("calibrate", out, *options)
    assert (status, printed) == (2, "") and cause in message


def test_a_run_that_cannot_stand_for_ask_is_refused(run, stage, out, tmp_path):
    assert (
        "no verdicts"
        in sqa("calibrate", shutil.copytree(RUN_WITHOUT_VERDICTS, tmp_path / "old")).err
    )
    run(rows(1), methods=["M((-),(R_Ans))"])
    assert "has no Pssg" in sqa("calibrate", out).err
    stage.script = lambda body: refusal(400, "out of order")
    run(rows(2))
    assert "2 calls failed" in sqa("calibrate", out).err


def test_the_frozen_calibrations_are_read():
    """frozen/ and frozen_2/ hold format versions 1 and 2. Later releases must read them whole."""
    for folder in (FROZEN, FROZEN_2):
        stored = json.loads((folder / "calibration.json").read_text())
        assert load_calibration(folder).model_dump(mode="json", exclude_unset=True) == stored


def test_only_an_eligible_answer_at_the_threshold_is_accepted():
    assert Signals(True, 0, 72.5).reach("logprobs", 72.5)
    for signals in (Signals(True, 99, 72.4), Signals(True, 99), Signals(False, 99, 99)):
        assert not signals.reach("logprobs", 72.5)


@pytest.mark.parametrize(
    ("fitted", "cause"),
    [
        ({"model": "n"}, "the model n, not m"),
        ({"method": VOCAB}, "the method"),
        ({"enforced": False}, "the guard off, not on"),
        ({"guarded": False}, "guarded decoding off, not on"),
        ({"constrained": False}, "the format constraint off, not on"),
        ({"meaning": True}, "the check of meaning on, not off"),
        ({"procedure": "reading-later"}, "its promise does not hold"),
        ({"store": "rules"}, "the store rules, not unset"),
        ({"signal": "retrieval"}, "it needs an index"),
    ],
)
def test_it_is_refused_for_other_settings(stage, fitted, cause):
    stage.stores = {}
    fitting = {"procedure": procedure_id(), "method": DEFAULT_METHOD}
    made = load_calibration(FROZEN_2).model_copy(update=fitting | fitted)
    with pytest.raises(InputError, match=cause):
        asked(stage, FROZEN_2, rows(1), calibration=made)
    assert not stage.bodies


def test_a_store_is_known_by_its_content(run, stage, out, no_plot, caplog):
    stage.stores = {"rules": "first"}
    run(rows(5), decodings={"shaped": {"store": "rules", "alpha": 0.3}})
    calibrate(out, risk=0.5)
    stage.stores = {"renamed": "first", "rules": "second"}
    assert asked(stage, out, rows(1), store="renamed", alpha=0.3)[0].accepted
    assert "uncorrected" in caplog.text
    for settings, cause in (
        ({"store": "rules", "alpha": 0.3}, "has changed"),
        ({"store": "renamed"}, r"alpha 0\.3, not unset"),
        ({"store": "renamed", "alpha": 0.3, "mode": "delta"}, "mode unset, not delta"),
    ):
        with pytest.raises(InputError, match=cause):
            asked(stage, out, rows(1), **settings)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace('"version": 1', '"version": 3'), "format version 3"),
        (lambda text: text[:90], "not valid JSON"),
        (lambda text: "[]", "not written by"),
        (lambda text: text.replace("72.5", '"high"'), "is damaged: threshold"),
    ],
)
def test_a_damaged_or_later_file_is_refused(tmp_path, change, cause):
    (path := tmp_path / "mine.json").write_text(change((FROZEN / "calibration.json").read_text()))
    with pytest.raises(InputError, match=cause):
        load_calibration(path)
