"""Tell a reasoning model's answer from its thinking. The marks are in `thinking.yaml`."""

import re
from collections.abc import Iterable

from rcd_io.text import read_packaged

_MARKS = read_packaged(__file__, "thinking.yaml")
_TAGS: dict[str, str] = _MARKS["tags"]
_WORDS: dict[str, str] = _MARKS["words"]
_ANSWERS: dict[str, str] = _MARKS["answers"]
_BRACKETED = [*_TAGS, *_TAGS.values(), *_ANSWERS, *_ANSWERS.values(), *_MARKS["ends"]]
_BEGINNINGS = {mark[:size].lower() for mark in _BRACKETED for size in range(1, len(mark))}
_LONGEST = max(map(len, [*_BRACKETED, *_WORDS]))


def _any_of(marks: Iterable[str]) -> str:
    """Return a pattern for these marks. Servers may put a space between two tokens of a mark."""
    tokens = (filter(None, re.split(r"(<\|\w+\|>)", mark)) for mark in marks)
    pattern = "|".join(" ?".join(map(re.escape, each)) for each in tokens)
    return "(?:" + pattern.replace("think>", r"think(?::\w{1,20})?>") + ")"  # Hunyuan's suffix


_OPENING = re.compile(_any_of(_TAGS), re.IGNORECASE)
_CLOSING = re.compile(_any_of(_TAGS.values()), re.IGNORECASE)
# "analysisThe user asks" is thinking, and "analysis is required" is not.
_OPENING_WORDS = re.compile(rf"\s*{_any_of(_WORDS)}(?!(?<=[a-z])[ a-z,.:;])")
_CLOSING_WORDS = re.compile(_any_of(_WORDS.values()))
_ANSWER_OPENING = re.compile(_any_of(_ANSWERS), re.IGNORECASE)
_ANSWER_CLOSING = re.compile(_any_of(_ANSWERS.values()), re.IGNORECASE)
_END = re.compile(rf"(?:{_any_of(_MARKS['ends'])}\s*){{1,3}}\Z")


def without_thinking(text: str) -> str:
    """Return the answer in `text`, without thinking and marks. Unfinished thinking gives ""."""
    return text[find_answer(text)]


def find_answer(text: str, *, growing: bool = False) -> slice:
    """Return the part of `text` that is the answer. It is empty while the model is thinking.

    With `growing`, more text may follow, and an end that may be the beginning of a mark is left
    out. If the chat template wrote the opening mark, thinking looks like an answer until its
    closing mark comes. The slice's start then moves past that mark.
    """
    start = _end_of_thinking(text)
    opened = _OPENING.search(text, start or 0)
    end = len(text)
    if growing:
        end -= _unfinished_mark(text)
    end = _without_ends(text, start or 0, end)
    if not growing and (last := _last_tagged_answer(text, start or 0, end, bool(opened))):
        return last
    if start is None:
        return slice(len(text), len(text))
    whole = _stripped(text, start, min(opened.start(), end) if opened else end)
    if not (tag := _ANSWER_OPENING.match(text, whole.start, whole.stop)):
        return whole
    if not (closed := _ANSWER_CLOSING.search(text, tag.end(), whole.stop)):
        return _stripped(text, tag.end(), whole.stop)
    # If more follows, the tag is one field of several.
    return _stripped(text, tag.end(), closed.start()) if closed.end() == whole.stop else whole


def before_thinking(text: str) -> str:
    """Return what a response says before it opens its thinking. A reader sees that too."""
    opened = _OPENING.search(text)
    if not opened or _OPENING_WORDS.match(text) or _CLOSING.search(text, 0, opened.start()):
        return ""
    return without_thinking(text[: opened.start()])


def has_thinking(text: str) -> bool:
    """Return whether `text` has a mark of thinking."""
    return bool(_OPENING_WORDS.match(text) or _OPENING.search(text) or _CLOSING.search(text))


def open_thinking(prompt: str) -> tuple[str, str] | None:
    """Return the opening and the closing mark, if a rendered prompt ends by opening thinking."""
    tail = prompt.rstrip()[-2 * _LONGEST :]
    for opening, closing in _TAGS.items():
        if found := re.search(rf"{_any_of([opening])}\Z", tail, re.IGNORECASE):
            suffix = found[0][len(opening) - 1 : -1] if opening.endswith("think>") else ""
            return found[0], closing[:-1] + suffix + closing[-1]
    return next(
        (pair for pair in _WORDS.items() if ":" in pair[0] and tail.endswith(pair[0])), None
    )


def is_part_of_mark(token: str) -> bool:
    """Return whether a special token has to stay in a response, so that its answer is found."""
    return has_thinking(token) or any(token in mark for mark in _BRACKETED)


def _end_of_thinking(text: str) -> int | None:
    """Return the position after the last closing mark, or None if opening words are not closed."""
    start = 0
    if _OPENING_WORDS.match(text):
        if not (closed := _CLOSING_WORDS.search(text) or _CLOSING.search(text)):
            return None
        start = closed.end()
    return max((each.end() for each in _CLOSING.finditer(text, start)), default=start)


def _last_tagged_answer(text: str, start: int, end: int, is_thinking: bool) -> slice | None:
    """Return a tagged answer that ends the text. What stands before it is thinking."""
    closings = [*_ANSWER_CLOSING.finditer(text, start, end)]
    if not closings or closings[-1].end() != end:
        return None
    openings = [*_ANSWER_OPENING.finditer(text, start, closings[-1].start())]
    if not openings:
        return None
    before = text[start : openings[-1].start()].rstrip(" ")
    # Inside a line the tag is quoted, and after another closing tag it is one field of several.
    if is_thinking or (before.endswith("\n") and not before.rstrip().endswith(">")):
        return _stripped(text, openings[-1].end(), closings[-1].start())
    return None


def _unfinished_mark(text: str) -> int:
    """Return how many characters at the end of `text` may be the beginning of a mark."""
    if len(begun := text.lstrip()) < _LONGEST and any(each.startswith(begun) for each in _WORDS):
        return len(text)
    tail = text[-_LONGEST:]
    return next((n for n in range(len(tail), 0, -1) if tail[-n:].lower() in _BEGINNINGS), 0)


def _without_ends(text: str, start: int, end: int) -> int:
    end = _stripped(text, start, end).stop
    found = _END.search(text, max(start, end - 3 * _LONGEST), end)
    return _stripped(text, start, found.start()).stop if found else end


def _stripped(text: str, start: int, end: int) -> slice:
    inner = text[start:end]
    start += len(inner) - len(inner.lstrip())
    return slice(start, start + len(inner.strip()))
