"""What a question asks, and which provisions share the most words with it."""

from sqa_prompts.questions.citation import Citation, Role
from sqa_prompts.questions.reading import Reading, read_passages, read_question

__all__ = ["Citation", "Reading", "Role", "read_passages", "read_question"]
