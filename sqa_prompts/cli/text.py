"""Text on its way from and to a terminal."""

import os
import re
import sys
from typing import Any

from rcd_io.errors import InputError

# Control characters but for tab and newline, and the marks that reverse the reading direction.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_UNDECODED = re.compile("[\udc80-\udcff]")


def as_typed(value: Any) -> Any:
    """Python leaves undecoded what an ASCII locale lacks; terminals send it as UTF-8."""
    if isinstance(value, list):
        return [as_typed(each) for each in value]
    if not isinstance(value, str) or not _UNDECODED.search(value):
        return value
    if os.path.exists(value):  # noqa: PTH110 (Path.exists raises on a long text)
        return value  # a file opens only by the name that the system gave
    try:
        return os.fsencode(value).decode()
    except UnicodeError:
        raise InputError(
            f"{value[:40]!a} is not UTF-8; set the locale to your terminal's"
        ) from None


def printable(text: str) -> str:
    """Spell out what a terminal would otherwise obey, or could not show."""
    encoding = sys.stdout.encoding or "utf-8"
    text = text.replace("\r\n", "\n").encode(encoding, "backslashreplace").decode(encoding)
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
