"""The last two steps: the model words the answer under the guard, and the check reads it."""

import re
from dataclasses import replace

from sqa_prompts.answers.answer import Answer, Procedure, Question, Rejected, prompt_for
from sqa_prompts.answers.choosing import Sources
from sqa_prompts.answers.deciding import Ruling
from sqa_prompts.answers.guard import write_rules
from sqa_prompts.answers.openings import Decision, Words, opening_for, start_of, words_for
from sqa_prompts.checks import Finding, check
from sqa_prompts.checks.checking import LONGEST_RESPONSE, opening_of
from sqa_prompts.endpoints import Reply, Request
from sqa_prompts.endpoints.endpoint import GUARD_MISSED, logprob_confidence
from sqa_prompts.forces import read_provisions
from sqa_prompts.forces.relevance import Matcher
from sqa_prompts.prompts import Method, parse_response
from sqa_prompts.prompts.method import as_text, requested

NO_PLUGIN = "the endpoint has no rcd plugin, so the answer was checked but not guarded"
_LONGEST_START = 600  # characters that the guard writes for the model
_RESTATED = 0.5  # an answer states a provision if it has this share of the provision's terms


class Writer:
    """Words one question's answer, and checks it."""

    def __init__(self, answer: Answer, sources: Sources, ruling: Ruling, procedure: Procedure):
        self._answer, self._sources, self._ruling = answer, sources, ruling
        self._procedure, self._lexicon = procedure, sources.lexicon
        self._method = replace(procedure.method, library=sources.library)
        self._words = words_for(sources.lexicon, sources.language)
        self.written = ""  # the model's own words in the last answer
        force = answer.force if self._is_one_plain_rule() else None
        self._opening = (
            f"{ruling.depends_on} "
            if ruling.depends_on
            else opening_for(
                ruling.decision, answer.question, force, sources.language, self._lexicon
            )
        )

    def write(self, rejected: Rejected | None = None) -> Answer:
        """Return an answer that has not been checked. `rejected` is the last try, if any."""
        procedure, ruling, self.written = self._procedure, self._ruling, ""
        decided = replace(
            self._answer,
            decision=ruling.decision,
            depends_on=ruling.depends_on,
            confidence=ruling.confidence,
        )
        if procedure.enforce and self._is_copied():
            text = self._opening + self._sources.quoted
            if len(text) > LONGEST_RESPONSE:
                return replace(_undecided(decided), error="the rule is too long to check")
            return replace(decided, answer=text, route="quoted")
        request = self._request(rejected)
        answer = _with_reply(decided, request, procedure.complete(request), self._method)
        if rejected:
            answer = replace(answer, calls=2, route="retried")
        if procedure.enforce and not procedure.steer:
            answer = replace(answer, notes=(*answer.notes, NO_PLUGIN))
        if answer.answer is None:
            return _undecided(answer)
        self.written = answer.answer.removeprefix(self._opening)
        own = _decision_of(answer.answer, self._words)
        if answer.abstained or not procedure.enforce:
            return answer if own and own == ruling.decision else _undecided(answer, own)
        text = answer.answer if own else self._opening + answer.answer
        text = " ".join([text, *self._left_out(text)])
        if len(text) > LONGEST_RESPONSE:
            return replace(_undecided(answer), answer=None, error="the rules are too long to check")
        return replace(answer, answer=text)

    def checked(self, answer: Answer) -> Answer:
        """Return `answer` with the verdict and findings of the check."""
        if answer.answer is None or answer.abstained:
            return answer
        passages, meaning = self._sources.passages, self._procedure.meaning
        found = check(
            answer.question, passages, answer.answer, lexicon=self._lexicon, meaning=meaning
        )
        findings = found.findings
        if self._answer.force is None:  # a fact or an informative text has no force to state
            findings = tuple(each for each in findings if each.kind != "unstated")
        # The model's own words may hold another Yes or No, after the one that code put first.
        written = self.written if self._procedure.enforce else ""
        said = opening_of(written, self._lexicon), _decision_of(answer.answer, self._words)
        if own := next((each for each in said if each and each != answer.decision), None):
            message = f'The response opens with "{own}", which was not decided from the rule.'
            findings += (Finding("undecided", message, own, None, None, None),)
        return replace(answer, verdict=found.verdict if findings else "kept", findings=findings)

    def _is_one_plain_rule(self) -> bool:
        """Whether a phrase such as "it is prohibited" fits. It does not fit "are not refunded"."""
        provisions = read_provisions(self._sources.passages, lexicon=self._lexicon)
        modals = [each.modal.words.lower().split()[0] for each in provisions]
        return len(modals) == 1 and modals[0] not in self._words.statements

    def _is_copied(self) -> bool:
        """Whether code copies the rule. Models drop list items, and garble other languages.

        After a Yes or No, the guard would force the whole rule anyway. What a model adds after it
        takes a third of the time and often fails the check, so the call is made only if the method
        asks for more than the answer, or a store is to shape it.
        """
        procedure = self._procedure
        wants_more = len(requested(procedure.method)) > 1 or procedure.settings.store
        if self._ruling.decision and procedure.steer and not wants_more:
            return True
        languages = {
            self._sources.language,
            *map(self._lexicon.language_of, self._sources.passages),
        }
        quote = self._sources.governing.quote
        is_list = "\n" in quote and " | " not in quote
        return is_list or languages != {"en"} or self._ruling.decision == "depends"

    def _request(self, rejected: Rejected | None) -> Request:
        """Return the call that words the answer, with guard rules if the endpoint takes them."""
        asked, sources, procedure = self._answer, self._sources, self._procedure
        messages = prompt_for(Question(asked.question, sources.passages, asked.id), self._method)
        quote = sources.governing.quote
        own = read_provisions([quote], lexicon=self._lexicon)
        provisions = read_provisions(sources.passages, lexicon=self._lexicon)
        provisions.sort(key=lambda each: each.sentence.text != sources.governing.sentence)
        start = ""
        if " | " not in quote:  # a table is no sentence
            # A Yes or No depends on the rule's conditions, so the whole rule follows it.
            is_whole = self._opening or rejected or sources.governing.informative or len(own) > 1
            if is_whole and len(quote) <= _LONGEST_START:
                start = as_text(" ".join(quote.split()))
            elif own:
                start = start_of(own[0], own, asked.question, self._lexicon)
        start = (self._opening + start).strip()
        if rejected:
            complaint = self._method.library.fill(
                "retry",
                findings=[as_text(finding.message) for finding in rejected.findings],
                quote=as_text(" ".join(sources.passages)),
                start=start,
            )
            messages.append({"role": "assistant", "content": as_text(rejected.answer)})
            messages.append({"role": "user", "content": complaint})
        rules = None
        if procedure.steer:
            binding = [] if sources.governing.informative else provisions
            rules = write_rules([start], binding, sources.language, self._method, self._lexicon)
        return replace(procedure.settings, messages=messages, guard=rules)

    def _left_out(self, text: str) -> list[str]:
        """Return quotes of the chosen provisions that `text` does not state."""
        matcher = Matcher(self._lexicon, self._sources.language)
        said = matcher.terms(text)
        return [
            f"“{each.quote}”"
            for each in self._sources.chosen
            if matcher.share(matcher.terms(each.quote), said) < _RESTATED
            and (each is not self._sources.governing or " | " not in each.quote)
        ]


def write_without_rules(answer: Answer, procedure: Procedure) -> Answer:
    """Answer by a method that has no passages. There is nothing to guard or check."""
    messages = prompt_for(Question(answer.question, (), answer.id), procedure.method)
    request = replace(procedure.settings, messages=messages)
    answer = _with_reply(answer, request, procedure.complete(request), procedure.method)
    words = words_for(procedure.lexicon, procedure.lexicon.language_of(answer.question))
    return _undecided(answer, _decision_of(answer.answer or "", words))


def _decision_of(text: str, words: Words) -> Decision | None:
    """Return the decision that `text` opens with. "No one may enter" opens with none."""
    if words.depends and re.match(rf"\W*{re.escape(words.depends)}\b", text, re.IGNORECASE):
        return "depends"
    openings: dict[Decision, str | None] = {"yes": words.yes, "no": words.no}
    for decision, word in openings.items():
        bare = "| " if decision == "yes" else ""
        if word and re.match(
            rf"\W*{re.escape(word)}\**(?:\s*$|[.,!:;]| [-–—]{bare})", text, re.IGNORECASE
        ):
            return decision
    return None


def _undecided(answer: Answer, own: Decision | None = None) -> Answer:
    """Drop the ruling, and keep only the decision that the answer's own words give."""
    return replace(answer, decision=own, depends_on=None, confidence=None)


def _with_reply(answer: Answer, request: Request, reply: Reply, method: Method) -> Answer:
    xargs = reply.sent.get("vllm_xargs", {}) if reply.usage else {}  # no usage: nothing ran
    is_guarded = request.guard and reply.status == "ok" and GUARD_MISSED not in reply.notes
    answer = replace(
        answer,
        status=reply.status,
        error=reply.error,
        notes=(*answer.notes, *reply.notes),
        route="guarded" if is_guarded else "plain",
        store=xargs.get("rcd_store") if xargs.get("rcd_alpha") != 0 else None,
        response=reply.text,
        calls=1,
    )
    if reply.status != "ok":
        return answer
    response = parse_response(reply.text, method)
    if response.answer is None:
        return replace(answer, status="failed", error="the response holds no answer")
    if len(response.answer) > LONGEST_RESPONSE // 2:
        error = f"the answer is too long to check: over {LONGEST_RESPONSE // 2:,} characters"
        return replace(answer, status="failed", error=error)
    return replace(
        answer,
        answer=response.answer,
        explanation=response.explanation,
        abstained=response.abstained,
        extra=response.extra,
        logprob_confidence=logprob_confidence(response.answer, reply.logprobs or ()),
    )
