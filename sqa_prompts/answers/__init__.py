"""Answering questions, and writing the same prompts as pairs for a store."""

from sqa_prompts.answers.answer import Answer, Question
from sqa_prompts.answers.asking import ask, ask_many, write_pairs

__all__ = ["Answer", "Question", "ask", "ask_many", "write_pairs"]
