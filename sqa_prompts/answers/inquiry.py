"""One question on its way: ask, check, ask again with the findings, and at last quote."""

from dataclasses import replace

from sqa_prompts.answers.accepting import is_accepted
from sqa_prompts.answers.answer import Answer, Rejected
from sqa_prompts.answers.doubts import doubts
from sqa_prompts.answers.grounds import Grounds
from sqa_prompts.answers.procedure import Procedure
from sqa_prompts.answers.question import Question, prompt_for
from sqa_prompts.answers.quoting import as_quote, citation_of_fact, citations_of
from sqa_prompts.answers.replies import with_reply
from sqa_prompts.checks import Check
from sqa_prompts.endpoints import Reply, Request
from sqa_prompts.forces import read_forces
from sqa_prompts.forces.lexicon import in_any_case
from sqa_prompts.guard.rules import rules_for
from sqa_prompts.guard.starts import suggested_start
from sqa_prompts.prompts.prompt import as_text
from sqa_prompts.questions import Reading

NO_PLUGIN = "no rcd plugin that can guard was found at the endpoint, so the answer was only checked"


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
        if self._enforce and procedure.steer:
            rules = rules_for(known.question, self._reading, self._method, grounds.lexicon)
        elif self._enforce and governing:
            known = replace(known, notes=(*known.notes, NO_PLUGIN))
        if governing and grounds.evidence is None:
            citations = citations_of([governing], self._reading)
            known = replace(known, force=governing.force, citations=citations)
        elif governing and governing.passage_index > 0:  # the question is about the exception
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
        accepted = is_accepted(answer, reply, self._grounds, self._procedure)
        self.answer = replace(answer, calls=1, accepted=accepted)
        if not (self._enforce and _fails(answer)):
            return
        self.answer = _rejecting(self.answer)
        if self._reading.governing:
            self.request = self._again(request, reply)
        else:  # it makes a rule of a plain fact, so there is no force to ask for
            self.answer = self._quoted(self.answer)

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

    def _checked(self, answer: Answer) -> Answer:
        grounds, reading, text = self._grounds, self._reading, answer.answer
        if text is None or answer.abstained or not grounds.passages:
            return answer
        at_stake = reading.governing or reading.about_force
        any_case = in_any_case(grounds.lexicon)
        if not (at_stake or read_forces(text, lexicon=any_case)):
            return answer  # a plain fact, with no force to keep
        found = grounds.check(self._question, text)
        if _misses_the_rule(found, reading):  # a copy of another passage is faithful, but no answer
            as_one = replace(grounds, passages=("\n\n".join(grounds.passages),))
            found = as_one.check(self._question, text)
        notes = (*answer.notes, *(() if found.findings else doubts(text, reading, any_case)))
        answer = replace(answer, verdict=found.verdict, findings=found.findings, notes=notes)
        if grounds.evidence or not (found.provisions and reading.governing):
            return answer
        # Of given passages, the answer tells best which provisions it rests on.
        return replace(answer, force=found.force, citations=citations_of(found.provisions, reading))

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
        grounds, reading = self._grounds, self._reading
        if grounds.evidence:
            citations = self._known.citations
        elif reading.governing:
            citations = citations_of([reading.governing, *reading.rivals], reading)
        else:
            citations = (citation_of_fact(self._question, grounds, reading),)
        return as_quote(replace(failed, force=self._known.force), citations)


def _misses_the_rule(found: Check, reading: Reading) -> bool:
    if not (reading.governing and reading.shared and found.verdict == "kept"):
        return False
    fitting = {each.passage_index for each in (reading.governing, *reading.rivals)}
    return fitting.isdisjoint(each.passage_index for each in found.provisions)


def _fails(answer: Answer) -> bool:
    return answer.verdict not in (None, "kept") or bool(answer.findings)


def _rejecting(answer: Answer) -> Answer:
    assert answer.answer is not None and answer.verdict is not None
    rejected = Rejected(answer.answer, answer.verdict, answer.findings)
    return replace(answer, rejected=(*answer.rejected, rejected))
