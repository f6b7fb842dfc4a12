"""Index documents, and find the provisions that answer a question. Start reading at `index.py`."""

from sqa_prompts.documents.citations import Candidate
from sqa_prompts.search.evidence import Evidence
from sqa_prompts.search.index import Index, build_index, cached_index, open_index
from sqa_prompts.search.ranking import Hit

__all__ = ["Candidate", "Evidence", "Hit", "Index", "build_index", "cached_index", "open_index"]
