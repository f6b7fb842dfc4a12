"""The one kind of error that users are meant to read."""

import re


class InputError(ValueError):
    """Something the user can put right; the message names the cause."""


# Names as the system gives them, made fit to store and to show.

_UNDECODED = re.compile("[\udc80-\udcff]+")


def name_of(text: str) -> str:
    """Python leaves undecoded what the locale lacks: read it as UTF-8, and else write \\xf8."""
    return _UNDECODED.sub(
        lambda run: run[0].encode(errors="surrogateescape").decode(errors="backslashreplace"), text
    )
