"""One question on its way: ask, check, ask again with the findings, and at last quote."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sqa_prompts.answers.answer import Answer, Citation, Rejected, Role
from sqa_prompts.answers.grounds import Grounds
from sqa_prompts.answers.question import Question
from sqa_prompts.calibration import Calibration, Signals
from sqa_prompts.checks import check
from sqa_prompts.checks.checking import LONGEST_RESPONSE
from sqa_prompts.endpoints import Reply, Request
from sqa_prompts.forces import Lexicon, Provision, read_forces
from sqa_prompts.guard.rules import rules_for
from sqa_prompts.guard.starts import suggested_start
from sqa_prompts.metrics.logprobs import logprob_confidence
from sqa_prompts.prompts import Method, parse_response
from sqa_prompts.prompts.prompt import as_text
from sqa_prompts.questions import read_passages

NO_PLUGIN = "no rcd plugin that can guard was found at the endpoint, so the answer was only checked"


@dataclass(frozen=True)
class Procedure:
    """What is the same for all questions."""

    settings: Request
    enforce: bool  # an answer that fails the check is not given
    guard: bool
    calibration: Calibration | None


class Inquiry:
    """Send `request` and `receive` the reply, until `request` is None and `answer` is final."""

    def __init__(
        self,
        question: Question,
        method: Method,
        lexicon: Lexicon,
        procedure: Procedure,
        known: Answer,
        found: Grounds | None = None,
    ) -> None:
        self._question, self._method, self._lexicon = question, method, lexicon
        self._procedure = procedure
        self._retrieval = found.evidence.score if found else None
        self._passages = question.passages if "Pssg" in method else ()
        self._reading = (
            found.reading(question.question)
            if found
            else read_passages(question.question, self._passages, lexicon)
        )
        governing = self._reading.governing
        rules = None
        if procedure.guard:
            rules = rules_for(question.question, self._reading, method, lexicon)
        self.request: Request | None = replace(
            procedure.settings, messages=question.prompt(method), guard=rules
        )
        self._sourced = bool(known.citations)
        if governing and not self._sourced:
            known = replace(known, force=governing.force, citations=self._citations([governing]))
        elif governing and governing.passage > 0:  # the question is about the exception
            known = replace(known, force=governing.force)
        if governing and procedure.enforce and not procedure.guard:
            known = replace(known, notes=(*known.notes, NO_PLUGIN))
        self._known = self.answer = known

    def receive(self, reply: Reply) -> None:
        assert self.request is not None
        request, self.request, earlier = self.request, None, self.answer
        answer = self._checked(self._read(reply, request))
        if not earlier.calls:
            answer = replace(answer, accepted=self._accepts(answer, reply))
        else:
            accepted = earlier.accepted and False  # a calibration speaks of first replies only
            answer = replace(answer, route="retried", rejected=earlier.rejected, accepted=accepted)
        self.answer = answer = replace(answer, calls=earlier.calls + 1)
        if not (self._procedure.enforce and self._reading.governing):
            return
        faulty = answer.verdict is not None and (answer.verdict != "kept" or answer.findings)
        if faulty and answer.answer and answer.verdict:
            rejected = Rejected(answer.answer, answer.verdict, answer.findings)
            self.answer = replace(answer, rejected=(*answer.rejected, rejected))
        if faulty and not earlier.calls:
            self.request = self._again(request, reply)
        elif faulty or (earlier.calls and answer.verdict is None and not answer.abstained):
            self.answer = self._quoted()

    def _read(self, reply: Reply, request: Request) -> Answer:
        xargs = reply.sent.get("vllm_xargs", {}) if reply.usage else {}
        answer = replace(
            self._known,
            status=reply.status,
            error=reply.error,
            notes=(*self._known.notes, *reply.notes),
            route="guarded" if request.guard and reply.status == "ok" else "plain",
            store=xargs.get("rcd_store") if xargs.get("rcd_alpha") != 0 else None,
            response=reply.text,
        )
        if reply.status != "ok":
            return answer
        response = parse_response(reply.text, self._method)
        if response.answer is None:
            return replace(answer, status="failed", error="the response holds no answer")
        if len(response.answer) > LONGEST_RESPONSE:
            error = f"the answer is too long to check: over {LONGEST_RESPONSE:,} characters"
            return replace(answer, status="failed", error=error)
        return replace(
            answer,
            answer=response.answer,
            confidence=response.confidence,
            explanation=response.explanation,
            abstained=response.abstained,
            extra=response.extra,
        )

    def _checked(self, answer: Answer) -> Answer:
        if answer.answer is None or answer.abstained or not self._passages:
            return answer
        any_case = self._lexicon.with_meanings({})
        if not (self._reading.governing or read_forces(answer.answer, any_case)):
            return answer  # a plain fact, with no force to keep
        found = check(self._question.question, self._passages, answer.answer, self._lexicon)
        answer = replace(answer, verdict=found.verdict, findings=found.findings)
        if self._sourced or not (found.provisions and self._reading.governing):
            return answer
        return replace(answer, force=found.force, citations=self._citations(found.provisions))

    def _accepts(self, answer: Answer, reply: Reply) -> bool | None:
        if (calibration := self._procedure.calibration) is None:
            return None
        constraint = self._procedure.settings.constraint
        label = self._method.library.components["R_Ans"].label
        if answer.answer is None or (constraint and label in constraint.clipped(reply.text)):
            return False
        logprobs = logprob_confidence(answer.answer, reply.logprobs) if reply.logprobs else None
        verdict, findings = answer.verdict, answer.findings
        if verdict is None and self._passages and not answer.abstained:
            # A plain fact: the calibration's run checked those too, and counted on them.
            found = check(self._question.question, self._passages, answer.answer, self._lexicon)
            verdict, findings = found.verdict, found.findings
        signals = Signals(answer.confidence, logprobs, verdict, len(findings), self._retrieval)
        return calibration.accepts(signals)

    def _again(self, request: Request, reply: Reply) -> Request:
        assert self._reading.governing is not None
        start = suggested_start(self._question.question, self._reading, self._lexicon)
        complaint = self._method.library.fill(
            "retry",
            findings=[as_text(finding.message) for finding in self.answer.findings],
            quote=as_text(self._reading.governing.quote),
            start=start,
        )
        turns = [("assistant", as_text(reply.text)), ("user", complaint)]
        messages = [*request.messages, *({"role": role, "content": text} for role, text in turns)]
        return replace(request, messages=messages)

    def _quoted(self) -> Answer:
        assert self._reading.governing is not None
        provisions = [self._reading.governing, *self._reading.rivals]
        citations = self._known.citations if self._sourced else self._citations(provisions)
        failure = [f"the second call failed: {self.answer.error}"] if self.answer.error else []
        quotes = [each.quote for each in citations if each.role not in ("conflict", "alternative")]
        return replace(
            self.answer,
            answer=" ".join(f"“{quote}”" for quote in quotes),
            confidence=None,
            explanation=None,
            extra={},
            force=self._known.force,
            verdict="kept",
            findings=(),
            route="quoted",
            citations=citations,
            notes=(*self.answer.notes, *failure),
            status="ok",
            error=None,
        )

    def _citations(self, provisions: Iterable[Provision]) -> tuple[Citation, ...]:
        cited: dict[str, Citation] = {}
        for each in provisions:
            # "This does not apply to…" is quoted with the rule that it speaks of.
            holders = (other for other, _ in self._reading.ranked if each.quote in other.quote)
            whole = max(holders, key=lambda other: len(other.quote), default=each)
            role: Role = "restated" if cited else "governing"
            label, quote = whole.sentence.label, whole.quote
            cited.setdefault(
                quote, Citation(role=role, section=label, quote=quote, force=each.force)
            )
        return tuple(cited.values())
