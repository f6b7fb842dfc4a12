"""Questions made by setting a provision's subject and action in a frame."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqa_prompts.drafts.parts import Parts
from sqa_prompts.drafts.wording import any_of, capitalised, one_line, wordings
from sqa_prompts.forces import Provision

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
