"""One question on its way: ask, check, ask again with the findings, and at last quote."""

from dataclasses import dataclass, replace

from sqa_prompts.answers.answer import Answer, Rejected
from sqa_prompts.answers.doubts import doubts
from sqa_prompts.answers.grounds import Grounds
from sqa_prompts.answers.question import Question, prompt_for
from sqa_prompts.answers.quoting import as_quote, citations_of
from sqa_prompts.answers.replies import with_reply
from sqa_prompts.calibration import Calibration, Signals
from sqa_prompts.calibration.applying import accepts
from sqa_prompts.checks import Check, check
from sqa_prompts.endpoints import Reply, Request
from sqa_prompts.forces import read_forces
from sqa_prompts.forces.lexicon import in_any_case
from sqa_prompts.guard.rules import rules_for
from sqa_prompts.guard.starts import suggested_start
from sqa_prompts.metrics.logprobs import logprob_confidence
from sqa_prompts.prompts import Method
from sqa_prompts.prompts.prompt import as_text

NO_PLUGIN = "no rcd plugin that can guard was found at the endpoint, so the answer was only checked"


@dataclass(frozen=True)
class Procedure:
    """What is the same for all questions."""

    method: Method
    settings: Request  # all but the messages and the guard's rules
    enforce: bool  # an answer that fails the check is not given
    guard: bool  # and the endpoint can steer it
    calibration: Calibration | None


class Inquiry:
    """Send `request` and `receive` the reply, until `request` is None and `answer` is final."""

    def __init__(self, known: Answer, grounds: Grounds, procedure: Procedure) -> None:
        """`known` holds the question, and what a search has found for it."""
        self._question, self._grounds, self._procedure = known.question, grounds, procedure
        self._method = replace(procedure.method, library=grounds.library)
        self._reading = grounds.reading(known.question)
        governing = self._reading.governing
        self._enforce = procedure.enforce and grounds.binds
        rules = None
        if self._enforce and procedure.guard:
            rules = rules_for(known.question, self._reading, self._method, grounds.lexicon)
        elif self._enforce and governing:
            known = replace(known, notes=(*known.notes, NO_PLUGIN))
        if governing and grounds.evidence is None:
            citations = citations_of([governing], self._reading)
            known = replace(known, force=governing.force, citations=citations)
        elif governing and governing.passage > 0:  # the question is about the exception
            known = replace(known, force=governing.force)
        self._known = self.answer = known
        prompt = prompt_for(Question(known.question, grounds.passages, known.id), self._method)
        self.request: Request | None = replace(procedure.settings, messages=prompt, guard=rules)

    def receive(self, reply: Reply) -> None:
        assert self.request is not None
        request, self.request = self.request, None
        answer = self._checked(with_reply(self._known, request, reply, self._method))
        if self.answer.calls:
            self._take_second(answer)
            return
        self.answer = replace(answer, calls=1, accepted=self._accepts(answer, reply))
        if not (self._enforce and _fails(answer)):
            return
        if self._reading.governing:
            self.answer = _rejecting(self.answer)
            self.request = self._again(request, reply)
        elif (
            self._grounds.evidence
        ):  # it makes a rule of a plain fact, so there is no force to ask for
            self.answer = self._quoted(_rejecting(self.answer))

    def _take_second(self, answer: Answer) -> None:
        first = self.answer
        accepted = None if first.accepted is None else False  # it was promised of first replies
        answer = replace(
            answer, calls=2, route="retried", rejected=first.rejected, accepted=accepted
        )
        if _fails(answer):
            answer = self._quoted(_rejecting(answer))
        elif answer.verdict is None and not answer.abstained:  # the call failed
            answer = self._quoted(answer)
        self.answer = answer

    def _check(self, text: str) -> Check:
        return check(self._question, self._grounds.passages, text, lexicon=self._grounds.lexicon)

    def _checked(self, answer: Answer) -> Answer:
        if answer.answer is None or answer.abstained or not self._grounds.passages:
            return answer
        governing, any_case = self._reading.governing, in_any_case(self._grounds.lexicon)
        if not (governing or read_forces(answer.answer, lexicon=any_case)):
            return answer  # a plain fact, with no force to keep
        found = self._check(answer.answer)
        notes = () if found.findings else doubts(answer.answer, self._reading, any_case)
        answer = replace(
            answer, verdict=found.verdict, findings=found.findings, notes=(*answer.notes, *notes)
        )
        if self._grounds.evidence or not (found.provisions and governing):
            return answer
        citations = citations_of(found.provisions, self._reading)
        return replace(answer, force=found.force, citations=citations)

    def _accepts(self, answer: Answer, reply: Reply) -> bool | None:
        if (calibration := self._procedure.calibration) is None:
            return None
        constraint = self._procedure.settings.constraint
        label = self._method.library.components["R_Ans"].label
        if answer.answer is None or (constraint and label in constraint.clipped(reply.text)):
            return False
        logprobs = logprob_confidence(answer.answer, reply.logprobs) if reply.logprobs else None
        verdict, findings = answer.verdict, answer.findings
        if verdict is None and self._grounds.passages and not answer.abstained:
            # A plain fact: the calibration's run checked those too, and counted on them.
            found = self._check(answer.answer)
            verdict, findings = found.verdict, found.findings
        signals = Signals(answer.confidence, logprobs, verdict, len(findings), self._grounds.score)
        return accepts(calibration, signals)

    def _again(self, request: Request, reply: Reply) -> Request:
        assert self._reading.governing is not None
        complaint = self._method.library.fill(
            "retry",
            findings=[as_text(finding.message) for finding in self.answer.findings],
            quote=as_text(self._reading.governing.quote),
            start=suggested_start(self._question, self._reading, self._grounds.lexicon),
        )
        turns = [("assistant", as_text(reply.text)), ("user", complaint)]
        messages = [*request.messages, *({"role": role, "content": text} for role, text in turns)]
        return replace(request, messages=messages)

    def _quoted(self, failed: Answer) -> Answer:
        citations, reading = self._known.citations, self._reading
        if reading.governing and self._grounds.evidence is None:
            citations = citations_of([reading.governing, *reading.rivals], reading)
        return as_quote(replace(failed, force=self._known.force), citations)


def _fails(answer: Answer) -> bool:
    return answer.verdict not in (None, "kept") or bool(answer.findings)


def _rejecting(answer: Answer) -> Answer:
    assert answer.answer is not None and answer.verdict is not None
    rejected = Rejected(answer.answer, answer.verdict, answer.findings)
    return replace(answer, rejected=(*answer.rejected, rejected))
