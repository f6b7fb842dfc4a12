"""From a saved reply to a scored result."""

from sqa_prompts.datasets import Instance
from sqa_prompts.endpoints import Reply
from sqa_prompts.experiments.cell import Cell
from sqa_prompts.experiments.plan import Plan
from sqa_prompts.experiments.result import Result
from sqa_prompts.experiments.run import BASELINE
from sqa_prompts.forces import Lexicon
from sqa_prompts.metrics.catalogue import CHECK, CORRECT, DIRECTIONS, HARM
from sqa_prompts.metrics.force import check_scores, checked
from sqa_prompts.metrics.logprobs import logprob_confidence
from sqa_prompts.prompts import parse_response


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
