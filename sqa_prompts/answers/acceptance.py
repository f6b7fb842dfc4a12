"""What a calibration knows about an answer. `sqa ask` and `sqa run --preset ask` share this."""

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
from rcd_io.text import read_text, require_version
from sqa_prompts.answers.answer import Answer, Procedure, Question
from sqa_prompts.answers.choosing import INFORMATIVE
from sqa_prompts.endpoints import Endpoint
from sqa_prompts.endpoints.endpoint import SHAPING
from sqa_prompts.prompts import Method

# What is known of an answer before anyone has judged it.

Signal = Literal["verdict", "confidence", "logprobs", "retrieval"]
SIGNALS: tuple[Signal, ...] = get_args(Signal)


@dataclass(frozen=True)
class Signals:
    """Only a first answer has a verdict: not an abstention, a warning, a retry or a fallback."""

    confidence: float | None = None
    logprob_confidence: float | None = None
    verdict: str | None = None
    findings: int = 0
    retrieval: float | None = None

    @property
    def eligible(self) -> bool:
        """Whether it passed the check. No other answer can be accepted."""
        return self.verdict == "kept" and not self.findings

    def value(self, signal: Signal) -> float | None:
        """Higher is safer."""
        return {
            "verdict": 1.0,
            "confidence": self.confidence,
            "logprobs": self.logprob_confidence,
            "retrieval": self.retrieval,
        }[signal]

    def reach(self, signal: Signal, threshold: float) -> bool:
        return self.eligible and (value := self.value(signal)) is not None and value >= threshold


# A calibration as it is stored.

CALIBRATION = "calibration.json"


class Calibration(BaseModel):
    """With `confidence`, at most `risk` of the answers that it accepts are wrong."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: Literal["sqa-calibration"] = "sqa-calibration"
    version: Literal[1, 2] = 2
    risk: float = Field(gt=0, lt=1)
    confidence: float = Field(gt=0, lt=1)
    signal: Signal | None  # None if the labels are too few to promise the risk
    threshold: float | None

    # What it was made for.
    procedure: str | None = None  # of `sqa ask`; None if the run made one call for each question
    arm: str
    arms: int  # in the run
    model: str
    method: str
    guarded: bool
    enforced: bool | None = None  # False with --no-guard; version 1 lacks these three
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

    # What it rests on.
    dataset: str
    signals: tuple[Signal, ...]  # those that were tried
    questions: int
    eligible: int  # those that pass the check
    eligible_wrong: int | None = None
    accepted: int
    wrong: int  # of those accepted
    coverage: float
    reviewed: int  # labels of eligible answers that a person has confirmed or changed
    caveats: tuple[str, ...]

    lowest_risk: float | None
    more_answers: int | None  # accepted ones that `risk` still takes, if all are right
    more_questions: int | None  # the same, if they go like those labelled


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


# A calibration as `ask` applies it: to the settings that it was made for, and no others.

_UNSEARCHED = (
    "The run was given its passages, so the promise leaves out the search's errors; "
    "run with --index or --docs."
)


def accepts(calibration: Calibration, signals: Signals) -> bool:
    if calibration.signal is None or calibration.threshold is None:
        return False
    return signals.reach(calibration.signal, calibration.threshold)


def require_promise(made: Calibration, procedure: str) -> None:
    """Raise InputError unless it promises something about this procedure of `ask`."""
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


def require_fit(
    made: Calibration,
    *,
    procedure: str,
    model: str,
    method: Method | str,
    enforced: bool,
    guarded: bool,
    constrained: bool,
    meaning: bool | str,
    store: str | None,
    store_fingerprint: str | None = None,
    indexed: bool = False,
    **shaping: float | str | None,
) -> None:
    """Raise InputError unless it was made for these settings. Its caveats are logged."""
    require_promise(made, procedure)
    # A store's content tells more than its name, which is a path in process.
    by_content = store is not None and store_fingerprint is not None
    renamed = by_content and store_fingerprint == made.store_fingerprint
    same_store = renamed or _same_path(made.store, store)
    for what, ours, theirs in (
        ("the model", made.model, made.model if _same_path(made.model, model) else model),
        ("the method", made.method, str(method)),
        ("the guard", made.enforced, enforced),
        ("guarded decoding", made.guarded, guarded),
        ("the format constraint", made.constrained, constrained),
        ("the check of meaning", made.meaning, meaning),
        ("the store", made.store, made.store if same_store else store),
        *((name, getattr(made, name), shaping.get(name)) for name in SHAPING),
    ):
        if ours != theirs:
            raise InputError(
                f"the calibration was made with {what} {_shown(ours)}, not {_shown(theirs)}; "
                "use the same, or run and calibrate again"
            )
    if by_content and not renamed:
        raise InputError(f"the store {store} has changed since the calibration; calibrate again")
    if made.signal == "retrieval" and not indexed:
        raise InputError("the calibration goes by the retrieval score, so it needs an index")
    for caveat in (*made.caveats, *[_UNSEARCHED] * (indexed and not made.indexed)):
        logging.warning("calibration: %s", caveat)


def _shown(value: object) -> object:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "unset" if value is None else value


def _same_path(first: str | None, second: str | None) -> bool:
    if first is None or second is None:
        return False
    return Path(first).exists() and Path(first).resolve() == Path(second).resolve()


@cache
def procedure_id() -> str:
    """Return a name that changes with the reading prompts, their examples and confidence.yaml."""
    files = sorted(p for p in Path(__file__).parent.iterdir() if p.suffix in (".j2", ".yaml"))
    text = "".join(path.read_text("utf-8") for path in files)
    return f"reading-{hashlib.sha256(text.encode()).hexdigest()[:12]}"


def is_eligible(answer: Answer, procedure: Procedure) -> bool:
    """Whether this is a whole first answer that passed the check. No other can be accepted."""
    if answer.answer is None or answer.abstained or answer.warning or answer.rejected:
        return False
    # A rule that is quoted in place of an answer has a note that says why. A copied one has none.
    if answer.route == "quoted" and (answer.calls or set(answer.notes) - {INFORMATIVE}):
        return False
    constraint, label = procedure.settings.constraint, procedure.method.library.components["R_Ans"]
    if constraint and answer.calls and label.label in constraint.clipped(answer.response):
        return False
    return answer.verdict == "kept" and not answer.findings


def is_accepted(
    answer: Answer, question: Question, procedure: Procedure, calibration: Calibration
) -> bool:
    if not is_eligible(answer, procedure):
        return False
    index, retrieval = procedure.index, None
    if calibration.signal == "retrieval" and index and not question.passages:
        within, lexicon = procedure.within, procedure.lexicon
        retrieval = index.evidence(question.question, within=within, lexicon=lexicon).score
    signals = Signals(answer.confidence, answer.logprob_confidence, "kept", retrieval=retrieval)
    return accepts(calibration, signals)


def require_calibrated(calibration: Calibration, procedure: Procedure, endpoint: Endpoint) -> None:
    """Raise InputError unless the calibration was made for this way of asking."""
    settings = procedure.settings
    require_fit(
        calibration,
        procedure=procedure_id(),
        model=procedure.model,
        method=procedure.method,
        enforced=procedure.enforce,
        guarded=procedure.steer,
        constrained=settings.constraint is not None,
        meaning=procedure.meaning,
        store=settings.store,
        store_fingerprint=settings.store and endpoint.store_identity(settings.store),
        indexed=procedure.index is not None,
        **{name: getattr(settings, name) for name in SHAPING},
    )
