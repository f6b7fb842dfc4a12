"""From a file to a document: the format's reader, then the stages that all formats share."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

from rcd_io.errors import InputError
from rcd_io.names import name_of
from sqa_prompts.documents import limits
from sqa_prompts.documents.abbreviations import read_abbreviations
from sqa_prompts.documents.block import Block, Content, one_line
from sqa_prompts.documents.contents import drop_contents
from sqa_prompts.documents.definitions import read_definitions
from sqa_prompts.documents.document import Document, Unread
from sqa_prompts.documents.folders import PathLike, find_documents
from sqa_prompts.documents.headings import settle_headings
from sqa_prompts.documents.informative import mark_notes, mark_parts
from sqa_prompts.documents.kinds import kind_of
from sqa_prompts.documents.noise import drop_stubs
from sqa_prompts.documents.numbering import number
from sqa_prompts.documents.passages import make_passages
from sqa_prompts.documents.wrapping import unwrap
from sqa_prompts.forces import Lexicon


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
    content: Content = import_module(f"sqa_prompts.documents.formats.{kind}").read(path)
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
