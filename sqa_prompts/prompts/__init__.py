"""Methods M(C, R), the prompts that they render, and the parsing of responses."""

from sqa_prompts.prompts.library import Library
from sqa_prompts.prompts.method import Message, Method, render
from sqa_prompts.prompts.response import Constraint, Response, constraint_for, parse_response

__all__ = [
    "Constraint",
    "Library",
    "Message",
    "Method",
    "Response",
    "constraint_for",
    "parse_response",
    "render",
]
