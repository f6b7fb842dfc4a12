"""The question of a check: the act that it asks about, and the case that it describes."""

import re
from functools import cached_property
from typing import Literal

from sqa_prompts.checks.drift import AGAINST, FOR
from sqa_prompts.checks.entailment import Entailment, hypotheses
from sqa_prompts.checks.rules import Rule
from sqa_prompts.checks.vocabulary import Terms, Vocabulary
from sqa_prompts.questions import Reading
from sqa_prompts.questions.cues import cues_for
from sqa_prompts.questions.limits import figures, within
from sqa_prompts.questions.matching import Matcher
from sqa_prompts.questions.wording import Wording, read_wording

# "broader": the rule's act implies the question's, as "wear leather gloves" does "wear gloves".
Match = Literal["broader", "narrower"]

_SAME_ACT = 0.5  # the least probability of entailment


class Asking:
    def __init__(self, question: str, reading: Reading, vocabulary: Vocabulary) -> None:
        self.polar, self.stance = reading.polar, reading.stance
        self.scan = vocabulary.wording.scan(question)
        self._vocabulary = vocabulary
        self._cues = cues_for(vocabulary.lexicon, reading.language)
        self._matcher = Matcher(vocabulary.lexicon, reading.language)
        self._question = self._cues["references"].sub("", question)
        self._actions = " ".join(provision.action for provision, _ in reading.ranked)

    @cached_property
    def wording(self) -> Wording:
        return read_wording(self._question, self._cues, self._actions)

    @cached_property
    def terms(self) -> Terms:
        """Its content words, without those of its stance."""
        return self._vocabulary.content(self.wording.situation, self.wording.matter)

    @cached_property
    def is_negated(self) -> bool:
        """Whether it has a "not" that makes Yes and No ambiguous, as "Don't I have to?" does."""
        cues, asking = self._cues, self.wording.asking
        return len(cues["negations"].findall(self.wording.doing)) > len(
            cues["undoing"].findall(asking)
        )

    @property
    def names_asker(self) -> bool:
        # The opening words are left out: "Can I work" does not say where the asker works.
        rest = self.wording.asking.split()[2:]
        return bool(self._cues["identities"].search(" ".join([self.wording.situation, *rest])))

    def omitted(self, rule: Rule) -> str | None:
        """Return what it asks about leaving undone: "a badge" of "Can I enter without a badge?"."""
        cues, wording = self._cues, self.wording
        if undoing := cues["undoing"].search(wording.asking):
            return wording.asking[undoing.end() :]
        for name in ("omitting", "lacking"):
            found = cues[name].search(wording.doing, wording.verb if name == "lacking" else 0)
            if found and not cues[name].search(rule.text):
                rest = wording.doing[found.end() :]
                return rest if self._vocabulary.content(rest) else cues[name].sub("", wording.doing)
        return None

    def match(self, rule: Rule, model: Entailment | None) -> Match | None:
        """Return how the act asked about (or omitted) compares with the rule's, if they are one.

        Where the question keeps to the rule's words, the model is not needed.
        """
        vocabulary, omitted = self._vocabulary, self.omitted(rule)
        act = self._without_auxiliary(omitted or self.wording.doing)
        if not (terms := vocabulary.content(act)):  # "Is it mandatory?"
            return None if self.terms - vocabulary.among(self.terms, rule.terms) else "broader"
        if terms == vocabulary.among(terms, rule.terms):
            named = rule.covered(terms)
            return "broader" if omitted or named & rule.action or named == rule.subject else None
        if model is None:
            is_whole = rule.covered(terms) >= rule.action | rule.subject
            return "narrower" if is_whole else None
        ours, theirs = _acts(act, rule)
        broader, narrower = model.scores([(theirs, ours), (ours, theirs)])
        if broader.entailment > _SAME_ACT:
            return "broader"
        return "narrower" if narrower.entailment > _SAME_ACT else None

    def is_other_act(self, rule: Rule, model: Entailment) -> bool:
        """Return whether the model tells the act asked about from the rule's, and is sure of it."""
        if self.match(rule, model) or self.omitted(rule):
            return False
        ours, theirs = _acts(self._without_auxiliary(self.wording.doing), rule)
        scores = model.scores([(theirs, ours), (ours, theirs)])
        # An act that contradicts a duty may be the very thing that the duty rules out.
        differs = max(each.contradiction for each in scores) > _SAME_ACT
        return differs if rule.force in AGAINST else not (differs or rule.has_verb(self.terms))

    def within(self, rule: Rule) -> bool | None:
        """Return whether its number is within the rule's limit; None if there is no such pair."""
        asked, stated = (figures(t, self._cues, self._matcher) for t in (self._question, rule.text))
        new = [each for each in asked if not any(map(each.equals, stated))]
        return within(new, stated, self._matcher) if new and stated else None

    def is_outside(self, rule: Rule) -> bool:
        """Return whether it gives a number beyond the rule's limit, or names its exception."""
        special = rule.exceptions - rule.action - rule.subject
        is_excepted = 2 * len(rule.covered(self.terms) & special) > len(special)
        return self.polar and (is_excepted or self.within(rule) is False)

    def proposes_otherwise(self, rule: Rule) -> bool:
        """Return whether "No, that is not allowed" could be about something the rule excludes."""
        if not self.polar:
            return False
        if self.omitted(rule) or (rule.force in AGAINST and self.scan.has("contraries")):
            return True
        is_other = self.terms != self._vocabulary.among(self.terms, rule.terms)
        return rule.force in FOR and self.stance == "allowed" and is_other

    def statement(self) -> str:
        """Return an English yes/no question as the statement that Yes would affirm."""
        auxiliary, _, rest = self.wording.asking.rstrip("?").partition(" ")
        if auxiliary.lower() in ("do", "does"):
            return f"{rest[:1].upper()}{rest[1:]}."
        subject = 1 + bool(self._cues["determiners"].match(rest) or re.match(r"an? ", rest))
        words = rest.split()
        return " ".join([*words[:subject], auxiliary.lower(), *words[subject:]]).capitalize() + "."

    def _without_auxiliary(self, text: str) -> str:
        text = " ".join(text.split()).rstrip("? ")
        first = self._cues["auxiliaries"].match(text)
        return text[first.end() :].lstrip() if first else text


def _acts(asked: str, rule: Rule) -> tuple[str, str]:
    """Return the question's act and the rule's as sentences of one force, for the model.

    The model does not know that "I" am one of the "guests", so both get the same subject.
    """
    provision, language = rule.provision, rule.vocabulary.wording.language
    subject = (provision.antecedent or provision.subject).split()
    subject = [word for word in subject if word.lower() not in language["negation"]]
    action = " ".join([provision.action, ", ".join(provision.items)]).strip(" .")
    if language.code != "en":
        return f"{asked}.", " ".join([*subject, action]) + "."
    frame, asker = hypotheses()["act"], hypotheses()["asker"]
    if not action:  # "Smoking is prohibited."
        subject, action = [], " ".join(["be", *subject]).lower()
    first, _, rest = asked.partition(" ")
    if first.lower() in language["person"] or first.lower() in language["empty_subject"]:
        asked = frame.format(subject=asker, action=rest.removeprefix("to "))
        if any(word.lower() in language["agent"] for word in subject[:3]):
            subject = []
    return f"{asked.rstrip('.')}.", frame.format(subject=" ".join(subject) or asker, action=action)
