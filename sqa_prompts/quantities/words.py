"""The word lists for amounts: the built-in ones, and a company's `quantities:` sections."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from rcd_io.errors import InputError
from rcd_io.text import read_yaml
from sqa_prompts.forces.entries import mapping, require_known
from sqa_prompts.forces.language import Language
from sqa_prompts.forces.scanner import Listed, Scanner, phrases_in
from sqa_prompts.forces.tokens import fold

SECTION = "quantities"
_BY_NAME = ("amounts", "units", "scales")
_AMOUNT = re.compile(r"\d+(\.\d+)? \S+")


class QuantityWords(Scanner):
    def __init__(self, language: Language) -> None:
        self.numbers: dict[str, float] = {}
        self.decimal = ","
        lists: list[Listed] = []
        own = ("built-in words", _built_in(language.code))
        for file, section in (own, *language.sections(SECTION)):
            where = f"{file}, {language.code}.{SECTION}"
            for key, value in section.items():
                require_known(key, _built_in("en"), where)
                if key == "numbers":
                    self.numbers |= _numbers(value, f"{where}.{key}")
                elif key == "decimal":
                    require_known(value, (".", ","), where, "decimal mark")
                    self.decimal = value
                else:
                    lists += _lists(key, value, f"{where}.{key}")
        super().__init__(language, lists)


quantity_words = lru_cache(maxsize=32)(QuantityWords)


@cache
def _built_in(code: str) -> Mapping[str, Any]:
    files = {path.stem: path for path in Path(__file__).with_name("languages").glob("*.yaml")}
    return read_yaml(files[code]) if code in files else {}


def _lists(key: str, value: Any, where: str) -> Iterator[Listed]:
    """Each list under its full name, such as "above" or "units.day"."""
    if key not in _BY_NAME:
        yield key, phrases_in(value, where), where
        return
    for name, phrases in mapping(value, where).items():
        if key == "amounts" and not _AMOUNT.fullmatch(str(name)):
            raise InputError(f"{where}: expected a number and a unit, not {name!r}")
        yield f"{key}.{name}", phrases_in(phrases, f"{where}.{name}"), f"{where}.{name}"


def _numbers(value: Any, where: str) -> dict[str, float]:
    for word, number in mapping(value, where).items():
        if not isinstance(word, str) or not word or not isinstance(number, int | float):
            raise InputError(f"{where}: expected a word and its number, as in `twelve: 12`")
    return {fold(word): number for word, number in value.items()}
