"""Find which documents are editions of one another, and which edition is in force.

Hiding a valid document is worse than showing two, so in doubtful cases both are searched.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from pathlib import PurePath

import numpy as np

from sqa_prompts.documents import Document
from sqa_prompts.search.words import any_of, injections, pattern, word_list

_FRONT_WORDS = 120  # where a document states its date and revision
_MIN_SHARED_TEXT = 0.2  # of the shorter document's word trigrams
_YEAR = r"(?<![\d.])(?:19|20)\d\d(?!\d)"
_TOKEN = re.compile(r"\d+|[^\W\d_]+")


def today() -> date:
    return date.today()


@dataclass(frozen=True)
class Edition:
    """What a document's name and text say about its edition."""

    document: Document
    starts: date | None = None  # the first day, if someone has set it

    @cached_property
    def title(self) -> tuple[str, ...]:
        return without_marks(self.document.title)

    @cached_property
    def name(self) -> frozenset[str]:
        """The words of its folder and file name that may name a site or a country."""
        parts = [part for part in self._path.split("/") if not pattern("nameless").fullmatch(part)]
        found = without_marks(" / ".join(parts))
        return frozenset(word for word in found if not pattern("document").fullmatch(word))

    @cached_property
    def effective(self) -> date | None:
        """The day from which it applies."""
        if self.starts:
            return self.starts
        this = rf"\b{any_of('this_document')} (?:\w+ ){{0,2}}"
        said = rf"{any_of('effective')}\W+(?:{any_of('from')} ){{0,2}}"
        places = [(rf"(?:^|[.,;|(–—-] ?){said}", self._front), (this + said, self._text)]
        found = (
            _date_at(text[match.end() :][:30])
            for expression, text in places
            for match in re.finditer(expression, text, re.IGNORECASE | re.MULTILINE)
        )
        return next(filter(None, found), None)

    @cached_property
    def year(self) -> int | None:
        edition = any_of("edition")
        stated = rf"{_YEAR}(?=\W{edition})|\b{edition}\W+(?:\w+\W+){{0,2}}?{_YEAR}"
        in_front = re.search(stated, self._front, re.IGNORECASE)
        places = (self.document.title, in_front[0] if in_front else "", self._path)
        years = (re.findall(rf"{_YEAR}|(?<!\d)20\d\d(?=[01]\d[0-3]\d\b)", each) for each in places)
        stated_year = next((int(each[-1]) for each in years if each), None)
        return stated_year or (self.effective.year if self.effective else None)

    @cached_property
    def revision(self) -> tuple[str, tuple[int, ...]] | None:
        places = (self.document.title, self._front, self._path)
        return next((each[0] for each in map(_revisions, places) if each), None)

    @cached_property
    def is_draft(self) -> bool:
        return bool(pattern("draft").search(f"{self._path} {self.document.title}"))

    @cached_property
    def is_withdrawn(self) -> bool:
        marked = rf"^\W*{any_of('withdrawn')}\W*$"
        in_front = re.search(marked, self._front, re.IGNORECASE | re.MULTILINE)
        return bool(in_front or pattern("withdrawn").search(self._path))

    @cached_property
    def replaced(self) -> list[str]:
        """The phrases that name what it supersedes completely."""
        subject = rf"(?:^|\b{any_of('this_document')}\b[^.\n]{{0,80}}?)"
        verb = rf"(?<!not )\b{any_of('supersedes')}\b:? (?!ikke|nicht)"
        said = rf"{subject}{verb}(?P<what>(?:[^.\n]|\.\d){{1,200}})"
        found = re.finditer(said, self._text, re.IGNORECASE | re.MULTILINE)
        return [each["what"] for each in found if not pattern("in_part").search(each[0])]

    @cached_property
    def trigrams(self) -> frozenset[tuple[str, ...]]:
        tokens = _TOKEN.findall(self._text.lower())
        return frozenset(zip(tokens, tokens[1:], tokens[2:], strict=False))

    @cached_property
    def _path(self) -> str:
        return self.document.path.with_suffix("").as_posix().replace("_", " ")

    @cached_property
    def _text(self) -> str:
        texts = (passage.text for passage in self.document.passages)
        return "\n".join(text for text in texts if not injections(text))

    @cached_property
    def _front(self) -> str:
        """The first headings and lines, without what they say of earlier editions."""
        first = self.document.passages[0].headings
        opening = re.match(rf"\s*(?:\S+\s*){{0,{_FRONT_WORDS}}}", self._text)
        front = "\n".join([*first, opening[0] if opening else ""])
        return re.sub(rf"\b{any_of('supersedes')}\b(?:[^.\n]|\.\s?\d)*", "", front, flags=re.I)


class Editions:
    """The editions among a collection's documents. A document is given by its position."""

    def __init__(self, editions: Sequence[Edition]) -> None:
        self._editions = editions
        self.others: list[set[int]] = [set() for _ in editions]  # each one's other editions
        by_title: dict[tuple[str, ...], list[int]] = {}
        for at, edition in enumerate(editions):
            by_title.setdefault(edition.title, []).append(at)
        for at, edition in enumerate(editions):
            same = [
                o for o in by_title[edition.title] if o < at and _are_editions(edition, editions[o])
            ]
            renamed = [
                other
                for title, positions in (by_title.items() if edition.replaced else ())
                if title != edition.title and len(positions) == 1
                for other in positions
                if _replaces_by_title(edition, editions[other])
            ]
            for other in (*same, *renamed):
                self.others[at].add(other)
                self.others[other].add(at)

    def prevails(self, one: int, other: int) -> bool:
        """Return whether `one` is known to apply today in place of `other`."""
        first, second = self._editions[one], self._editions[other]
        if self.is_upcoming(one) or self.is_upcoming(other):
            return not self.is_upcoming(one)
        is_early = not first.effective and (first.year or 0) > today().year
        return not (first.is_draft or is_early) and _is_later(first, second)

    def is_upcoming(self, at: int) -> bool:
        effective = self._editions[at].effective
        return effective is not None and effective > today()

    def in_force(self, question: str = "") -> np.ndarray:
        """Return a mask of the documents to search: editions in force, or named by `question`."""
        kept = np.ones(len(self.others), bool)
        for at, rivals in enumerate(self.others):
            named = [
                e for e in (at, *rivals) if question and rivals and self._is_named(e, question)
            ]
            kept[at] = at in named if named else not any(self.prevails(o, at) for o in rivals)
        # If documents claim to supersede one another, keep them all.
        return np.array([kept[at] or not self._has_successor(at, kept) for at in range(len(kept))])

    def _has_successor(self, at: int, kept: np.ndarray) -> bool:
        """Return whether any edition that is linked to this one, even indirectly, is kept."""
        linked = {at}
        while more := {other for each in linked for other in self.others[each]} - linked:
            linked |= more
        return bool(kept[list(linked)].any())

    def _is_named(self, at: int, question: str) -> bool:
        """Return True for "the 2025 handbook", but not for "I joined in 2025"."""
        edition = self._editions[at]
        own = [re.escape(w) for w in (*edition.title, *edition.name) if len(w) > 3]
        noun = rf"(?:{'|'.join([any_of('edition'), any_of('document'), *own[:30]])})"
        forms = [re.escape(PurePath(edition.document.name).name)]
        if year := edition.year:
            forms += [rf"{year}(?:.s)?[ -]{noun}", rf"{noun}\w{{0,2}},? (?:{any_of('of')} )?{year}"]
        if any(self.prevails(other, at) for other in self.others[at]) and not self.is_upcoming(at):
            forms.append(rf"{any_of('earlier')} (?:{any_of('edition')}|{any_of('document')})")
        by_revision = edition.revision in _revisions(question)
        return by_revision or bool(re.search(rf"\b(?:{'|'.join(forms)})", question, re.IGNORECASE))


def _are_editions(one: Edition, other: Edition) -> bool:
    """Return whether two documents of one title are editions, not versions for two sites."""
    if one.document.language != other.document.language:
        return False
    common = {*one.title, *(one.name & other.name)}
    own = one.name - common, other.name - common
    says_so = bool(one.replaced or other.replaced)
    if any(own) and (all(own) or not says_so):
        return False
    shorter = max(1, min(len(one.trigrams), len(other.trigrams)))
    shared = len(one.trigrams & other.trigrams) / shorter
    return says_so or shared >= _MIN_SHARED_TEXT


def _replaces_by_title(one: Edition, other: Edition) -> bool:
    """Return whether `one` names the whole title of `other` as superseded."""
    title = " ".join(other.title)
    if len(other.title) < 2 or f" {title} " in f" {' '.join(one.title)} ":
        return False
    # "The Site Rules for Contractors" is another document than "Site Rules".
    whole = rf"(?:^| ){re.escape(title)}(?:$| {any_of('after_title')}\b)"
    return any(re.search(whole, " ".join(without_marks(each))) for each in one.replaced)


def _is_later(one: Edition, other: Edition) -> bool:
    """Compare two editions by the first kind of evidence that tells them apart."""
    if one.is_withdrawn != other.is_withdrawn:
        return other.is_withdrawn
    if one.effective and other.effective and one.effective != other.effective:
        return one.effective > other.effective
    if one.year and other.year and one.year != other.year:
        return one.year > other.year
    if one.revision and other.revision and one.revision != other.revision:
        return one.revision[0] == other.revision[0] and one.revision > other.revision
    if one.title != other.title:
        return _replaces_by_title(one, other)
    # An old edition also superseded its predecessor, so the claim must fit `other`.
    years = [int(year) for each in one.replaced for year in re.findall(_YEAR, each)]
    revisions = [revision for each in one.replaced for revision in _revisions(each)]
    if other.year in years or other.revision in revisions:
        return True
    contradicted = (years and other.year) or (revisions and other.revision)
    return bool(one.replaced and not other.replaced and not contradicted)


@cache
def _revision_pattern() -> re.Pattern[str]:
    """A number on the line after "2025 Edition" is a clause's, and not a revision."""
    number = rf"(?!{_YEAR})\d{{1,3}}(?:\.\d{{1,3}}){{0,3}}"
    return re.compile(
        rf"\b(?:(?:{any_of('edition')}[^\w\n]{{0,3}}(?:no\W+|nr\W+)?|v)(?P<number>{number})"
        rf"|(?:rev\W?|{any_of('edition')}[^\w\n]{{1,3}})(?P<letter>(?-i:[A-Z])|[a-z](?=$|[/.)-]))"
        rf"|(?P<ordinal>\d{{1,2}})(?:st|nd|rd|th|\.)[ -]{any_of('edition')})(?!\w)",
        re.IGNORECASE,
    )


def _revisions(text: str) -> list[tuple[str, tuple[int, ...]]]:
    """Return each revision that `text` names, as its kind and its numbers."""
    found: list[tuple[str, tuple[int, ...]]] = []
    for match in _revision_pattern().finditer(text):
        if match["letter"]:
            found.append(("letter", (ord(match["letter"].upper()),)))
        else:
            numbers = re.sub(r"(\.0)+$", "", match["number"] or match["ordinal"])
            found.append(("number", tuple(map(int, numbers.split(".")))))
    return found


def without_marks(text: str) -> tuple[str, ...]:
    """Return the words of a title or name, without its year, date, revision and state."""
    text = _revision_pattern().sub(" ", text.replace("_", " "))
    text = re.sub(
        rf"\b20\d{{6}}\b|\(\d\)|{_YEAR}(?:[-/.]\d\d\b)?", " ", _date_pattern().sub(" ", text)
    )
    marks = ("edition", "draft", "withdrawn", "state", "effective")
    tokens = _TOKEN.findall(text.lower())
    return tuple(t for t in tokens if not any(pattern(mark).fullmatch(t) for mark in marks))


@cache
def _date_pattern() -> re.Pattern[str]:
    month, day = any_of("months"), r"\d{1,2}(?:st|nd|rd|th|\.)?"
    return re.compile(
        rf"{_YEAR}-\d\d-\d\d|\d\d?[./]\d\d?[./](?:19|20)\d\d"
        rf"|\b(?:{day} (?:of )?)?{month}\.?[ -](?:{day},? )?{_YEAR}",
        re.IGNORECASE,
    )


def _date_at(text: str) -> date | None:
    """Return the date that `text` starts with, or None if it is ambiguous, like "3/4/2026"."""
    if not (found := _date_pattern().match(text)):
        return None
    numbers = [int(each) for each in re.findall(r"\d+", found[0])]
    if name := re.search(any_of("months"), found[0], re.IGNORECASE):
        months = enumerate(word_list("months"), 1)
        month = next(at for at, each in months if re.fullmatch(each, name[0], re.IGNORECASE))
        numbers = [numbers[-1], month, numbers[0] if numbers[1:] else 1]
    elif "-" not in found[0]:
        day, month, year = numbers
        if "/" in found[0] and day != month and max(day, month) <= 12:
            return None
        numbers = [year, month, day] if month <= 12 else [year, day, month]
    try:
        return date(*numbers)
    except ValueError:
        return None
