"""A question as it is put."""

from dataclasses import dataclass

from rcd_io.errors import InputError
from sqa_prompts.checks.checking import require_checkable
from sqa_prompts.forces.passages import Passages, texts_of
from sqa_prompts.prompts import Message, Method, render


@dataclass(frozen=True)
class Question:
    question: str
    passages: Passages = ()
    id: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "passages", texts_of(self.passages))

    @property
    def texts(self) -> tuple[str, ...]:
        return texts_of(self.passages)


def prompt_for(question: Question, method: Method) -> list[Message]:
    """An error names the question, if it is one of many."""
    try:
        require_checkable(texts_of(question.passages) if "Pssg" in method else ())
        return render(method, question.question, question.passages)
    except InputError as error:
        if question.id is None:
            raise
        raise InputError(f"question {question.id} ({question.question[:60]!r}): {error}") from None
