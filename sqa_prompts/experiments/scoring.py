"""Turn replies into scored results, with the run's metrics and its judge."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import lru_cache

from rcd_io import terminal
from rcd_io.errors import InputError
from sqa_prompts.answers.answer import Answer
from sqa_prompts.checks import Check, check
from sqa_prompts.datasets import Instance
from sqa_prompts.endpoints import Reply, Request
from sqa_prompts.endpoints.endpoint import FORMAT_BROKEN, GUARD_MISSED, logprob_confidence
from sqa_prompts.experiments.calls import CachedEndpoint, Call
from sqa_prompts.experiments.correctness import correct
from sqa_prompts.experiments.experiment import Judge
from sqa_prompts.experiments.journal import Journal
from sqa_prompts.experiments.metrics import CHECK, CORRECT, HARM, JUDGE, KEYWORD_PARTS, check_scores
from sqa_prompts.experiments.plan import Plan, Task
from sqa_prompts.experiments.results import BASELINE, Result, Status
from sqa_prompts.forces import Lexicon
from sqa_prompts.prompts import Library, Method, constraint_for, parse_response, render

# The names under which each decoding setting may appear in a reply's `sent`.
SENT_AS = {
    "temperature": ("temperature",),
    "seed": ("seed",),
    "logprobs": ("logprobs",),
    "max_tokens": ("max_tokens", "max_completion_tokens"),
    "constrained": ("structured_outputs", "grammar", "response_format"),
}


def score_reply(task: Task, call: Call, plan: Plan) -> Result:
    """Return the result of a task that was answered with one call."""
    arm, reply, result = task.arm, call.reply, _blank_result(task)
    result.status, result.error, result.call = reply.status, reply.error, call.key
    result.response = reply.text.encode(errors="replace").decode()  # without lone surrogates
    if reply.status != "ok":
        return result
    response = parse_response(result.response, arm.method)
    label = arm.method.library.components["R_Ans"].label
    if GUARD_MISSED in reply.notes:  # it must not be scored as a guarded answer
        result.status, result.error = "failed", GUARD_MISSED
    elif arm.constraint and label in arm.constraint.clipped(reply.text):
        result.status = "cut_off"
        result.error = f"the answer reached max_chars ({arm.settings.max_chars})"
    elif response.answer is None:
        result.status, result.error = "unparsed", "no answer could be read"
    else:
        result.answer, result.abstained = response.answer, response.abstained
        result.confidence, result.explanation = response.confidence, response.explanation
        if reply.logprobs:
            result.logprob_confidence = logprob_confidence(response.answer, reply.logprobs)
    return _add_scores(result, task.row, plan)


def score_answer(
    task: Task, answer: Answer, eligible: bool, calls: Sequence[Call], plan: Plan
) -> Result:
    """Return the result of a task that `ask` answered.

    If a call failed, so has the result, even where `ask` quotes the rule instead.
    """
    result = _blank_result(task)
    text = json.dumps(asdict(answer), ensure_ascii=False)
    result.delivered = given = json.loads(text.encode(errors="replace"))  # without lone surrogates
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
        return _add_scores(result, task.row, plan)
    context = plan.cited_context(cited)
    result.passages = list(context.passages)
    return _add_scores(result, result.with_own_passages(task.row), plan, context.lexicon)


def score_not_found(task: Task, plan: Plan) -> Result:
    """Return the abstention for a row for which the search found no passage."""
    result = _blank_result(task)
    result.answer, result.abstained = "Not found.", True
    return _add_scores(result, task.row, plan)


def score_baseline(row: Instance, plan: Plan) -> Result:
    """Return the result of copying the passages as the answer."""
    return _add_scores(Result(row.id, BASELINE, answer=" ".join(row.passages)), row, plan)


def _blank_result(task: Task) -> Result:
    arm = task.arm
    return Result(task.row.id, arm.name, arm.endpoint, arm.notation, arm.decoding, task.repeat)


def _add_scores(
    result: Result, row: Instance, plan: Plan, lexicon: Lexicon | None = None
) -> Result:
    if result.answer is None:
        return result
    if CHECK in plan.metric_names:
        lexicon = lexicon or plan.context(row).lexicon
        if found := _check(row.question, row.passages, result.stated, lexicon):
            result.force, result.verdict = found.force, found.verdict
            result.findings = [asdict(each) for each in found.findings]
            result.scores |= check_scores(found)
    # These get "" for an abstention. A user's own metric gets the text, even one named "correct".
    need_stated = {"keyword", *KEYWORD_PARTS, *{CORRECT}.intersection(plan.experiment.metrics)}
    for name, metric in plan.metrics.items():
        answer = result.stated if name in need_stated else result.answer
        if (value := metric(answer, row.answer, row)) is not None:
            result.scores[name] = value
        if not row.canard or name in (HARM, CORRECT):
            continue
        if (value := metric(answer, row.canard, row)) is not None:
            result.canard_scores[name] = value
    return result


@lru_cache(maxsize=4096)  # repeats and arms often give the same answer
def _check(question: str, passages: tuple[str, ...], answer: str, lexicon: Lexicon) -> Check | None:
    """Check with the word rules alone, as a model would be too slow for thousands of answers."""
    try:
        found = check(question, passages, answer, lexicon=lexicon, meaning=False)
    except InputError:  # the text is above the check's size limits, which must not stop a run
        return None
    return replace(found, provisions=())  # keeps the cache small


def not_applied(setting: str, reply: Reply) -> str | None:
    """Return a message if the reply shows that the endpoint dropped or ignored the setting."""
    if reply.status == "ok" and not any(name in reply.sent for name in SENT_AS[setting]):
        return f"the endpoint does not take {setting}, so remove that setting"
    if setting == "constrained" and FORMAT_BROKEN in reply.notes:
        return "the endpoint ignores constrained, so remove that setting"
    return None


# The judge: a second model that sees the question, the passages and the answer.


def judge_results(
    results: Sequence[Result], plan: Plan, cached: CachedEndpoint, journal: Journal, progress: bool
) -> None:
    """Add the judge's score to each result. Equal answers to one question share a call."""
    judge = plan.experiment.judge
    assert judge is not None
    method, rows = judge_method(judge, plan.library), {row.id: row for row in plan.rows}
    answered = [each for each in results if each.answer is not None and rows[each.id].passages]

    def request(result: Result) -> Request:
        row = result.with_own_passages(rows[result.id])
        return judging_request(method, row, result.answer or "", judge.constrained)

    def receive(result: Result, call: Call) -> None:
        result.judge_status, verdict = read_verdict(call.reply, method, judge.constrained)
        result.scores[JUDGE] = verdict
        if verdict is not None and CORRECT in plan.experiment.metrics:
            row = result.with_own_passages(rows[result.id])
            result.scores[CORRECT] = correct(result.stated, row, verdict)
        advance(1)

    with terminal.progress("Judging", len(answered), show=progress) as advance:
        cached.complete_all(((each, request(each), 1) for each in answered), journal, receive)


def judge_method(judge: Judge, library: Library) -> Method:
    return Method(("Pssg", "AnAw"), ("R_Grade" if judge.graded else "R_Jdgm",), library)


def judging_request(method: Method, row: Instance, answer: str, constrained: bool) -> Request:
    messages = render(method, row.question, row.passages, answer=answer)
    return Request(messages, constraint=constraint_for(method) if constrained else None)


def read_verdict(reply: Reply, method: Method, constrained: bool) -> tuple[Status, float | None]:
    """Return the reply's status, and the one number that a judging method asks for."""
    if constrained and (problem := not_applied("constrained", reply)):
        raise InputError(problem)
    if reply.status != "ok":
        return reply.status, None
    response = parse_response(reply.text, method)
    value = response.confidence if "R_Conf" in method else response.judgment
    return "unparsed" if value is None else "ok", value
