"""What a calibration knows about an answer. `sqa ask` and `sqa run --preset ask` share this."""

import hashlib
from functools import cache
from pathlib import Path

from sqa_prompts.answers.answer import Answer
from sqa_prompts.answers.procedure import Procedure
from sqa_prompts.answers.question import Question
from sqa_prompts.answers.sources import INFORMATIVE
from sqa_prompts.calibration import Calibration, Signals
from sqa_prompts.calibration.applying import accepts, require_fit
from sqa_prompts.endpoints import Endpoint
from sqa_prompts.endpoints.request import SHAPING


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
