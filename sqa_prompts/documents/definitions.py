"""What a document says that its own words of force mean."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from sqa_prompts.documents.document import Block, any_of, one_line, pattern, words
from sqa_prompts.documents.noise import title_of
from sqa_prompts.forces import FORCES, Force

_QUOTES = "\"'“”„‘’‚«»"
_GLOSS_WORDS = 60


@dataclass
class Definitions:
    vocabulary: dict[str, str] = field(default_factory=dict)
    meanings: dict[str, Force | None] = field(default_factory=dict)
    capitals_only: bool = False


def read_definitions(blocks: list[Block]) -> Definitions:
    glosses: dict[str, tuple[str, str]] = {}
    for before, block in zip([None, *blocks], blocks, strict=False):
        if block.kind == "code" or block.words > 400 or block.text.count("|") > 1:
            continue
        text = one_line(block.text)
        if before and before.words < 6 and (term := _term(before.text)):
            text = text if _mention().search(text[:30]) else f"{term}: {text}"
        for term, gloss in _glosses(text):
            if meaning := _meaning(gloss):
                glosses.setdefault(term, (gloss, meaning))
    found = Definitions(capitals_only=_capitals_only(blocks))
    for term, (gloss, meaning) in glosses.items():
        # Alone, and with no word such as "means", it may be a cell of any table.
        if len(glosses) > 1 or pattern("defining").search(gloss) or _mention().search(gloss):
            found.vocabulary[term] = " ".join(gloss.split()[:_GLOSS_WORDS])
            # A definition of "shall not" speaks of requirements too, and changes nothing.
            if " " not in term:
                found.meanings[term.lower()] = next((f for f in FORCES if f == meaning), None)
    return found


@cache
def _mention() -> re.Pattern[str]:
    return re.compile(rf"[{_QUOTES}]({any_of('modals')})[.,]?[{_QUOTES}]", re.IGNORECASE)


def _term(text: str) -> str | None:
    """The modal that a line consists of, as the term of a definition does."""
    match = pattern("modals").fullmatch(title_of(text).strip(_QUOTES + ":"))
    return match[0] if match else None


def _glosses(text: str) -> Iterator[tuple[str, str]]:
    """Each modal that is spoken of and not used, with what is said of it."""
    body = title_of(text)
    if head := pattern("modals").match(body):
        rest = body[head.end() :]
        if (
            re.match(r"\s?[:|=–—]\s?|\s-\s", rest)
            or pattern("defining").match(rest.lstrip())
            or (head[0].isupper() and re.match(r"\s[A-Z][a-z]", rest))
        ):
            yield head[0], _first_sentence(rest.lstrip(" :|=–—-")).rstrip(".")
            return
    if not _mention().search(text):
        return
    for sentence in re.split(rf"(?<=[.;])\s|(?<=\.[{_QUOTES}])\s", text):
        mentions = list(_mention().finditer(sentence))
        if pattern("key_word_standards").search(sentence):
            continue
        for at, mention in enumerate(mentions):
            # Terms in a row, as in '"shall" and "must" denote', share what follows the last.
            gloss = ""
            for last, after in zip(mentions[at:], [*mentions[at + 1 :], None], strict=True):
                gloss = sentence[last.end() : after.start() if after else None]
                if pattern("defining").search(gloss):
                    break
            else:
                gloss = sentence[: mention.start()] if len(mentions) == 1 else ""
                gloss = title_of(sentence) if pattern("defined_by").search(gloss) else ""
                yield mention[1], gloss
                continue
            gloss = re.split(rf",\s(?:\w+\s)?[{_QUOTES}]", gloss)[0]
            gloss = re.sub(rf"[,;]?\s{any_of('conjunctions')}\s$", "", gloss)
            yield mention[1], gloss.strip(" ,;:.")


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=[a-z]\.)\s", text, maxsplit=1)[0]


def _meaning(gloss: str) -> str | None:
    said = []
    for meaning, cues in words()["glosses"].items():
        for match in re.finditer(rf"\b(?:{'|'.join(cues)})\b", gloss, re.IGNORECASE):
            if not pattern("denials").search(" ".join(gloss[: match.start()].split()[-2:])):
                said.append((match.start(), meaning))
    return min(said)[1] if said else None


def _capitals_only(blocks: list[Block]) -> bool:
    """It says so, or its binding words are nearly all in capitals."""
    upper = lower = 0
    says_so = cites_standard = False
    for block in blocks:
        if block.kind != "text" or block.text.isupper():
            continue
        modals = pattern("modals").findall(block.text)
        shouted = sum(map(str.isupper, modals))
        if shouted > 1 and pattern("capitals").search(block.text):
            says_so = True
        elif shouted and _mention().search(block.text):
            cites_standard = cites_standard or bool(
                pattern("key_word_standards").search(block.text)
            )
        elif not block.informative:
            upper += shouted
            lower += sum(m.islower() and m.split()[0] in words()["binding"] for m in modals)
    return says_so or (upper >= (1 if cites_standard else 5) and upper >= 3 * lower)


# A document's own abbreviations, from its list of them and from its running text.

_SHORT = r"[A-ZÆØÅÄÖÜ][\w&/-]{0,9}[A-ZÆØÅÄÖÜ0-9]"
_IN_BRACKETS = re.compile(rf"\(({_SHORT})s?\)")
_SPELT_OUT = re.compile(rf"(?<![\w-])({_SHORT}) \(([^\W\d][^()]{{5,80}})\)")
_ENTRY = re.compile(rf"(?:- )?({_SHORT})(?:\s?[|:=–—]\s?|\s-\s|\s)([^\W\d].{{2,100}})")


def read_abbreviations(blocks: list[Block]) -> dict[str, str]:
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
            words = text[max(0, match.start() - 120) : match.start()].split()[-reach:]
            if long := _long_form(match[1], " ".join(words)):
                in_text.setdefault(match[1], long)
        for match in _SPELT_OUT.finditer(text):
            if _long_form(match[1], match[2]) == match[2]:
                in_text.setdefault(match[1], match[2])
    return in_text | listed


def _long_form(short: str, text: str) -> str | None:
    """The shortest end of `text` that holds the letters in order (Schwartz and Hearst, 2003)."""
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
