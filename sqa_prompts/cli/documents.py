"""The commands that read documents: `sqa index`, `sqa search` and `sqa provisions`."""

import logging
import os
import re
import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rcd_io.errors import InputError
from rcd_io.terminal import print_json, printable
from sqa_prompts.cli import options

if TYPE_CHECKING:
    from sqa_prompts.documents import Statement, Unread
    from sqa_prompts.search import Hit

_MAX_UNREAD = 10  # files that `sqa search` names


def index(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="PATH...", help="Documents (PDF, Office, HTML, text and more), or folders."
        ),
    ],
    out: Annotated[Path, Option("--out", metavar="DIR", help="The index's folder.")],
    embedder: Annotated[
        str | None,
        Option(
            "--embedder",
            metavar="NAME",
            help="A sentence-transformers model, by name or folder. "
            "Default: the index's own, or granite-embedding-107m-multilingual.",
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Index documents for `sqa search` and `sqa ask`.

    Run it again to bring the index up to date: it reads only the files that have changed, removes
    those that are no longer under the paths, and resumes an interrupted run.

    \b
    Example:
      sqa index rules/ --out rules-index
    """
    from sqa_prompts.search import build_index

    built = build_index(paths, out, embedder=embedder)
    changes, readable = built.changes, set(built.documents)
    passages = sum(len(built.document(name).passages) for name in built.documents)
    warn_of(built.unread)
    if not readable:
        raise InputError("none of the files could be read")
    if as_json:
        facts = {"documents": built.documents, "passages": passages, **asdict(changes)}
        print_json(facts | {"unread": [asdict(unread) for unread in built.unread]})
        return
    for name in changes.forgotten:
        print(printable(f"forgot {name}"))
    read = len(readable.intersection(changes.read))
    held = f"{_counted(len(readable), 'document')} in {_counted(passages, 'passage')}"
    print(printable(f"{out} holds {held}: {read} read, {len(readable) - read} unchanged"))


def search(
    arguments: Annotated[
        list[str], Argument(metavar="QUESTION", help="A question, or a clause number.")
    ],
    docs: Annotated[
        list[str] | None,
        Option(metavar="PATH...", help="Files or folders to search. Their index is cached."),
    ] = None,
    index: options.SavedIndex = None,
    k: Annotated[int, Option("-k", metavar="N", min=1, help="How many passages.")] = 5,
    document: Annotated[
        list[str] | None,
        Option(
            "--document",
            metavar="NAME",
            help="Search only this document: its name, or a part of it. Repeat for several.",
        ),
    ] = None,
    reranker: Annotated[
        str | None,
        Option(
            "--reranker",
            metavar="NAME",
            help="A cross-encoder, by name or folder; or none, which is faster and less exact.",
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Print the passages that best answer a question, best first.

    \b
    Examples:
      sqa search "How often are slings inspected?" --docs rules/
      sqa search "section 7.3" --index rules-index --document lifting -k 1
    """
    from sqa_prompts.search import cached_index, open_index

    question, docs = options.question_and_docs(arguments, docs or [])
    if question is None:
        raise InputError("give a QUESTION")
    if bool(docs) == bool(index):
        raise InputError("give either --docs or --index")
    folder = index or cached_index(docs).path
    opened = open_index(folder, reranker=reranker != "none" and (reranker or True))
    hits = opened.search(question, k=k, within=document or ())
    warn_of(opened.unread_in(document or ()), _MAX_UNREAD)
    for number, hit in enumerate(hits, 1):
        if as_json:
            print_json(asdict(hit))
        else:
            _print_hit(number, hit)


def _print_hit(number: int, hit: "Hit") -> None:
    from rich.console import Console
    from rich.text import Text

    place = [hit.document, hit.section, hit.page and f"page {hit.page}"]
    title = Text(printable(f"{number}. {', '.join(part for part in place if part)}"), "bold cyan")
    remarks = [
        *["informative"] * hit.informative,
        *["read by OCR"] * hit.ocr,
        f"score {hit.score:.2f}",
    ]
    title.append(f"  ({', '.join(remarks)})", "not bold dim")
    start, end = hit.match
    before, match, after = map(printable, (hit.text[:start], hit.text[start:end], hit.text[end:]))
    console = Console(highlight=False)
    if not console.is_terminal and (before or after):  # bold would not show
        match = f"**{match}**"
    console.print(title)
    headings = [Text(printable(" > ".join(hit.headings[-2:])), "dim")] if hit.headings else []
    for text in (*headings, Text.assemble(before, (match, "bold"), after)):
        for line in text.wrap(console, console.width - 3):
            line.rstrip()
            console.print(Text("   " if line else "") + line)
    console.print()


def provisions(
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="[PATH...]",
            help="Documents (PDF, Office, HTML, text and more), folders of them, "
            "or files of rows (JSONL, CSV, xlsx) with a column 'text' and an optional 'id'.",
        ),
    ] = None,
    text: Annotated[
        list[str] | None,
        Option("--text", metavar="SENTENCE", help="Text to read; repeat for several."),
    ] = None,
    words: options.Words = None,
    as_json: options.Json = False,
) -> None:
    """List each sentence's forces, with its clause and page.

    A document's sentences that have no force are listed only with --json.

    \b
    Example:
      sqa provisions --text "No person shall enter the tank alone."
      sqa provisions standards/ --json
    """
    from sqa_prompts.documents import Unread, read_statements
    from sqa_prompts.forces import Lexicon

    if not paths and not any(map(str.strip, text or ())):
        raise InputError("give a document, a folder, a file of rows, or --text SENTENCE")
    for typed in map(str, paths or ()):
        is_sentence = " " in typed and not re.search(r"/|\.\w+$", typed)
        if is_sentence and not os.path.exists(typed):  # noqa: PTH110 (Path.exists raises on a long text)
            raise InputError(f"no file or folder {typed!r}; a sentence goes after --text")
    lexicon = Lexicon.load(*words or ())
    unread: list[Unread] = []
    read: set[str | None] = set()
    last = None
    for found in read_statements(paths or (), texts=text or (), lexicon=lexicon):
        if isinstance(found, Unread):
            unread.append(found)
            continue
        if as_json:
            print_json({"id": found.id, **asdict(found)})
        else:
            _print_statement(found, last)
        last = found
        read.add(found.document)
    if last is None and len(unread) == 1:
        raise InputError(str(unread[0]))
    for skipped in (each for each in unread if each.document not in read):
        logging.warning("skipped %s", skipped)
    warn_of(each for each in unread if each.document in read)
    if last is None:
        raise InputError("none of the files could be read")


def _print_statement(statement: "Statement", last: "Statement | None") -> None:
    if statement.document and statement.document != (last and last.document):
        print(("\n" if last else "") + printable(statement.document))
    if statement.document and not statement.forces:
        return
    forces = ", ".join(statement.forces) or "no force"
    source = f" ({'; '.join(statement.words)})" if statement.words else ""
    parts = [
        None if statement.id is None else str(statement.id),
        statement.section,
        statement.page and f"page {statement.page}",
        forces + (source or (" (from its lead-in)" if statement.forces else "")),
        "informative" if statement.informative else None,
        "read by OCR" if statement.ocr else None,
    ]
    print(printable("  ".join(part for part in parts if part)))
    print(printable("    " + statement.text.replace("\n", "\n    ")))


def warn_of(unread: Iterable["Unread"], most: int | None = None) -> None:
    """Print what could not be read, in at most `most` lines and a total."""
    lines = describe_unread(unread)
    if most and len(lines) > most:
        lines[most:] = [f"{len(lines) - most} more, which `sqa index` lists"]
    for line in lines:
        print(printable(f"sqa: not read: {line}"), file=sys.stderr)


def describe_unread(unread: Iterable["Unread"]) -> list[str]:
    """Return one line for each document and reason, such as "a.pdf, pages 2-5, 9: broken"."""
    pages: dict[tuple[str, str], list[list[int]]] = {}
    for each in unread:
        runs = pages.setdefault((each.document, each.reason), [])
        if each.page and runs and runs[-1][-1] == each.page - 1:
            runs[-1].append(each.page)
        elif each.page:
            runs.append([each.page])
    lines = []
    for (document, reason), runs in pages.items():
        parts = [f"{run[0]}-{run[-1]}" if run[2:] else ", ".join(map(str, run)) for run in runs]
        where = f", page{'s' * (sum(map(len, runs)) > 1)} {', '.join(parts)}" if runs else ""
        lines.append(f"{document}{where}: {reason}")
    return lines


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
