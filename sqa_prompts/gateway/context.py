"""Find the context that a chat request marks as such, and the question that goes with it.

This runs on the event loop for every chat request, so it only searches for marks. A pattern runs
once its cue has been found, and under a time limit.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import regex

from rcd_io.errors import InputError
from rcd_io.text import read_packaged
from sqa_prompts.gateway.housekeeping import is_housekeeping

LONGEST_CONTEXT = 1_000_000  # characters
LONGEST_QUESTION = 2_000  # characters, from the end
_SECONDS = 0.1  # for one pattern on one message
_SAMPLE_LINES = 100
_DEEPEST = 20  # levels of JSON in a tool's result

_FLAGS = regex.IGNORECASE | regex.DOTALL
_LISTS = read_packaged(__file__, "context.yaml")
_PROMPTS = [(each["cues"], regex.compile(each["pattern"], _FLAGS)) for each in _LISTS["prompts"]]
_CUES = {cue for cues, _ in _PROMPTS for cue in cues}
_FORMAT = regex.compile("|".join(_LISTS["formats"]), regex.IGNORECASE)
_QUESTION_TAG = regex.compile(r"<(user_query|question)>([^<]*)</\1>")
_QUESTION_LABEL = regex.compile(r"\A\s*(?:question|query):|\n\s*answer:\s*\Z", regex.IGNORECASE)
_REFINING = regex.compile(r"(?:existing|original) answer", regex.IGNORECASE)
_CODE_LINE = regex.compile(r"""(?m)[{}]|\w_\w|[a-z]\([a-z_"')]| = |^\s*(?://|import |return )""")
_NUMBERED = regex.compile(r'<source id="(\d{1,4})"')
_METADATA = regex.compile(r"<source_id>[^<]*</source_id>|</?source_context>")
_PRINTED = regex.compile(r"""\A\[['"]|page_content=['"]|['"]\)?(?:, ['"]?|\]\Z)""")
_CONTENT_LABEL = regex.compile(r"^Content: ", regex.MULTILINE)


@dataclass(frozen=True)
class Context:
    question: str
    passages: list[str]
    citations: list[str]  # for each passage: "", or "[2]" for <source id="2">
    is_for_a_program: bool  # the reply is JSON or the like, or one step of a chain
    has_sources: bool = False  # the client cuts the reply at "SOURCES:"


class _Found(NamedTuple):
    """What one message holds."""

    passages: list[str]
    question: str | None  # None if the message does not mark one
    rest: str  # the message without its context


def read_pattern(pattern: str) -> regex.Pattern[str]:
    """Compile an operator's pattern, in which a dot also matches a newline."""
    try:
        return regex.compile(pattern, regex.DOTALL)
    except regex.error as error:
        raise InputError(f"the context pattern is not a regular expression: {error}") from None


def find_context(messages: Any, pattern: regex.Pattern[str] | None = None) -> Context | None:
    """Return the context of the last question, or None if the request marks none.

    It is in system messages, the last user message, or the tool results after that. A follow-up
    with none of its own gets that of the latest turn which has some. Raise TimeoutError if a
    pattern takes too long.
    """
    if not isinstance(messages, list) or not all(isinstance(each, dict) for each in messages):
        return None
    asked = [at for at, each in enumerate(messages) if each.get("role") == "user"]
    system = [text_of(each) for each in messages if each.get("role") in ("system", "developer")]
    last = text_of(messages[asked[-1]]) if asked else ""
    if any(map(is_housekeeping, [*system, last])):
        return None
    own = _read_message(last, pattern)
    found = [own, *(_read_message(each, pattern) for each in system)]
    passages = [passage for each in found for passage in each.passages]
    size = 0
    for start, end in reversed([*zip(asked, [*asked[1:], len(messages)], strict=False)]):
        if start != asked[-1]:
            passages += _read_message(text_of(messages[start]), pattern).passages
        results = [text_of(m) for m in messages[start:end] if m.get("role") in ("tool", "function")]
        if (size := size + sum(map(len, results))) > LONGEST_CONTEXT:
            passages += results  # too long to check, and so not worth parsing
        else:
            passages += _read_tool_result(results)
        if passages:
            break
    if not passages:
        return None
    # A chain that refines an answer has the question in an earlier message.
    rest = (
        text_of(messages[asked[-2]])
        if asked[1:] and own.passages and _REFINING.search(own.rest)
        else own.rest
    )
    question = own.question or rest or next((f.question for f in found if f.question), "")
    return Context(
        _QUESTION_LABEL.sub("", question[-LONGEST_QUESTION:]).strip(),
        passages,
        _citations(passages, [last, *system]),
        any(_FORMAT.search(each.rest, timeout=_SECONDS) for each in found),
        any("SOURCES" in each.rest for each in found),
    )


def _citations(passages: list[str], texts: list[str]) -> list[str]:
    """Return the mark that Open WebUI turns into a link to each passage, if it has one."""
    numbers = {}
    for text in texts:
        for start, end in _elements(text, "<source ", "</source>"):
            if tag := _NUMBERED.match(text, text.rfind("<source ", 0, start)):
                numbers[text[start:end].strip()] = f"[{tag[1]}]"
    return [numbers.get(each, "") for each in passages]


def text_of(message: dict[str, Any]) -> str:
    """Return the text of a message or a delta, whose content may be a list of parts."""
    content = message.get("content")
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    parts = (each.get("text") for each in content if isinstance(each, dict))
    return "\n".join(each for each in parts if isinstance(each, str))


def _read_message(text: str, pattern: regex.Pattern[str] | None) -> _Found:
    found = (pattern and _read_matches(text, pattern)) or _read_tags(text) or _read_prompt(text)
    if not found:
        return _Found([], None, text)
    return found._replace(passages=[each.strip() for each in found.passages if each.strip()])


def _read_matches(text: str, pattern: regex.Pattern[str]) -> _Found | None:
    """Take from each match its group `context`, or else its first group, or else all of it."""
    group = pattern.groupindex.get("context") or int(pattern.groups > len(pattern.groupindex))
    if not (matches := [each for each in pattern.finditer(text, timeout=_SECONDS) if each[0]]):
        return None
    before, after = text[: matches[0].start()], text[matches[-1].end() :]
    marked = next(filter(None, (each.groupdict().get("question") for each in matches)), None)
    passages = [each[group] or "" for each in matches]
    return _Found(passages, marked or _question_around(before, after), before + after)


def _read_tags(text: str) -> _Found | None:
    """Read `<source id="1">` elements, or else `<context>` elements."""
    contexts = [*_elements(text, "<context>", "</context>")]
    # A <source> with no id outside a context belongs to some other XML, such as a Maven file.
    sources = [*_elements(text, "<source" if contexts else "<source id=", "</source>")]
    if not (spans := contexts + sources):
        return None
    passages = [_METADATA.sub("", text[start:end]) for start, end in sources or contexts]
    before = text[: text.rfind("<", 0, min(start for start, _ in spans))]
    after = text[max(end for _, end in spans) :].partition(">")[2]
    return _Found(passages, _question_around(before, after), before + after)


def _elements(text: str, opening: str, closing: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each element's text. An opening tag in an instruction is never closed."""
    at = 0
    while (end := text.find(closing, at)) >= 0:
        start = end
        while (start := text.rfind(opening, at, start)) >= 0 and text[start + 7] == "_":
            pass  # <source_id>
        if start >= 0 and (start := text.find(">", start, end)) >= 0:
            yield start + 1, end
        at = end + len(closing)


def _question_around(before: str, after: str) -> str:
    tagged = _QUESTION_TAG.search(after) or _QUESTION_TAG.search(before)
    if tagged:
        return tagged[2]
    return before if not after.strip() or ("?" in before[-200:] and "?" not in after) else after


def _read_prompt(text: str) -> _Found | None:
    """Read the default prompt of a retrieval library."""
    folded = text.encode("ascii", "replace").lower().decode()  # keeps every offset
    places = {cue: at for cue in _CUES if (at := folded.find(cue)) >= 0}
    for cues, pattern in _PROMPTS if places else ():
        starts = [places[cue] for cue in cues if cue in places]
        if starts and (match := pattern.match(text, min(starts), timeout=_SECONDS)):
            start, end = match.span("context")
            context = _as_prose(match["context"])
            return _Found([context], match.groupdict().get("question"), text[:start] + text[end:])
    return None


def _as_prose(text: str) -> str:
    """Remove what libraries add to a passage: a label, or the escapes of a printed Python list."""
    if text.startswith("[") and "\n" not in text:
        text = _PRINTED.sub("\n\n", text).replace("\\n", "\n").replace("\\'", "'")
    return _CONTENT_LABEL.sub("", text)


def _read_tool_result(value: Any, depth: int = 0) -> Iterator[str]:
    """Yield the prose in a tool's result, which is often JSON."""
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{", '"'):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, str):
        tagged = _read_tags(value)
        texts = tagged.passages if tagged else [_as_prose(value)]
        yield from (each.strip() for each in texts if " " in each.strip() and not _is_code(each))
    elif isinstance(value, dict | list) and depth < _DEEPEST:
        for each in value.values() if isinstance(value, dict) else value:
            yield from _read_tool_result(each, depth + 1)


def _is_code(text: str) -> bool:
    """Return whether a tool's result is a program, whose comments are no rules for the reader."""
    lines = [line[:200] for line in text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]
    return len(lines) > 2 and 2 * sum(bool(_CODE_LINE.search(each)) for each in lines) > len(lines)
