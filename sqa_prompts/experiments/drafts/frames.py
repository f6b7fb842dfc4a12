"""Turn a provision into questions and a canard, with word rules alone.

The provision is split into its subject and action, which are put into a frame from wording.yaml:
"The oven shall be cleaned" and "Should {subject} {action}" give "Should the oven be cleaned?".
A provision whose grammar is in doubt gets no question.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from rcd_io.text import read_packaged
from sqa_prompts.forces import Lexicon, Provision, read_forces

Wording = dict[str, Any]  # one language's section of wording.yaml

_MAX_SUBJECT_WORDS, _MAX_QUESTION_WORDS = 14, 40
_NEGATIVE = ("prohibition", "discouragement", "exemption")
_SINGULAR_OR_PLURAL = re.compile(r"\[(\w+)\|(\w+)\]")
_INNER_WORD = re.compile(r"(?<=[a-zæøåäöüß,] )\w+")  # a word that does not start a sentence


@dataclass(frozen=True)
class Parts:
    """A provision, split so that it can be turned into a question."""

    front: str  # a phrase before the subject, such as "If it snows"
    subject: str  # empty if a front has moved it behind the verb, into the action
    verb: str
    force_words: list[str]
    action: str


@dataclass(frozen=True)
class Framed:
    """A question made from a frame."""

    question: str
    frame: str  # the question's words that are not the provision's
    leaning: bool  # whether it suggests another force
    opening: str | None = None  # its answer's "yes" or "no"; None for an open question
    canard_opening: str | None = None
    gap: str = ""  # the words that an open question asks for


class Capitals:
    """Decides whether a first word is a name, from how the document writes it elsewhere."""

    def __init__(self, text: str, language: str, lexicon: Lexicon) -> None:
        self._inner = Counter(_INNER_WORD.findall(text))
        self._language, self._lexicon = language, lexicon

    def within_sentence(self, phrase: str, wording: Wording) -> str:
        """Return a phrase from the start of a sentence as it is written in the middle of one."""
        if not (words := re.findall(r"\w+", phrase)) or words[0][1:] != words[0][1:].lower():
            return phrase
        first, second = words[0], "".join(words[1:2])
        is_name = self._inner[first] > self._inner[first.lower()]
        if wording.get("capital_nouns"):
            # It is an adjective if it stands before a noun, or is joined to another adjective.
            joined = second in wording["joiners"] and "".join(words[2:3]).islower()
            is_name = not (second[:1].isupper() or (joined and "".join(words[3:4]).istitle()))
        elif second.istitle():
            is_name = True
        keeps = is_name and self._lexicon.terms(first, self._language)
        return phrase if keeps else _uncapitalised(phrase)


def questions_and_canard(
    provision: Provision, capitals: Capitals, lexicon: Lexicon
) -> tuple[list[Framed], str | None]:
    """Return the provision's possible questions, and its text with another force."""
    wording = wordings()[provision.sentence.language]
    if provision.modal.imperative:
        if (parts := _imperative_parts(provision, wording)) is None:
            return [], None
        return _questions(provision, parts, wording), _as_advice(provision, parts, wording)
    parts = _parts(provision, capitals, wording)
    questions = _questions(provision, parts, wording) if parts else []
    questions = questions or _predicate_questions(provision, capitals, wording)
    return questions, _canard(provision, lexicon, wording) if questions else None


def wordings() -> dict[str, Wording]:
    """Return wording.yaml, by language."""
    return read_packaged(__file__, "wording.yaml")


def any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern that finds any of the phrases as whole words, the longest first."""
    longest_first = sorted(phrases, key=len, reverse=True)
    return re.compile(rf"(?<![\w-])(?:{'|'.join(longest_first)})(?![\w-])", re.IGNORECASE)


def one_line(text: str) -> str:
    return " ".join(text.split())


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _uncapitalised(text: str) -> str:
    return text[:1].lower() + text[1:]


# Splitting a provision. Each function returns None if no frame would fit.


def _parts(provision: Provision, capitals: Capitals, wording: Wording) -> Parts | None:
    modal, text, is_alone = provision.modal, provision.sentence.text, _is_only_rule(provision)
    if not (is_alone or _ends_at_a_clause(provision, wording)):
        return None
    force_words = text[modal.start : modal.end].lower().split()
    action = one_line(text[modal.end : None if is_alone else modal.clause[1]]).rstrip(" .,;")
    action = re.sub(wording.get("reason", "$"), "", action)
    verb, action = _plain_infinitive(force_words[0], action, wording)
    start = _front_and_subject(one_line(text[: modal.start]), provision, wording)
    if not start or not _takes_infinitive(verb, force_words, wording):
        return None
    front, subject = start
    if len(subject.split()) > _MAX_SUBJECT_WORDS:
        return None
    if subject.lower() in wording["impersonal"] and verb in wording["copulas"]:
        return None
    first, last = action.partition(" ")[0], action.rpartition(" ")[2]
    is_one_word_cut = " " not in action and not is_alone
    if not first[:1].isalnum() or last in wording["clause_words"] or is_one_word_cut:
        return None  # the action was cut off in the middle
    if first in wording.get("hedges", ()):
        return None  # "may wish to" is advice
    if wording.get("verb_second") and first in wording["vague"]:
        return None  # the subject is a pronoun, and stands behind the verb
    subject = subject if front else capitals.within_sentence(subject, wording)
    return Parts(front, subject, verb, force_words, action)


def _imperative_parts(provision: Provision, wording: Wording) -> Parts | None:
    """Give an order such as "Keep the lid shut" a subject, if its verb can stay as it is."""
    text, modal, entry = provision.sentence.text, provision.modal, wording.get("imperatives")
    if not (entry and _is_only_rule(provision) and provision.force in entry["advice"]):
        return None
    front = one_line(text[: modal.start])
    if front and not (front.endswith(",") and any_of(wording["fronts"]).match(front)):
        return None
    order = one_line(text[modal.start :]).rstrip(" .!")
    opening = any_of(entry["openings"]).match(order)
    action = order[opening.end() :].lstrip() if opening else order
    is_negative = provision.force == "prohibition"
    if " " not in action or (is_negative and not opening):
        return None
    force_words = ["not"] if is_negative else []
    return Parts(front.rstrip(","), entry["subject"], "", force_words, _uncapitalised(action))


def _is_only_rule(provision: Provision) -> bool:
    return all(each.subordinate or each is provision.modal for each in provision.sentence.modals)


def _ends_at_a_clause(provision: Provision, wording: Wording) -> bool:
    """Return whether a whole clause follows the provision's. In "as this could fail" none does."""
    sentence, end = provision.sentence, provision.modal.clause[1]
    later = [m for m in sentence.modals if m.start >= end and not m.subordinate]
    if not later or ";" in sentence.text[end - 1 : end + 2]:
        return True
    finite = (*wording["verbs"], *wording.get("plural_verbs", ()), *wording["copulas"])
    conjunction = any_of(wording["joiners"] + wording["contrasts"])
    is_joined = bool(conjunction.match(sentence.text[end:].lstrip(", ")))
    return is_joined and later[0].words.split()[0].lower() in finite


def _takes_infinitive(verb: str, force_words: list[str], wording: Wording) -> bool:
    """Return whether a bare infinitive follows the words of force."""
    if force_words[-1] == wording.get("infinitive_marker"):
        return True
    is_modal = verb in (*wording["verbs"], *wording.get("plural_verbs", ()))
    return is_modal and all(word in wording["positives"] for word in force_words[1:])


def _plain_infinitive(verb: str, action: str, wording: Wording) -> tuple[str, str]:
    """Turn "hat ... zu prüfen" into "muss ... prüfen". The verb is "" if that fails."""
    if verb in wording.get("passive_verbs", ()):
        return (verb if re.search(wording["plain_infinitive"]["pattern"], action) else ""), action
    if verb not in wording.get("plain_infinitive", {}).get("verbs", ()):
        return verb, action
    plain, count = re.subn(wording["plain_infinitive"]["pattern"], r"\1\2", action)
    return wording["plain_infinitive"]["verbs"][verb] if count == 1 else "", plain


def _front_and_subject(
    before: str, provision: Provision, wording: Wording
) -> tuple[str, str] | None:
    """Split the text before the verb. In a verb-second language it is a front or the subject."""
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
        return None  # the comma is not part of a list, so it ends something else
    return front.rstrip(","), subject


# Questions.


def _questions(provision: Provision, parts: Parts, wording: Wording) -> list[Framed]:
    passive = parts.verb in wording.get("passive_verbs", ())
    if provision.modal.restricted or (passive and provision.force != "obligation"):
        return []
    kind = "passive" if passive else provision.force
    found = [*_open_questions(kind, parts, wording)]
    # With a list or an exception, a plain yes or no would be incomplete.
    if not (provision.items or any(e in provision.sentence.text for e in provision.exceptions)):
        found += _yes_no_questions(kind, parts, wording)
    return [each for each in found if _is_well_formed(each.question)]


def _open_questions(kind: str, parts: Parts, wording: Wording) -> Iterator[Framed]:
    """Take one part out of the main clause, and put its question word in front."""
    if kind in _NEGATIVE or any_of(wording["positives"]).search(" ".join(parts.force_words)):
        return
    frame, leaning = wording["open_frames"][kind]
    for question_word, pattern in wording["gaps"].items():
        if not (found := re.search(pattern, parts.action)):
            continue
        before, after = parts.action[: found.start("gap")], parts.action[found.end("gap") :]
        if not after and any_of(wording["fronts"]).match(before):
            continue  # "skal i god tid før ferien drøfte": the gap would include the verb
        if any_of(wording["fronts"]).fullmatch("".join(before.split()[-1:])):
            continue  # "before each shift": the gap would leave its preposition behind
        if "," not in before and not any_of(wording["clause_words"]).search(before):
            action = before.rstrip() + after
            filled = _fill(f"{question_word} {frame}", parts, parts.subject, action, wording)
            yield Framed(*filled, leaning, gap=found["gap"])


def _yes_no_questions(kind: str, parts: Parts, wording: Wording) -> Iterator[Framed]:
    """A negative force must have exactly one negation, which is removed. Others must have none."""
    positives, is_negative = wording["positives"], kind in _NEGATIVE
    negation = any_of(positives)
    main, comma, rest = parts.action.partition(",")
    if len(negation.findall(" ".join([parts.subject, *parts.force_words, main]))) != is_negative:
        return
    if is_negative and any_of(wording["contrasts"]).match(rest.lstrip()):
        return  # "not A, but B" makes no sense without its "not"
    subject, main = (
        negation.sub(lambda word: positives[word[0].lower()], t) for t in (parts.subject, main)
    )
    if is_negative and (changes := wording.get("once_positive")):
        main = any_of(changes).sub(lambda word: changes[word[0].lower()], main)
    action = main.rstrip() + comma + rest
    for frame, opening, canard_opening, leaning in wording["frames"][kind]:
        if action and (subject or frame.split()[1:] == ["{subject}", "{action}"]):
            filled = _fill(frame, parts, subject, action, wording)
            yield Framed(*filled, leaning, opening, canard_opening)


def _predicate_questions(
    provision: Provision, capitals: Capitals, wording: Wording
) -> list[Framed]:
    """Ask about a force that is an adjective: "Smoking is prohibited", "Is smoking allowed?"."""
    sentence, entry = provision.sentence, wording["predicates"].get(provision.force)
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
    start = f"{verb[0].capitalize()} {capitals.within_sentence(subject, wording)}{before}"
    found = (
        Framed(one_line(f"{start}{other}{after}?"), f"{verb[0]} {other}", leaning, opening, canard)
        for other, opening, canard, leaning in entry["asked"]
    )
    return [each for each in found if _is_well_formed(each.question)]


def _fill(frame: str, parts: Parts, subject: str, action: str, wording: Wording) -> tuple[str, str]:
    """Return the question, and the frame's own words."""
    is_plural = parts.verb in wording.get("plural_verbs", ())
    frame = _SINGULAR_OR_PLURAL.sub(r"\2" if is_plural else r"\1", frame)
    question = one_line(frame.format(subject=subject, action=action)) + "?"
    if parts.front and wording.get("verb_second"):
        question = f"{parts.front}: {question}"
    elif parts.front:
        question = f"{parts.front}, {_uncapitalised(question)}"
    return _capitalised(question), one_line(frame.format(subject="", action=""))


def _is_well_formed(question: str) -> bool:
    return (
        question.count("(") == question.count(")")
        and len(question.split()) <= _MAX_QUESTION_WORDS
        and not re.search(r";|[:—–-]\?", question)
    )


# Canards.


def _canard(provision: Provision, lexicon: Lexicon, wording: Wording) -> str | None:
    """Return the quote with one word of force replaced, if the force reader sees the change."""
    sentence, modal = provision.sentence, provision.modal
    changes = wording["changes"][provision.force]
    before = read_forces(sentence.text, lexicon=lexicon, language=sentence.language)
    place = sentence.modals.index(modal)
    for found in any_of(changes).finditer(sentence.text, modal.start, modal.clause[1]):
        old, new = found[0], changes[found[0].lower()]
        new = new.upper() if old.isupper() else _capitalised(new) if old[0].isupper() else new
        text = sentence.text[: found.start()] + new + sentence.text[found.end() :]
        after = read_forces(text, lexicon=lexicon, language=sentence.language)
        # Added words, such as "where possible", weaken a rule and keep its verb.
        if old in new.split() or (after != before and after[:place] == before[:place]):
            return one_line(provision.quote.replace(sentence.text, text, 1))
    return None


def _as_advice(provision: Provision, parts: Parts, wording: Wording) -> str:
    """Return an order's canard. An order has no word of force to replace, so one is added."""
    advice = wording["imperatives"]["advice"][provision.force]
    text = ", ".join(filter(None, [parts.front, f"{advice} {parts.action}"]))
    text = _capitalised(text) + ("" if text.endswith(":") else ".")
    return one_line(provision.quote.replace(provision.sentence.text, text, 1))
