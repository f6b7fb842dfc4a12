"""The paper's notation for a method, read loosely and printed one way."""

import re
import unicodedata
from collections.abc import Sequence

from rcd_io.errors import InputError

MAX_CHARACTERS = 2000
EXAMPLE = "M((Pssg,Vocab,-,S_PssgPrio),(R_Ans,R_Conf))"

# The components that have a position in the paper's vectors; all others follow by name.
_CONTEXT_POSITIONS = ("Pssg", "Vocab", "S_Vocab", "S_PssgPrio", "S_ActPrio", "S_ExpActPrio")
_REQUEST_POSITIONS = ("R_Ans", "R_Conf", "R_Expl")

_TYPESETTING = re.compile(r"\\[A-Za-z]+|\\.|[{}$~\s]")  # LaTeX commands and spacing
_NAME_BEFORE = re.compile(r"^[^(),=]*=")  # "m_2 = "
_DISABLED = re.compile(r"[-‐-―−_]*|disabled", re.IGNORECASE)
_CALL = re.compile(r"M?\((.*)\)[.,]?", re.IGNORECASE)


def read_names(text: str) -> list[str]:
    """The enabled names, as spelt. Brackets only have to balance: the paper misplaces some."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a method is at most {MAX_CHARACTERS} characters long")
    plain = _TYPESETTING.sub("", unicodedata.normalize("NFKC", text))
    call = _CALL.fullmatch(_NAME_BEFORE.sub("", plain))
    if not call:
        raise InputError(f"{text!r} is not a method; one looks like {EXAMPLE}")
    if plain.count("(") != plain.count(")"):
        raise InputError(f"the brackets of {text!r} do not balance; a method looks like {EXAMPLE}")
    return [name for name in re.split(r"[(),]", call[1]) if not _DISABLED.fullmatch(name)]


def write(context: Sequence[str], requests: Sequence[str]) -> str:
    by_position = "R_Ans" in requests and not {"R_Jdgm", "R_Grade"} & set(requests)
    request_vector = _vector(requests, _REQUEST_POSITIONS if by_position else ())
    return f"M(({_vector(context, _CONTEXT_POSITIONS)}),({request_vector}))"


def _vector(names: Sequence[str], positions: Sequence[str]) -> str:
    slots = [name if name in names else "-" for name in positions]
    while slots and slots[-1] == "-":
        slots.pop()
    return ",".join(slots + [name for name in names if name not in positions]) or "-"
