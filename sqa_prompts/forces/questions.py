"""What a question's own words say, before any passage is looked at."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, get_args

from rcd_io.text import read_yaml
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.language import require_known, texts
from sqa_prompts.forces.lexicon import language_for

# The lists of `questions.yaml` and of a company's `questions:` sections, as patterns.


class Cues:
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
    lists = dict(_built_in().get(language, {}))
    known = [name for name in _built_in()["en"] if name != "wants"]
    for file, section in language_for(lexicon, language).sections("questions"):
        for name, value in section.items():
            where = f"{file}, {language}.questions"
            require_known(name, known, where)
            phrases = [text for text in texts(value, f"{where}.{name}") if text]
            added = phrases if name == "synonyms" else map(re.escape, phrases)
            lists[name] = [*lists.get(name, ()), *added]
    return Cues(lists)


@cache
def _built_in() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("questions.yaml"))


def _pattern(phrases: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w'])(?:{'|'.join(phrases) or '(?!)'})(?![\w'])", re.IGNORECASE)


Stance = Literal[
    "merely", "optional", "forbidden", "discouraged", "required", "advised", "allowed", "should"
]
STANCES: tuple[Stance, ...] = get_args(Stance)
LONGEST = 2_000  # characters read, from the end, which is where people ask

_SENTENCE_END = re.compile(r"(?<=[.?!])\)?\s+(?![a-z\d])|(?<=\?)\s+")
_QUOTED = re.compile(r'["“][^"“”]{0,500}\?["”]')  # a question that the asker only reports
_CLAUSE_END = re.compile(r"[,;:—–]\s+|\s[-—–]\s")


@dataclass(frozen=True)
class Wording:
    situation: str  # what is told around the question
    asking: str  # from the word that opens it
    polar: bool
    stance: Stance | None
    matter: str  # `asking` without the words of its stance
    doing: str  # `matter` up to its first condition
    verb: int  # where in `doing` the stance stood


def read_wording(question: str, cues: Cues, actions: str = "") -> Wording:
    """In "May we require a deposit?", "require" is no stance if the rules' `actions` hold it."""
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
    """Whether the text has the form of a single yes/no question, however loosely it is typed."""
    text = _QUOTED.sub(" ", question[-LONGEST:])
    wording = read_wording(text, cues)
    asking = wording.asking
    if cues["second_question"].search(asking) or len(re.findall(r"\?+", text)) > 1:
        return False
    if wording.polar or _offers_a_choice(asking, cues) or cues["polite"].search(asking):
        return wording.polar
    # "ok to park here?", or a question that runs on from what was told before it.
    return (asking.endswith("?") or bool(cues["inverted"].search(asking))) and not cues[
        "wh"
    ].search(asking)


def _offers_a_choice(asking: str, cues: Cues) -> bool:
    """As in "mandatory or optional?"."""
    others = (asking[match.end() :] for match in cues["either"].finditer(asking))
    return bool(cues["alternatives"].search(asking)) or any(
        cues[stance].search(" ".join(rest.split()[:3])) for rest in others for stance in STANCES[:6]
    )


def _opening(sentence: str, cues: Cues) -> tuple[int, bool]:
    """Where the first clause that asks begins: "When it rains, may we paint?" asks at "may"."""
    starts = [0, *(end.end() for end in _CLAUSE_END.finditer(sentence))]
    for start, end in zip(starts, [*starts[1:], len(sentence)], strict=True):
        while filler := cues["fillers"].match(sentence, start, end):
            start = filler.end() + 1
        if cues["auxiliaries"].match(sentence, start):
            return start, not cues["polite"].match(sentence, start)
        words = sentence[start:end].split()
        # "When it rains" sets a scene; "when do we" asks.
        scene = cues["conditions"].match(sentence, start) and end < len(sentence)
        if scene and not cues["auxiliaries"].search(" ".join(words[1:2])):
            continue
        if cues["wh"].search(" ".join(words[:2])):
            return start, False
    return 0, False


def _stance(asking: str, cues: Cues, actions: str) -> tuple[Stance | None, int]:
    """The stance, and where its words end. "Can I leave if I have to?" asks what is allowed."""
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
    """As in "Should I use the recommended oil?"."""
    before = match.string[: match.start()].split()[-1:]
    return bool(before and cues["determiners"].fullmatch(before[0]))


def _main_clause(asking: str, after: int, cues: Cues) -> str:
    """A condition right after the stance is none: "Is it OK if I…"."""
    condition = cues["conditions"].search(asking, after + len(" for us "))
    return asking[: condition.start()] if condition else asking
