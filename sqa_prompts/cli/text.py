"""Other people's text, made safe to show."""

import re
import sys

# Control characters but for tab and newline, and the marks that reverse the reading direction.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Spell out what a terminal would otherwise obey, or could not show."""
    encoding = sys.stdout.encoding or "utf-8"
    text = text.replace("\r\n", "\n").encode(encoding, "backslashreplace").decode(encoding)
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
