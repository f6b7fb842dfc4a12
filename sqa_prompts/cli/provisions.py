"""`sqa provisions`."""

import logging
import os
import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rcd_io.errors import InputError
from rcd_io.terminal import print_json, printable
from sqa_prompts.cli import options

if TYPE_CHECKING:
    from sqa_prompts.documents import Statement


def provisions(
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="[PATH...]",
            help="Documents (PDF, DOCX, HTML, XML, Markdown, text), folders of them, "
            "or files of rows (JSONL, CSV, xlsx) with a column 'text' and, if you like, 'id'.",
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
        if is_sentence and not os.path.exists(typed):  # noqa: PTH110 (Path's raises on a long text)
            raise InputError(f"no file or folder {typed!r}; a sentence goes after --text")
    lexicon = Lexicon.load(*words or ())
    unread: list[str] = []
    last = None
    for found in read_statements(paths or (), texts=text or (), lexicon=lexicon):
        if isinstance(found, Unread):
            unread.append(str(found))
            continue
        if as_json:
            print_json({"id": found.id, **asdict(found)})
        else:
            _show(found, last)
        last = found
    if last is None and len(unread) == 1:
        raise InputError(unread[0])
    for message in unread:
        logging.warning("skipped %s", message)
    if last is None:
        raise InputError("none of the files could be read")


def _show(statement: "Statement", last: "Statement | None") -> None:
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
    ]
    print(printable("  ".join(part for part in parts if part)))
    print(printable("    " + statement.text.replace("\n", "\n    ")))
