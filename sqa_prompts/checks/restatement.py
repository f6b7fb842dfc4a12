"""A provision beside all that a response says of it."""

from functools import cached_property

from sqa_prompts.checks.claim import Hold
from sqa_prompts.checks.clauses import Clause
from sqa_prompts.checks.judging import Judging
from sqa_prompts.checks.rules import Rule
from sqa_prompts.checks.vocabulary import Terms

_FITTING = 0.6  # of the best fit to the question


class Restatement:
    def __init__(self, rule: Rule, judging: Judging, question: str, response: str) -> None:
        self.rule, self.reading, self.vocabulary = rule, judging.reading, rule.vocabulary
        self.question, self.response = question, response
        self.asking = judging.asking.scan
        self.governs = rule is judging.governing
        self.answers = self.governs or rule.fit >= _FITTING
        counted = {each.clause for each in judging.weighed.get(rule, ())}
        self.clauses: list[Clause] = [
            part
            for clause, tie in judging.tying.ties
            if tie.rule is rule and (clause in counted or not clause.marks or tie.hold == Hold.FIRM)
            for part in (clause, *clause.items)
        ]

    @cached_property
    def text(self) -> str:
        return " ; ".join(clause.text for clause in self.clauses)

    @cached_property
    def said(self) -> Terms:
        """The terms of the whole response."""
        return self.vocabulary.own(self.response)

    @cached_property
    def new(self) -> Terms:
        """Its terms that are in neither the passages nor the question: paraphrase, perhaps."""
        return self.vocabulary.unknown(*(clause.content for clause in self.clauses))

    def has(self, name: str) -> bool:
        return any(clause.has(name) for clause in self.clauses)
