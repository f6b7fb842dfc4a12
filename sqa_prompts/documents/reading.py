"""Find files, read each into a `Document`, and list the sentences of documents with their force."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rcd_io.errors import InputError, name_of
from rcd_io.files import is_pipe, on_disk
from rcd_io.limits import refuse_long_sentence
from rcd_io.records import count_expected
from rcd_io.rows import read_rows
from sqa_prompts.documents.definitions import read_abbreviations, read_definitions
from sqa_prompts.documents.document import Content, Document, Unread, one_line
from sqa_prompts.documents.headings import find_headings
from sqa_prompts.documents.locating import locate
from sqa_prompts.documents.noise import drop_contents, drop_stubs
from sqa_prompts.documents.notes import mark_informative_parts, mark_notes
from sqa_prompts.documents.numbering import number_blocks
from sqa_prompts.documents.passages import make_passages
from sqa_prompts.documents.unwrap import unwrap
from sqa_prompts.forces import Force, Lexicon, Sentence, read_forces, read_sentences

PathLike = str | os.PathLike[str]

# Skipped in folders: hidden files, Word's lock files, and files that file managers create.
_SKIPPED_PREFIXES = (".", "~$", "Thumbs.db", "desktop.ini", "__MACOSX")
_WEB_PAGES = (".html", ".htm", ".xhtml")
# A browser or Word saves a page's parts in a folder beside it: "Rules_files", "Rules-Dateien".
_PARTS_FOLDER = re.compile(r"(.+)[-_.](?:files|dateien|filer)", re.IGNORECASE)
_PAGE_PART = re.compile(
    r"[^.]*|(?:filelist|colorschememapping)\.xml|header\.html?"
    r"|.*\.(?:css|js|download|png|gif|jpe?g|webp|svg|ico|[ew]mz|woff2?|ttf|thmx|mso)",
    re.IGNORECASE,
)
_ROW_FILES = (".jsonl", ".ndjson", ".json", ".yaml", ".yml")
_TABLES = (".csv", ".tsv", ".xlsx")
_TEXT_COLUMNS = ("text", "sentence")
_JSON = re.compile(rb'\W*\{\s*"')


def read_document(
    path: PathLike, *, name: str | None = None, lexicon: Lexicon | None = None
) -> Document:
    """Read one file. Raise InputError if it is encrypted, empty, broken or too large."""
    # Imported here because the parsers are slow to import, and many commands read no document.
    from sqa_prompts.documents.formats import read_content

    path = Path(path)
    name = name_of(name or path.name)
    try:
        return _make_document(read_content(path), path, name, lexicon or Lexicon.load())
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{name}: {str(error).removeprefix(str(path)).lstrip(':, ')}") from None
    except (ValueError, ArithmeticError, RecursionError) as error:
        # One malformed file must not stop the reading of a whole folder.
        raise InputError(f"{name}: broken ({type(error).__name__}: {error})") from error


def _make_document(content: Content, path: Path, name: str, lexicon: Lexicon) -> Document:
    """Run the stages that all formats share."""
    blocks = unwrap(content.blocks)
    blocks = drop_contents(blocks)  # before headings are found: its entries look like headings
    blocks = list(mark_notes(blocks))  # before numbering: a note does not end a list
    blocks = find_headings(blocks)
    prose = [block.text[:300] for block in blocks if block.kind == "text"]
    language = lexicon.language_of("\n".join(prose[:: len(prose) // 60 + 1]))
    number_blocks(blocks, language)
    mark_informative_parts(blocks)
    locate(blocks, content.lines)  # with the headings, whose lines no rule should be given
    kept = list(drop_stubs(blocks))  # after numbering: a repealed item still takes a number
    if not (passages := make_passages(kept, name, content.ocr)):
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
        unread=tuple(Unread(name, page, reason) for page, reason in content.unread),
    )


def linked_files(path: Path) -> list[Path]:
    """Return the other files that affect how a file is read: a web page's style sheets."""
    if path.suffix.lower() not in _WEB_PAGES:
        return []
    from sqa_prompts.documents.formats.html import saved_sheets

    try:
        return list(saved_sheets(path).values())
    except (OSError, InputError):
        return []  # reading the page will report it


def read_documents(
    paths: PathLike | Iterable[PathLike], *, lexicon: Lexicon | None = None
) -> Iterator[Document | Unread]:
    """Read each file under `paths`. Yield an Unread for a file that cannot be read."""
    for name, path in find_documents(paths).items():
        try:
            yield read_document(path, name=name, lexicon=lexicon)
        except InputError as error:
            yield Unread(name, None, str(error).removeprefix(f"{name}: "))


def find_documents(paths: PathLike | Iterable[PathLike]) -> dict[str, Path]:
    """Return the files under `paths`, each keyed by the shortest name that is unique.

    Files of unsupported formats are included, so that reading them reports them.
    """
    given = [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
    found: dict[str, tuple[Path, list[str]]] = {}
    for root in given:
        if not root.exists():
            raise InputError(f"{root}: no such file or folder")
        for path in files_under(root) if root.is_dir() else [root]:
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


def files_under(root: Path) -> Iterator[Path]:
    """Yield the files in a folder, then any folders that could not be opened."""
    seen = set()
    denied: list[OSError] = []
    for folder, folders, files in os.walk(root, onerror=denied.append, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(_SKIPPED_PREFIXES))
        parts_of = _PARTS_FOLDER.fullmatch(Path(folder).name)
        if parts_of and any(Path(folder).with_name(parts_of[1] + s).exists() for s in _WEB_PAGES):
            files[:] = [name for name in files if not _PAGE_PART.fullmatch(name)]
        yield from (
            Path(folder, name) for name in sorted(files) if not name.startswith(_SKIPPED_PREFIXES)
        )
    yield from (Path(error.filename) for error in denied)


@dataclass(frozen=True)
class Statement:
    """A sentence with its forces and its place."""

    text: str
    forces: tuple[Force, ...]  # in reading order; a list item without its own has its lead-in's
    words: tuple[str, ...]  # the words of force in this sentence
    language: str
    id: Any = None  # of the input row
    document: str | None = None
    section: str | None = None
    page: int | None = None
    informative: bool = False
    lead_in: str | None = None
    ocr: bool = False


def read_statements(
    paths: Iterable[PathLike] = (), *, texts: Iterable[str] = (), lexicon: Lexicon | None = None
) -> Iterator[Statement | Unread]:
    """Yield the sentences of `texts`, then those of row files and pipes, then those of documents.

    A file or page that cannot be read gives an Unread.
    """
    lexicon = lexicon or Lexicon.load()
    for text in texts:
        refuse_long_sentence(text, "the text")
        yield from _text_statements(text, lexicon)
    documents = []
    for path in map(Path, paths):
        if _is_row_file(path):
            yield from _row_statements(path, lexicon)
        elif is_pipe(path):
            piped = read_document(on_disk(path), name=str(path), lexicon=lexicon)
            yield from document_statements(piped, lexicon)
        else:
            documents.append(path)
    for document in read_documents(documents, lexicon=lexicon) if documents else ():
        if isinstance(document, Unread):
            yield document
        else:
            yield from document_statements(document, lexicon)


def document_statements(document: Document, lexicon: Lexicon) -> Iterator[Statement | Unread]:
    """Yield what could not be read of a document, and then its sentences."""
    yield from document.unread
    lexicon = lexicon.with_meanings(document.meanings, capitals_only=document.capitals_only)
    for passage in document.passages:
        for sentence in read_sentences(passage.text, lexicon):
            span = passage.span_at(sentence.start)
            if not span.repeated:
                yield Statement(
                    sentence.text,
                    sentence.forces,
                    _force_words([sentence]),
                    sentence.language,
                    document=document.name,
                    section=span.section,
                    page=span.page,
                    informative=span.informative,
                    lead_in=sentence.lead_in.text if sentence.lead_in else None,
                    ocr=any(each.ocr for each in passage.spans_in(sentence.start, sentence.end)),
                )


def _is_row_file(path: Path) -> bool:
    """Return whether the file has rows. A table without a column of texts is a document."""
    if is_pipe(path) or path.match("/dev/stdin"):  # these have no extension
        with on_disk(path).open("rb") as file:
            if _JSON.match(file.read(1024)):
                return True
    elif path.is_dir() or path.suffix.lower() not in _TABLES:
        return path.suffix.lower() in _ROW_FILES and not path.is_dir()
    try:
        return count_expected(next(read_rows(path, expect=_TEXT_COLUMNS)).fields, _TEXT_COLUMNS) > 0
    except InputError:
        return False


def _row_statements(path: Path, lexicon: Lexicon) -> Iterator[Statement]:
    for row in read_rows(path, expect=(*_TEXT_COLUMNS, "id")):
        if (text := row.text(*_TEXT_COLUMNS)) is None:
            raise InputError(f"{row.where}: the row has no 'text'")
        language = (row.text("lang", "language") or "").lower()
        known = language if language in lexicon.languages else None
        yield from _text_statements(text, lexicon, known, row.get("id"))


def _text_statements(
    text: str, lexicon: Lexicon, language: str | None = None, row_id: Any = None
) -> Iterator[Statement]:
    """Yield the sentences of a typed text, where a lead-in and its list count as one sentence."""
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
            own, tuple(forces), _force_words(group), first.language, row_id, section=first.label
        )


def _force_words(sentences: list[Sentence]) -> tuple[str, ...]:
    return tuple(modal.words for sentence in sentences for modal in sentence.modals)
