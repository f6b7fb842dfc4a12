"""Rules that keep the force through the rest of an answer, once it has been started."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from sqa_prompts.forces import Force, Lexicon, Provision
from sqa_prompts.guard.words import Move, Words

Rule = dict[str, Any]

# The states: a force's name while a clause restates a provision that has it, and these two.
NEAR = "near"  # elsewhere in the answer's first paragraph
FAR = "far"  # further on, where a model adds advice of its own

MOST_CONTEXTS = 24
_WORD = re.compile(r"[^\W\d_]{3,20}")
_CLAUSE_ENDS = [".", ",", ";", ":"]
_LONGEST_PHRASE = 48  # bytes: the plugin's limit for a phrase that it watches for


def fits(phrase: str) -> bool:
    return len(phrase.encode()) <= _LONGEST_PHRASE


def moves(
    provisions: Sequence[Provision], governing: Provision, words: Words, lexicon: Lexicon
) -> Iterator[Rule]:
    source = " ".join(" ".join(dict.fromkeys(each.quote for each in provisions)).lower().split())
    subjects = _subjects(provisions, lexicon)
    if words.summaries:
        subjects.setdefault(governing.force, []).extend(f" {each}" for each in words.summaries)
    capitals = any(each.modal.words.isupper() for each in provisions)
    for force, cues in subjects.items():
        yield {"in": [NEAR, FAR, *subjects], "on": cues, "next": force}
        for move in words.moves_toward(force):
            yield from _rule(move, force, source, capitals)
    if subjects:
        yield {"in": [*subjects], "on": _CLAUSE_ENDS, "next": NEAR}
    yield {"in": [NEAR, *subjects], "on": ["\n"], "next": FAR}
    if affirmed := _affirmed(provisions, source, words):
        negations = [f" {word}" for word in words.negations]
        yield {"in": [NEAR, FAR, *subjects], "from": negations, "after": affirmed}
    # With no subject to go by, a word is wrong only if it is wrong for every provision.
    right = [
        {word for move in words.moves_toward(force) for word in move.words}
        for force in {each.force for each in provisions} - {"possibility"}
    ]
    for move in words.moves_toward(governing.force):
        if wrong := [word for word in move.words if all(word in each for each in right)]:
            yield from _rule(move.model_copy(update={"words": wrong}), NEAR, source, capitals)


def _affirmed(provisions: Sequence[Provision], source: str, words: Words) -> list[str]:
    """Each modal with the word before it, where the source never goes on with a negation."""
    said = (each.sentence.text[: each.modal.end].lower().split()[-2:] for each in provisions)
    ends = dict.fromkeys(" ".join(last) for last in said if len(last) == 2)
    return [
        end
        for end in ends
        if words.negations
        and fits(end)
        and not any(f"{end} {word}" in source for word in words.negations)
    ][:MOST_CONTEXTS]


def _subjects(provisions: Sequence[Provision], lexicon: Lexicon) -> dict[Force, list[str]]:
    """The last word of each subject, where no provision of another force has that word."""
    terms = [set(lexicon.terms(_own(each), each.sentence.language)) for each in provisions]
    found: dict[Force, list[str]] = {}
    for provision in provisions:
        last = _WORD.findall(provision.subject.lower())[-1:]
        term = set(lexicon.terms(" ".join(last), provision.sentence.language))
        others = (
            own
            for each, own in zip(provisions, terms, strict=True)
            if each.force != provision.force
        )
        if term and provision.force != "possibility" and not any(term & own for own in others):
            found.setdefault(provision.force, []).append(f" {last[0]}")
    return {force: [*dict.fromkeys(cues)][:MOST_CONTEXTS] for force, cues in found.items()}


def _own(provision: Provision) -> str:
    return " ".join([provision.subject, provision.antecedent, provision.action])


def _rule(move: Move, state: str, source: str, capitals: bool) -> Iterator[Rule]:
    """A word is left alone after the two that the source has before it, so quotes stay whole."""
    pattern = rf"(?<!\S)((?:\S{{1,20}} )?\S{{1,20}}) (?:{'|'.join(map(re.escape, move.words))})\b"
    quoted = [each for each in dict.fromkeys(re.findall(pattern, source)) if fits(each)]
    if len(quoted) > MOST_CONTEXTS:
        return
    rule: Rule = {"in": [state], "from": [f" {word}" for word in move.words]}
    if capitals:
        rule["from"] += [word.upper() for word in rule["from"] if word.strip().isalpha()]
    if move.to:
        rule["to"] = f" {move.to}"
    if move.after:
        rule["after"] = [*map(_as_context, move.after)]
    if unless := [*map(_as_context, move.unless_after), *(_last_sentence(each) for each in quoted)]:
        rule["unless_after"] = unless
    yield rule


def _as_context(phrase: str) -> str:
    """A whole word, unless it is an ending such as "n't" or a mark."""
    return f" {phrase}" if phrase[0].isalpha() and not phrase.startswith("n'") else phrase


def _last_sentence(context: str) -> str:
    return re.split(r"[.:;] ", context)[-1]
