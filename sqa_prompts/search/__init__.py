"""An index of documents, and the provision in it that governs a question."""

from sqa_prompts.documents.citations import Candidate
from sqa_prompts.search.index import Evidence, Index, build_index, cached_index, open_index
from sqa_prompts.search.ranking import Hit

__all__ = ["Candidate", "Evidence", "Hit", "Index", "build_index", "cached_index", "open_index"]
