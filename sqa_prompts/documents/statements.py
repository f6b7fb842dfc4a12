"""The sentences of documents and of row files, each with its forces and its place."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rcd_io.errors import InputError
from rcd_io.limits import refuse_long_sentence
from rcd_io.pipes import is_pipe, on_disk
from rcd_io.row import count_expected
from rcd_io.rows import read_rows
from sqa_prompts.documents.document import Document, Unread
from sqa_prompts.documents.folders import PathLike
from sqa_prompts.documents.reading import read_document, read_documents
from sqa_prompts.forces import Force, Lexicon, Sentence, read_forces, read_sentences

_ROW_FILES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".yaml", ".yml")
_TEXT = ("text", "sentence")
_JSON = re.compile(rb'\W*\{\s*"')


@dataclass(frozen=True)
class Statement:
    text: str
    forces: tuple[Force, ...]  # in reading order; a list item without its own has its lead-in's
    words: tuple[str, ...]  # its own words of force
    language: str
    id: Any = None  # the input row's
    document: str | None = None
    section: str | None = None
    page: int | None = None
    informative: bool = False
    lead_in: str | None = None


def read_statements(
    paths: Iterable[PathLike] = (), *, texts: Iterable[str] = (), lexicon: Lexicon | None = None
) -> Iterator[Statement | Unread]:
    """Those of `texts`, of row files, then of documents; an Unread for what had to be skipped."""
    lexicon = lexicon or Lexicon.load()
    for text in texts:
        refuse_long_sentence(text, "the text")
        yield from _of_text(text, lexicon)
    documents = []
    for path in map(Path, paths):
        if _holds_rows(path):
            yield from _of_rows(path, lexicon)
        elif is_pipe(path):
            piped = read_document(on_disk(path), name=str(path), lexicon=lexicon)
            yield from piped.unread
            yield from statements_of(piped, lexicon)
        else:
            documents.append(path)
    for document in read_documents(documents, lexicon=lexicon) if documents else ():
        if isinstance(document, Unread):
            yield document
        else:
            yield from document.unread
            yield from statements_of(document, lexicon)


def statements_of(document: Document, lexicon: Lexicon) -> Iterator[Statement]:
    lexicon = lexicon.with_meanings(document.meanings, capitals_only=document.capitals_only)
    for passage in document.passages:
        for sentence in read_sentences(passage.text, lexicon):
            span = passage.span_at(sentence.start)
            if not span.repeated:
                yield Statement(
                    sentence.text,
                    sentence.forces,
                    _words([sentence]),
                    sentence.language,
                    document=document.name,
                    section=span.section,
                    page=span.page,
                    informative=span.informative,
                    lead_in=sentence.lead_in.text if sentence.lead_in else None,
                )


def _holds_rows(path: Path) -> bool:
    """A pipe has no ending to go by, and /dev/stdin may be a file without one."""
    if not (is_pipe(path) or path.match("/dev/stdin")):
        return path.suffix.lower() in _ROW_FILES and not path.is_dir()
    with on_disk(path).open("rb") as file:
        if _JSON.match(file.read(1024)):
            return True
    try:
        return count_expected(next(read_rows(path, expect=_TEXT)).fields, _TEXT) > 0
    except InputError:
        return False


def _of_rows(path: Path, lexicon: Lexicon) -> Iterator[Statement]:
    for row in read_rows(path, expect=(*_TEXT, "id")):
        if (text := row.text(*_TEXT)) is None:
            raise InputError(f"{row.where}: the row has no 'text'")
        language = (row.text("lang", "language") or "").lower()
        known = language if language in lexicon.languages else None
        yield from _of_text(text, lexicon, known, row.get("id"))


def _of_text(
    text: str, lexicon: Lexicon, language: str | None = None, row_id: Any = None
) -> Iterator[Statement]:
    """Here a lead-in and its list are one sentence, as whoever typed them meant."""
    groups: list[list[Sentence]] = []
    for sentence in read_sentences(text, lexicon, language):
        if groups and sentence.lead_in:
            groups[-1].append(sentence)
        else:
            groups.append([sentence])
    if not groups:
        yield Statement(text, (), (), language or lexicon.language_of(text), row_id)
    for group in groups:
        first = group[0]
        own = text[first.start : group[-1].end]
        forces = read_forces(own, lexicon=lexicon, language=language) if group[1:] else first.forces
        yield Statement(
            own, tuple(forces), _words(group), first.language, row_id, section=first.label
        )


def _words(sentences: list[Sentence]) -> tuple[str, ...]:
    return tuple(modal.words for sentence in sentences for modal in sentence.modals)
