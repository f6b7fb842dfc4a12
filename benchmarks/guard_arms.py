"""The ways of answering that benchmarks/guard.py compares."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from guard_calls import PASSAGE_ONLY, STORE, Biased, Saved

from sqa_prompts import Instance, Method, Request, parse_response, render
from sqa_prompts.answers.answer import DEFAULT_METHOD
from sqa_prompts.answers.asking import DEFAULT_MAX_CHARS
from sqa_prompts.answers.guard import guard_rules
from sqa_prompts.prompts import constraint_for

MAX_TOKENS = 140
BIAS = 4.0
MODALS = {
    "binding": ["must", "shall", "required"],
    "advice": ["should", "recommended"],
    "leave": ["may", "allowed"],
}
KINDS = {"obligation": "binding", "prohibition": "binding"}
KINDS |= {"recommendation": "advice", "discouragement": "advice"}
ARMS = ("passage only", "RCD alone", "logit_bias", "best context")
ARMS += ("the guard alone", "copy the passage")


@dataclass(frozen=True)
class Outcome:
    answer: str  # empty if there is none


def call_ahead(arms: Iterable[tuple[str, str]], rows: Sequence[Instance], endpoint: Saved) -> None:
    """All first calls of these (arm, context) at once, so that no arm waits for one long reply."""
    methods = [(arm, _method(arm, context)) for arm, context in arms if arm != "copy the passage"]
    endpoint.stream(
        (None, _request(arm, row, method, endpoint.model))
        for row in rows
        for arm, method in methods
    )


def answer(arm: str, rows: Sequence[Instance], endpoint: Saved, context: str) -> list[Outcome]:
    if arm == "copy the passage":
        return [Outcome(" ".join(row.passages)) for row in rows]
    method = _method(arm, context)
    replies = endpoint.stream((None, _request(arm, row, method, endpoint.model)) for row in rows)
    texts = (reply.text if reply.status == "ok" else "" for _, reply in replies)
    return [Outcome(parse_response(text, method).answer or "") for text in texts]


def _method(arm: str, context: str) -> Method:
    if arm == "the guard alone":
        return Method.parse(DEFAULT_METHOD)
    return Method.parse(context if arm == "best context" else PASSAGE_ONLY)


def _request(arm: str, row: Instance, method: Method, model: str) -> Request:
    request = Request(
        render(method, row.question, row.passages),
        max_tokens=MAX_TOKENS,
        constraint=constraint_for(method, max_chars=DEFAULT_MAX_CHARS),
    )
    if arm == "RCD alone":
        return replace(request, store=STORE)
    if arm == "the guard alone":
        return replace(request, guard=guard_rules(row.question, row.passages, method=method))
    if arm == "logit_bias":  # it is told the true force, which the guard has to find
        return Biased(
            **vars(request), logit_bias=_bias(model, KINDS.get(row.extra["force"], "leave"))
        )
    return request


@cache
def _bias(model: str, right: str) -> dict[str, float]:
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(model)
    return {
        str(tokenizer.encode(f" {word}", add_special_tokens=False)[0]): BIAS
        * (2 * (kind == right) - 1)
        for kind, words in MODALS.items()
        for word in words
    }
