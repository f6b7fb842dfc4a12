"""The methods that can answer a question."""

from rcd_io.errors import InputError
from sqa_prompts.prompts import Library, Method

DEFAULT_METHOD = "M((Pssg),(R_Ans))"


def answering_method(method: Method | str | None, library: Library | None = None) -> Method:
    if not isinstance(method, Method):
        method = Method.parse(DEFAULT_METHOD if method is None else method, library=library)
    if "AnAw" in method or "R_Ans" not in method:
        raise InputError(f"{method} does not answer a question; use R_Ans, without AnAw")
    return method
