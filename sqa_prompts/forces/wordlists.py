"""Validate a user's `--words` file, and merge it with the built-in word lists.

`lay_over` merges the lists that the force reader uses. It stores the four `SECTIONS` unread, and
the module that owns each one merges it with `merged_section`. A `where` argument names the file and
the key for error messages.
"""

import difflib
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

import Stemmer

from rcd_io.errors import InputError
from rcd_io.text import require_version
from sqa_prompts.forces.force import FORCES, SENSES, Force
from sqa_prompts.forces.language import ALIASES, CUES, Language
from sqa_prompts.forces.phrases import WORD, fold

VERSION = 1
MOST_PHRASES = 5_000  # in one list
SECTIONS = ("answers", "questions", "quantities", "guard")
SETTINGS = ("stemmer", "letters", "word_order", "compounds")
WORD_ORDERS = ("subject_first", "verb_second", "verb_last")
KEYS = (*SECTIONS, *SENSES, *CUES, *SETTINGS, "words", "contractions", "meanings")

_COMMA = re.compile(r"(?<=\w),(?=\s|$)")


def lay_over(languages: Mapping[str, Language], file: Any, name: str) -> dict[str, Language]:
    """Return `languages` with the content of the words file `name` merged into them."""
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
        for heading in (*SENSES, *CUES):
            for phrase in language.lists.get(heading, ()):
                _require_phrase(phrase, language, f"{where}.{heading}")
        if code not in merged and not language["stop"].whole:
            raise InputError(
                f"{where}: a new language needs its commonest words under `words: stop:`, "
                "by which it is recognised"
            )
        merged[code] = language
    return merged


def checked_meanings(meanings: Any, where: str) -> dict[str, Force | None]:
    """Return a validated mapping from words to a force, or to None for no force."""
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
            merged[key] = merged.get(key, {}) | {fold(str(a)): fold(_as_word(b)) for a, b in pairs}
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
                _remove_from_headings(merged, set(phrases), key)
            merged[key] = [*merged.get(key, ()), *phrases]
    return merged


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _remove_from_headings(lists: dict[str, Any], phrases: set[str], heading: str) -> None:
    """Remove phrases from their old headings, so that listing them again moves them.

    Only new phrases count as `added`, so the list `none` still applies to a moved one.
    """
    new = phrases.difference(*(lists.get(sense, ()) for sense in SENSES))
    added = set(lists.get("added", ()))
    lists["added"] = added - phrases if heading == "none" else added | new
    for other in (*SENSES, "none"):
        lists[other] = [phrase for phrase in lists.get(other, ()) if phrase not in phrases]


# Sections that other modules own.


def merged_section(
    language: Language,
    name: str,
    built_in: Mapping[str, Any],
    read: Callable[[Mapping[str, Any], str], Mapping[str, Any]],
) -> dict[str, Any]:
    """Return `built_in` with each user section called `name` merged into it.

    `read(section, where)` validates a section and returns it in the form of `built_in`. Mappings
    are merged by key, a user's list goes before the built-in one, and other values are replaced.
    """
    merged = dict(built_in)
    for file, section in language.sections(name):
        merged = _deep_merge(merged, read(section, f"{file}, {language.code}.{name}"))
    return merged


def _deep_merge(under: Any, over: Any) -> Any:
    if isinstance(under, dict):
        return under | {key: _deep_merge(under.get(key), value) for key, value in over.items()}
    return [*over, *under] if isinstance(under, list) else over


def phrase_list(value: Any, language: Language, where: str) -> list[str]:
    """Return the validated phrases of a YAML list, or of a text with commas between them."""
    parts = (part.strip() for text in texts(value, where) for part in text.split(","))
    if len(phrases := [fold(part) for part in parts if part]) > MOST_PHRASES:
        raise InputError(f"{where}: more than {MOST_PHRASES:,} entries")
    for phrase in phrases:
        if not language.is_one_word(phrase):
            _require_phrase(phrase, language, where)
    return phrases


def _require_phrase(phrase: str, language: Language, where: str) -> None:
    try:
        language.notation.phrase(phrase)
        if _COMMA.search(phrase):
            raise ValueError("list phrases one a line, and put spaces around a comma to match it")
    except ValueError as error:
        raise InputError(f"{where}: cannot use {phrase[:60]!r}: {error}") from None


# Validating values.


def _as_word(value: Any) -> str:
    """Return a value as text. YAML reads a bare yes or no after a key as a boolean."""
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def texts(value: Any, where: str) -> list[str]:
    """Return a YAML value, which is one text or a list of texts, as a list."""
    values = value if isinstance(value, list) else [] if value is None else [value]
    if len(values) > MOST_PHRASES:
        raise InputError(f"{where}: more than {MOST_PHRASES:,} entries")
    for item in values:
        if not isinstance(item, str | bool):
            raise InputError(f"{where}: expected words, found {str(item)[:40]}; put them in quotes")
    return [_as_word(item) for item in values]


def mapping(value: Any, where: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{where}: expected lines of the form `name: value`")
    return value


def require_known(value: Any, known: Collection[str], where: str, kind: str = "key") -> None:
    if not isinstance(value, str) or value not in known:
        close = difflib.get_close_matches(str(value)[:40], list(known), 1)
        hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
        raise InputError(f"{where}: unknown {kind} {str(value)[:40]!r}; {hint}")
