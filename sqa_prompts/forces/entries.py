"""The entries of a user's word lists, checked. `where` names the file and the key."""

import difflib
from collections.abc import Collection, Mapping
from typing import Any

from rcd_io.errors import InputError

MOST_PHRASES = 5_000


def as_word(value: Any) -> str:
    """YAML reads a bare yes or no after a key as a truth value."""
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def texts(value: Any, where: str) -> list[str]:
    values = value if isinstance(value, list) else [] if value is None else [value]
    if len(values) > MOST_PHRASES:
        raise InputError(f"{where}: more than {MOST_PHRASES:,} entries")
    for item in values:
        if not isinstance(item, str | bool):
            raise InputError(f"{where}: expected words, found {str(item)[:40]}; put them in quotes")
    return [as_word(item) for item in values]


def mapping(value: Any, where: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{where}: expected lines of the form `name: value`")
    return value


def require_known(value: Any, known: Collection[str], where: str, kind: str = "key") -> None:
    if not isinstance(value, str) or value not in known:
        close = difflib.get_close_matches(str(value)[:40], list(known), 1)
        hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
        raise InputError(f"{where}: unknown {kind} {str(value)[:40]!r}; {hint}")
