import json
import shutil
from pathlib import Path

import pytest

from rcd_io.errors import InputError
from sqa_prompts.answers import Question, ask_many
from sqa_prompts.answers.methods import DEFAULT_METHOD
from sqa_prompts.calibrating import calibrate
from sqa_prompts.calibration import Signals, load_calibration
from sqa_prompts.calibration.applying import accepts, require_fit
from sqa_prompts.endpoints import EndpointSpec
from tests.calibration.conftest import edit, replying, rows
from tests.experiments.stage import VOCAB, refusal, sqa
from tests.experiments.test_format import FROZEN as RUN_WITHOUT_VERDICTS

FROZEN = Path(__file__).with_name("frozen")
FITTING = {"model": "m", "method": "M((Pssg),(R_Ans,R_Conf))", "guarded": True, "store": None}


def test_too_few_labels_exit_1_with_what_can_be_promised(run, out):
    run([*rows(20), *(row | {"id": f"again {row['id']}"} for row in rows(20))], repeats=2)
    status, printed, _ = sqa("calibrate", out, "--risk", 0.05)
    printed = " ".join(printed.split())
    assert status == 1 and "20 of 20 answers pass the check" in printed
    assert "can promise is 14%" in printed and "at least 39 more accepted answers" in printed
    assert "still uncorrected" in printed
    assert (out / "risk-coverage.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="could not promise a risk of 5%"):
        require_fit(load_calibration(out), **FITTING)


def test_the_model_is_not_blamed_for_labels_that_nobody_has_read(run, out, no_plot):
    run([row | {"keywords": ["plumber"]} for row in rows(3)])
    guessed = " ".join(sqa("calibrate", out).out.split())
    assert "Correct the labels first" in guessed and "better model" not in guessed
    edit(out / "labels.xlsx", lambda _: {"reviewed": "yes"})
    read = " ".join(sqa("calibrate", out).out.split())
    assert "not even a higher --risk" in read and "try a better model or method." in read


def test_ask_accepts_the_very_answers_that_were_counted(run, stage, out):
    stage.stores = {}
    stage.script = replying(lambda at: "shall" if at % 10 else "should", lambda at: 100 - at)
    run(rows(60))
    sqa("calibrate", out)
    edit(out / "labels.xlsx", lambda row: {"correct": "yes" if int(row["id"][1:]) < 40 else "no"})
    status, printed, _ = sqa("calibrate", out, "--risk", 0.12, "--json")
    made = json.loads(printed)
    assert (status, made["signal"], made["threshold"]) == (0, "confidence", 61)
    assert (made["accepted"], made["wrong"], made["coverage"]) == (36, 0, 0.6)
    questions = [Question(row["question"], row["passages"]) for row in rows(60)]
    settings = {"endpoint": EndpointSpec(base_url=stage.url), "calibration": load_calibration(out)}
    accepted = [answer.accepted for answer in ask_many(questions, **settings)]
    assert accepted == [at < 40 and at % 10 != 0 for at in range(60)]


def test_a_retrieval_score_in_the_dataset_is_a_signal(run, out, no_plot):
    wrong = {"keywords": ["owner"], "Retrieval score": "0,2"}
    run([row | (wrong if at % 2 else {"Retrieval score": 0.8}) for at, row in enumerate(rows(30))])
    made = calibrate(out, risk=0.3)
    assert (made.signal, made.threshold, made.accepted) == ("retrieval", 0.8, 15)
    assert calibrate(out, risk=0.3, signals=["logprobs"]).signal is None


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
    assert "rest on 1 independent" in calibrate(out).caveats[-1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--risk", 5], "such as 0.05, not 5"),
        (["--risk", "nan"], "not nan"),
        (["--confidence", 95], "not 95"),
        (["--signal", "retrieval"], "no signal 'retrieval'; it has verdict, confidence, logprobs"),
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


def test_the_frozen_calibration_is_read(caplog):
    """frozen/ holds format version 1. Later releases must read it as it is."""
    made = load_calibration(FROZEN)
    require_fit(made, **FITTING, indexed=True)
    assert "uncorrected" in caplog.text and "the search's errors" in caplog.text
    assert made.signal == "logprobs" and accepts(made, Signals(0, 72.5, "kept"))
    for signals in (
        (99, 72.4, "kept"),
        (99, None, "kept"),
        (99, 99, "weakened"),
        (99, 99, "kept", 1),
    ):
        assert not accepts(made, Signals(*signals))


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ({"model": "n"}, "the model m, not n"),
        ({"method": VOCAB}, "the method"),
        ({"guarded": False}, "the guard on, not off"),
        ({"store": "rules"}, "the store unset, not rules"),
    ],
)
def test_it_is_refused_for_other_settings(other, cause):
    with pytest.raises(InputError, match=cause):
        require_fit(load_calibration(FROZEN), **FITTING | other)


def test_a_store_is_known_by_its_content(run, stage, out, no_plot):
    stage.stores = {"rules": "first"}
    run(rows(5), decodings={"shaped": {"store": "rules", "alpha": 0.3}})
    made, fitting = calibrate(out, risk=0.5), FITTING | {"method": DEFAULT_METHOD, "alpha": 0.3}
    require_fit(made, **fitting | {"store": "renamed", "store_fingerprint": "first"})
    with pytest.raises(InputError, match="has changed"):
        require_fit(made, **fitting | {"store": "rules", "store_fingerprint": "second"})
    with pytest.raises(InputError, match=r"alpha 0\.3, not unset"):
        require_fit(made, **fitting | {"store": "rules", "alpha": None})
    with pytest.raises(InputError, match="mode unset, not delta"):
        require_fit(made, **fitting | {"store": "rules", "mode": "delta"})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace('"version": 1', '"version": 2'), "format version 2"),
        (lambda text: text[:90], "not valid JSON"),
        (lambda text: "[]", "not written by"),
        (lambda text: text.replace("72.5", '"high"'), "is damaged: threshold"),
    ],
)
def test_a_damaged_or_later_file_is_refused(tmp_path, change, cause):
    (path := tmp_path / "mine.json").write_text(change((FROZEN / "calibration.json").read_text()))
    with pytest.raises(InputError, match=cause):
        load_calibration(path)
