"""Parse and validate the JSON of `rcd_guard`. This needs no tokenizer."""

import json
import marshal
import reprlib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from rcd_io.errors import InputError

VERSION = 1
START = 0  # the number of the state "start"

# The limits. A guard within them fits the GPU's tables with any tokenizer.
JSON_BYTES = 65_536
STATES = 32
RULES = 256
PHRASES = 2_000
ALTERNATIVES = 256  # phrases of `say`
CONTEXT_BYTES = 48  # of one phrase of `on`, `from`, `after` or `unless_after`
MATCHED_BYTES = 32_768  # of all those phrases together
WRITTEN_BYTES = 16_384  # of all `say` and `to` together; a token has at least one byte
STOP_TOKENS = 200  # the request's `stop_token_ids`
END_TOKENS = 256  # those and the model's end tokens
TAIL_BYTES = 2 * CONTEXT_BYTES  # the most text that a rule sees: a context, then a `from` phrase

ANSWER_STATES = 24
EMPHASIS = b"*_`"  # Markdown's marks, which rules for the answer do not see

# Each total's limit, and its limit for the scope "answer", which leaves room for `turns`.
_TOTAL_LIMITS = (
    (PHRASES, 1_700, "phrases"),
    (ALTERNATIVES, 160, 'phrases of "say"'),
    (WRITTEN_BYTES, 14_336, 'bytes of "say" and "to"'),
    (MATCHED_BYTES, 24_576, 'bytes of contexts and "from"'),
)
_ANSWER_RULES = 240
_SHAPE = f'must be {{"version": {VERSION}, "rules": [...]}}, with or without "scope"'
_CONTEXTS = {"after", "unless_after"}
# The required and the optional keys of each kind of rule.
_KEYS = {
    "on": ({"next"}, {"in", *_CONTEXTS}),
    "say": ({"next"}, {"in"}),
    "from": (set(), {"in", "to", "next", *_CONTEXTS}),
    "hold": ({"to"}, {"in", "next", *_CONTEXTS}),
}
# The cache of parsed rules is bounded by its entries and by the bytes in each.
_CACHE_ENTRIES, _CACHE_KEY_LENGTH = 4096, 2048


class Wording(NamedTuple):
    """A rule without its states, so that requests can share it in caches. Phrases are UTF-8."""

    kind: str  # "on", "say" or "from"; for a hold, "end" or "line"
    phrases: tuple[bytes, ...]
    to: bytes
    after: tuple[bytes, ...]
    unless_after: tuple[bytes, ...]


class Rule(NamedTuple):
    wording: Wording
    states: int  # a bit mask of the states in which the rule applies
    next: int | None


@dataclass(frozen=True, eq=False)  # hashed by identity; equal JSON gives the same cached object
class Rules:
    rules: tuple[Rule, ...]
    in_answer: bool = False  # the scope is "answer"

    @cached_property
    def openings(self) -> list[bytes]:
        """The phrases of which the text must start with one, if there are any."""
        first = (rule.wording for rule in self.rules if rule.states >> START & 1)
        return [phrase for wording in first if wording.kind == "say" for phrase in wording.phrases]


class _ParsedRule(NamedTuple):
    """A rule whose states are not numbered yet."""

    wording: Wording
    states: tuple[str, ...]
    next: str | None
    size: tuple[int, int, int, int]  # in the order of _TOTAL_LIMITS


_cache: dict[tuple[bytes, bool], _ParsedRule] = {}


def read_rules(text: Any) -> Rules:
    """Return the rules in the JSON string `text`, or raise an InputError that names the fault."""
    try:
        if not isinstance(text, str):
            raise InputError(f"must be one JSON string, not {reprlib.repr(text)}")
        _check_limit(len(text.encode(errors="replace")), JSON_BYTES, "bytes of JSON")
        return _parse_guard(text)
    except InputError as error:
        raise InputError(f"rcd_guard {error}") from None


@lru_cache(maxsize=256)
def _parse_guard(text: str) -> Rules:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not valid JSON: {error}") from None
    if not isinstance(document, dict) or "version" not in document:
        raise InputError(_SHAPE)
    if type(version := document["version"]) is not int or version != VERSION:
        raise InputError(f"has version {reprlib.repr(version)}; this plugin reads {VERSION}")
    if set(document) - {"scope"} != {"version", "rules"} or not isinstance(document["rules"], list):
        raise InputError(_SHAPE)
    if (scope := document.get("scope")) not in (None, "text", "answer"):
        raise InputError(f'must have the scope "text" or "answer", not {reprlib.repr(scope)}')
    in_answer = scope == "answer"
    _check_limit(len(document["rules"]), _ANSWER_RULES if in_answer else RULES, "rules")
    states, rules, sizes = {"start": START}, [], [(0, 0, 0, 0)]
    for number, rule in enumerate(document["rules"], 1):
        try:
            wording, names, target, size = _parse_rule_cached(rule, in_answer)
        except InputError as error:
            raise InputError(f"rule {number} {error}") from None
        bits = 0
        for name in names:
            bits |= 1 << states.setdefault(name, len(states))
        next_state = states.setdefault(target, len(states)) if target else None
        rules.append(Rule(wording, bits or (1 << STATES) - 1, next_state))
        sizes.append(size)
    _check_limit(len(states), ANSWER_STATES if in_answer else STATES, "states")
    for counts, (limit, lower, what) in zip(zip(*sizes, strict=True), _TOTAL_LIMITS, strict=True):
        _check_limit(sum(counts), lower if in_answer else limit, what)
    return Rules(tuple(rules), in_answer)


def _parse_rule_cached(given: Any, in_answer: bool) -> _ParsedRule:
    """Parse one rule, with a cache: admission delays the engine, and most rules repeat."""
    try:
        # Only a key, and several times faster than `repr`. Later versions vary with identity.
        key = marshal.dumps(given, 2), in_answer
    except ValueError:  # it is nested too deeply
        return _parse_rule(given, in_answer)
    if len(key[0]) > _CACHE_KEY_LENGTH:
        return _parse_rule(given, in_answer)
    if not (parsed := _cache.get(key)):
        if len(_cache) >= _CACHE_ENTRIES:
            _cache.clear()
        parsed = _cache[key] = _parse_rule(given, in_answer)
    return parsed


def _parse_rule(given: Any, in_answer: bool) -> _ParsedRule:
    if not isinstance(given, dict):
        raise InputError(f"must be an object, not {reprlib.repr(given)}")
    rule = {key: value for key, value in given.items() if value is not None}
    kind = _read_kind(rule)
    if kind == "hold" and rule["hold"] not in ("end", "line"):
        raise InputError(f'must hold "end" or "line", not {reprlib.repr(rule["hold"])}')
    wording = Wording(
        rule.get("hold", kind),
        () if kind == "hold" else _read_phrases(rule, kind),
        _encode_phrases("to", (_read_string(rule, "to"),))[0] if "to" in rule else b"",
        _read_phrases(rule, "after") if "after" in rule else (),
        _read_phrases(rule, "unless_after") if "unless_after" in rule else (),
    )
    names, target = (
        _read_strings(rule, "in"),
        _read_string(rule, "next") if "next" in rule else None,
    )
    contexts = wording.after + wording.unless_after + (wording.phrases if kind == "on" else ())
    if in_answer and not all(each.strip(EMPHASIS) for each in contexts):
        raise InputError('looks for nothing but *, _ or `, which the scope "answer" does not see')
    return _ParsedRule(wording, names, target, _size(wording, in_answer))


def _read_kind(rule: dict[str, Any]) -> str:
    """Return the rule's kind, after checking that its keys fit that kind."""
    if len(kinds := rule.keys() & _KEYS) != 1:
        raise InputError('must have exactly one of "on", "say", "from" and "hold"')
    required, optional = _KEYS[kind := kinds.pop()]
    if unknown := rule.keys() - required - optional - {kind}:
        known = ", ".join(sorted(required | optional))
        raise InputError(f'has {reprlib.repr(min(unknown))}, but "{kind}" goes with {known}')
    if missing := required - rule.keys():
        raise InputError(f'needs "{missing.pop()}"')
    if kind == "from" and "next" in rule and "to" not in rule:
        raise InputError('needs "to": a barred phrase is never written, so it has no "next"')
    return kind


def _read_string(rule: dict[str, Any], key: str) -> str:
    if not isinstance(value := rule[key], str) or not value:
        raise InputError(f'needs some text for "{key}", not {reprlib.repr(value)}')
    return value


def _read_strings(rule: dict[str, Any], key: str) -> tuple[str, ...]:
    if key not in rule:
        return ()
    if not isinstance(value := rule[key], list) or set(map(type, value)) - {str} or "" in value:
        raise InputError(f'needs a list of texts for "{key}", none empty: {reprlib.repr(value)}')
    if not value and key not in _CONTEXTS:
        raise InputError(f'would do nothing with an empty "{key}"')
    return tuple(value)


def _read_phrases(rule: dict[str, Any], key: str) -> tuple[bytes, ...]:
    return _encode_phrases(key, _read_strings(rule, key))


def _encode_phrases(key: str, texts: tuple[str, ...]) -> tuple[bytes, ...]:
    try:
        phrases = tuple(map(str.encode, texts))
    except UnicodeEncodeError:
        raise InputError(f'has half a surrogate pair in "{key}"') from None
    if phrases and key not in ("say", "to"):
        longest = max(phrases, key=len)
        if len(longest) > CONTEXT_BYTES:
            what = f'bytes in {reprlib.repr(longest.decode())} of "{key}"'
            _check_limit(len(longest), CONTEXT_BYTES, what)
    return phrases


def _size(wording: Wording, in_answer: bool) -> tuple[int, int, int, int]:
    """Return what a rule adds to each total in _TOTAL_LIMITS."""
    said = wording.phrases if wording.kind == "say" else ()
    written = (wording.to,) if wording.to else said
    matched = () if said else wording.phrases + wording.after + wording.unless_after
    if in_answer and wording.kind == "from":  # it is compiled for emphasised words too
        written, matched = written * 2, matched + wording.phrases
    return len(written + matched), len(said), sum(map(len, written)), sum(map(len, matched))


def _check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"has {count:,} {what}; the limit is {limit:,}")
