"""An arm before it has run."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from sqa_prompts.datasets import Instance
from sqa_prompts.endpoints import Request
from sqa_prompts.experiments.experiment import Decoding
from sqa_prompts.experiments.grounds import Grounds
from sqa_prompts.forces import Lexicon
from sqa_prompts.guard.rules import guard_rules
from sqa_prompts.prompts import Constraint, Method, constraint_for, render


@dataclass(frozen=True)
class Cell:
    name: str
    endpoint: str
    method: Method
    decoding: str
    settings: Decoding
    store: str | None
    lexicon: Lexicon
    grounds: Mapping[str, Grounds]  # by id, where an index is searched
    asks: bool = False  # it answers by the procedure of `sqa ask`
    abilities: Collection[str] = ()  # the "auto" settings that its endpoint can apply

    @cached_property
    def notation(self) -> str:
        return str(self.method)

    @cached_property
    def guarded(self) -> bool:
        """The rules would give the passage away to a method that goes without."""
        return self._is_on("guard") and "Pssg" in self.method

    @property
    def enforced(self) -> bool:
        """As `ask`: whether an answer that fails the check is held back, plugin or no plugin."""
        return self.settings.guard is not False

    @cached_property
    def constraint(self) -> Constraint | None:
        if not self._is_on("constrained"):
            return None
        return constraint_for(self.method, max_chars=self.settings.max_chars)

    def request(self, instance: Instance) -> Request:
        question, method, lexicon, rules = instance.question, self.method, self.lexicon, None
        if found := self.grounds.get(instance.id):
            method, lexicon = replace(method, library=found.library), found.lexicon
            if self.guarded and found.binds:
                rules = guard_rules(question, found.passages, method=method, lexicon=lexicon)
        elif self.guarded:
            rules = guard_rules(question, instance.passages, method=method, lexicon=lexicon)
        messages = render(method, question, instance.passages)
        return replace(self.blank_request, messages=messages, guard=rules)

    @cached_property
    def blank_request(self) -> Request:
        """The decoding's settings, with no messages and no guard."""
        settings = self.settings.model_dump(exclude={"constrained", "max_chars", "store", "guard"})
        return Request((), constraint=self.constraint, store=self.store, **settings)

    def _is_on(self, setting: str) -> bool:
        wanted = getattr(self.settings, setting)
        return setting in self.abilities if wanted == "auto" else wanted
