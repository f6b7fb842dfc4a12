"""A stored calibration, and how `sqa ask` applies it: which answers are accepted.

`sqa calibrate` fits a calibration on a run of `sqa run --preset ask`. It holds only for the
settings of that run, so `require_calibrated` refuses any others.
"""

import hashlib
import logging
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from rcd_io.errors import InputError
from rcd_io.records import parse_json
from rcd_io.text import read_packaged, read_text, require_version
from sqa_prompts.answers.answer import Answer, Procedure, Question
from sqa_prompts.answers.choosing import INFORMATIVE
from sqa_prompts.endpoints import Endpoint
from sqa_prompts.endpoints.endpoint import SHAPING

Signal = Literal["verdict", "confidence", "logprobs", "retrieval"]
SIGNALS: tuple[Signal, ...] = get_args(Signal)
CALIBRATION = "calibration.json"
_NO_SEARCH_IN_RUN = (
    "The run was given its passages, so the promise leaves out the search's errors; "
    "run with --index or --docs."
)


@dataclass(frozen=True)
class Signals:
    """What is known about an answer without a label. A higher value is safer."""

    eligible: bool  # a first answer that passed the check; no other can be accepted
    confidence: float | None = None
    logprobs: float | None = None
    retrieval: float | None = None

    def value(self, signal: Signal) -> float | None:
        """Return the signal's value. All eligible answers have the same verdict, which is 1."""
        return 1.0 if signal == "verdict" else getattr(self, signal)

    def reach(self, signal: Signal | None, threshold: float | None) -> bool:
        """Return whether a calibration with this signal and threshold accepts the answer."""
        value = self.value(signal) if signal and self.eligible else None
        return value is not None and threshold is not None and value >= threshold


class Calibration(BaseModel):
    """With probability `confidence`, at most `risk` of the answers that it accepts are wrong."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: Literal["sqa-calibration"] = "sqa-calibration"
    version: Literal[1, 2] = 2
    risk: float = Field(gt=0, lt=1)
    confidence: float = Field(gt=0, lt=1)
    signal: Signal | None  # None if the labels cannot promise the risk
    threshold: float | None

    # The settings that it was fitted for.
    procedure: str | None = None  # a `procedure_id`; None if the run made one call per question
    arm: str
    arms: int  # in the run
    model: str
    method: str
    guarded: bool
    enforced: bool | None = None  # False with --no-guard; version 1 lacks this and the next two
    constrained: bool | None = None
    meaning: bool | str | None = None
    store: str | None
    store_fingerprint: str | None
    alpha: float | None
    tau: float | None
    top_n: int | None = None
    mode: str | None = None
    weighting: str | None = None
    indexed: bool  # the run's passages came from an index

    # The data that it was fitted on.
    dataset: str
    signals: tuple[Signal, ...]  # those that were tried
    questions: int
    eligible: int  # the answers that pass the check
    eligible_wrong: int | None = None
    accepted: int
    wrong: int  # of those accepted
    coverage: float
    reviewed: int  # labels of eligible answers that a person has confirmed or changed
    caveats: tuple[str, ...]

    lowest_risk: float | None
    more_answers: int | None  # how many more accepted answers `risk` needs, if all are right
    more_questions: int | None  # how many more questions it needs, if their results are similar


def load_calibration(path: str | os.PathLike[str]) -> Calibration:
    """Read a calibration file, or the one in a run folder."""
    file = Path(path)
    if file.is_dir() and not (file := file / CALIBRATION).exists():
        raise InputError(f"{path} holds no {CALIBRATION}; `sqa calibrate {path}` writes it")
    stored = parse_json(read_text(file), str(file))
    if not isinstance(stored, dict) or stored.get("format") != "sqa-calibration":
        raise InputError(f"{file} was not written by `sqa calibrate`")
    if stored.get("version") != 1:
        require_version(stored.get("version"), 2, file)
    try:
        return Calibration.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{file} is damaged: {first['loc'][0]}: {first['msg']}") from None


def is_eligible(answer: Answer, procedure: Procedure) -> bool:
    """Return whether this is a complete first answer that passed the check."""
    if answer.answer is None or answer.abstained or answer.warning or answer.rejected:
        return False
    # A rule that is quoted as a fallback has a note that says why. One that is the answer has none.
    if answer.route == "quoted" and (answer.calls or set(answer.notes) - {INFORMATIVE}):
        return False
    constraint = procedure.settings.constraint
    label = procedure.method.library.components["R_Ans"].label
    if constraint and answer.calls and label in constraint.clipped(answer.response):
        return False
    return answer.verdict == "kept" and not answer.findings


def is_accepted(
    answer: Answer, question: Question, procedure: Procedure, calibration: Calibration
) -> bool:
    """Return whether the answer is eligible and reaches the calibration's threshold."""
    if not is_eligible(answer, procedure):
        return False
    index, retrieval = procedure.index, None
    if calibration.signal == "retrieval" and index and not question.passages:
        within, lexicon = procedure.within, procedure.lexicon
        retrieval = index.evidence(question.question, within=within, lexicon=lexicon).score
    signals = Signals(True, answer.confidence, answer.logprob_confidence, retrieval)
    return signals.reach(calibration.signal, calibration.threshold)


@cache
def procedure_id() -> str:
    """Return a name that changes with the reading prompts, their examples and confidence.yaml."""
    data = [read_packaged(__file__, name) for name in ("reading.yaml", "confidence.yaml")]
    text = Path(__file__).with_name("reading.j2").read_text("utf-8") + repr(data)
    return f"reading-{hashlib.sha256(text.encode()).hexdigest()[:12]}"


def require_promise(made: Calibration, procedure: str) -> None:
    """Raise InputError unless the calibration accepts anything under this `procedure_id`."""
    if made.procedure != procedure:
        raise InputError(
            "the calibration was not fitted on the answers that this release of `sqa ask` gives, "
            "so its promise does not hold; repeat `sqa run` with --preset ask, then `sqa calibrate`"
        )
    if made.signal is None:
        raise InputError(
            f"the calibration could not promise a risk of {100 * made.risk:g}%, so it accepts "
            "nothing; label more answers, or calibrate for a higher --risk"
        )


def require_calibrated(made: Calibration, procedure: Procedure, endpoint: Endpoint) -> None:
    """Raise InputError unless the calibration was fitted for these settings. Log its caveats."""
    require_promise(made, procedure_id())
    settings, model, store = procedure.settings, procedure.model, procedure.settings.store
    # A store with the same content is the same store, whatever its name or path.
    same_content = store is not None and endpoint.store_identity(store) == made.store_fingerprint
    same_store = same_content or _is_same_path(made.store, store)
    for what, fitted, used in (
        ("the model", made.model, made.model if _is_same_path(made.model, model) else model),
        ("the method", made.method, str(procedure.method)),
        ("the guard", made.enforced, procedure.enforce),
        ("guarded decoding", made.guarded, procedure.steer),
        ("the format constraint", made.constrained, settings.constraint is not None),
        ("the check of meaning", made.meaning, procedure.meaning),
        ("the store", made.store, made.store if same_store else store),
        *((name, getattr(made, name), getattr(settings, name)) for name in SHAPING),
    ):
        if fitted != used:
            raise InputError(
                f"the calibration was made with {what} {_shown(fitted)}, not {_shown(used)}; "
                "use the same, or run and calibrate again"
            )
    if store is not None and not same_content:
        raise InputError(f"the store {store} has changed since the calibration; calibrate again")
    if made.signal == "retrieval" and procedure.index is None:
        raise InputError("the calibration uses the retrieval score, so it needs an index")
    for caveat in made.caveats:
        logging.warning("calibration: %s", caveat)
    if procedure.index is not None and not made.indexed:
        logging.warning("calibration: %s", _NO_SEARCH_IN_RUN)


def _shown(value: object) -> object:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "unset" if value is None else value


def _is_same_path(first: str | None, second: str | None) -> bool:
    if first is None or second is None:
        return False
    return Path(first).exists() and Path(first).resolve() == Path(second).resolve()
