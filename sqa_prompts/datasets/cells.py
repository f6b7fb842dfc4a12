"""Lists and flags, which a table can hold only as text."""

import re
from functools import cache
from typing import Any
from unicodedata import normalize

from rcd_io.cells import unpacked
from rcd_io.errors import InputError
from rcd_io.row import Row, as_typed, fold, is_empty
from sqa_prompts.datasets.words import usual_name, words


def texts(value: Any, what: str) -> list[str]:
    """The texts in a list, in a list written out in a cell, or the one text of a plain cell."""
    value = unpacked(value, what)
    found = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and (text := Row(what, item).text("text")):
            item = text  # as retrievers give them
        if not is_empty(item):
            found.append(as_typed(item, f"{what}: each item"))
    return found


def extra_field(key: str, value: Any, where: str) -> tuple[str, Any]:
    """Another key as it is, but those of the shipped set in one spelling and type."""
    lists = words()
    name, what = _shipped_keys().get(fold(key)), f"{where}: {key!r}"
    if name is None:
        return key.strip(), None if isinstance(value, str) and is_empty(value) else value
    if name in lists["lists"]:
        if isinstance(value := unpacked(value, what), str):
            value = re.split(r"[;\n]|(?<!\d),|,(?!\d)", value)
        return name, texts(value, what)
    if name in lists["ticks"]:
        return name, is_ticked(value)
    if is_empty(value) or is_blank(str(value)):
        return name, False if name in lists["flags"] else None
    if name in lists["labels"]:
        return name, value.strip().lower() if isinstance(value, str) else value
    return name, _share(value, what) if name in lists["numbers"] else truth(value, what)


def is_blank(text: str) -> bool:
    """Whether it is what people and programs write for "nothing"."""
    return text.strip().lower() in ("", *words()["blanks"])


def is_ticked(value: Any) -> bool:
    """People tick with a yes, a cross, their initials or a date."""
    return (
        not (is_empty(value) or is_blank(str(value)))
        and usual_name("truth", str(value)) is not False
    )


def truth(value: Any, what: str) -> bool:
    flag = usual_name("truth", as_typed(value, what))
    if flag is None:
        raise InputError(f"{what} must be true or false (yes or no), not {value!r}")
    return flag


def _share(value: Any, what: str) -> float:
    text = normalize("NFKC", as_typed(value, what)).replace(",", ".")
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise InputError(f"{what} must be a number from 0 to 1, not {value!r}")
    return share


@cache
def _shipped_keys() -> dict[str, str]:
    kinds = ("flags", "ticks", "numbers", "lists", "labels")
    return {fold(name): name for kind in kinds for name in words()[kind]}
