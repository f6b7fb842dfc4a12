"""The `Index`, and the functions that build and open one.

Each search reads the question (`query.py`) and ranks the statements (`ranking.py`). Then `search`
returns passages for a person, `candidates` returns short places for a model (`candidates.py`), and
`evidence` picks one provision without a model (`evidence.py`).
"""

import logging
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from difflib import get_close_matches
from pathlib import Path

from rcd_io.errors import InputError
from sqa_prompts.documents import READER_VERSION, Document, Unread
from sqa_prompts.documents.citations import Candidate, Citation
from sqa_prompts.forces import Lexicon
from sqa_prompts.search import models, storage
from sqa_prompts.search.candidates import merge_rankings, select_candidates
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.conflicts import differing_provisions
from sqa_prompts.search.context import Context
from sqa_prompts.search.evidence import THRESHOLD, Evidence, collect_evidence, support
from sqa_prompts.search.query import Query, QueryReader, checked, parts_of_question
from sqa_prompts.search.ranking import RECALL_WEIGHTS, Hit, Ranking, best_hits, rank
from sqa_prompts.search.storage import Changes, Paths

_STATEMENTS_PER_HIT = 30
_EVIDENCE_HITS = 5
OUTDATED = (
    "the index was made by an older release, which may have misread its documents; "
    "to read them again, run `sqa index PATH... --out DIR` with the index's folder as DIR"
)
log = logging.getLogger(__name__)


class Index:
    """The documents as they were when the index was opened. Threads may share it."""

    path: Path
    documents: tuple[str, ...]  # the names of those that could be read
    unread: tuple[Unread, ...]
    outdated: bool  # an older reader made it, so its text may be misread
    lexicon: Lexicon  # reads the citations' forces, unless a call passes another
    changes: Changes  # what `build_index` or `cached_index` has just done

    def __init__(
        self,
        path: Path,
        lexicon: Lexicon | None,
        reranker: str | bool,
        part: storage.Stored | None = None,
        starts: Mapping[str, date | None] | None = None,
    ) -> None:
        """`part` is some of the index's documents, which are searched as if they were all.

        `starts` gives documents, by name, another first day than their text does.
        """
        self.path = path
        self.changes = Changes()
        self.lexicon = lexicon or Lexicon.load()
        self._reranker = reranker
        try:
            embedder, entries, vectors = part or storage.read_index(path)
            self.unread = tuple(unread for entry in entries for unread in entry.document.unread)
            self.outdated = any(entry.reader < READER_VERSION for entry in entries)
            entries = [entry for entry in entries if entry.statements]
            if entries:
                self._collection = Collection(embedder, entries, vectors, starts or {})
                self._reader = QueryReader(self._collection)
                self._context = Context(self._collection)
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, StopIteration) as error:
            raise storage.damaged(path, "an entry cannot be read") from error
        self._documents = {entry.document.name: entry.document for entry in entries}
        self.documents = tuple(self._documents)
        if self.outdated:
            log.warning("%s: %s", path, OUTDATED)

    def unread_in(self, within: Sequence[str] = ()) -> tuple[Unread, ...]:
        """Return what could not be read of the documents named in `within`, or else of all."""
        names = self._names(within)
        return tuple(each for each in self.unread if not names or each.document in names)

    def document(self, name: str) -> Document:
        """Return the document with this name, or the only one whose name contains it."""
        for each in self.unread:
            if each.document == name and name not in self._documents:
                raise InputError(f"{name} could not be read: {each.reason}")
        matching = [each for each in self.documents if name.lower() in each.lower()]
        if name in self._documents or len(matching) == 1:
            return self._documents.get(name) or self._documents[matching[0]]
        if matching:
            raise InputError(f"{name!r} could mean any of: {', '.join(matching[:10])}")
        near = get_close_matches(name, self.documents, 10, 0)
        raise InputError(f"the index has no document {name!r}; it has: {', '.join(near) or 'none'}")

    def search(self, question: str, *, k: int = 5, within: Sequence[str] = ()) -> list[Hit]:
        """Return the `k` best passages, from all documents or from those named in `within`."""
        if k < 1:
            raise InputError(f"k must be at least 1, not {k}")
        question, names = checked(question), self._names(within)
        if not self.documents:
            return []
        query = self._reader.read(question, names)
        ranking = rank(self._collection, query, self._reranker, k * _STATEMENTS_PER_HIT)
        return best_hits(self._collection, ranking, k)

    def candidates(
        self,
        question: str,
        *,
        within: Sequence[str] = (),
        lexicon: Lexicon | None = None,
        margin: float = math.inf,
    ) -> list[Candidate]:
        """Return the places that a model should read, best first, whether they answer or not.

        A place that is more than `margin` behind the best, in log-odds, is left out.
        """
        question, names = checked(question), self._names(within)
        if not self.documents:
            return []

        def ranked(query: Query) -> Ranking:
            ranking = rank(self._collection, query, self._reranker, weights=RECALL_WEIGHTS)
            return ranking.without_injections(self._collection)

        language = self._reader.read(question, names).language
        reranker = self._reranker and models.reranker_name(self._reranker, language == "en")
        question = self._reader.correct_typos(
            question, language, lambda word: bool(reranker and models.is_word(reranker, word))
        )
        query = self._reader.read(question, names, in_force=True)
        if not len((whole := ranked(query)).rows):
            return []
        # Each part of the question is searched in the same documents as the whole.
        names = [self.documents[owner] for owner in query.allowed.nonzero()[0]]
        parts = [
            ranked(replace(self._reader.read(part, names), named=query.named))
            for part in parts_of_question(question)
        ]
        ranking = merge_rankings(whole, [part for part in parts if len(part.rows)])
        return select_candidates(self._context, query, ranking, lexicon or self.lexicon, margin)

    def evidence(
        self, question: str, *, within: Sequence[str] = (), lexicon: Lexicon | None = None
    ) -> Evidence:
        """Return the governing provision with its exceptions and conflicts, if there is one."""
        question, names = checked(question), self._names(within)
        if not self.documents:
            return Evidence(score=0.0)
        query = self._reader.read(question, names, in_force=True)
        ranking = rank(self._collection, query, self._reranker)
        hits = tuple(best_hits(self._collection, ranking, _EVIDENCE_HITS))
        ranking = ranking.without_injections(self._collection)
        score = support(self._collection, query, ranking) if len(ranking.rows) else 0.0
        evidence = Evidence(score=score, hits=hits)
        if score < THRESHOLD:
            return evidence
        return collect_evidence(evidence, self._context, query, ranking, lexicon or self.lexicon)

    def other_editions(
        self, citation: Citation, lexicon: Lexicon | None = None
    ) -> tuple[Citation, ...]:
        """Return the provisions that match a cited one but say something else.

        The role is "superseded" if the other edition is known to be older. It is "conflict" for any
        other edition, and for nearly the same words with another force or number elsewhere.
        """
        if citation.document not in self._documents:
            return ()
        owner = self.documents.index(citation.document)
        return tuple(differing_provisions(self._context, owner, citation, lexicon or self.lexicon))

    def _names(self, within: Sequence[str]) -> list[str]:
        given = [within] if isinstance(within, str) else within
        return [self.document(name).name for name in given]


def open_index(
    path: str | os.PathLike[str], *, lexicon: Lexicon | None = None, reranker: str | bool = True
) -> Index:
    """Open the index in a folder. `reranker` is a cross-encoder's name, or False for none."""
    return Index(Path(path), lexicon, reranker)


def build_index(
    paths: Paths,
    out: str | os.PathLike[str],
    *,
    embedder: str | None = None,
    progress: bool = True,
    lexicon: Lexicon | None = None,
    reranker: str | bool = True,
) -> Index:
    """Make the index in `out` hold these files and folders, and no others.

    Only the files that have changed are read. An index keeps its embedder unless another is named.
    """
    changes = storage.update_index(paths, Path(out), embedder, progress)
    index = open_index(out, lexicon=lexicon, reranker=reranker)
    index.changes = changes
    return index


def cached_index(paths: Paths, *, progress: bool = True, lexicon: Lexicon | None = None) -> Index:
    """Build or update an index of these files and folders in the user's cache."""
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "vllm-rcd", "indexes")
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)  # an index holds the documents' text
    key = storage.key_of(storage.FORMAT_VERSION, sorted({str(Path(p).resolve()) for p in paths}))
    return build_index(paths, cache / key.hex(), progress=progress, lexicon=lexicon)
