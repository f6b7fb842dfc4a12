"""An index, and the three ways to get one."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from scipy.special import softmax

from rcd_io.errors import InputError
from sqa_prompts.documents import Document, Unread
from sqa_prompts.documents.citations import Candidate, Citation
from sqa_prompts.forces import Lexicon
from sqa_prompts.search import models
from sqa_prompts.search import storage as disk
from sqa_prompts.search.candidates import Candidates, merged
from sqa_prompts.search.collection import Clauses, Collection, read_index
from sqa_prompts.search.context import Stretches, cite, conflicts_with, differing, exceptions_to
from sqa_prompts.search.query import LONGEST, Queries, Query, Speller, checked, parts_of_question
from sqa_prompts.search.ranking import (
    RECALL_WEIGHTS,
    THRESHOLD,
    Hit,
    Ranking,
    gather,
    rank,
    reranker_for,
    support,
)
from sqa_prompts.search.storage import Changes, Paths, key_of, update

# What the documents hold on one question.

_HITS, _CANDIDATES, _ALTERNATIVES = 5, 12, 2
_SURE = 0.6  # the share of the belief that the provisions shown have to hold
_NEAR = 4.0  # in the ranking's log-odds


@dataclass(frozen=True, kw_only=True)
class Evidence:
    score: float  # that the documents answer the question, from 0 to 1
    hits: tuple[Hit, ...] = ()  # the nearest passages, whether they answer or not
    governing: Citation | None = None  # None: decline to answer
    exceptions: tuple[Citation, ...] = ()  # that the governing quote does not hold
    conflicts: tuple[Citation, ...] = ()  # on the same matter, with another force or number
    alternatives: tuple[Citation, ...] = ()  # the next best, where the search is unsure

    @property
    def found(self) -> bool:
        return self.governing is not None


def weigh(
    collection: Collection, clauses: Clauses, query: Query, ranking: Ranking, lexicon: Lexicon
) -> Evidence:
    hits = tuple(gather(collection, ranking, _HITS))
    ranking = ranking.take(~collection.addressing[ranking.rows])
    score = support(collection, query, ranking) if len(ranking.rows) else 0.0
    if score < THRESHOLD:
        return Evidence(score=score, hits=hits)
    row = _governing_row(collection, query, ranking)
    governing = cite(collection, row, "governing", lexicon, query.subject)
    aside = [r for r in exceptions_to(collection, clauses, row) if not collection.addressing[r]]
    exceptions = _new(
        (cite(collection, other, "exception", lexicon) for other in aside), [governing]
    )
    rivals = conflicts_with(collection, ranking.rows.tolist(), row, governing, lexicon)
    conflicts = _new(rivals, [governing, *exceptions])
    shown = [governing, *exceptions, *conflicts]
    others = () if query.cited else _alternatives(collection, query, ranking, lexicon, shown)
    return Evidence(
        score=score,
        hits=hits,
        governing=governing,
        exceptions=exceptions,
        conflicts=conflicts,
        alternatives=others,
    )


def _governing_row(collection: Collection, query: Query, ranking: Ranking) -> int:
    """A question on what is to be done wants a rule, if one is near. Any other may want a fact."""
    rows = ranking.rows[ranking.scores >= ranking.scores[0] - _NEAR].tolist()
    rules = (row for row in rows if collection.ruling[row] and query.of_force)
    return next(rules, rows[0])


def _alternatives(
    collection: Collection, query: Query, ranking: Ranking, lexicon: Lexicon, shown: list[Citation]
) -> tuple[Citation, ...]:
    """None once what is shown holds enough of the belief, which the first mostly does alone."""
    cited, held = [], 0.0
    for row, share in zip(ranking.rows, softmax(ranking.scores[:_CANDIDATES]), strict=False):
        cited.append(cite(collection, row, "alternative", lexicon, query.subject))
        held += share * _is_in(cited[-1], shown)
        if held >= _SURE:
            return ()
    return _new(cited, shown)[:_ALTERNATIVES]


def _is_in(citation: Citation, others: Iterable[Citation]) -> bool:
    return any(citation.document == o.document and citation.sentence in o.quote for o in others)


def _new(citations: Iterable[Citation], known: list[Citation]) -> tuple[Citation, ...]:
    kept: list[Citation] = []
    for each in citations:
        if not _is_in(each, (*known, *kept)):
            kept.append(each)
    return tuple(kept)


_STATEMENTS_A_HIT = 30


class Index:
    """The documents as they were when it was opened. It may be shared between threads."""

    path: Path
    documents: tuple[str, ...]  # the names of those that could be read
    unread: tuple[Unread, ...]
    lexicon: Lexicon  # reads the citations' forces, unless a call has its own
    changes: Changes  # made just now, if it comes from `build_index` or `cached_index`

    def __init__(self, path: Path, lexicon: Lexicon | None, reranker: str | bool) -> None:
        self.path = path
        self.changes = Changes()
        self.lexicon = lexicon or Lexicon.load()
        self._reranker = reranker
        try:
            embedder, entries, vectors = read_index(path)
            self.unread = tuple(unread for entry in entries for unread in entry.document.unread)
            entries = [entry for entry in entries if entry.statements]
            self._collection = Collection(embedder, entries, vectors) if entries else None
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, StopIteration) as error:
            raise disk.damaged(path, "an entry cannot be read") from error
        self._documents = {entry.document.name: entry.document for entry in entries}
        self.documents = tuple(self._documents)
        self._queries = Queries(self._collection) if self._collection else None
        if self._collection and self._queries:
            self._speller = Speller(self._collection)
            self._stretches = Stretches(self._collection)
            self._candidates = Candidates(self._collection, self._stretches, self._queries)

    def document(self, name: str) -> Document:
        """By its name, or by the one name that holds `name` in either case."""
        holders = [each for each in self.documents if name.lower() in each.lower()]
        unread = [each for each in self.unread if each.document == name and each.page is None]
        if unread:
            raise InputError(f"{name} could not be read: {unread[0].reason}")
        if name in self._documents or len(holders) == 1:
            return self._documents.get(name) or self._documents[holders[0]]
        if holders:
            raise InputError(f"{name!r} could mean any of: {', '.join(holders[:10])}")
        near = get_close_matches(name, self.documents, 10, 0)
        raise InputError(f"the index has no document {name!r}; it has: {', '.join(near) or 'none'}")

    def search(self, question: str, *, k: int = 5, within: Sequence[str] = ()) -> list[Hit]:
        """The `k` best passages, from all documents or from those named in `within`."""
        if k < 1:
            raise InputError(f"k must be at least 1, not {k}")
        question, names = checked(question), self._names(within)
        if not (self._collection and self._queries):
            return []
        query = self._queries.read(question, names)
        ranking = rank(self._collection, query, self._reranker, k * _STATEMENTS_A_HIT)
        return gather(self._collection, ranking, k)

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
        collection, queries = self._collection, self._queries
        if not (collection and queries):
            return []

        def ranked(query: Query) -> Ranking:
            ranking = rank(collection, query, self._reranker, weights=RECALL_WEIGHTS)
            return ranking.take(~collection.addressing[ranking.rows])

        language = queries.read(question, names).language
        reranker = self._reranker and reranker_for(self._reranker, language == "en")
        question = self._speller.corrected(
            question, language, lambda word: bool(reranker and models.is_word(reranker, word))
        )[:LONGEST]
        query = queries.read(question, names, in_force=True)
        names = [self.documents[owner] for owner in query.allowed.nonzero()[0]]
        if not len((whole := ranked(query)).rows):
            return []
        parts = [
            ranked(replace(queries.read(part, names), named=query.named))
            for part in parts_of_question(question)
        ]
        ranking = merged(whole, [part for part in parts if len(part.rows)])
        return self._candidates.select(query, ranking, lexicon or self.lexicon, margin)

    def evidence(
        self, question: str, *, within: Sequence[str] = (), lexicon: Lexicon | None = None
    ) -> Evidence:
        """The governing provision with its exceptions and conflicts, or that there is none."""
        question, names = checked(question), self._names(within)
        if not (self._collection and self._queries):
            return Evidence(score=0.0)
        query = self._queries.read(question, names, in_force=True)
        ranking = rank(self._collection, query, self._reranker)
        return weigh(
            self._collection, self._queries.clauses, query, ranking, lexicon or self.lexicon
        )

    def other_editions(
        self, citation: Citation, lexicon: Lexicon | None = None
    ) -> tuple[Citation, ...]:
        """Return the provisions that match a cited one but say something else.

        The role is "superseded" for that of an edition known to be older. It is "conflict" for any
        other edition, and for much the same words with another force or number elsewhere.
        """
        if not (self._collection and self._queries) or citation.document not in self._documents:
            return ()
        owner = self.documents.index(citation.document)
        arguments = self._collection, self._stretches, self._queries.editions
        return tuple(differing(*arguments, owner, citation, lexicon or self.lexicon))

    def _names(self, documents: Sequence[str]) -> list[str]:
        given = [documents] if isinstance(documents, str) else documents
        return [self.document(name).name for name in given]


def open_index(
    path: str | os.PathLike[str], *, lexicon: Lexicon | None = None, reranker: str | bool = True
) -> Index:
    """`lexicon` reads the citations' forces. `reranker` is a cross-encoder's name, or False."""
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

    Only what has changed is read. An index keeps its embedder unless another is named.
    """
    changes = update(paths, Path(out), embedder, progress)
    index = open_index(out, lexicon=lexicon, reranker=reranker)
    index.changes = changes
    return index


def cached_index(paths: Paths, *, progress: bool = True, lexicon: Lexicon | None = None) -> Index:
    """An index of these files and folders in the user's cache, brought up to date."""
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    cache = (
        Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vllm-rcd" / "indexes"
    )
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)  # an index holds the documents' text
    key = key_of(disk.FORMAT_VERSION, sorted({str(Path(path).resolve()) for path in paths}))
    return build_index(paths, cache / key.hex(), progress=progress, lexicon=lexicon)
