"""The one kind of error that users are meant to read."""


class InputError(ValueError):
    """Something the user can put right; the message names the cause."""
