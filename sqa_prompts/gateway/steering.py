"""Plan the answer to one request: how it may begin, and the guard's rules for the rest.

A model that opens with Yes or No, or in the question's words, has often lost the force before it
gets to the rule. So the answer to a question begins with a quotation. The model chooses which
sentences of the context to quote, the gateway names their force, and the model then draws its own
conclusion, in which the guard keeps that force.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, NamedTuple

from pydantic import BaseModel

from rcd_io.text import read_packaged
from sqa_prompts.answers.guard import (
    FAR,
    MOST_PROVISIONS,
    NEAR,
    Rule,
    as_context,
    encode_rules,
    move_rule,
    start_rules,
    subject_cues,
)
from sqa_prompts.answers.openings import Move, Strength, Words, words_for
from sqa_prompts.checks.findings import BINDING
from sqa_prompts.checks.vocabulary import answer_words
from sqa_prompts.forces import Force, Lexicon, Provision, Sentence, read_provisions, read_sentences
from sqa_prompts.forces.questions import cues_for
from sqa_prompts.forces.relevance import Matcher, Reading, read_question
from sqa_prompts.gateway.paragraphs import nearest, rough_sentences, split_paragraphs
from sqa_prompts.prompts.method import as_text

# Characters of context, those nearest the question: how many may be quoted, and how many of those
# are read for their force. Reading takes most of the gateway's time.
OFFERED, READ = 8_000, 2_000
_LONGEST_QUOTE = 700  # characters
_MOST_QUOTES, _MOST_BYTES = 120, 10_000  # within the plugin's limits for `say`
_MOST_SENTENCES = 3  # before the one that a quotation is about
_CLEARLY_BETTER = 1.2  # a ratio of two sentences' fits to the question
_LONGEST_CUE = 48  # bytes
_FREE_FORCES = ("permission", "exemption")
_MARKUP = re.compile(r"\*\*|`")


class Phrases(BaseModel):
    """One language's section of words.yaml."""

    lead: str = ""
    abstentions: tuple[str, ...] = ()
    labels: dict[Force, str] = {}
    connective: str = ""
    moves: dict[Strength, tuple[Move, ...]] = {}
    unmoved: tuple[str, ...] = ()
    turns: tuple[str, ...] = ()
    concessions: tuple[str, ...] = ()
    drifted: str = ""
    unchecked: str = ""
    enquiries: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    requests: tuple[str, ...] = ()
    musings: tuple[str, ...] = ()


@cache
def phrases_for(language: str) -> Phrases:
    """Return a language's phrases. One that has none gets the English notes, and no opening."""
    lists = read_packaged(__file__, "words.yaml")
    notes = {name: lists["en"][name] for name in ("drifted", "unchecked")}
    return Phrases(**lists.get(language, notes))


@dataclass(frozen=True)
class Plan:
    language: str
    is_question: bool = False  # about a rule, so that the answer begins with a quotation
    lead: str = ""  # what a server may be given to continue, so that the model quotes
    quotes: dict[str, str] = field(default_factory=dict)  # each with the words that follow it
    starts: list[str] = field(default_factory=list)  # the lead, and the ways to decline
    leans: bool = False  # the question names a force, which the answer is likely to take over
    guard: str | None = None  # the value of `rcd_guard`

    def end_of_label(self, text: str, rule: str) -> int | None:
        """Return where a reply's conclusion begins, if the quotation before it holds `rule`."""
        connective = f" {phrases_for(self.language).connective}"
        for quote, ending in self.quotes.items():
            at = text.rfind(f' "{quote}"{ending}') if ending.endswith(connective) else -1
            if at >= 0 and rule in quote:
                return text.index(connective, at + len(quote))
        return None


class _Quote(NamedTuple):
    text: str
    paragraph: str
    provision: Provision | None  # the one that it is about; None for a fact or for mixed forces
    fit: float


def plan(
    question: str,
    passages: Sequence[str],
    may_steer: bool,
    may_quote: bool,
    lexicon: Lexicon,
    citations: Sequence[str] = (),
    room: int | None = None,
) -> Plan | None:
    """Return the plan, or None if the context has no rule. A quotation fits in `room`."""
    every = split_paragraphs(passages)
    offered = nearest(every, question, OFFERED)
    paragraphs = nearest(offered, question, READ)
    reading = read_question(question, read_provisions(paragraphs, lexicon=lexicon), lexicon)
    provisions = [each for each, _ in reading.ranked]
    if all(each.force == "possibility" for each in provisions):
        # A rule in what was not read may still be restated, which the check will see.
        return Plan(reading.language) if len(paragraphs) < len(every) else None
    language, phrases = reading.language, phrases_for(reading.language)
    words = words_for(lexicon, language)
    is_question, is_sure = _kind_of(question, paragraphs, reading, lexicon)
    if not is_sure:
        # This lead lets the model say that the context does not answer.
        update = {"lead": words.lead or "", "abstentions": words.abstentions}
        phrases = phrases.model_copy(update=update) if phrases.lead else phrases
    quotes = []
    may_quote = may_quote and not _may_need_a_table(question, offered, language, lexicon)
    if is_question and may_steer and may_quote and phrases.lead:
        quotes = _quotes(question, paragraphs, reading, lexicon)
        for paragraph in (each for each in offered if quotes and each not in paragraphs):
            texts = filter(None, map(_as_quoted, rough_sentences(paragraph)))
            quotes += [_Quote(text, paragraph, None, 0) for text in texts]
        if room is not None:  # a rule that is cut off may say the opposite
            fitting = [each for each in quotes if len(each.text) <= room]
            quotes = fitting if fitting[:1] == quotes[:1] else []
        quotes = [*_within_limits(quotes)]
    marks = {each: _citation(each, passages, citations) for each in {q.paragraph for q in quotes}}
    endings = {q.text: (marks[q.paragraph], _label(q, phrases, lexicon)) for q in quotes}
    lead = f'{phrases.lead} "' if quotes else ""
    guard, starts = None, [lead, *phrases.abstentions, *words.refusals] if quotes else []
    if may_steer:
        opening = [*_opening_rules(quotes, endings, reading, phrases, lexicon)] if quotes else []
        later = _subject_rules(
            provisions[:MOST_PROVISIONS], FAR if quotes else "start", words, lexicon
        )
        guard = encode_rules(rules, words) if (rules := [*opening, *later]) else None
    followed = {text: "".join(ending) for text, ending in endings.items()}
    return Plan(
        language,
        is_question,
        lead if is_sure else "",
        followed,
        starts,
        bool(reading.stance),
        guard,
    )


def _subject_rules(
    provisions: Sequence[Provision], state: str, words: Words, lexicon: Lexicon
) -> Iterator[Rule]:
    """Yield moves that apply only straight after a provision's subject: "gloves should".

    Anywhere else, a modal may belong to the model's own advice.
    """
    for force, cues in subject_cues(provisions, lexicon).items():
        cues = [each.strip() for each in cues if len(each.encode()) <= _LONGEST_CUE]
        for move in words.moves_toward(force):
            if cues and move.to and not move.after:
                # The subject may be the answer's first word, with no space before it.
                yield from ({**rule, "after": cues} for rule in move_rule(move, state, "", False))


def _kind_of(
    question: str, paragraphs: Sequence[str], reading: Reading, lexicon: Lexicon
) -> tuple[bool, bool]:
    """Return whether a message asks about a rule, and whether some rule shares a word with it."""
    if not _is_question(question, reading, lexicon):
        return False, False
    if reading.stance and reading.shared:
        return True, True
    rule, fact = _shares(question, paragraphs, reading.language, lexicon)
    if not rule and question.lower().startswith(phrases_for(reading.language).requests):
        return False, False  # "Can you fix this?" asks for work, not for permission
    if reading.stance:  # "Where can I find…" has a modal, and may still want a fact
        return rule > 0 or reading.polar or fact < 0.5, rule > 0
    return rule > 0 and rule >= fact, rule > 0


def _is_question(text: str, reading: Reading, lexicon: Lexicon) -> bool:
    """Return whether a message asks a question, and not for a piece of writing."""
    cues, phrases = cues_for(lexicon, reading.language), phrases_for(reading.language)
    text = text.lower()
    if phrases.tasks and re.search(rf"\b(?:{'|'.join(phrases.tasks)})\b", text):
        # "Must I translate the label?" is a question all the same.
        return bool("?" in text and reading.stance and not text.startswith(phrases.requests))
    is_enquiry = any(each in text for each in phrases.enquiries)
    return bool("?" in text or reading.polar or cues["wh"].match(text) or is_enquiry)


def _shares(
    question: str, paragraphs: Sequence[str], language: str, lexicon: Lexicon
) -> tuple[float, float]:
    """Return the share of the question's terms in the best rule, and in the best plain fact."""
    matcher = Matcher(lexicon, language)
    if not (asked := matcher.terms(question)):
        return 1, 0  # "Is that mandatory?"
    best = {True: 0.0, False: 0.0}
    for sentence in (each for text in paragraphs for each in read_sentences(text, lexicon)):
        is_rule = bool(sentence.forces)
        best[is_rule] = max(best[is_rule], matcher.share(asked, matcher.terms(sentence.text)))
    return best[True], best[False]


def _may_need_a_table(
    question: str, paragraphs: Sequence[str], language: str, lexicon: Lexicon
) -> bool:
    """A table cannot be quoted, so a forced quotation would be of another rule."""
    tables = " ".join(each for each in paragraphs if " | " in each)
    return bool(
        tables and {*lexicon.terms(question, language)} & {*lexicon.terms(tables, language)}
    )


def _quotes(
    question: str, paragraphs: Sequence[str], reading: Reading, lexicon: Lexicon
) -> list[_Quote]:
    """Return what the model may quote, or nothing if the likeliest rule cannot be quoted."""
    ranked: dict[tuple[int, int], list[tuple[Provision, float]]] = {}
    for rule, fit in reading.ranked:
        ranked.setdefault((rule.passage_index, rule.sentence.start), []).append((rule, fit))
    matcher = Matcher(lexicon, reading.language)
    asked, found = matcher.terms(question), list[_Quote]()
    for index, paragraph in enumerate(paragraphs):
        sentences = read_sentences(paragraph, lexicon)
        own = [ranked.get((index, each.start), []) for each in sentences]
        fits = [
            rules[0][1] if rules else _fit_of_fact(each, asked, matcher)
            for each, rules in zip(sentences, own, strict=True)
        ]
        for first, last in _stretches(sentences, fits):
            provision = own[last][0][0] if own[last] else None
            end = sentences[last].start + len(
                provision.quote if provision else sentences[last].text
            )
            if len({each.force for each, _ in own[last] if not each.modal.subordinate}) != 1:
                provision = None
            for start in _starts(paragraph, sentences[first]):
                if text := _as_quoted(paragraph[start:end]):
                    found.append(_Quote(text, paragraph, provision, fits[last]))
    found.sort(key=lambda each: (-each.fit, len(each.text)))
    if not found or found[0].fit < reading.ranked[0][1]:
        return []
    return found


def _as_quoted(text: str) -> str:
    """Return `text` on one line, or "" if it is too long to quote, or a table."""
    text = _MARKUP.sub("", as_text(" ".join(text.split())))
    return text if len(text) <= _LONGEST_QUOTE and " | " not in text else ""


def _fit_of_fact(sentence: Sentence, asked: set[str], matcher: Matcher) -> float:
    """Return a fit on the scale of the provisions', or -1 for what is never quoted alone."""
    if sentence.inherited or sentence.text.endswith((":", "?")):
        return -1
    shared = len(asked & matcher.terms(sentence.text))
    return shared / (shared + 4)


def _stretches(sentences: Sequence[Sentence], fits: Sequence[float]) -> Iterator[tuple[int, int]]:
    """Yield the first and last sentence of each quotation. The last is the one that it is about.

    A quotation may go on to a sentence that fits the question better. From the top of a paragraph,
    where models begin by habit, it must go on if that sentence fits clearly better.
    """
    for first, sentence in enumerate(sentences):
        later = range(first + 1, min(first + _MOST_SENTENCES + 1, len(sentences)))
        reach = [first, *(n for n in later if sentences[n].end - sentence.start <= _LONGEST_QUOTE)]
        least = 0 if first else max(fits[at] for at in reach) / _CLEARLY_BETTER
        for last in reach:
            is_better = all(fits[last] > each for each in fits[first:last])
            if is_better and fits[last] >= max(least, 0):
                yield first, last


def _starts(paragraph: str, sentence: Sentence) -> Iterator[int]:
    """Yield where a quotation of the sentence may begin: at its first word, or at its number."""
    yield sentence.start
    before = re.search(r"\S+\s+\Z", paragraph[max(sentence.start - 20, 0) : sentence.start])
    if sentence.label and before and sentence.label.strip("().") in before[0]:
        yield sentence.start - len(before[0])


def _within_limits(quotes: Sequence[_Quote]) -> Iterator[_Quote]:
    size, seen = 0, set[str]()
    for quote in quotes:
        if quote.text not in seen:
            seen.add(quote.text)
            size += len(quote.text.encode()) + len('" [1234]')
            if size > _MOST_BYTES or len(seen) > _MOST_QUOTES:
                return
            yield quote


def _citation(paragraph: str, passages: Sequence[str], citations: Sequence[str]) -> str:
    start = paragraph.partition("\n")[0]
    marks = {m for each, m in zip(passages, citations, strict=False) if m and start in each}
    return f" {marks.pop()}" if len(marks) == 1 else ""


def _label(quote: _Quote, phrases: Phrases, lexicon: Lexicon) -> str:
    """Return the force's name and the connective. No name fits "Tolls will be refunded"."""
    if not (provision := quote.provision):
        return ""
    if _reads_as_fact(provision.modal.words, provision.sentence.language, lexicon):
        return ""
    label = phrases.labels.get(provision.force)
    return f" {label} {phrases.connective}" if label else ""


@lru_cache(maxsize=1024)
def _reads_as_fact(modal: str, language: str, lexicon: Lexicon) -> bool:
    return answer_words(lexicon, language).scan(modal).has("matter_of_fact")


def _opening_rules(
    quotes: Sequence[_Quote],
    endings: dict[str, tuple[str, str]],
    reading: Reading,
    phrases: Phrases,
    lexicon: Lexicon,
) -> Iterator[Rule]:
    """Yield the rules for the lead, the quotation, its label and the conclusion."""
    words = words_for(lexicon, reading.language)
    exits = words.model_copy(update={"lead": None, "abstentions": phrases.abstentions})
    for rule in start_rules([f'{phrases.lead} "'], exits, [], may_decline=True, decided=False):
        yield rule | {"next": "quote"} if rule.get("next") == NEAR else rule
    groups: dict[Any, list[str]] = {}
    for quote in quotes:
        force = quote.provision.force if quote.provision and endings[quote.text][1] else None
        groups.setdefault(force, []).append(quote.text)
    for force, texts in groups.items():
        label, conclusion = f"{force} label", f"{force} conclusion"
        quoted = [f'{each}"{endings[each][0]}' for each in texts]
        yield {"in": ["quote"], "say": quoted, "next": label if force else FAR}
        if force:
            yield {"in": [label], "say": [endings[texts[0]][1]], "next": conclusion}
            turns = (*phrases.turns, *(() if force in BINDING else phrases.concessions))
            ends = [".", "\n", ' "', *map(as_context, turns)]
            yield {"in": [conclusion], "on": ends, "next": FAR}
            # Beyond a permission's limit "you must" may be right, unless the question leans.
            if force not in _FREE_FORCES or reading.stance not in (None, "allowed", "optional"):
                yield from _conclusion_moves(force, conclusion, reading.language, lexicon)


@lru_cache(maxsize=256)
def _conclusion_moves(force: Force, state: str, language: str, lexicon: Lexicon) -> list[Rule]:
    phrases, rules = phrases_for(language), list[Rule]()
    for lists in (words_for(lexicon, language), Words(moves=phrases.moves)):
        for move in lists.moves_toward(force):
            if moved := tuple(each for each in move.words if each not in phrases.unmoved):
                # Only the conclusion's first word can be the "should" of "should you need it".
                unless = [phrases.connective if n == "," else n for n in move.unless_after]
                update = {"words": moved, "unless_after": unless}
                rules += move_rule(move.model_copy(update=update), state, "", False)
    return rules
