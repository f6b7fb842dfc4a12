"""Carry an answer of the rules' owner over to the same question in other words.

Similarity alone cannot do that: a question with one fact changed, and so the opposite answer, is
nearer than a rewording. A model that is shown the owner's answer tends to copy it. So the model
first compares the two questions, and sees the answer only if it finds them the same.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from rcd_io.text import read_packaged
from sqa_prompts.answers.answer import Answer, Precedent, Procedure
from sqa_prompts.answers.deciding import can_read
from sqa_prompts.answers.macros import macros
from sqa_prompts.answers.reading import Reader, as_one_line
from sqa_prompts.documents.citations import Candidate
from sqa_prompts.prompts import Message

REWORDED = "the rules' owner gave this answer to a question in other words, so check that it fits"
_LABELS = ("Same", "Different", "Opposite")
# The probability of "Same" must exceed this. An answer that cites no rule is given unread, so it
# takes more than an endpoint without probabilities can show.
_SAME, _SAME_UNREAD = 0.75, 0.95


def matching(question: str, procedure: Procedure) -> Precedent | None:
    """Return the first precedent whose question the model finds to be the same as this one."""
    # Its own reader, since one learns from its first call whether the model thinks.
    reader = Reader(procedure.complete, procedure.settings.max_tokens)
    for each in procedure.precedents:
        pair = as_one_line(each.question), as_one_line(question)
        if all(can_read(procedure.model, procedure.lexicon.language_of(text)) for text in pair):
            same = reader.choose([*_examples(), _turn(*pair)], _LABELS)["Same"]
            if same > (_SAME if each.citations else _SAME_UNREAD):
                return each
    return None


def with_rules_of(precedent: Precedent, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return the candidates, with the precedent's provisions added if the search missed them."""
    shown = {
        (each.document, each.quote)
        for place in candidates
        for each in (*place.provisions, *place.context)
    }
    missing = tuple(
        replace(each, role="governing")
        for each in precedent.citations
        if (each.document, each.quote) not in shown
    )
    added = Candidate(heading="", provisions=missing, scores=(0.0,) * len(missing), relevance=0)
    return [*candidates, added] if missing else [*candidates]


def as_given(answer: Answer, precedent: Precedent) -> Answer:
    """Return the owner's own words as the answer."""
    return replace(
        answer,
        answer=precedent.answer,
        decision=precedent.decision,
        depends_on=precedent.answer if precedent.decision == "depends" else None,
        route="approved",
        notes=(REWORDED,),
    )


def _turn(first: str, second: str, opening: str = "") -> Message:
    return {"role": "user", "content": opening + macros("precedents").pair(first, second).strip()}


@cache
def _examples() -> tuple[Message, ...]:
    turns: list[Message] = []
    opening = f"{macros('precedents').instructions()}\n"
    for first, second, label in read_packaged(__file__, "precedents.yaml")["examples"]:
        turns += [_turn(first, second, opening), {"role": "assistant", "content": label}]
        opening = ""
    return tuple(turns)
