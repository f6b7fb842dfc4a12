"""What a company or a document says that its words of force mean."""

from collections.abc import Mapping

from sqa_prompts.forces.force import SENSES, Force
from sqa_prompts.forces.language import Language
from sqa_prompts.forces.matching import Match
from sqa_prompts.forces.phrases import MOST_PARTS
from sqa_prompts.forces.tokens import Tokens


class Meanings:
    def __init__(
        self, defined: Mapping[str, Force | None], capitals_only: bool, language: Language
    ) -> None:
        self.defined = {
            " ".join(language.tokens(words).words[:MOST_PARTS]): force
            for words, force in defined.items()
        }
        self._capitals_only = capitals_only
        self._language = language
        listed = language["modal"].whole | language["force"].whole
        # Defined words that the lists lack, such as "will".
        self.phrases = language.index(
            language.notation.phrase(words, force)
            for words, force in self.defined.items()
            if force and listed.isdisjoint(words.split())
        )

    def sense(self, match: Match, tokens: Tokens) -> str | None:
        """The heading under which `match` is to be read; None if it has no force here."""
        sense = match.phrase.sense
        if not self.defined and not self._capitals_only:
            return sense
        places = [at for at in match.places if self._is_telling(tokens.words[at])]
        name = _name(match, tokens)
        if name not in self.defined:
            name = " ".join(tokens.words[at] for at in places)
        # Where a plain "must" does not bind, neither does a plain "will".
        is_key_word = name in self.defined or _name(match, tokens) in self._language["auxiliary"]
        needs_capitals = self._capitals_only and (is_key_word or not self.defined)
        if needs_capitals and not any(tokens.written(at).isupper() for at in match.places):
            return None
        force = self.defined.get(name, SENSES[sense][0])
        # "May: permission" leaves "may cause harm" a possibility, and "not required" an exemption.
        return sense if force == SENSES[sense][0] else force

    def includes_negation(self, match: Match, tokens: Tokens) -> bool:
        """Whether the user gave the force of these words with their "not": "is not on"."""
        if match.phrase.text in self._language.added:
            words = [part.text for part in match.phrase.parts if not part.context]
        elif self.defined and _name(match, tokens) in self.defined:
            words = _name(match, tokens).split()
        else:
            return False
        return any(word in self._language["negation"] for word in words)

    def _is_telling(self, word: str) -> bool:
        language = self._language
        is_empty = word in language["stop"] or word in language["adverb"]
        return word in self.defined or word in language["modal"] or not is_empty


def _name(match: Match, tokens: Tokens) -> str:
    return " ".join(tokens.words[at] for at in match.places)
