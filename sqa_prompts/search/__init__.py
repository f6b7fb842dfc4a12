"""An index of documents, and the provision in it that governs a question."""

from sqa_prompts.questions.candidate import Candidate
from sqa_prompts.search.evidence import Evidence
from sqa_prompts.search.hits import Hit
from sqa_prompts.search.index import Index, build_index, cached_index, open_index

__all__ = ["Candidate", "Evidence", "Hit", "Index", "build_index", "cached_index", "open_index"]
