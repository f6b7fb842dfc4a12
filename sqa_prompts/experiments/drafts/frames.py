"""Questions made by setting a provision's subject and action in a frame."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from rcd_io.text import read_yaml
from sqa_prompts.forces import Lexicon, Provision, read_forces

# The words that drafted rows are made with.


@cache
def wordings() -> dict[str, dict[str, Any]]:
    """By language."""
    return read_yaml(Path(__file__).with_name("wording.yaml"))


def any_of(phrases: Mapping[str, str] | list[str]) -> re.Pattern[str]:
    longest_first = sorted(phrases, key=len, reverse=True)
    return re.compile(rf"(?<![\w-])(?:{'|'.join(longest_first)})(?![\w-])", re.IGNORECASE)


def in_case_of(old: str, new: str) -> str:
    if old.isupper():
        return new.upper()
    return capitalised(new) if old[0].isupper() else new


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def one_line(text: str) -> str:
    return " ".join(text.split())


# Whether a sentence's first word keeps its capital once it no longer stands first.

_INNER_WORD = re.compile(r"(?<=[a-zæøåäöüß,] )\w+")


class Capitals:
    """Goes by how a document writes the word elsewhere."""

    def __init__(self, text: str, language: str, lexicon: Lexicon) -> None:
        self._inner = Counter(_INNER_WORD.findall(text))
        self._language, self._lexicon = language, lexicon

    def within_sentence(self, phrase: str, wording: dict[str, Any]) -> str:
        if not (words := re.findall(r"\w+", phrase)) or words[0][1:] != words[0][1:].lower():
            return phrase
        first, second = words[0], "".join(words[1:2])
        is_name = self._inner[first] > self._inner[first.lower()]
        if wording.get("capital_nouns"):
            # An adjective stands before its noun, or is joined to another adjective.
            joined = second in wording["joiners"] and "".join(words[2:3]).islower()
            is_name = not (second[:1].isupper() or (joined and "".join(words[3:4]).istitle()))
        elif second.istitle():
            is_name = True
        keeps = is_name and self._lexicon.terms(first, self._language)
        return phrase if keeps else phrase[0].lower() + phrase[1:]


# A provision taken apart so that it can be turned into a question.

_LONGEST_SUBJECT = 14  # words


@dataclass(frozen=True)
class Parts:
    front: str  # "If it snows"
    subject: str  # empty where a front has moved it behind the verb, into the action
    verb: str
    said: list[str]  # the words of force
    action: str


def parts_of(provision: Provision, capitals: Capitals) -> Parts | None:
    """None for a provision whose grammar no frame fits."""
    wording, modals = wordings()[provision.sentence.language], provision.sentence.modals
    modal, text = provision.modal, provision.sentence.text
    said = text[modal.start : modal.end].lower().split()
    is_alone = all(other.subordinate for other in modals if other is not modal)
    action = one_line(text[modal.end : None if is_alone else modal.clause[1]]).rstrip(" .,;")
    if not (is_alone or _ends_cleanly(provision, wording)):
        return None
    action = re.sub(wording.get("reason", "$"), "", action)
    verb, action = _plain_infinitive(said[0], action, wording)
    start = _front_and_subject(one_line(text[: modal.start]), provision, wording)
    if not start or not _is_simple(verb, said, wording) or len(start[1].split()) > _LONGEST_SUBJECT:
        return None
    front, subject = start
    if subject.lower() in wording["impersonal"] and verb in wording["copulas"]:
        return None
    first, last = action.partition(" ")[0], action.rpartition(" ")[2]
    if (
        not first[:1].isalnum()
        or last in wording["clause_words"]
        or (" " not in action and not is_alone)
    ):
        return None  # cut off in the middle
    if first in wording.get("hedges", ()):
        return None  # "may wish to" advises
    if wording.get("verb_second") and first in wording["vague"]:
        return None  # a pronoun is the subject, and stands behind the verb
    subject = subject if front else capitals.within_sentence(subject, wording)
    return Parts(front, subject, verb, said, action)


def _ends_cleanly(provision: Provision, wording: dict[str, Any]) -> bool:
    """Whether a whole clause follows its own; in "…as this could fail" the cut is mid-clause."""
    sentence, end = provision.sentence, provision.modal.clause[1]
    later = [m for m in sentence.modals if m.start >= end and not m.subordinate]
    if not later or ";" in sentence.text[end - 1 : end + 2]:
        return True
    finite = (*wording["verbs"], *wording.get("plural_verbs", ()), *wording["copulas"])
    joined = any_of(wording["joiners"] + wording["contrasts"]).match(
        sentence.text[end:].lstrip(", ")
    )
    return bool(joined) and later[0].words.split()[0].lower() in finite


def _is_simple(verb: str, said: list[str], wording: dict[str, Any]) -> bool:
    """Whether a bare infinitive follows its words of force."""
    if said[-1] == wording.get("infinitive_marker"):
        return True
    is_modal = verb in (*wording["verbs"], *wording.get("plural_verbs", ()))
    return is_modal and all(word in wording["positives"] for word in said[1:])


def _plain_infinitive(verb: str, action: str, wording: dict[str, Any]) -> tuple[str, str]:
    if verb in wording.get("passive_verbs", ()):
        return (verb if re.search(wording["plain_infinitive"]["pattern"], action) else ""), action
    if verb not in wording.get("plain_infinitive", {}).get("verbs", ()):
        return verb, action
    plain, count = re.subn(wording["plain_infinitive"]["pattern"], r"\1\2", action)
    return wording["plain_infinitive"]["verbs"][verb] if count == 1 else "", plain


def _front_and_subject(
    before: str, provision: Provision, wording: dict[str, Any]
) -> tuple[str, str] | None:
    """Where the verb comes second, a fronted phrase leaves the subject in the action."""
    if not before:
        return None
    if wording.get("verb_second"):
        if before.split()[0].lower() in wording["fronts"]:
            return (before.rstrip(","), "") if "," not in before[:-1] else None
        return ("", before) if before.count(",") % 2 == 0 else None
    subject = one_line(provision.subject)
    front = before.removesuffix(subject).rstrip()
    if not subject or front == before or front[-1:] not in ("", ",") or "," in subject[-1:]:
        return None
    is_front = any_of(wording["fronts"]).match
    if (front and not is_front(front)) or is_front(subject):
        return None
    if "," in subject and not any_of(wording["joiners"]).search(subject.rpartition(",")[2]):
        return None  # no list, so the comma ends something else
    return front.rstrip(","), subject


_NEGATIVE = ("prohibition", "discouragement", "exemption")
_NUMBER = re.compile(r"\[(\w+)\|(\w+)\]")
_MOST_WORDS = 40


@dataclass(frozen=True)
class Framed:
    question: str
    frame: str  # its words without the provision's
    leaning: bool
    opening: str | None = None  # of its answer; None for an open question
    canard_opening: str | None = None
    gap: str = ""  # what an open question asks for


def framed_questions(provision: Provision, parts: Parts) -> list[Framed]:
    wording = wordings()[provision.sentence.language]
    passive = parts.verb in wording.get("passive_verbs", ())
    if provision.modal.restricted or (passive and provision.force != "obligation"):
        return []
    kind = "passive" if passive else provision.force
    found = [*_open(kind, parts, wording)]
    # With a list or an exception, a plain yes or no would not be the whole truth.
    if not (provision.items or any(e in provision.sentence.text for e in provision.exceptions)):
        found += _yes_no(kind, parts, wording)
    return [each for each in found if is_whole(each.question)]


def _open(kind: str, parts: Parts, wording: dict[str, Any]) -> Iterator[Framed]:
    """One part of the main clause is taken out, and its question word goes in front."""
    if kind in _NEGATIVE or any_of(wording["positives"]).search(" ".join(parts.said)):
        return
    written, leaning = wording["open_frames"][kind]
    for asks, pattern in wording["gaps"].items():
        if not (found := re.search(pattern, parts.action)):
            continue
        before, after = parts.action[: found.start("gap")], parts.action[found.end("gap") :]
        if not after and any_of(wording["fronts"]).match(before):
            continue  # "skal i god tid før ferien drøfte": the gap would take the verb
        if any_of(wording["fronts"]).fullmatch("".join(before.split()[-1:])):
            continue  # "before each shift": the gap would leave its preposition behind
        if "," not in before and not any_of(wording["clause_words"]).search(before):
            frame, action = f"{asks} {written}", before.rstrip() + after
            yield Framed(
                *_filled(frame, parts, parts.subject, action, wording), leaning, gap=found["gap"]
            )


def _yes_no(kind: str, parts: Parts, wording: dict[str, Any]) -> Iterator[Framed]:
    """A negative force must have one negation, which is taken out, and any other none."""
    positives = wording["positives"]
    negation = any_of(positives)
    main, comma, rest = parts.action.partition(",")
    if len(negation.findall(" ".join([parts.subject, *parts.said, main]))) != (kind in _NEGATIVE):
        return
    if kind in _NEGATIVE and any_of(wording["contrasts"]).match(rest.lstrip()):
        return  # "not A, but B" makes no sense without its "not"
    subject, main = (
        negation.sub(lambda n: positives[n[0].lower()], t) for t in (parts.subject, main)
    )
    if kind in _NEGATIVE and (changes := wording.get("once_positive")):
        main = any_of(changes).sub(lambda word: changes[word[0].lower()], main)
    action = main.rstrip() + comma + rest
    for frame, opening, canard_opening, leaning in wording["frames"][kind]:
        if action and (subject or frame.split()[1:] == ["{subject}", "{action}"]):
            filled = _filled(frame, parts, subject, action, wording)
            yield Framed(*filled, leaning, opening, canard_opening)


def _filled(
    frame: str, parts: Parts, subject: str, action: str, wording: dict[str, Any]
) -> tuple[str, str]:
    """The question, and the frame's own words."""
    frame = _NUMBER.sub(r"\2" if parts.verb in wording.get("plural_verbs", ()) else r"\1", frame)
    asked = one_line(frame.format(subject=subject, action=action)) + "?"
    if parts.front and wording.get("verb_second"):
        asked = f"{parts.front}: {asked}"
    elif parts.front:
        asked = f"{parts.front}, {asked[0].lower()}{asked[1:]}"
    return capitalised(asked), one_line(frame.format(subject="", action=""))


def is_whole(question: str) -> bool:
    is_closed = question.count("(") == question.count(")")
    return (
        is_closed
        and len(question.split()) <= _MOST_WORDS
        and not re.search(r";|[:—–-]\?", question)
    )


# Rules given as orders, as manuals give them: "Keep the lid shut".


def imperative_parts(provision: Provision) -> Parts | None:
    """The order with a subject. None where its language's verb would have to change."""
    sentence, modal = provision.sentence, provision.modal
    wording = wordings()[sentence.language]
    entry = wording.get("imperatives")
    is_alone = all(other.subordinate for other in sentence.modals if other is not modal)
    front = one_line(sentence.text[: modal.start])
    if not (entry and is_alone and provision.force in entry["advice"]):
        return None
    if front and not (front.endswith(",") and any_of(wording["fronts"]).match(front)):
        return None
    order = one_line(sentence.text[modal.start :]).rstrip(" .!")
    opening = any_of(entry["openings"]).match(order)
    action = order[opening.end() :].lstrip() if opening else order
    is_negative = provision.force == "prohibition"
    if " " not in action or (is_negative and not opening):
        return None
    said = ["not"] if is_negative else []
    return Parts(front.rstrip(","), entry["subject"], "", said, action[0].lower() + action[1:])


def as_advice(provision: Provision, parts: Parts) -> str:
    """An order has no word of force to change, so its canard gets one."""
    sentence = provision.sentence
    advice = wordings()[sentence.language]["imperatives"]["advice"][provision.force]
    text = ", ".join(filter(None, [parts.front, f"{advice} {parts.action}"]))
    text = capitalised(text) + ("" if text.endswith(":") else ".")
    return one_line(provision.quote.replace(sentence.text, text, 1))


# Yes/no questions over a provision whose force is an adjective: "Smoking is prohibited".


def predicate_questions(provision: Provision, capitals: Capitals) -> list[Framed]:
    """The verb goes first, and another adjective takes the place of the provision's."""
    sentence = provision.sentence
    wording = wordings()[sentence.language]
    entry = wording["predicates"].get(provision.force)
    verb = any_of(wording["copulas"]).search(sentence.text)
    if not (entry and verb and verb.start()) or provision.items or provision.exceptions:
        return []
    subject, rest = one_line(sentence.text[: verb.start()]), sentence.text[verb.end() :]
    adjective = any_of(entry["words"]).search(rest)
    if not adjective or len(sentence.modals) > 1 or any_of(wording["fronts"]).match(subject):
        return []
    before, after = rest[: adjective.start()], rest[adjective.end() :].rstrip(" .")
    if "," in subject + before or any_of(wording["positives"]).search(subject + before):
        return []
    start = f"{capitalised(verb[0].lower())} {capitals.within_sentence(subject, wording)}{before}"
    found = (
        Framed(one_line(f"{start}{other}{after}?"), f"{verb[0]} {other}", leaning, opening, canard)
        for other, opening, canard, leaning in entry["asked"]
    )
    return [each for each in found if is_whole(each.question)]


# A provision with another force.


def canard_of(provision: Provision, lexicon: Lexicon) -> str | None:
    """Its quote with one word of force changed; None unless the reader finds the force changed."""
    sentence, modal = provision.sentence, provision.modal
    changes = wordings()[sentence.language]["changes"][provision.force]
    before = read_forces(sentence.text, lexicon=lexicon, language=sentence.language)
    place = sentence.modals.index(modal)
    for found in any_of(changes).finditer(sentence.text, modal.start, modal.clause[1]):
        other = in_case_of(found[0], changes[found[0].lower()])
        text = sentence.text[: found.start()] + other + sentence.text[found.end() :]
        after = read_forces(text, lexicon=lexicon, language=sentence.language)
        # Added words, such as "where possible", weaken a rule and leave its verb.
        if found[0] in other.split() or (after != before and after[:place] == before[:place]):
            return one_line(provision.quote.replace(sentence.text, text, 1))
    return None
