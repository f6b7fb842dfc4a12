"""A question as it is put."""

from collections.abc import Sequence
from dataclasses import dataclass

from rcd_io.errors import InputError
from sqa_prompts.checks.checking import require_checkable
from sqa_prompts.prompts import Message, Method, render


@dataclass(frozen=True)
class Question:
    question: str
    passages: Sequence[str] = ()
    id: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.passages, str):
            object.__setattr__(self, "passages", (self.passages,))

    def prompt(self, method: Method) -> list[Message]:
        try:
            require_checkable(self.passages if "Pssg" in method else ())
            return render(method, self.question, self.passages)
        except InputError as error:
            if self.id is None:
                raise
            raise InputError(f"question {self.id} ({self.question[:60]!r}): {error}") from None
