"""What a question asks, which provision governs it, and whether that means yes or no."""

from sqa_prompts.questions.citation import Citation, Role
from sqa_prompts.questions.reading import Reading, read_passages, read_question

__all__ = ["Citation", "Reading", "Role", "read_passages", "read_question"]
