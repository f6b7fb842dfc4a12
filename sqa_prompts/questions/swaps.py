"""What a question puts in the place of something in a provision."""

from itertools import pairwise

from sqa_prompts.forces import Provision
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.questions.cues import Cues
from sqa_prompts.questions.matching import Matcher
from sqa_prompts.questions.wording import Wording

_TIMES = ("before", "during", "after")


class Swaps:
    def __init__(self, wording: Wording, provision: Provision, matcher: Matcher, cues: Cues):
        self._wording, self._provision = wording, provision
        self._matcher, self._cues = matcher, cues
        self._question = f"{wording.situation} {wording.asking}"
        self._asked = matcher.terms(self._question)
        self._ruled = matcher.terms(provision.quote, provision.antecedent)

    def adds_nothing(self) -> bool:
        doing = self._matcher.terms(self._wording.doing)
        return not doing or self._matcher.share(doing, self._ruled) == 1

    def the_time(self) -> bool:
        """As "after the flight" does for "before a flight"."""
        asked, ruled = map(self._times, (self._question, self._provision.sentence.text))
        events = set().union(*asked.values()) & set().union(*ruled.values())
        return bool(events) and not any(events & asked[when] & ruled[when] for when in _TIMES)

    def _times(self, text: str) -> dict[str, set[str]]:
        """For before, during and after, the first terms that follow each."""
        lexicon, language = self._matcher.lexicon, self._matcher.language
        return {
            when: {
                term
                for match in self._cues[when].finditer(text)
                for term in lexicon.terms(text[match.end() :][:80], language)[:2]
            }
            for when in _TIMES
        }

    def the_party(self) -> bool:
        """Leave that is given to inspectors says nothing of "Can passengers enter?"."""
        provision, matcher = self._provision, self._matcher
        if provision.force not in ("permission", "exemption"):
            return False
        language = language_for(matcher.lexicon, matcher.language)
        asked, ruled = (
            [word for word in language.tokens(text).words[:4] if word in language["agent"]]
            for text in (self._wording.doing, provision.subject)
        )
        ours, theirs = matcher.terms(*asked[:1]), matcher.terms(*ruled)
        return bool(ours and theirs) and not (
            matcher.share(ours, self._ruled) or matcher.share(theirs, self._asked)
        )

    def the_action(self) -> bool:
        """As "Must doors be of steel?" does for "Doors shall be self-closing"."""
        provision, matcher = self._provision, self._matcher
        action = matcher.terms(provision.action, *provision.items)
        is_absent = bool(action) and not matcher.share(action, self._asked)
        return provision.force == "obligation" and is_absent and not self.adds_nothing()

    def a_word(self) -> bool:
        """As "kept open" does for "kept shut": other words alone are more often synonyms."""
        matcher, doing = self._matcher, self._wording.doing
        reversing = self._cues["reversing"]
        if bool(reversing.search(doing)) != bool(reversing.search(self._provision.sentence.text)):
            return True
        asked, ruled = (
            matcher.lexicon.terms(text, matcher.language)
            for text in (doing, self._provision.action)
        )
        if len(asked) < 2 or matcher.likeness(asked[-1], self._ruled):
            return False
        following = {after for term, after in pairwise(ruled) if term == asked[-2]}
        return bool(following) and not matcher.share(following, self._asked)

    def a_phrase(self) -> bool:
        """As "in the shed" does for "in the cellar"."""
        asked, ruled = map(self._phrases, (self._wording.doing, self._provision.action))
        share = self._matcher.share
        return any(
            not share(asked[word], self._ruled) and not share(ruled[word], self._asked)
            for word in asked.keys() & ruled.keys()
        )

    def _phrases(self, text: str) -> dict[str, set[str]]:
        """The terms after each preposition."""
        prepositions = self._cues["prepositions"]
        terms = map(self._matcher.terms, prepositions.split(text)[1:])
        return {w.lower(): t for w, t in zip(prepositions.findall(text), terms, strict=True) if t}
