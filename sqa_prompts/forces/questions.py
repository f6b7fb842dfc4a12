"""Read the wording of a question: whether it wants a Yes or No, and which force it asks about.

No passage is needed. `relevance` compares a question with provisions.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, get_args

from rcd_io.text import read_packaged
from sqa_prompts.forces.lexicon import Lexicon, language_for
from sqa_prompts.forces.wordlists import merged_section, require_known, texts

Stance = Literal[
    "merely", "optional", "forbidden", "discouraged", "required", "advised", "allowed", "should"
]
STANCES: tuple[Stance, ...] = get_args(Stance)
LONGEST = 2_000  # characters read, from the end, because the question usually comes last

_SENTENCE_END = re.compile(r"(?<=[.?!])\)?\s+(?![a-z\d])|(?<=\?)\s+")
_QUOTED = re.compile(r'["“][^"“”]{0,500}\?["”]')  # a question that the asker only reports
_CLAUSE_END = re.compile(r"[,;:—–]\s+|\s[-—–]\s")


class Cues:
    """The question word lists of one language. `cues[name]` is a compiled pattern."""

    def __init__(self, lists: dict[str, Any]) -> None:
        self.synonyms: list[str] = lists.get("synonyms", [])
        self.wants = [
            (_pattern(kind["asks"]), _pattern(kind["gives"]))
            for kind in lists.get("wants", {}).values()
        ]
        self._lists = lists
        self._patterns: dict[str, re.Pattern[str]] = {}

    def __getitem__(self, name: str) -> re.Pattern[str]:
        if name not in self._patterns:
            self._patterns[name] = _pattern(self._lists.get(name, ()))
        return self._patterns[name]


@lru_cache(maxsize=64)
def cues_for(lexicon: Lexicon, language: str) -> Cues:
    """Return the cues of `questions.yaml`, merged with the user's `questions:` sections."""
    built_in = read_packaged(__file__, "questions.yaml")

    def read(section: Mapping[str, Any], where: str) -> dict[str, list[str]]:
        lists = {}
        for name, value in section.items():
            require_known(name, [key for key in built_in["en"] if key != "wants"], where)
            phrases = [text for text in texts(value, f"{where}.{name}") if text]
            # A user writes plain phrases, and the built-in lists hold regular expressions.
            lists[name] = phrases if name == "synonyms" else [*map(re.escape, phrases)]
        return lists

    own = built_in.get(language, {})
    return Cues(merged_section(language_for(lexicon, language), "questions", own, read))


def _pattern(phrases: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w'])(?:{'|'.join(phrases) or '(?!)'})(?![\w'])", re.IGNORECASE)


@dataclass(frozen=True)
class Wording:
    """The parts of a question."""

    situation: str  # the text around the question, such as "I am new here."
    asking: str  # the question itself, from its first word
    polar: bool  # whether it is a yes/no question
    stance: Stance | None  # the force that it asks about
    matter: str  # `asking` without the words of its stance
    doing: str  # `matter` up to its first condition
    verb: int  # the offset in `doing` at which the stance's words ended


def read_wording(question: str, cues: Cues, actions: str = "") -> Wording:
    """Split a question into its parts.

    `actions` is the text of the rules' actions. A word in it does not count as a stance, such as
    "require" in "May we require a deposit?".
    """
    text = " ".join(question[-LONGEST:].replace("’", "'").split())
    sentences = _SENTENCE_END.split(text)
    asked = [sentence for sentence in sentences if sentence.endswith("?")]
    sentence = (asked or sentences)[-1]
    start, polar = _opening(sentence, cues)
    asking = cues["tails"].sub("", sentence[start:])
    situation = " ".join([*(each for each in sentences if each is not sentence), sentence[:start]])
    # One word cannot answer two questions, or a choice between two things.
    polar = polar and len(asked) <= 1 and not _offers_a_choice(asking, cues)
    stance, end = _stance(asking, cues, actions.lower())
    matter = asking
    for each in STANCES:
        matter = cues[each].sub(" ", matter)
    main = _main_clause(asking, end, cues)
    doing = cues[stance].sub(lambda match: " " * len(match[0]), main) if stance else main
    return Wording(situation, asking, polar, stance, matter, doing, end)


def asks_yes_or_no(question: str, cues: Cues) -> bool:
    """Return whether the text is a single yes/no question, even if it is loosely typed."""
    text = _QUOTED.sub(" ", question[-LONGEST:])
    wording = read_wording(text, cues)
    asking = wording.asking
    if cues["second_question"].search(asking) or len(re.findall(r"\?+", text)) > 1:
        return False
    if wording.polar or _offers_a_choice(asking, cues) or cues["polite"].search(asking):
        return wording.polar
    # "ok to park here?", or a question that follows a statement with no punctuation.
    return (asking.endswith("?") or bool(cues["inverted"].search(asking))) and not cues[
        "wh"
    ].search(asking)


def _offers_a_choice(asking: str, cues: Cues) -> bool:
    """Return whether a question offers alternatives: "mandatory or optional?"."""
    others = (asking[match.end() :] for match in cues["either"].finditer(asking))
    return bool(cues["alternatives"].search(asking)) or any(
        cues[stance].search(" ".join(rest.split()[:3])) for rest in others for stance in STANCES[:6]
    )


def _opening(sentence: str, cues: Cues) -> tuple[int, bool]:
    """Return where the question starts, and whether it is a yes/no question.

    "When it rains, may we paint?" starts at "may".
    """
    starts = [0, *(end.end() for end in _CLAUSE_END.finditer(sentence))]
    for start, end in zip(starts, [*starts[1:], len(sentence)], strict=True):
        while filler := cues["fillers"].match(sentence, start, end):
            start = filler.end() + 1
        if cues["auxiliaries"].match(sentence, start):
            return start, not cues["polite"].match(sentence, start)
        words = sentence[start:end].split()
        # "When it rains" is a condition; "when do we" is a question.
        scene = cues["conditions"].match(sentence, start) and end < len(sentence)
        if scene and not cues["auxiliaries"].search(" ".join(words[1:2])):
            continue
        if cues["wh"].search(" ".join(words[:2])):
            return start, False
    return 0, False


def _stance(asking: str, cues: Cues, actions: str) -> tuple[Stance | None, int]:
    """Return the stance and where its words end. "Can I leave if I have to?" is "allowed"."""
    found = [(stance, match) for stance in STANCES if (match := cues[stance].search(asking))]
    if not found:
        return None, 0
    first = min(match.end() for _, match in found)
    limit = len(_main_clause(asking, first, cues))
    for stance, match in found:
        done = match.end() > first and " " not in match[0] and match[0][:6].lower() in actions
        if match.start() < limit and not done and (len(found) == 1 or not _describes(match, cues)):
            return stance, match.end()
    return None, 0


def _describes(match: re.Match[str], cues: Cues) -> bool:
    """Return whether a stance word is an adjective: "Should I use the recommended oil?"."""
    before = match.string[: match.start()].split()[-1:]
    return bool(before and cues["determiners"].fullmatch(before[0]))


def _main_clause(asking: str, after: int, cues: Cues) -> str:
    """Return the text before the first condition. The "if" of "Is it OK if I" starts none."""
    condition = cues["conditions"].search(asking, after + len(" for us "))
    return asking[: condition.start()] if condition else asking
