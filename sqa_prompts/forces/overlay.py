"""A user's word lists, checked and laid over those in use."""

import difflib
import re
from collections.abc import Collection, Mapping
from typing import Any

import Stemmer

from rcd_io.errors import InputError
from sqa_prompts.forces.force import FORCES, SENSES, Force
from sqa_prompts.forces.language import ALIASES, CUES, SETTINGS, WORD_ORDERS, Language
from sqa_prompts.forces.tokens import WORD, fold

VERSION = 1
MOST_PHRASES = 5_000
_COMMA = re.compile(r"(?<=\w),(?=\s|$)")
# Sections that other stages read and check for themselves.
SECTIONS = ("answers", "questions", "guard")
_KEYS = (*SECTIONS, *SENSES, *CUES, *SETTINGS, "words", "contractions", "meanings")


def lay_over(languages: Mapping[str, Language], file: Any, name: str) -> dict[str, Language]:
    if not isinstance(file, dict) or not file.keys() - {"version"}:
        raise InputError(f"{name}: expected a language code with its lists under it, as in `en:`")
    if str(file.get("version", VERSION)) != str(VERSION):
        raise InputError(f"{name}: version {file['version']!r} is unknown; this reads {VERSION}")
    merged = dict(languages)
    for key, added in file.items():
        code = _text(key).lower()
        if code == "version":
            continue
        if code in _KEYS or not isinstance(added, dict):
            raise InputError(f"{name}: put `{code}` under a language code, as in `en:`")
        code = ALIASES.get(code, code)
        where = f"{name}, {code}"
        language = Language(
            code, _merge(merged[code].lists if code in merged else {}, added, name, where)
        )
        _check_phrases(language, where)
        if code not in merged and not language["stop"].whole:
            raise InputError(
                f"{where}: a new language needs its commonest words under `words: stop:`, "
                "by which it is recognised"
            )
        merged[code] = language
    return merged


def checked_meanings(meanings: Any, where: str) -> dict[str, Force | None]:
    checked: dict[str, Any] = {}
    for word, force in _mapping(meanings, where).items():
        if force not in (None, "none"):
            _require_known(force, (*FORCES, "none"), where, "force")
        if not (words := WORD.findall(fold(_text(word)))):
            raise InputError(f"{where}: {word!r} is not a word")
        checked[" ".join(words)] = None if force == "none" else force
    return checked


def _merge(
    lists: Mapping[str, Any], added: Mapping[Any, Any], name: str, where: str
) -> dict[str, Any]:
    merged = dict(lists)
    for key, value in added.items():
        _require_known(key, _KEYS, where, "key")
        place = f"{where}.{key}"
        if key in SECTIONS:
            merged[key] = (*merged.get(key, ()), (name, _mapping(value, place)))
        elif key == "meanings":
            merged[key] = merged.get(key, {}) | checked_meanings(value, place)
        elif key == "contractions":
            pairs = _mapping(value, place).items()
            merged[key] = merged.get(key, {}) | {fold(_text(a)): fold(_text(b)) for a, b in pairs}
        elif key == "words":
            merged[key] = dict(merged.get(key, {}))
            for kind, words in _mapping(value, place).items():
                more = [_COMMA.sub("", text) for text in _texts(words, f"{place}.{kind}")]
                merged[key][kind] = " ".join([merged[key].get(kind, ""), *more])
        elif key in SETTINGS:
            if key == "stemmer":
                _require_known(value, Stemmer.algorithms(), place, "stemmer")
            if key == "word_order":
                _require_known(value, WORD_ORDERS, place, "word order")
            if key == "letters":
                value = " ".join([merged.get(key, ""), *_texts(value, place)])
            merged[key] = value
        else:
            phrases = _texts(value, place)
            if key in SENSES or key == "none":
                _withdraw(merged, set(phrases), key)
            merged[key] = [*merged.get(key, ()), *phrases]
    return merged


def _withdraw(lists: dict[str, Any], phrases: set[str], heading: str) -> None:
    """A phrase that is listed again moves to its new heading, and keeps its false friends."""
    new = phrases.difference(*(lists.get(sense, ()) for sense in SENSES))
    added = set(lists.get("added", ()))
    lists["added"] = added - phrases if heading == "none" else added | new
    for other in (*SENSES, "none"):
        lists[other] = [phrase for phrase in lists.get(other, ()) if phrase not in phrases]


def _check_phrases(language: Language, where: str) -> None:
    for key in (*SENSES, *CUES):
        for phrase in language.lists.get(key, ()):
            try:
                language.notation.phrase(phrase)
                if _COMMA.search(phrase):
                    raise ValueError("list phrases one a line, and write a comma as a word apart")
            except ValueError as error:
                raise InputError(f"{where}.{key}: cannot use {phrase[:60]!r}: {error}") from None


def _text(value: Any) -> str:
    # YAML reads a bare `no`, Norway's code and an English word, as false.
    return "no" if value is False else str(value)


def _texts(value: Any, where: str) -> list[str]:
    values = value if isinstance(value, list) else [] if value is None else [value]
    if len(values) > MOST_PHRASES:
        raise InputError(f"{where}: more than {MOST_PHRASES:,} entries")
    for item in values:
        if item is not False and not isinstance(item, str):
            raise InputError(f"{where}: expected words, found {str(item)[:40]}; put them in quotes")
    return [_text(item) for item in values]


def _mapping(value: Any, where: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{where}: expected lines of the form `name: value`")
    return value


def _require_known(value: Any, known: Collection[str], where: str, kind: str) -> None:
    if not isinstance(value, str) or value not in known:
        close = difflib.get_close_matches(str(value)[:40], list(known), 1)
        hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
        raise InputError(f"{where}: unknown {kind} {str(value)[:40]!r}; {hint}")
