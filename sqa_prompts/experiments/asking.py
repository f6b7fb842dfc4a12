"""The arms of a run with `ask: true`, which answer by the procedure of `sqa ask`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product

from sqa_prompts.answers.accepting import is_eligible
from sqa_prompts.answers.answer import Answer
from sqa_prompts.answers.asking import Complete, with_constraint
from sqa_prompts.answers.pipeline import answer_question
from sqa_prompts.answers.procedure import Procedure
from sqa_prompts.answers.question import Question
from sqa_prompts.datasets import Instance
from sqa_prompts.endpoints import Request
from sqa_prompts.experiments.cell import Cell
from sqa_prompts.experiments.grounds import grounds_of
from sqa_prompts.experiments.plan import Plan, seeded
from sqa_prompts.experiments.result import Result
from sqa_prompts.experiments.scoring import score
from sqa_prompts.experiments.source import Exchange


@dataclass(frozen=True)
class Asking:
    """One question in one arm. It is a `Conversation` for `Source.converse`."""

    plan: Plan
    model: str
    cell: Cell
    instance: Instance
    repeat: int

    def __call__(self, complete: Complete) -> tuple[Answer, bool]:
        """Return the answer, and whether a calibration could accept it."""
        plan, row = self.plan, self.instance
        procedure = Procedure(
            complete=complete,
            model=self.model,
            method=self.cell.method,
            settings=self._settings(),
            lexicon=plan.lexicon,
            enforce=self.cell.enforced,
            steer=self.cell.guarded,
            meaning=plan.experiment.meaning,
            index=plan.index,
        )
        question = Question(row.question, () if plan.index else row.passages, row.id)
        answer = answer_question(question, procedure)
        return answer, is_eligible(answer, procedure)

    def is_wording(self, request: Request) -> bool:
        """Whether this call words the answer. Only such calls have the arm's decoding."""
        return replace(request, messages=(), guard=None) == self._settings()

    def result(self, answer: Answer, eligible: bool, calls: Sequence[Exchange]) -> Result:
        """Return the scored result. If a call failed it is `failed`, even where `ask` quotes."""
        cell, row, plan = self.cell, self.instance, self.plan
        result = Result(row.id, cell.name, cell.endpoint, cell.notation, cell.decoding, self.repeat)
        text = json.dumps(asdict(answer), ensure_ascii=False)
        result.delivered = given = json.loads(text.encode(errors="replace"))  # no lone surrogates
        result.status, result.error = answer.status, given["error"]
        result.response, result.call = given["response"], calls[-1].key if calls else None
        if failed := [call.reply for call in calls if call.reply.status == "failed"]:
            result.status, result.error = "failed", failed[0].error
        elif answer.status == "failed":  # the reply came, and held no answer
            result.status = "unparsed"
        if result.status != "ok":
            return result
        result.answer, result.explanation = given["answer"], given["explanation"]
        result.abstained, result.eligible = answer.abstained, eligible
        result.confidence, result.logprob_confidence = answer.confidence, answer.logprob_confidence
        cited = [each for each in answer.citations if each.role not in ("conflict", "superseded")]
        if not (plan.index and cited):
            return score(result, row, plan)
        found = grounds_of(plan.index, cited, plan.lexicon, plan.library)
        result.passages = list(found.passages)
        return score(result, result.rests_on(row), plan, found.lexicon)

    def _settings(self) -> Request:
        settings = with_constraint(self.cell.blank_request, self.cell.constraint)
        return seeded(settings, self.instance, self.repeat)


def askings(plan: Plan, endpoint: str, model: str) -> Iterator[Asking]:
    repeats = range(1, plan.experiment.repeats + 1)
    for place in product(plan.cells_of(endpoint), plan.instances, repeats):
        yield Asking(plan, model, *place)


def with_cited_passages(instances: Sequence[Instance], results: Sequence[Result]) -> list[Instance]:
    """Give each searched row the provisions that its answers cite, if they cite any."""
    cited: dict[str, dict[str, None]] = {each.id: {} for each in instances}
    for result in results:
        cited[result.id] |= dict.fromkeys(result.passages)
    return [replace(row, passages=tuple(cited[row.id]) or row.passages) for row in instances]
