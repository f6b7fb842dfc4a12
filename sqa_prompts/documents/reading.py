"""From a file to a document: the format's reader, then the stages that all formats share."""

import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from rcd_io.errors import InputError, name_of
from rcd_io.files import is_pipe, on_disk
from rcd_io.limits import refuse_long_sentence
from rcd_io.records import count_expected
from rcd_io.rows import read_rows
from sqa_prompts.documents import document as limits
from sqa_prompts.documents.definitions import read_abbreviations, read_definitions
from sqa_prompts.documents.document import Block, Content, Document, Unread, one_line
from sqa_prompts.documents.headings import settle_headings
from sqa_prompts.documents.markers import unwrap
from sqa_prompts.documents.noise import drop_contents, drop_stubs, mark_notes, mark_parts
from sqa_prompts.documents.numbering import number
from sqa_prompts.documents.passages import make_passages
from sqa_prompts.forces import Force, Lexicon, Sentence, read_forces, read_sentences

# A file's format: by its first bytes where they tell, as names are often wrong.

FORMATS = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".txt", ".text", ""), "text"),
    ".pdf": "pdf",
    ".docx": "docx",
    ".xml": "xml",
}
_SAVE_AS = "save it as PDF, DOCX, HTML, XML, Markdown or text"
_WEB_PAGE = re.compile(rb"(?:<\?xml[^>]*>\s*)?(?:<!doctype html|<html[\s>])", re.IGNORECASE)


def kind_of(path: Path) -> str:
    """The name of the module under `formats` that reads it."""
    with path.open("rb") as file:
        start = file.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip()
    # The end of "Rules v1.2" is no suffix.
    named = "text" if path.suffix[1:].isdecimal() else FORMATS.get(path.suffix.lower())
    if start.startswith(b"%PDF-"):
        return "pdf"
    if start.startswith(b"PK\x03\x04") and _is_word(path):
        return "docx"
    if start.startswith(b"{\\rtf"):
        raise InputError(f"RTF files are not read; {_SAVE_AS}")
    if _WEB_PAGE.match(start):
        # Read as the document, a login page would pass for a rulebook with no rules.
        if named in ("pdf", "docx"):
            raise InputError("a web page under another name; download it again, or name it .html")
        return "xml" if named == "xml" else "html"
    if named == "text" and start.startswith(b"<?xml"):
        return "xml"
    if not named:
        raise InputError(f"{name_of(path.suffix)} files are not read; {_SAVE_AS}")
    return named


def _is_word(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.startswith("word/document") for name in archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        return False


# The files that some paths stand for.

PathLike = str | os.PathLike[str]
# Hidden files, Word's locks and what file managers leave behind: nobody's documents.
_LITTER = (".", "~$", "Thumbs.db", "desktop.ini", "__MACOSX")


def find_documents(paths: PathLike | Iterable[PathLike]) -> dict[str, Path]:
    """Names to files, with folders walked.

    A file of a kind that cannot be read is listed too, so that reading it names it.
    """
    given = [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
    found: dict[str, tuple[Path, list[str]]] = {}
    for root in given:
        if not root.exists():
            raise InputError(f"{root}: no such file or folder")
        for path in _walk(root) if root.is_dir() else [root]:
            under = path.relative_to(root) if root.is_dir() else Path(path.name)
            from_above = Path(root.resolve().name, under) if root.is_dir() else path
            names = [path.name, under.as_posix(), from_above.as_posix(), path.absolute().as_posix()]
            found.setdefault(os.path.realpath(path), (path, list(map(name_of, names))))
    if not found:
        raise InputError(f"{', '.join(map(str, given)) or 'no path given'}: holds no documents")
    uses = Counter(name for _, names in found.values() for name in set(names))
    return {
        next((name for name in names if uses[name] == 1), f"{names[-1]} ({count})"): path
        for count, (path, names) in enumerate(found.values(), 1)
    }


def _walk(root: Path) -> Iterator[Path]:
    seen = set()
    closed: list[OSError] = []
    for folder, folders, files in os.walk(root, onerror=closed.append, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(_LITTER))
        yield from (Path(folder, name) for name in sorted(files) if not name.startswith(_LITTER))
    yield from (Path(error.filename) for error in closed)


def read_document(
    path: PathLike, *, name: str | None = None, lexicon: Lexicon | None = None
) -> Document:
    """One file. InputError names it if it is scanned, encrypted, empty, broken or too large."""
    path = Path(path)
    name = name_of(name or path.name)
    try:
        return _document(_content(path), path, name, lexicon or Lexicon.load())
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{name}: {str(error).removeprefix(str(path)).lstrip(':, ')}") from None
    except (ValueError, ArithmeticError, RecursionError) as error:
        # One odd file must not stop a folder of others.
        raise InputError(f"{name}: broken ({type(error).__name__}: {error})") from error


def read_documents(
    paths: PathLike | Iterable[PathLike], *, lexicon: Lexicon | None = None
) -> Iterator[Document | Unread]:
    """Every file under `paths`, one at a time; one that cannot be read comes as an Unread."""
    for name, path in find_documents(paths).items():
        try:
            yield read_document(path, name=name, lexicon=lexicon)
        except InputError as error:
            yield Unread(name, None, str(error).removeprefix(f"{name}: "))


def _content(path: Path) -> Content:
    size = path.stat().st_size
    if not path.is_file():
        raise InputError(
            "a folder that cannot be read as a document" if path.is_dir() else "not a regular file"
        )
    kind = kind_of(path)
    if not size:
        raise InputError("the file is empty")
    packed = kind in ("pdf", "docx")
    limits.refuse_above(size, limits.PACKED_BYTES if packed else limits.TEXT_BYTES, "bytes")
    module, function = ("html", "read_markdown") if kind == "markdown" else (kind, "read")
    reader = getattr(import_module(f"sqa_prompts.documents.formats.{module}"), function)
    content: Content = reader(path)
    limits.refuse_above(len(content.blocks), limits.BLOCKS, "paragraphs")
    limits.refuse_above(sum(len(b.text) for b in content.blocks), limits.CHARACTERS, "characters")
    for block in content.blocks:
        if block.kind != "code":
            limits.refuse_long_sentence(block.text)
    return content


def _document(content: Content, path: Path, name: str, lexicon: Lexicon) -> Document:
    blocks = settle_headings(mark_notes(drop_contents(unwrap(content.blocks))))
    language = lexicon.language_of(_sample(blocks))
    number(blocks, language)
    mark_parts(blocks)
    passages = make_passages(list(drop_stubs(blocks)), name)
    if not passages:
        raise InputError("holds no text to read")
    first_heading = next((b.text for b in blocks[:20] if b.kind == "heading" and b.text), "")
    definitions = read_definitions(blocks)
    return Document(
        name=name,
        path=path,
        title=one_line(content.title or first_heading or name_of(path.stem)),
        language=language,
        passages=passages,
        meanings=definitions.meanings,
        capitals_only=definitions.capitals_only,
        vocabulary=definitions.vocabulary,
        abbreviations=read_abbreviations(blocks),
        unread=tuple(Unread(name, page, reason) for page, reason in content.unread.items()),
    )


def _sample(blocks: list[Block]) -> str:
    prose = [block.text[:300] for block in blocks if block.kind == "text"]
    return "\n".join(prose[:: len(prose) // 60 + 1])


# The sentences of documents and of row files, each with its forces and its place.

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
