"""`sqa index`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rcd_io import terminal
from rcd_io.errors import InputError
from rcd_io.terminal import printable
from sqa_prompts.cli import options

if TYPE_CHECKING:
    from sqa_prompts.documents import Unread


def index(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="PATH...", help="PDF, DOCX, HTML, XML, Markdown or text files, or folders."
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

    Run it again to bring the index up to date: it reads only what has changed, forgets what is no
    longer under the paths, and goes on where an interrupted run stopped.

    \b
    Example:
      sqa index rules/ --out rules-index
    """
    from dataclasses import asdict

    from sqa_prompts.search import build_index

    built = build_index(paths, out, embedder=embedder)
    changes, readable = built.changes, set(built.documents)
    passages = sum(len(built.document(name).passages) for name in built.documents)
    warn_of(built.unread)
    if not readable:
        raise InputError("none of the files could be read")
    if as_json:
        facts = {"documents": built.documents, "passages": passages, **asdict(changes)}
        terminal.print_json(facts | {"unread": [asdict(unread) for unread in built.unread]})
        return
    for name in changes.forgotten:
        print(printable(f"forgot {name}"))
    read = len(readable.intersection(changes.read))
    held = f"{counted(len(readable), 'document')} in {counted(passages, 'passage')}"
    print(printable(f"{out} holds {held}: {read} read, {len(readable) - read} unchanged"))


def warn_of(unread: Iterable["Unread"], most: int | None = None) -> None:
    pages: dict[tuple[str, str], list[str]] = {}
    for each in unread:
        pages.setdefault((each.document, each.reason), []).extend(
            [str(each.page)] * bool(each.page)
        )
    for (document, reason), numbers in list(pages.items())[:most]:
        where = f", page{'s' * (len(numbers) > 1)} {', '.join(numbers)}" if numbers else ""
        print(printable(f"sqa: not read: {document}{where}: {reason}"), file=sys.stderr)
    if most and len(pages) > most:
        print(f"sqa: not read: {len(pages) - most} more, which `sqa index` lists", file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
