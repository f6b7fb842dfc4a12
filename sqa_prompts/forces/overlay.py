"""A user's word lists, checked and laid over those in use."""

import re
from collections.abc import Mapping
from typing import Any

import Stemmer

from rcd_io.errors import InputError
from rcd_io.text import require_version
from sqa_prompts.forces.entries import as_word, mapping, require_known, texts
from sqa_prompts.forces.force import FORCES, SENSES, Force
from sqa_prompts.forces.language import ALIASES, CUES, SETTINGS, WORD_ORDERS, Language
from sqa_prompts.forces.tokens import WORD, fold

VERSION = 1
_COMMA = re.compile(r"(?<=\w),(?=\s|$)")
# Sections that other stages read and check for themselves.
SECTIONS = ("answers", "questions", "quantities", "guard")
KEYS = (*SECTIONS, *SENSES, *CUES, *SETTINGS, "words", "contractions", "meanings")


def lay_over(languages: Mapping[str, Language], file: Any, name: str) -> dict[str, Language]:
    if not isinstance(file, dict) or not file.keys() - {"version"}:
        raise InputError(f"{name}: expected a language code with its lists under it, as in `en:`")
    require_version(file.get("version", VERSION), VERSION, name)
    merged = dict(languages)
    for key, added in file.items():
        code = str(key).lower()
        if code == "version":
            continue
        if code in KEYS or not isinstance(added, dict):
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
    for word, force in mapping(meanings, where).items():
        force = _lower(force)
        if force not in (None, "none"):
            require_known(force, (*FORCES, "none"), where, "force")
        if not (words := WORD.findall(fold(str(word)))):
            raise InputError(f"{where}: {word!r} is not a word")
        checked[" ".join(words)] = None if force == "none" else force
    return checked


def _merge(
    lists: Mapping[str, Any], added: Mapping[Any, Any], name: str, where: str
) -> dict[str, Any]:
    merged = dict(lists)
    for key, value in added.items():
        require_known(key, KEYS, where, "key")
        place = f"{where}.{key}"
        if key in SECTIONS:
            merged[key] = (*merged.get(key, ()), (name, mapping(value, place)))
        elif key == "meanings":
            merged[key] = merged.get(key, {}) | checked_meanings(value, place)
        elif key == "contractions":
            pairs = mapping(value, place).items()
            merged[key] = merged.get(key, {}) | {fold(str(a)): fold(as_word(b)) for a, b in pairs}
        elif key == "words":
            merged[key] = dict(merged.get(key, {}))
            for kind, words in mapping(value, place).items():
                more = [_COMMA.sub("", text) for text in texts(words, f"{place}.{kind}")]
                merged[key][kind] = " ".join([merged[key].get(kind, ""), *more])
        elif key in SETTINGS:
            value = _lower(value)
            if key == "stemmer":
                require_known(value, Stemmer.algorithms(), place, "stemmer")
            if key == "word_order":
                require_known(value, WORD_ORDERS, place, "word order")
            if key == "letters":
                value = " ".join([merged.get(key, ""), *texts(value, place)])
            merged[key] = value
        else:
            phrases = texts(value, place)
            if key in SENSES or key == "none":
                _withdraw(merged, set(phrases), key)
            merged[key] = [*merged.get(key, ()), *phrases]
    return merged


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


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
