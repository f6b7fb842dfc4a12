"""Provisions, with the words by which a claim is known to restate one of them."""

from collections.abc import Iterable
from functools import cached_property

from sqa_prompts.checks.vocabulary import Terms, Vocabulary
from sqa_prompts.checks.wording import Wording
from sqa_prompts.forces import Provision
from sqa_prompts.forces.scan import Scan


class Rule:
    def __init__(self, provision: Provision, fit: float, vocabulary: Vocabulary) -> None:
        self.provision = provision
        self.force = provision.force
        self.fit = fit  # to the question, where the governing provision has 1
        self.vocabulary = vocabulary
        self.clause = provision.sentence.text[slice(*provision.modal.clause)]
        self.subject = vocabulary.own(provision.subject, provision.antecedent)
        self.approvals = _approvals(provision, vocabulary.wording)
        terms = self.approvals if self.force == "permission" else ()
        self.conditions = vocabulary.own(*provision.conditions, *terms)
        self.exceptions = vocabulary.own(*provision.exceptions)
        self.terms = vocabulary.own(self.clause, *provision.items).union(
            self.subject, self.conditions, self.exceptions
        )
        # In "Gloves are recommended" the subject is all that there is.
        action = vocabulary.own(provision.action, *provision.items)
        self.action = (action - self.conditions - self.exceptions) or self.subject or self.terms

    def covered(self, terms: Iterable[str]) -> Terms:
        """Its own terms that one of `terms` is a form of."""
        return self.vocabulary.covered(self.terms, terms)

    def has_verb(self, terms: Iterable[str]) -> bool:
        return bool(self.vocabulary.covered(self.verb, terms))

    @cached_property
    def text(self) -> str:
        parts = (*self.provision.conditions, *self.provision.items, *self.provision.exceptions)
        return "; ".join([self.clause, *(part for part in parts if part not in self.clause)])

    @cached_property
    def scan(self) -> Scan:
        return self.vocabulary.wording.scan(self.text)

    @cached_property
    def is_restricted(self) -> bool:
        """Whether it is a "may only", which binds."""
        return self.provision.modal.restricted or (
            self.force == "permission" and self.scan.has("only")
        )

    @cached_property
    def is_matter_of_fact(self) -> bool:
        """Whether it reads as a fact, as "Tolls are reimbursed" does."""
        return self.vocabulary.wording.scan(self.provision.modal.words).has("matter_of_fact")

    @cached_property
    def restriction(self) -> str:
        """The "only a nurse" or "only with a permit" of a "may only"."""
        if not self.is_restricted or not self.scan.has("only"):
            return ""
        start = self.scan.tokens.spans[self.scan["only"][0][0]][0]
        modal = self.provision.modal.start - self.provision.modal.clause[0]
        return self.clause[start : modal if start < modal else None].strip(" .")

    @cached_property
    def verb(self) -> Terms:
        """The term of what is to be done, as far as word order tells."""
        terms = [t for t in self.vocabulary.in_order(self.provision.action) if t in self.action]
        is_last = self.vocabulary.wording.language.word_order == "verb_last"
        return frozenset(terms[-1:] if is_last else terms[:1]) or self.action


def _approvals(provision: Provision, wording: Wording) -> list[str]:
    """The terms of a permission or a ban that are no clause: "with the owner's consent"."""
    has_clause = provision.conditions or provision.exceptions
    if has_clause or provision.force not in ("permission", "prohibition"):
        return []
    scan = wording.scan(provision.action)
    return [scan.text(range(first, last + 1)) for first, last in scan["approvals"][-1:]]
