"""Read what a document defines for itself: its words of force and its abbreviations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from sqa_prompts.documents.cues import any_of, pattern, title_of, words
from sqa_prompts.documents.document import Block, one_line
from sqa_prompts.forces import FORCES, Force

_QUOTES = "\"'“”„‘’‚«»"
_GLOSS_WORDS = 60  # a gloss is the text that defines a word

_ABBREVIATION = r"[A-ZÆØÅÄÖÜ][\w&/-]{0,9}[A-ZÆØÅÄÖÜ0-9]"
_IN_BRACKETS = re.compile(rf"\(({_ABBREVIATION})s?\)")  # "permit to work (PTW)"
_SPELT_OUT = re.compile(rf"(?<![\w-])({_ABBREVIATION}) \(([^\W\d][^()]{{5,80}})\)")  # the reverse
_ENTRY = re.compile(rf"(?:- )?({_ABBREVIATION})(?:\s?[|:=–—]\s?|\s-\s|\s)([^\W\d].{{2,100}})")


@dataclass
class Definitions:
    """The fields of `Document` that have the same names."""

    vocabulary: dict[str, str] = field(default_factory=dict)
    meanings: dict[str, Force | None] = field(default_factory=dict)
    capitals_only: bool = False


def read_definitions(blocks: list[Block]) -> Definitions:
    """Find definitions such as '"Will" denotes a requirement'."""
    glosses: dict[str, tuple[str, str]] = {}
    for before, block in zip([None, *blocks], blocks, strict=False):
        if block.kind == "code" or block.words > 400 or block.text.count("|") > 1:
            continue
        text = one_line(block.text)
        if before and before.words < 6 and (term := _term(before.text)):
            text = text if _quoted_modal().search(text[:30]) else f"{term}: {text}"
        for term, gloss in _glosses(text):
            if meaning := _meaning(gloss):
                glosses.setdefault(term, (gloss, meaning))
    found = Definitions(capitals_only=_capitals_only(blocks))
    for term, (gloss, meaning) in glosses.items():
        # A single entry without a word such as "means" could be a cell of an unrelated table.
        if len(glosses) > 1 or pattern("defining").search(gloss) or _quoted_modal().search(gloss):
            found.vocabulary[term] = " ".join(gloss.split()[:_GLOSS_WORDS])
            # A definition of "shall not" also mentions requirements, but must not change its force.
            if " " not in term:
                found.meanings[term.lower()] = next((f for f in FORCES if f == meaning), None)
    return found


@cache
def _quoted_modal() -> re.Pattern[str]:
    return re.compile(rf"[{_QUOTES}]({any_of('modals')})[.,]?[{_QUOTES}]", re.IGNORECASE)


def _term(text: str) -> str | None:
    """Return the modal verb if it is the whole text, as in the heading of a definition."""
    match = pattern("modals").fullmatch(title_of(text).strip(_QUOTES + ":"))
    return match[0] if match else None


def _glosses(text: str) -> Iterator[tuple[str, str]]:
    """Yield each modal verb that the text defines rather than uses, with its gloss."""
    body = title_of(text)
    if head := pattern("modals").match(body):
        rest = body[head.end() :]
        if (
            re.match(r"\s?[:|=–—]\s?|\s-\s", rest)
            or pattern("defining").match(rest.lstrip())
            or (head[0].isupper() and re.match(r"\s[A-Z][a-z]", rest))
        ):
            first_sentence = re.split(r"(?<=[a-z]\.)\s", rest.lstrip(" :|=–—-"), maxsplit=1)[0]
            yield head[0], first_sentence.rstrip(".")
            return
    if not _quoted_modal().search(text):
        return
    for sentence in re.split(rf"(?<=[.;])\s|(?<=\.[{_QUOTES}])\s", text):
        mentions = list(_quoted_modal().finditer(sentence))
        if pattern("key_word_standards").search(sentence):
            continue
        for at, mention in enumerate(mentions):
            # Consecutive terms, as in '"shall" and "must" denote', share the last one's gloss.
            gloss = ""
            for last, after in zip(mentions[at:], [*mentions[at + 1 :], None], strict=True):
                gloss = sentence[last.end() : after.start() if after else None]
                if pattern("defining").search(gloss):
                    break
            else:  # the gloss may come first: 'Requirements are denoted by "shall".'
                gloss = sentence[: mention.start()] if len(mentions) == 1 else ""
                gloss = title_of(sentence) if pattern("defined_by").search(gloss) else ""
                yield mention[1], gloss
                continue
            gloss = re.split(rf",\s(?:\w+\s)?[{_QUOTES}]", gloss)[0]
            gloss = re.sub(rf"[,;]?\s{any_of('conjunctions')}\s$", "", gloss)
            yield mention[1], gloss.strip(" ,;:.")


def _meaning(gloss: str) -> str | None:
    """Return the force named by the gloss's first cue word that is not negated, or "none"."""
    said = []
    for meaning, cues in words()["glosses"].items():
        for match in re.finditer(rf"\b(?:{'|'.join(cues)})\b", gloss, re.IGNORECASE):
            if not pattern("denials").search(" ".join(gloss[: match.start()].split()[-2:])):
                said.append((match.start(), meaning))
    return min(said)[1] if said else None


def _capitals_only(blocks: list[Block]) -> bool:
    """Return whether the document says that only capitals bind. Its habit does not count."""
    for before, block in zip([None, *blocks], blocks, strict=False):
        if block.kind == "code" or not pattern("letter_cases").search(block.text):
            continue
        earlier = before.text[-300:] if before else ""
        for sentence in re.split(r"(?<=\.)\s", one_line(block.text)):
            if _says_capitals_only(sentence, earlier):
                return True
            earlier = sentence
    return False


def _says_capitals_only(sentence: str, earlier: str) -> bool:
    """`earlier` is the sentence before it, which may list the words that it speaks of."""
    if len(sentence) > 1000 or pattern("any_case").search(sentence):
        return False
    if pattern("capitalised_requirements").search(sentence):
        return True
    refers_back = _names_modals(earlier) and pattern("words").search(sentence)
    if not (refers_back or _names_modals(sentence)):
        return False
    if pattern("capitals_standards").search(sentence):
        return True
    if pattern("lower_case").search(sentence) and pattern("no_force").search(sentence):
        return True
    return bool(pattern("capitals").search(sentence) and pattern("only").search(sentence))


def _names_modals(text: str) -> bool:
    """Return whether the text speaks of words of force: in quotes, in a list, or by that name."""
    listed = rf"\b{any_of('modals')}(?:,|,? {any_of('conjunctions')}) {any_of('modals')}\b"
    return bool(
        _quoted_modal().search(text)
        or pattern("key_words").search(text)
        or re.search(listed, text, re.IGNORECASE)
    )


def read_abbreviations(blocks: list[Block]) -> dict[str, str]:
    """Return the long form of each abbreviation, from a list of them or else from the prose."""
    listed: dict[str, str] = {}
    in_text: dict[str, str] = {}
    for before, block in zip([None, *blocks], blocks, strict=False):
        if block.kind == "code":
            continue
        text = one_line(block.text)
        if block.kind != "heading" and any(
            map(pattern("abbreviation_headings").search, block.headings[-1:])
        ):
            is_second = block.tied and before and before.words == 1
            entry = _ENTRY.fullmatch(f"{before.text} {text}" if before and is_second else text)
            if entry:
                listed.setdefault(entry[1], entry[2].rstrip(".;, "))
        for match in _IN_BRACKETS.finditer(text):
            reach = min(len(match[1]) + 4, 2 * len(match[1]))
            preceding = text[max(0, match.start() - 120) : match.start()].split()[-reach:]
            if long := _long_form(match[1], " ".join(preceding)):
                in_text.setdefault(match[1], long)
        for match in _SPELT_OUT.finditer(text):
            if _long_form(match[1], match[2]) == match[2]:
                in_text.setdefault(match[1], match[2])
    return in_text | listed


def _long_form(short: str, text: str) -> str | None:
    """Return the shortest end of `text` that has the abbreviation's letters in order.

    This is the method of Schwartz and Hearst (2003).
    """
    letters = [letter for letter in short.lower() if letter.isalnum()]
    starts = [match.start() for match in re.finditer(r"(?<!\w)\w", text)]
    by_initials = starts[-len(letters) :]
    if [text[at].lower() for at in by_initials] == letters:
        starts = by_initials[:1]
    for start in reversed(starts):
        long = text[start:]
        rest = iter(long[1:].lower())
        opens = long[0].lower() == letters[0] and not re.match(r"[a-z]{1,3} ", long)
        if opens and all(letter in rest for letter in letters[1:]):
            clean = not re.search(r"[.;:()\[\]]", long) and short not in long
            return long.strip('"“” ,') if clean and len(long) > len(short) + 2 else None
    return None
