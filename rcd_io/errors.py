"""The error for bad input, and file names made safe for its messages."""

import re

# Python puts these surrogates in place of the bytes of a name that the locale cannot decode.
UNDECODED = re.compile("[\udc80-\udcff]+")


class InputError(ValueError):
    """A problem that the user can fix. The message names the cause."""


def name_of(text: str) -> str:
    """Return `text` with its undecoded bytes read as UTF-8, or else escaped as `\\xf8`."""
    return UNDECODED.sub(
        lambda run: run[0].encode(errors="surrogateescape").decode(errors="backslashreplace"), text
    )
