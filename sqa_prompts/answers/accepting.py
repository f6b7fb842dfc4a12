"""Whether a calibration accepts a first answer."""

from sqa_prompts.answers.answer import Answer
from sqa_prompts.answers.grounds import Grounds
from sqa_prompts.answers.procedure import Procedure
from sqa_prompts.calibration import Signals
from sqa_prompts.calibration.applying import accepts
from sqa_prompts.endpoints import Reply
from sqa_prompts.metrics.logprobs import logprob_confidence


def is_accepted(
    answer: Answer, reply: Reply, grounds: Grounds, procedure: Procedure
) -> bool | None:
    """None without a calibration."""
    if procedure.calibration is None:
        return None
    constraint = procedure.settings.constraint
    label = grounds.library.components["R_Ans"].label
    if answer.answer is None or (constraint and label in constraint.clipped(reply.text)):
        return False
    logprobs = logprob_confidence(answer.answer, reply.logprobs) if reply.logprobs else None
    verdict, findings = answer.verdict, answer.findings
    if verdict is None and grounds.passages and not answer.abstained:
        # A plain fact: the calibration's run checked those too, and counted on them.
        found = grounds.check(answer.question, answer.answer)
        verdict, findings = found.verdict, found.findings
    signals = Signals(answer.confidence, logprobs, verdict, len(findings), grounds.score)
    return accepts(procedure.calibration, signals)
