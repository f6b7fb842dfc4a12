"""Rank the provisions of some passages by the words that they share with a question.

The check, `sqa guard` and `sqa draft` use this to pick the governing provision without a model. The
ranking says which provision a question is about, and never what the answer is.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from sqa_prompts.forces.force import Force, Passages, texts_of
from sqa_prompts.forces.lexicon import Lexicon, language_for, terms_for
from sqa_prompts.forces.provisions import Provision, read_provisions
from sqa_prompts.forces.quantities import Quantity, read_quantities
from sqa_prompts.forces.questions import LONGEST, Cues, Stance, Wording, cues_for, read_wording
from sqa_prompts.forces.sentences import read_sentences

_RELATED = 0.6  # the weight of a synonym or a similar word, where the same word has 1

# Score weights, rounded from a logistic fit. A shared word that no other provision has scores 1.
_CONTEXT = 0.75  # a word that says where or when, or one from the situation
_NEARBY = 0.4  # a word from the rest of the sentence, or from its lead-in
_COVERED = 0.5  # the question holds all of the provision's words
_WANTED = 1.4  # it gives the kind of thing that is asked for
_NEW_WORDS = 0.7  # it has words that an open question lacks
_DIRECTION = 0.8  # question and provision are both for the action, or both against it
_CARRIED = 0.7  # a word that only the provision before it has
_EXEMPTS = 1.0  # it is an exemption from the provision before it
_NAMED = 5.0  # the question gives its clause number
_WITHIN = {True: 1.5, None: 0.5, False: -1.5}  # the question's number against its limit
_AGAINST = ("prohibition", "discouragement")

_ASKED: dict[Stance | None, Force] = {
    "merely": "recommendation",
    "optional": "exemption",
    "forbidden": "prohibition",
    "discouraged": "discouragement",
    "required": "obligation",
    "advised": "recommendation",
    "allowed": "permission",
    "should": "recommendation",
}
# A provision whose score is this close to the best is a rival. The key is `polar`.
_CLOSE = {True: 0.3, False: 0.7}


@dataclass(frozen=True)
class Reading:
    """A question, with the provisions ranked by how well they fit it."""

    language: str
    polar: bool  # wants a yes or a no
    stance: Stance | None
    ranked: tuple[tuple[Provision, float], ...]  # best first, from 0 to 1
    governing: Provision | None
    rivals: tuple[Provision, ...]  # other provisions that fit about as well
    shared: float  # roughly how many words the question shares with the governing provision

    @property
    def asked(self) -> Force | None:
        """The force that the question asks about."""
        return _ASKED.get(self.stance)

    @property
    def about_force(self) -> bool:
        """Whether it asks if that force holds. A loose "Should I" does not."""
        return self.polar and self.stance not in (None, "should")


def read_question(
    question: str, provisions: Sequence[Provision], lexicon: Lexicon | None = None
) -> Reading:
    """Rank `provisions` for a question. The best one is taken to govern it."""
    lexicon = lexicon or Lexicon.load()
    usual = provisions[0].sentence.language if provisions else None
    language = lexicon.language_of(question[-LONGEST:], usual)
    cues, matcher = cues_for(lexicon, language), Matcher(lexicon, language)
    # A clause number in the question must not be read as an amount or as a term.
    unnumbered = cues["references"].sub("", question[-LONGEST:])
    named = {
        each.split()[-1].lstrip("§") for each in cues["references"].findall(question[-LONGEST:])
    }
    wording = read_wording(unnumbered, cues, " ".join(each.action for each in provisions))
    scored = _rank(wording, provisions, matcher, cues, named)
    if not scored:
        return Reading(language, wording.polar, wording.stance, (), None, (), 0)
    governing, best, shared = scored[0]
    rivals = tuple(each for each, score, _ in scored[1:] if best - score < _CLOSE[wording.polar])
    ranked = tuple((each, score / (score + 2)) for each, score, _ in scored)
    return Reading(language, wording.polar, wording.stance, ranked, governing, rivals, shared)


def read_passages(question: str, passages: Passages, lexicon: Lexicon) -> Reading:
    """Like `read_question`, but nothing governs if a plain fact fits the question better."""
    passages = texts_of(passages)
    reading = read_question(question, read_provisions(passages, lexicon=lexicon), lexicon)
    if reading.governing is None or (reading.polar and reading.stance):
        return reading
    matcher = Matcher(lexicon, reading.language)
    asked = matcher.terms(question[-LONGEST:])
    sentences = (each for passage in passages for each in read_sentences(passage, lexicon))
    facts = [matcher.share(asked, matcher.terms(s.text)) for s in sentences if not s.forces]
    fact, governing = max(facts, default=0), reading.governing
    rule = matcher.share(asked, matcher.terms(governing.quote, governing.antecedent))
    # "Where can I find…" has a modal, and may still want a fact.
    if fact > rule and (reading.stance is None or (rule == 0 and fact >= 0.5)):
        return replace(reading, governing=None, rivals=())
    return reading


# Comparing words and amounts.


@dataclass(frozen=True)
class Matcher:
    """Compares the terms of texts in one language, allowing for synonyms and word forms."""

    lexicon: Lexicon
    language: str

    def terms(self, *texts: str) -> set[str]:
        return set(self.lexicon.terms(" , ".join(texts), self.language))

    def likeness(self, term: str, others: set[str]) -> float:
        """Return 1 if `term` is in `others`, less if a related term is, and otherwise 0."""
        if term in others:
            return 1
        if not others.isdisjoint(synonyms(self.lexicon, self.language).get(term, ())):
            return _RELATED
        if len(term) < 4:
            return 0
        head = term[:4]  # a quick filter: one similar word holds the other's first four letters
        return _RELATED * any(self._like(term, o) for o in others if head in o or o[:4] in term)

    def share(self, terms: set[str], others: set[str]) -> float:
        """Return the share of `terms` that occur in `others` in some form."""
        return sum(self.likeness(term, others) > 0 for term in terms) / max(len(terms), 1)

    def _like(self, term: str, other: str) -> bool:
        """Return whether two stems are related, such as "evacu" and "evacuat"."""
        short, long = sorted((term, other), key=len)
        if len(short) < 4 or not short.isalpha():
            return False
        if long.startswith(short[:6]) or long.endswith(short):
            return True
        return terms_for(self.lexicon, self.language).shares_part(term, other)


@lru_cache(maxsize=64)
def synonyms(lexicon: Lexicon, language: str) -> Mapping[str, set[str]]:
    """Return the synonyms of each term that has any."""
    found: dict[str, set[str]] = {}
    for group in cues_for(lexicon, language).synonyms:
        terms = lexicon.terms(group, language)
        for term in terms:
            found.setdefault(term, set()).update(terms)
    return found


def own_words(provision: Provision) -> list[str]:
    """Return the texts that belong to a provision, without the rest of its sentence."""
    clause = provision.sentence.text[slice(*provision.modal.clause)]
    return [clause, provision.subject, *provision.items, *provision.conditions]


def limit_amounts(text: str, cues: Cues, matcher: Matcher) -> list[Quantity]:
    """Return the amounts that could be a limit or be compared with one, unlike "a day"."""
    found = read_quantities(text, language_for(matcher.lexicon, matcher.language))
    return [each for each in found if each.side or not cues["articles"].match(each.words)]


def _is_repeated(given: Quantity, stated: Sequence[Quantity]) -> bool:
    return any(given.equals(each) and given.side == each.side for each in stated)


def within(asked: Sequence[Quantity], stated: Sequence[Quantity], matcher: Matcher) -> bool | None:
    """Return whether the question's amount is in the provision's range, or None if unclear."""
    new = [each for each in asked if not _is_repeated(each, stated)]
    if not new or not stated:
        return True
    pairs = [(q, s) for q in new for s in stated if _are_comparable(q, s, matcher)]
    if len(pairs) != 1:
        return None
    [(given, limit)] = pairs
    ours, theirs = (each.size if given.unit and limit.unit else each.value for each in pairs[0])
    if given.side or not limit.side or given.equals(limit) or math.isnan(ours - theirs):
        return None
    return (limit.side == "above") == (ours > theirs)


def _are_comparable(given: Quantity, limit: Quantity, matcher: Matcher) -> bool:
    if {given.unit, limit.unit} == {"", "year"}:
        return True  # only an age is often given without its unit: "under 18", "my son is three"
    if given.is_measure or limit.is_measure:
        return given.dimension == limit.dimension and given.shares_scale(limit)
    return matcher.terms(given.unit) == matcher.terms(limit.unit)


# Scoring.


def _rank(
    wording: Wording, provisions: Sequence[Provision], matcher: Matcher, cues: Cues, named: set[str]
) -> list[tuple[Provision, float, float]]:
    """Return each provision, its score and the part of it due to shared words, best first."""
    weights = dict.fromkeys(matcher.terms(wording.situation, wording.matter), _CONTEXT)
    weights |= dict.fromkeys(matcher.terms(_core(wording.doing, cues)), 1)
    asked = {term for term in weights if not cues["articles"].fullmatch(term)}
    numbers = limit_amounts(f"{wording.situation} {wording.asking}", cues, matcher)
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
            score += _NEW_WORDS * min(math.log1p(len(own - asked)), 2)
        if at and any(fit[term] > met[term] for term in asked):
            # A later rule narrows an earlier one and does not repeat its topic.
            carried = math.fsum(each for term, each in fits[at - 1].items() if not fit[term])
            score += _CARRIED * min(carried, 2) + _EXEMPTS * (provision.force == "exemption")
        met = {term: max(met[term], fit[term]) for term in asked}
        if numbers and (limits := limit_amounts(own_words(provision)[0], cues, matcher)):
            score += _WITHIN[within(numbers, limits, matcher)]
        score += _NAMED * (provision.sentence.label in named)
        if provision.force == "possibility" or provision.modal.subordinate:
            score /= 2
        ranked.append((provision, max(score, 0), words))
    return sorted(ranked, key=lambda each: -each[1])


def _core(text: str, cues: Cues) -> str:
    """Return the text without phrases of place and time, which nearby rules tend to share."""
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
    """Return whether question and provision are both for the action or both against it.

    A question may assume the wrong strength, but it seldom assumes the wrong direction.
    """
    against = provision.force in _AGAINST
    if wording.stance in ("forbidden", "discouraged"):
        return against
    if cues["omitting"].search(wording.doing) or cues["negations"].search(wording.doing):
        return against != (wording.polar and wording.stance == "allowed")
    if wording.polar and wording.stance == "allowed":
        return against or provision.force == "permission"
    return not against
