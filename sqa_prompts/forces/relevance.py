"""A question, read against the provisions of its passages."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from sqa_prompts.forces import Force, Lexicon, Provision, read_provisions, read_sentences
from sqa_prompts.forces.force import Passages, texts_of
from sqa_prompts.forces.lexicon import language_for, terms_for
from sqa_prompts.forces.quantities import Quantity, read_quantities
from sqa_prompts.forces.questions import LONGEST, Cues, Stance, Wording, cues_for, read_wording

# Which words a question and a provision share.

_LIKE = 0.6  # what a related word counts for


@dataclass(frozen=True)
class Matcher:
    lexicon: Lexicon
    language: str

    def terms(self, *texts: str) -> set[str]:
        return set(self.lexicon.terms(" , ".join(texts), self.language))

    def likeness(self, term: str, others: set[str]) -> float:
        if term in others:
            return 1
        if not others.isdisjoint(synonyms(self.lexicon, self.language).get(term, ())):
            return _LIKE
        if len(term) < 4:
            return 0
        head = term[:4]  # like words share one's first four letters, which is quick to rule out
        return _LIKE * any(self._like(term, o) for o in others if head in o or o[:4] in term)

    def share(self, terms: set[str], others: set[str]) -> float:
        """The part of `terms` that is among `others`."""
        return sum(self.likeness(term, others) > 0 for term in terms) / max(len(terms), 1)

    def _like(self, term: str, other: str) -> bool:
        """Stemming leaves "evacu" and "evacuat", "heat" and "preheat" apart."""
        short, long = sorted((term, other), key=len)
        if len(short) < 4 or not short.isalpha():
            return False
        if long.startswith(short[:6]) or long.endswith(short):
            return True
        return terms_for(self.lexicon, self.language).akin(term, other)


@lru_cache(maxsize=64)
def synonyms(lexicon: Lexicon, language: str) -> Mapping[str, set[str]]:
    found: dict[str, set[str]] = {}
    for group in cues_for(lexicon, language).synonyms:
        terms = lexicon.terms(group, language)
        for term in terms:
            found.setdefault(term, set()).update(terms)
    return found


def own_words(provision: Provision) -> list[str]:
    clause = provision.sentence.text[slice(*provision.modal.clause)]
    return [clause, provision.subject, *provision.items, *provision.conditions]


# Whether a number in a question lies within a provision's limit.


def figures(text: str, cues: Cues, matcher: Matcher) -> list[Quantity]:
    """The amounts that could be a limit, or be held against one. "A day" and "one" seldom are."""
    found = read_quantities(text, language_for(matcher.lexicon, matcher.language))
    return [each for each in found if each.side or not cues["articles"].match(each.words)]


def _is_repeated(given: Quantity, stated: Sequence[Quantity]) -> bool:
    return any(given.equals(each) and given.side == each.side for each in stated)


def within(asked: Sequence[Quantity], stated: Sequence[Quantity], matcher: Matcher) -> bool | None:
    """Whether the provision speaks of the case that the question gives; None if in doubt."""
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


# How well each provision fits a question.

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
# A provision within this many shared words of the best is its rival. The key is `polar`.
_CLOSE = {True: 0.3, False: 0.7}


@dataclass(frozen=True)
class Reading:
    language: str
    polar: bool  # wants a yes or a no
    stance: Stance | None
    ranked: tuple[tuple[Provision, float], ...]  # best first, from 0 to 1
    governing: Provision | None
    rivals: tuple[Provision, ...]  # that fit about as well
    shared: float  # about the number of words that question and governing provision share

    @property
    def asked(self) -> Force | None:
        return _ASKED.get(self.stance)

    @property
    def about_force(self) -> bool:
        """Whether it asks if that force holds, which a loose "Should I" does not."""
        return self.polar and self.stance not in (None, "should")


def read_question(
    question: str, provisions: Sequence[Provision], lexicon: Lexicon | None = None
) -> Reading:
    lexicon = lexicon or Lexicon.load()
    usual = provisions[0].sentence.language if provisions else None
    language = lexicon.language_of(question[-LONGEST:], usual)
    cues, matcher = cues_for(lexicon, language), Matcher(lexicon, language)
    # A clause's number is neither a quantity nor a word that its text would share.
    unnumbered = cues["references"].sub("", question[-LONGEST:])
    named = {
        each.split()[-1].lstrip("§") for each in cues["references"].findall(question[-LONGEST:])
    }
    wording = read_wording(unnumbered, cues, " ".join(each.action for each in provisions))
    scored = rank(wording, provisions, matcher, cues, named)
    if not scored:
        return Reading(language, wording.polar, wording.stance, (), None, (), 0)
    governing, best, shared = scored[0]
    rivals = tuple(each for each, score, _ in scored[1:] if best - score < _CLOSE[wording.polar])
    ranked = tuple((each, score / (score + 2)) for each, score, _ in scored)
    return Reading(language, wording.polar, wording.stance, ranked, governing, rivals, shared)


def read_passages(question: str, passages: Passages, lexicon: Lexicon) -> Reading:
    """As `read_question`, but no provision governs a question of fact that the text answers."""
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
