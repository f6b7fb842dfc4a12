"""The rules for one request, in the language of docs/guard-rules.md."""

import json
from collections.abc import Iterator
from typing import Any

from sqa_prompts.forces import Lexicon, Provision
from sqa_prompts.forces.passages import Passages
from sqa_prompts.guard.moves import FAR, NEAR, Rule, fits, moves
from sqa_prompts.guard.starts import openings, start_of
from sqa_prompts.guard.words import Words, thinking_marks, words_for
from sqa_prompts.prompts import Method
from sqa_prompts.prompts.method import requested
from sqa_prompts.questions import Reading, read_passages

_FEW = 0.5  # shared words
MOST_PROVISIONS = 40  # the best fitting; more would pass the plugin's limits


def guard_body(
    question: str,
    passages: Passages,
    *,
    method: Method | str | None = None,
    lexicon: Lexicon | None = None,
) -> dict[str, Any]:
    """The `extra_body` that guards an OpenAI client's call; empty if no provision governs."""
    rules = guard_rules(question, passages, method=method, lexicon=lexicon)
    return {"vllm_xargs": {"rcd_guard": rules}} if rules else {}


def guard_rules(
    question: str,
    passages: Passages,
    *,
    method: Method | str | None = None,
    lexicon: Lexicon | None = None,
) -> str | None:
    """The value of `rcd_guard`, or None if no provision governs the question.

    With `method` the response is in that method's labelled lines; without, it is plain text.
    """
    lexicon = lexicon or Lexicon.load()
    method = Method.parse(method) if isinstance(method, str) else method
    return rules_for(question, read_passages(question, passages, lexicon), method, lexicon)


def rules_for(
    question: str, reading: Reading, method: Method | None, lexicon: Lexicon
) -> str | None:
    if (governing := reading.governing) is None:
        return None
    words = words_for(lexicon, reading.language)
    labels = [prefix for prefix, _ in requested(method)] if method else []
    provisions = [each for each, _ in reading.ranked[:MOST_PROVISIONS]]
    later_rules = [*moves(provisions, governing, words, lexicon)]
    if governing.sentence.language == reading.language:
        rules = [*_start(question, reading, governing, words, lexicon, labels), *later_rules]
    else:  # the rule's own words would start the answer in the wrong language
        rules = [{**each, "in": ["start", "thought"]} for each in later_rules if _is_general(each)]
        if not rules:
            return None
    rules = [*_thinking(), *rules]
    if later := [label for label in labels[1:] if fits(label)]:
        rules.append({"in": [FAR], "on": later, "next": NEAR})
    return json.dumps({"version": 1, "rules": rules}, ensure_ascii=False, separators=(",", ":"))


def _thinking() -> Iterator[Rule]:
    marks = thinking_marks()
    opened = [mark + end for mark in marks for end in ("", "\n")]  # by the chat template
    yield {"in": ["start"], "on": opened, "next": "thinking"}
    yield {"in": ["thinking"], "on": [*marks.values()], "next": "thought"}


def _is_general(rule: Rule) -> bool:
    return "from" in rule and rule["in"] == [NEAR]


def _start(
    question: str,
    reading: Reading,
    governing: Provision,
    words: Words,
    lexicon: Lexicon,
    labels: list[str],
) -> Iterator[Rule]:
    # Any model may take these, and one that does not think might begin with "[1]".
    tags = [mark for mark in thinking_marks() if mark.startswith("<")]
    yield {"in": ["start"], "say": tags, "next": "thinking"}
    yield {"in": ["thought"], "say": ["\n\n"], "next": "label" if labels else "open"}
    states, space = ["start", "open"], ""
    if labels:
        yield {"in": ["start", "label"], "say": labels[:1], "next": "open"}
        states, space = ["open"], " "
    if reading.opening and not reading.unsure and words.yes and words.no:
        right, wrong = (words.yes, words.no) if reading.opening == "yes" else (words.no, words.yes)
        yield {"in": states, "from": [space + wrong], "to": space + right}
    first = start_of(governing, question, reading, lexicon)
    leads = openings(reading, words)
    # After a rule, a model can still add that it is not the answer. After a Yes or No it cannot.
    abstentions = words.abstentions
    if leads == [""]:
        abstentions = abstentions[:1] if reading.unsure or reading.shared < _FEW else ()
    if abstentions and words.lead:
        leads.append(f"{words.lead} ")
    rivals = _other_sentences(reading, governing)
    yield {
        "in": states,
        "say": [space + lead + first for lead in leads],
        "next": "rival 0" if rivals else NEAR,
    }
    if abstentions:
        yield {"in": states, "say": [space + each for each in abstentions], "next": FAR}
    yield from _add_rivals(
        [(start_of(each, question, reading, lexicon), each) for each in rivals], len(labels) > 1
    )


def _add_rivals(rivals: list[tuple[str, Provision]], more_lines: bool) -> Iterator[Rule]:
    """Words cannot tell which of these the question means, so the answer gives them all."""
    last = "last rival" if more_lines else NEAR
    for place, (start, provision) in enumerate(rivals):
        state = [f"rival {place}"]
        following = f"rival {place + 1}" if place + 1 < len(rivals) else last
        yield {"in": state, "on": [_ending(start)], "next": following}
        yield {"in": state, "hold": "line", "unless_after": ["."], "to": "."}
        yield {"in": state, "hold": "line", "after": ["."], "to": f" {start}", "next": following}
        if following == "last rival":  # or a small model would copy on, back into the first
            yield {"in": [last], "on": [_ending(provision.quote, 16)], "next": "done"}
            yield {"in": [last], "on": ["\n"], "next": FAR}
            yield {"in": ["done"], "say": ["\n"], "next": FAR}


def _ending(text: str, size: int = 40) -> str:
    return " ".join(text.split()).encode(errors="replace")[-size:].decode(errors="ignore")


def _other_sentences(reading: Reading, governing: Provision) -> list[Provision]:
    """A later part of the same sentence follows by itself."""
    return [
        each
        for each in reading.rivals[:2]
        if each.sentence is not governing.sentence or each.modal.start < governing.modal.start
    ]
