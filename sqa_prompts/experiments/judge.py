"""A second model's verdict on each answer, given the question and the passage."""

from collections.abc import Sequence

from rcd_io import terminal
from sqa_prompts.datasets import Instance
from sqa_prompts.endpoints import Reply, Request
from sqa_prompts.experiments.experiment import Judge
from sqa_prompts.experiments.journal import Journal
from sqa_prompts.experiments.plan import Plan
from sqa_prompts.experiments.result import Result, Status
from sqa_prompts.experiments.settings import require_sent
from sqa_prompts.experiments.source import Source
from sqa_prompts.metrics.catalogue import CORRECT, JUDGE, correct
from sqa_prompts.prompts import Library, Method, constraint_for, parse_response, render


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
