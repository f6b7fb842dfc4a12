"""The rule language, read and checked without a tokenizer."""

import json
import reprlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from rcd_io.errors import InputError

# How large a guard may be. Rules within these fit a device's tables, whatever the tokenizer.

JSON_BYTES = 65_536
STATES = 32
RULES = 256
PHRASES = 2_000
ALTERNATIVES = 256  # phrases of `say`
CONTEXT_BYTES = 48  # of one phrase of `on`, `from`, `after` or `unless_after`
MATCHED_BYTES = 32_768  # of all those together
WRITTEN_BYTES = 16_384  # of all `say` and `to` together; a token spells at least one
STOP_TOKENS = 200  # the request's own
END_TOKENS = 256  # those and the model's

TAIL_BYTES = 2 * CONTEXT_BYTES  # all that a rule can see: a context, then a `from` phrase


VERSION = 1
START = 0
_CONTEXTS = {"after", "unless_after"}
# What each kind of rule needs, and what else it may have.
_KEYS = {
    "on": ({"next"}, {"in", *_CONTEXTS}),
    "say": ({"next"}, {"in"}),
    "from": (set(), {"in", "to", "next", *_CONTEXTS}),
    "hold": ({"to"}, {"in", "next", *_CONTEXTS}),
}
_SIZES = (
    (PHRASES, "phrases"),
    (ALTERNATIVES, 'phrases of "say"'),
    (WRITTEN_BYTES, 'bytes of "say" and "to"'),
    (MATCHED_BYTES, 'bytes of contexts and "from"'),
)
_KNOWN_RULES, _KNOWN_LENGTH = 1024, 2048  # characters of each, so that the memo stays small


class Wording(NamedTuple):
    """A rule without its states, which many requests share. Phrases are UTF-8."""

    kind: str  # on, say, from, or what is held: end, line
    phrases: tuple[bytes, ...]
    to: bytes
    after: tuple[bytes, ...]
    unless_after: tuple[bytes, ...]


class Rule(NamedTuple):
    wording: Wording
    states: int  # a bit for each
    next: int | None


@dataclass(frozen=True, eq=False)  # hashed by identity: equal strings give the same object
class Rules:
    rules: tuple[Rule, ...]


class _Checked(NamedTuple):
    """A rule whose states are still names."""

    wording: Wording
    states: tuple[str, ...]
    next: str | None
    size: tuple[int, int, int, int]  # as `_SIZES` lists them


_known: dict[str, _Checked] = {}


def read_rules(text: Any) -> Rules:
    try:
        if not isinstance(text, str):
            raise InputError(f"must be one JSON string, not {reprlib.repr(text)}")
        _limit(len(text.encode(errors="replace")), JSON_BYTES, "bytes of JSON")
        return _read(text)
    except InputError as error:
        raise InputError(f"rcd_guard {error}") from None


@lru_cache(maxsize=256)
def _read(text: str) -> Rules:
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not valid JSON: {error}") from None
    if not isinstance(whole, dict) or "version" not in whole:
        raise InputError(f'must be {{"version": {VERSION}, "rules": [...]}}')
    if type(version := whole["version"]) is not int or version != VERSION:
        raise InputError(f"has version {reprlib.repr(version)}; this plugin reads {VERSION}")
    if set(whole) != {"version", "rules"} or not isinstance(whole["rules"], list):
        raise InputError(f'must be {{"version": {VERSION}, "rules": [...]}}')
    _limit(len(whole["rules"]), RULES, "rules")
    states, rules, sizes = {"start": START}, [], [(0, 0, 0, 0)]
    for number, rule in enumerate(whole["rules"], 1):
        try:
            wording, names, target, size = _recalled(rule)
        except InputError as error:
            raise InputError(f"rule {number} {error}") from None
        bits = 0
        for name in names:
            bits |= 1 << states.setdefault(name, len(states))
        following = states.setdefault(target, len(states)) if target else None
        rules.append(Rule(wording, bits or (1 << STATES) - 1, following))
        sizes.append(size)
    _limit(len(states), STATES, "states")
    for counts, (most, what) in zip(zip(*sizes, strict=True), _SIZES, strict=True):
        _limit(sum(counts), most, what)
    return Rules(tuple(rules))


def _recalled(given: Any) -> _Checked:
    """Admission holds up the engine, and most of a request's rules are another's too."""
    try:
        key = repr(given)
    except RecursionError:
        return _rule(given)
    if len(key) > _KNOWN_LENGTH:
        return _rule(given)
    if not (checked := _known.get(key)):
        if len(_known) >= _KNOWN_RULES:
            _known.clear()
        checked = _known[key] = _rule(given)
    return checked


def _rule(given: Any) -> _Checked:
    if not isinstance(given, dict):
        raise InputError(f"must be an object, not {reprlib.repr(given)}")
    rule = {key: value for key, value in given.items() if value is not None}
    kind = _kind(rule)
    if kind == "hold" and rule["hold"] not in ("end", "line"):
        raise InputError(f'must hold "end" or "line", not {reprlib.repr(rule["hold"])}')
    wording = Wording(
        rule.get("hold", kind),
        () if kind == "hold" else _phrases(kind, _strings(rule, kind)),
        _phrases("to", (_string(rule, "to"),))[0] if "to" in rule else b"",
        _phrases("after", _strings(rule, "after")),
        _phrases("unless_after", _strings(rule, "unless_after")),
    )
    names, target = _strings(rule, "in"), _string(rule, "next") if "next" in rule else None
    return _Checked(wording, names, target, _size(wording))


def _kind(rule: dict[str, Any]) -> str:
    if len(kinds := rule.keys() & _KEYS) != 1:
        raise InputError('must have exactly one of "on", "say", "from" and "hold"')
    needed, optional = _KEYS[kind := kinds.pop()]
    if strangers := rule.keys() - needed - optional - {kind}:
        known = ", ".join(sorted(needed | optional))
        raise InputError(f'has {reprlib.repr(min(strangers))}, but "{kind}" goes with {known}')
    if missing := needed - rule.keys():
        raise InputError(f'needs "{missing.pop()}"')
    if kind == "from" and "next" in rule and "to" not in rule:
        raise InputError('needs "to": a barred phrase is never written, so it has no "next"')
    return kind


def _string(rule: dict[str, Any], key: str) -> str:
    if not isinstance(value := rule[key], str) or not value:
        raise InputError(f'needs some text for "{key}", not {reprlib.repr(value)}')
    return value


def _strings(rule: dict[str, Any], key: str) -> tuple[str, ...]:
    if key not in rule:
        return ()
    if not isinstance(value := rule[key], list) or set(map(type, value)) - {str} or "" in value:
        raise InputError(f'needs a list of texts for "{key}", none empty: {reprlib.repr(value)}')
    if not value and key not in _CONTEXTS:
        raise InputError(f'would do nothing with an empty "{key}"')
    return tuple(value)


def _phrases(key: str, texts: tuple[str, ...]) -> tuple[bytes, ...]:
    try:
        phrases = tuple(map(str.encode, texts))
    except UnicodeEncodeError:
        raise InputError(f'has half a surrogate pair in "{key}"') from None
    if phrases and key not in ("say", "to"):
        longest = max(phrases, key=len)
        if len(longest) > CONTEXT_BYTES:
            what = f'bytes in {reprlib.repr(longest.decode())} of "{key}"'
            _limit(len(longest), CONTEXT_BYTES, what)
    return phrases


def _size(wording: Wording) -> tuple[int, int, int, int]:
    said = wording.phrases if wording.kind == "say" else ()
    written = (wording.to,) if wording.to else said
    matched = () if said else wording.phrases + wording.after + wording.unless_after
    return len(written + matched), len(said), sum(map(len, written)), sum(map(len, matched))


def _limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(f"has {count:,} {what}; the limit is {most:,}")
