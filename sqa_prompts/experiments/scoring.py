"""From a saved reply to a scored result."""

from collections.abc import Sequence

from rcd_io import terminal
from sqa_prompts.datasets import Instance
from sqa_prompts.endpoints import Reply, Request
from sqa_prompts.endpoints.endpoint import logprob_confidence
from sqa_prompts.experiments.calls import Source
from sqa_prompts.experiments.experiment import Judge
from sqa_prompts.experiments.journal import Journal
from sqa_prompts.experiments.metrics import (
    CHECK,
    CORRECT,
    DIRECTIONS,
    HARM,
    JUDGE,
    check_scores,
    checked,
    correct,
)
from sqa_prompts.experiments.plan import Cell, Plan, require_sent
from sqa_prompts.experiments.results import BASELINE, Result, Status
from sqa_prompts.forces import Lexicon
from sqa_prompts.prompts import Library, Method, constraint_for, parse_response, render


def read_reply(cell: Cell, instance: Instance, repeat: int, key: str, reply: Reply) -> Result:
    result = Result(instance.id, cell.name, cell.endpoint, cell.notation, cell.decoding, repeat)
    result.status, result.error, result.call = reply.status, reply.error, key
    result.response = reply.text.encode(errors="replace").decode()
    if reply.status != "ok":
        return result
    response = parse_response(result.response, cell.method)
    if _answer_was_clipped(cell, reply.text):
        result.status = "cut_off"
        result.error = f"the answer reached max_chars ({cell.settings.max_chars})"
    elif response.answer is None:
        result.status, result.error = "unparsed", "no answer could be read"
    else:
        result.answer, result.abstained = response.answer, response.abstained
        result.confidence, result.explanation = response.confidence, response.explanation
        if reply.logprobs:
            result.logprob_confidence = logprob_confidence(response.answer, reply.logprobs)
    return result


def declined(cell: Cell, instance: Instance, repeat: int) -> Result:
    """Where the search finds no passage, no model is called."""
    where = (cell.name, cell.endpoint, cell.notation, cell.decoding)
    return Result(instance.id, *where, repeat, answer="Not found.", abstained=True)


def copy_the_passage(instance: Instance) -> Result:
    return Result(instance.id, BASELINE, answer=" ".join(instance.passages))


def score(result: Result, instance: Instance, plan: Plan, lexicon: Lexicon | None = None) -> Result:
    if result.answer is None:
        return result
    stated = result.stated
    if CHECK in plan.metric_names:
        lexicon = lexicon or plan.lexicon_of(instance)
        found = checked(instance.question, instance.passages, stated, lexicon)
        result.force, result.verdict, result.findings = found
        result.scores |= check_scores(found)
    by_meaning = {"keyword", *DIRECTIONS, *{CORRECT}.intersection(plan.experiment.metrics)}
    for name, metric in plan.metrics.items():
        answer = stated if name in by_meaning else result.answer
        if (value := metric(answer, instance.answer, instance)) is not None:
            result.scores[name] = value
        if not instance.canard or name in (HARM, CORRECT):
            continue
        if (value := metric(answer, instance.canard, instance)) is not None:
            result.canard_scores[name] = value
    return result


def _answer_was_clipped(cell: Cell, text: str) -> bool:
    if cell.constraint is None:
        return False
    return cell.method.library.components["R_Ans"].label in cell.constraint.clipped(text)


# A second model's verdict on each answer, given the question and the passage.


def judge_method(judge: Judge, library: Library) -> Method:
    return Method(("Pssg", "AnAw"), ("R_Grade" if judge.graded else "R_Jdgm",), library)


def judging_request(method: Method, instance: Instance, answer: str, constrained: bool) -> Request:
    messages = render(method, instance.question, instance.passages, answer=answer)
    return Request(messages, constraint=constraint_for(method) if constrained else None)


def read_verdict(reply: Reply, method: Method, constrained: bool) -> tuple[Status, float | None]:
    """The one number that a judging method requests, or why there is none."""
    if constrained:
        require_sent("constrained", reply)
    if reply.status != "ok":
        return reply.status, None
    response = parse_response(reply.text, method)
    value = response.confidence if "R_Conf" in method else response.judgment
    return "unparsed" if value is None else "ok", value


def judge_results(
    results: Sequence[Result], plan: Plan, source: Source, journal: Journal, progress: bool
) -> None:
    """The same answer to the same question is judged once."""
    judge = plan.experiment.judge
    assert judge is not None
    method, by_id = judge_method(judge, plan.library), {each.id: each for each in plan.instances}
    answered = [
        result for result in results if result.answer is not None and by_id[result.id].passages
    ]
    rows = ((each, each.rests_on(by_id[each.id])) for each in answered)
    calls = (
        (each, judging_request(method, row, each.answer or "", judge.constrained), 1)
        for each, row in rows
    )
    with terminal.progress("Judging", len(answered), show=progress) as advance:

        def receive(result: Result, key: str, reply: Reply) -> None:
            result.judge_status, verdict = read_verdict(reply, method, judge.constrained)
            result.scores[JUDGE] = verdict
            if verdict is not None and CORRECT in plan.experiment.metrics:
                result.scores[CORRECT] = correct(result.stated, by_id[result.id], verdict)
            advance(1)

        source.settle(calls, journal, receive)
