"""Write the value of `rcd_guard` for one request. docs/guard.md describes its format.

The rules first make the answer start with the decision and the provision's own words. After that
they move probability from words of the wrong force ("should") to those of the right one ("must").
Their scope is "answer", so the plugin keeps them out of thinking and tool calls.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from rcd_io.errors import InputError
from sqa_prompts.answers.openings import (
    Decision,
    Move,
    Words,
    opening_for,
    start_of,
    words_for,
)
from sqa_prompts.forces import Force, Lexicon, Provision
from sqa_prompts.forces.force import Passages
from sqa_prompts.forces.relevance import read_passages
from sqa_prompts.prompts import Method
from sqa_prompts.prompts.method import requested

Rule = dict[str, Any]

# While a clause restates a provision, the state is that provision's force. The other states:
NEAR = "near"  # elsewhere in the answer's first paragraph
FAR = "far"  # further on, where a model adds advice of its own

MOST_CONTEXTS = 24
_WORD = re.compile(r"[^\W\d_]{3,20}")
_CLAUSE_ENDS = [".", ",", ";", ":"]
_LONGEST_PHRASE = 48  # bytes: the plugin's limit for a phrase that it watches for
FREE = "free"  # the state after a refusal or a warning, in which no rule applies
MOST_PROVISIONS = 40  # more would pass the plugin's limits
_MOST_STARTS = 4
_CLOSE = 0.75  # a provision with this share of the best one's score is offered as a start too


def guard_body(
    question: str,
    passages: Passages,
    *,
    decision: Decision | None = None,
    method: Method | str | None = None,
    lexicon: Lexicon | None = None,
) -> dict[str, Any]:
    """Return the `extra_body` that guards an OpenAI client's call. See `guard_rules`."""
    rules = guard_rules(question, passages, decision=decision, method=method, lexicon=lexicon)
    return {"vllm_xargs": {"rcd_guard": rules}} if rules else {}


def guard_rules(
    question: str,
    passages: Passages,
    *,
    decision: Decision | None = None,
    method: Method | str | None = None,
    lexicon: Lexicon | None = None,
) -> str | None:
    """Return the value of `rcd_guard`, or None if the passages state no rule on the question.

    The answer opens with the caller's `decision`; without one it has no Yes or No. The model then
    chooses which of the nearest provisions to restate, or refuses, or warns.
    With `method` the response is in that method's labelled lines; without, it is plain text.
    """
    if decision not in (None, *get_args(Decision)):
        raise InputError(f"decision must be yes, no or depends, not {decision!r}")
    lexicon = lexicon or Lexicon.load()
    method = Method.parse(method) if isinstance(method, str) else method
    reading = read_passages(question, passages, lexicon)
    if reading.governing is None:
        return None
    provisions = [each for each, _ in reading.ranked]
    close = [each for each, fit in reading.ranked if fit >= _CLOSE * reading.ranked[0][1]]
    starts = [
        opening_for(decision, question, each.force, reading.language, lexicon)
        + start_of(each, provisions, question, lexicon)
        for each in close[:_MOST_STARTS]
        # A rule's own words would start the answer in the wrong language.
        if each.sentence.language == reading.language
    ]
    if not starts:
        opening = opening_for(decision, question, None, reading.language, lexicon).strip()
        starts = [opening or words_for(lexicon, reading.language).lead or ""]
    return write_rules(
        starts,
        provisions,
        reading.language,
        method,
        lexicon,
        may_decline=True,
        decided=decision is not None,
    )


def write_rules(
    starts: Sequence[str],
    provisions: Sequence[Provision],
    language: str,
    method: Method | None,
    lexicon: Lexicon,
    *,
    may_decline: bool = False,
    decided: bool = False,
) -> str | None:
    """Return rules that begin an answer with one of `starts`, and then keep the provisions' force.

    The first provision is the one that the answer is taken to be about until it names another.
    With `may_decline` the model may refuse or warn instead, and unless `decided`, it may abstain.
    """
    words = words_for(lexicon, language)
    labels = [prefix for prefix, _ in requested(method)] if method else []
    provisions = provisions[:MOST_PROVISIONS]
    later = [*_force_rules(provisions, provisions[0], words, lexicon)] if provisions else []
    if starts := [each for each in dict.fromkeys(starts) if each]:
        rules = [*start_rules(starts, words, labels, may_decline, decided), *later]
    elif not (rules := [{**r, "in": ["start"]} for r in later if _is_general(r)]):
        return None
    if later_labels := [label for label in labels[1:] if _fits(label)]:
        rules.append({"in": [FAR], "on": later_labels, "next": NEAR})
    return encode_rules(rules, words)


def encode_rules(rules: list[Rule], words: Words) -> str:
    """Return `rules` as JSON, after one that ends all moves once the model warns."""
    moving = [*dict.fromkeys(state for rule in rules if "from" in rule for state in rule["in"])]
    if words.warnings and moving:
        rules = [
            {"in": moving, "on": [f" {each}" for each in words.warnings], "next": FREE},
            *rules,
        ]
    guard = {"version": 1, "scope": "answer", "rules": rules}
    return json.dumps(guard, ensure_ascii=False, separators=(",", ":"))


def _is_general(rule: Rule) -> bool:
    return "from" in rule and rule["in"] == [NEAR]


def start_rules(
    starts: list[str], words: Words, labels: list[str], may_decline: bool, decided: bool
) -> Iterator[Rule]:
    """Yield the rules that allow only these starts, and refusals if `may_decline`."""
    states, space = ["start"], ""
    if labels:
        yield {"in": states, "say": labels[:1], "next": "open"}
        states, space = ["open"], " "
    exits = [*(() if decided else words.abstentions), *words.refusals] if may_decline else []
    if exits:
        lead = None if decided else words.lead  # a decision is not the passage's words
        # Blocking "Yes" or "You" must not leave a refusal as the likeliest start, so their
        # probability moves to the rule. The plugin can move it only to a common word, like `lead`.
        target = (lead or starts[0]).split()[0]
        firsts = {re.split(r"\W", each)[0] for each in (*starts, *exits)}
        usual = [words.yes, words.no, words.lead and words.lead.split()[0], *words.openers]
        # Only a whole token can be moved, and tokenizers split "Nein" after its second letter.
        if words.no and not any(each.startswith(words.no[:2]) for each in (*firsts, target)):
            usual = [*dict.fromkeys([*usual, words.no[:2]])]
        # The token "C" of "Cotton" would have to go on as "Caution".
        initials = {each[0] for each in exits if " " not in each}
        initials -= {each[0] for each in (*starts, target, *(n for n in exits if " " in n))}
        usual = [*dict.fromkeys([*usual, *sorted(initials)])]
        if taken := [space + each for each in usual if each and each not in {*firsts, target}]:
            yield {"in": states, "from": taken, "to": space + target}
        if lead:
            starts = [*starts, *(f"{lead} {each}" for each in starts if each != lead)]
    yield {"in": states, "say": [space + each for each in starts], "next": NEAR}
    if exits:
        yield {"in": states, "say": [space + each for each in exits], "next": FREE}


def _fits(phrase: str) -> bool:
    return len(phrase.encode()) <= _LONGEST_PHRASE


def _force_rules(
    provisions: Sequence[Provision], governing: Provision, words: Words, lexicon: Lexicon
) -> Iterator[Rule]:
    """Yield the rules that keep the force after the answer has started."""
    source = " ".join(" ".join(dict.fromkeys(each.quote for each in provisions)).lower().split())
    subjects = subject_cues(provisions, lexicon)
    if words.summaries:
        subjects.setdefault(governing.force, []).extend(f" {each}" for each in words.summaries)
    capitals = any(each.modal.words.isupper() for each in provisions)
    for force, cues in subjects.items():
        yield {"in": [NEAR, FAR, *subjects], "on": cues, "next": force}
        for move in words.moves_toward(force):
            yield from move_rule(move, force, source, capitals)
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
            yield from move_rule(move.model_copy(update={"words": wrong}), NEAR, source, capitals)


def _affirmed(provisions: Sequence[Provision], source: str, words: Words) -> list[str]:
    """Return each modal with the word before it, if the source never negates that phrase."""
    said = (each.sentence.text[: each.modal.end].lower().split()[-2:] for each in provisions)
    ends = dict.fromkeys(" ".join(last) for last in said if len(last) == 2)
    return [
        end
        for end in ends
        if words.negations
        and _fits(end)
        and not any(f"{end} {word}" in source for word in words.negations)
    ][:MOST_CONTEXTS]


def subject_cues(provisions: Sequence[Provision], lexicon: Lexicon) -> dict[Force, list[str]]:
    """Return the last word of each subject, unless a provision of another force has it too."""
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


def move_rule(move: Move, state: str, source: str, capitals: bool) -> Iterator[Rule]:
    """Yield the rule for one move. It skips contexts found in the source, to keep quotes whole."""
    pattern = rf"(?<!\S)((?:\S{{1,20}} )?\S{{1,20}}) (?:{'|'.join(map(re.escape, move.words))})\b"
    quoted = [each for each in dict.fromkeys(re.findall(pattern, source)) if _fits(each)]
    if len(quoted) > MOST_CONTEXTS:
        return
    rule: Rule = {"in": [state], "from": [f" {word}" for word in move.words]}
    if capitals:
        rule["from"] += [word.upper() for word in rule["from"] if word.strip().isalpha()]
    if move.to:
        rule["to"] = f" {move.to}"
    if move.after:
        rule["after"] = [*map(as_context, move.after)]
    if unless := [*map(as_context, move.unless_after), *(_last_sentence(each) for each in quoted)]:
        rule["unless_after"] = unless
    yield rule


def as_context(phrase: str) -> str:
    """Put a space before a whole word, but not before punctuation or an ending like "n't"."""
    return f" {phrase}" if phrase[0].isalpha() and not phrase.startswith("n'") else phrase


def _last_sentence(context: str) -> str:
    return re.split(r"[.:;] ", context)[-1]
