"""How well each provision fits a question."""

import math
from collections.abc import Iterable, Sequence

from sqa_prompts.forces import Provision
from sqa_prompts.questions.cues import Cues
from sqa_prompts.questions.limits import figures, within
from sqa_prompts.questions.matching import Matcher, own_words
from sqa_prompts.questions.wording import Wording

# In units of one shared word that no other provision has; rounded from a logistic fit.
_ASIDE = 0.75  # a word that says where or when, or one from the situation
_NEARBY = 0.4  # a word from the rest of the sentence, or from its lead-in
_COVERED = 0.5  # the question holds all of the provision's words
_WANTED = 1.4  # it gives the kind of thing that is asked for
_NEWS = 0.7  # it has words that a WH question lacks
_DIRECTION = 0.8
_CARRIED = 0.7  # a word that only the provision before it has
_EXEMPTS = 1.0
_NAMED = 5.0  # the question gives its clause number
_WITHIN = {True: 1.5, None: 0.5, False: -1.5}  # the question's number against its limit
_AGAINST = ("prohibition", "discouragement")


def rank(
    wording: Wording, provisions: Sequence[Provision], matcher: Matcher, cues: Cues, named: set[str]
) -> list[tuple[Provision, float, float]]:
    """Each provision with its score and the part of that which shared words give, best first."""
    weights = dict.fromkeys(matcher.terms(wording.situation, wording.matter), _ASIDE)
    weights |= dict.fromkeys(matcher.terms(_core(wording.doing, cues)), 1)
    asked = {term for term in weights if not cues["articles"].fullmatch(term)}
    numbers = figures(f"{wording.situation} {wording.asking}", cues, matcher)
    owned = [matcher.terms(*own_words(each), each.antecedent) for each in provisions]
    fits = [{term: matcher.likeness(term, own) for term in asked} for own in owned]
    rarity = {term: max(math.fsum(fit[term] for fit in fits), 1) ** -0.5 for term in asked}
    ranked, met = [], dict.fromkeys(asked, 0.0)
    for at, (provision, own, fit) in enumerate(zip(provisions, owned, fits, strict=True)):
        near = matcher.terms(*_surroundings(provision)) - own
        words = sum(
            weights[term] * rarity[term] * (fit[term] or _NEARBY * matcher.likeness(term, near))
            for term in sorted(asked)
        )
        score = words + _COVERED * matcher.share(own, asked)
        score += _DIRECTION * _same_direction(wording, provision, cues)
        if not wording.polar:
            score += _WANTED * _gives_what_is_wanted(wording, provision, cues)
            score += _NEWS * min(math.log1p(len(own - asked)), 2)
        if at and any(fit[term] > met[term] for term in asked):
            # A later rule narrows an earlier one and does not repeat its topic.
            carried = math.fsum(each for term, each in fits[at - 1].items() if not fit[term])
            score += _CARRIED * min(carried, 2) + _EXEMPTS * (provision.force == "exemption")
        met = {term: max(met[term], fit[term]) for term in asked}
        if numbers and (limits := figures(own_words(provision)[0], cues, matcher)):
            score += _WITHIN[within(numbers, limits, matcher)]
        score += _NAMED * (provision.sentence.label in named)
        if provision.force == "possibility" or provision.modal.subordinate:
            score /= 2
        ranked.append((provision, max(score, 0), words))
    return sorted(ranked, key=lambda each: -each[1])


def _core(text: str, cues: Cues) -> str:
    """Without the phrases that say where and when, which neighbouring rules tend to share."""
    ends = [match.end() for match in cues["prepositions"].finditer(text)]
    parts = [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]
    # A passive's verb comes last: "Must the labels on bottles be printed?"
    resumed = [cues["passives"].split(part, 1)[1:] for part in parts[1:]]
    return " ".join([parts[0], *(rest for found in resumed for rest in found)])


def _surroundings(provision: Provision) -> Iterable[str]:
    yield provision.quote
    sentence = provision.sentence.lead_in
    while sentence:
        yield sentence.text
        sentence = sentence.lead_in


def _gives_what_is_wanted(wording: Wording, provision: Provision, cues: Cues) -> bool:
    text = " ".join([provision.action, *own_words(provision)])
    # The first one counts: "Where do we wait when it rains?" asks for a place.
    kinds = [(m.start(), gives) for asks, gives in cues.wants if (m := asks.search(wording.asking))]
    return bool(kinds and min(kinds, key=lambda kind: kind[0])[1].search(text))


def _same_direction(wording: Wording, provision: Provision, cues: Cues) -> bool:
    """A question may lean in strength, but seldom asks what to do of a rule against doing it."""
    against = provision.force in _AGAINST
    if wording.stance in ("forbidden", "discouraged"):
        return against
    if cues["omitting"].search(wording.doing) or cues["negations"].search(wording.doing):
        return against != (wording.polar and wording.stance == "allowed")
    if wording.polar and wording.stance == "allowed":
        return against or provision.force == "permission"
    return not against
