"""Whether a question is about the very thing that a provision rules on."""

from sqa_prompts.forces import Provision
from sqa_prompts.questions.cues import Cues
from sqa_prompts.questions.limits import figures, is_repeated, within
from sqa_prompts.questions.matching import Matcher, own_words
from sqa_prompts.questions.swaps import Swaps
from sqa_prompts.questions.wording import Wording

_FOR = ("obligation", "recommendation")
_AGAINST = ("prohibition", "discouragement")


class Scope:
    def __init__(self, wording: Wording, provision: Provision, matcher: Matcher, cues: Cues):
        self._wording, self._provision = wording, provision
        self._matcher, self._cues = matcher, cues
        self._question = f"{wording.situation} {wording.asking}"
        self._asked = matcher.terms(self._question)
        self.swaps = Swaps(wording, provision, matcher, cues)
        self._numbers = figures(self._question, cues, matcher)

    def contrary(self) -> bool | None:
        """Whether it is about leaving the action undone; None if a denial may mean either."""
        cues, provision, doing = self._cues, self._provision, self._wording.doing
        turns = len(cues["undoing"].findall(self._wording.asking))
        if len(cues["negations"].findall(doing)) > turns:
            return None  # "with no one around"
        omitting = cues["omitting"].search(doing)
        # "Shall refuse entry" and "Must I refuse entry?" go the same way.
        if omitting and not cues["omitting"].search(provision.action):
            before, after = doing[: omitting.start()], doing[omitting.end() :]
            if len(self._matcher.terms(before)) > 1 and self._matcher.terms(after):
                return None  # "wear gloves to avoid burns"
            turns += 1
        turns += provision.force in _AGAINST and bool(cues["ceasing"].search(doing))
        if turns or provision.force not in _FOR:
            return turns % 2 == 1
        if self._lacks_the_action() or self.is_partial():
            return {"allowed": True, "should": True, "merely": False}.get(
                self._wording.stance or ""
            )
        # Nobody asks leave to do what is required, so other words mean another way of doing it.
        asks_leave = self._wording.stance == "allowed" and provision.force == "obligation"
        return asks_leave and not self._numbers and not self.swaps.adds_nothing()

    def applies(self) -> bool | None:
        """False if a limit or an exception takes the case out of the rule; None if one may."""
        cues, provision, matcher = self._cues, self._provision, self._matcher
        text = provision.sentence.text
        for exception in provision.exceptions:
            special = matcher.terms(exception) - matcher.terms(text.replace(exception, " "))
            if share := matcher.share(special, self._asked):
                doubt = cues["negations"].search(self._question) or self._lacks(self._question)
                return False if share > 0.6 and not doubt else None
        if cues["elsewhere"].search(self._wording.doing) and not cues["elsewhere"].search(text):
            return None
        stated = " ".join(dict.fromkeys([text, *provision.items]))
        return within(self._numbers, figures(stated, cues, matcher), matcher)

    def turns_on_a_proviso(self) -> bool:
        """A "may only", "may if" or "not without" both allows and forbids."""
        cues, provision = self._cues, self._provision
        text = provision.sentence.text
        if provision.modal.restricted:
            return True
        if cues["consent"].search(self._question) and cues["consent"].search(text):
            return provision.force == "permission" or (
                provision.force in _AGAINST and not self._lacks(self._question)
            )
        if provision.force == "permission":
            denied = cues["negations"].search(self._question) or self._lacks(self._question)
            return bool(cues["negations"].search(text) or (denied and provision.conditions))
        lacking = cues["lacking"].search(provision.action)
        if provision.force not in _AGAINST or not lacking or self._lacks(self._question):
            return False
        needed = self._matcher.terms(provision.action[lacking.end() :])
        return self._matcher.share(needed, self._asked) > 0

    def is_plain(self) -> bool:
        """Nothing in the question takes the place of something in the rule."""
        cues, matcher, provision = self._cues, self._matcher, self._provision
        if self._lacks(self._wording.asking) and provision.force not in (*_FOR, "exemption"):
            return self._lacks(provision.quote) and provision.force in _AGAINST
        limits = figures(provision.action, cues, matcher)
        conditional = figures(" ".join(provision.conditions), cues, matcher)
        other = limits and not all(is_repeated(each, limits) for each in self._numbers)
        if other and not conditional and self._wording.stance != "allowed":
            return False  # "at least 12" allows 20, and does not require it
        if provision.force == "obligation" and self.has_alternatives():
            return False
        return not (self.swaps.a_word() or self.swaps.a_phrase())

    def has_alternatives(self) -> bool:
        return bool(self._cues["either"].search(self._provision.quote[self._provision.modal.end :]))

    def is_partial(self) -> bool:
        partial = self._cues["partial"]
        return bool(
            partial.search(self._wording.doing) and not partial.search(self._provision.action)
        )

    def _lacks(self, text: str) -> bool:
        return bool(self._cues["lacking"].search(text))

    def _lacks_the_action(self) -> bool:
        """As in "enter without a badge", but not "guests without a badge have to…"."""
        lacking = self._cues["lacking"].search(doing := self._wording.doing, self._wording.verb)
        if not lacking or self._lacks(self._provision.action):
            return False
        own = self._matcher.terms(*own_words(self._provision))
        return self._matcher.share(self._matcher.terms(doing[lacking.end() :]), own) > 0
