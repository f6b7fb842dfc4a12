"""Answer questions about rules. pipeline.py has the steps for one question."""

from sqa_prompts.answers.answer import Answer, Question
from sqa_prompts.answers.asking import ask, ask_many
from sqa_prompts.answers.pairs import write_pairs

__all__ = ["Answer", "Question", "ask", "ask_many", "write_pairs"]
