"""One question of a dataset."""

from dataclasses import dataclass, field
from typing import Any

from sqa_prompts.datasets.question_type import QuestionType


@dataclass(frozen=True, kw_only=True)
class Instance:
    """A question, the passages that answer it, the right answer and a nearly right one."""

    id: str
    question: str
    type: QuestionType
    passages: tuple[str, ...]
    answer: str  # empty only where the dataset was loaded with `partial=True`
    canard: str | None = None
    group: str | None = None
    extra: dict[str, Any] = field(default_factory=dict, hash=False)
