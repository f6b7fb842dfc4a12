"""The provisions of a document that can stand as a row of a dataset."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sqa_prompts.documents import Document, Passage, Span
from sqa_prompts.drafts.canards import canard_of
from sqa_prompts.drafts.capitals import Capitals
from sqa_prompts.drafts.frames import Framed, framed_questions
from sqa_prompts.drafts.imperatives import as_advice, imperative_parts
from sqa_prompts.drafts.parts import parts_of
from sqa_prompts.drafts.predicates import predicate_questions
from sqa_prompts.drafts.wording import any_of, one_line, wordings
from sqa_prompts.forces import Lexicon, Provision, read_forces, read_provisions
from sqa_prompts.metrics.keywords import BINDING

_FEWEST_WORDS, _PLAIN_WORDS, _MOST_WORDS = 4, 28, 70


@dataclass(frozen=True, eq=False)
class Rule:
    provision: Provision
    passage: Passage
    span: Span
    canard: str
    questions: list[Framed]
    neighbours: list[Provision] = field(repr=False)  # all of its passage's

    @cached_property
    def text(self) -> str:
        return one_line(self.provision.quote)

    @property
    def is_plain(self) -> bool:
        """Short, and pointing nowhere else."""
        points = any_of(wordings()[self.language]["pointers"]).search(self.text)
        return len(self.text.split()) <= _PLAIN_WORDS and not points and not {*"§("} & {*self.text}

    @property
    def language(self) -> str:
        return self.provision.sentence.language

    @property
    def binding(self) -> bool:
        return self.provision.force in BINDING


def rules_of(document: Document, lexicon: Lexicon) -> Iterator[Rule]:
    """A row does not carry its document's definitions, so a rule must read alike without them."""
    own = lexicon.with_meanings(document.meanings, capitals_only=document.capitals_only)
    text = "\n".join(passage.text for passage in document.passages)
    capitals = Capitals(text, document.language, lexicon)
    for passage in document.passages:
        provisions = [] if passage.informative else read_provisions([passage.text], lexicon=lexicon)
        for provision in filter(_stands_alone, provisions):
            sentence, span = provision.sentence, passage.span_at(provision.sentence.start)
            forces = [modal.force for modal in sentence.modals]
            if span.informative or (
                own is not lexicon
                and read_forces(sentence.text, lexicon=own, language=sentence.language) != forces
            ):
                continue
            questions, canard = _drafted(provision, capitals, lexicon)
            if questions and canard:
                yield Rule(provision, passage, span, canard, questions, provisions)


def _drafted(
    provision: Provision, capitals: Capitals, lexicon: Lexicon
) -> tuple[list[Framed], str | None]:
    if provision.modal.imperative:
        order = imperative_parts(provision)
        return (
            (framed_questions(provision, order), as_advice(provision, order))
            if order
            else ([], None)
        )
    parts = parts_of(provision, capitals)
    questions = framed_questions(provision, parts) if parts else []
    questions = questions or predicate_questions(provision, capitals)
    return questions, canard_of(provision, lexicon) if questions else None


def _stands_alone(provision: Provision) -> bool:
    """Whether it is a sentence's main rule, and needs no other sentence to be understood."""
    sentence = provision.sentence
    wording = wordings().get(sentence.language)
    main = next((modal for modal in sentence.modals if not modal.subordinate), None)
    return (
        wording is not None
        and provision.force in wording["changes"]
        and provision.modal is main
        and _FEWEST_WORDS <= len(provision.quote.split()) <= _MOST_WORDS
        and sentence.text[0].isupper()
        and not provision.quote.endswith(":")
        and "|" not in provision.quote  # a row of a table
        and not _is_vague(provision, wording)
    )


def _is_vague(provision: Provision, wording: dict[str, Any]) -> bool:
    """In "It is forbidden to …" the pronoun stands for nothing."""
    text, vague = provision.sentence.text, any_of(wording["vague"])
    first, second, *rest = [*re.findall(r"\w+|,", text.lower()), "", ""]
    if first in wording["impersonal"] and second in wording["copulas"]:
        return not set(rest[1:4]) & set(wording["complements"])
    return bool(vague.match(text) or provision.antecedent or vague.match(provision.subject))
