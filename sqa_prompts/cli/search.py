"""`sqa search`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rcd_io import terminal
from rcd_io.errors import InputError
from rcd_io.terminal import printable
from sqa_prompts.cli import options
from sqa_prompts.cli.index import warn_of

if TYPE_CHECKING:
    from sqa_prompts.search import Hit

_MOST_UNREAD = 10


def search(
    arguments: Annotated[
        list[str], Argument(metavar="QUESTION", help="A question, or a clause number.")
    ],
    docs: Annotated[
        list[str] | None,
        Option(metavar="PATH...", help="Files or folders to search. Their index is cached."),
    ] = None,
    index: Annotated[
        Path | None, Option(metavar="DIR", help="An index that `sqa index` has made.")
    ] = None,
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
    from dataclasses import asdict

    from sqa_prompts.search import cached_index, open_index

    question, docs = options.question_and_docs(arguments, docs or [])
    if question is None:
        raise InputError("give a QUESTION")
    if bool(docs) == bool(index):
        raise InputError("give either --docs or --index")
    folder = index or cached_index(docs).path
    opened = open_index(folder, reranker=reranker != "none" and (reranker or True))
    hits = opened.search(question, k=k, within=document or ())
    names = {opened.document(name).name for name in document or ()}
    warn_of((u for u in opened.unread if not names or u.document in names), _MOST_UNREAD)
    for number, hit in enumerate(hits, 1):
        if as_json:
            terminal.print_json(asdict(hit))
        else:
            _show(number, hit)


def _show(number: int, hit: "Hit") -> None:
    from rich.console import Console
    from rich.text import Text

    place = [hit.document, hit.section, hit.page and f"page {hit.page}"]
    title = Text(printable(f"{number}. {', '.join(part for part in place if part)}"), "bold cyan")
    remarks = [*["informative"] * hit.informative, f"score {hit.score:.2f}"]
    title.append(f"  ({', '.join(remarks)})", "not bold dim")
    start, end = hit.match
    before, match, after = map(printable, (hit.text[:start], hit.text[start:end], hit.text[end:]))
    console = Console(highlight=False)
    if not console.is_terminal and (before or after):  # where bold does not show
        match = f"**{match}**"
    console.print(title)
    headings = [Text(printable(" > ".join(hit.headings[-2:])), "dim")] if hit.headings else []
    for text in (*headings, Text.assemble(before, (match, "bold"), after)):
        for line in text.wrap(console, console.width - 3):
            line.rstrip()
            console.print(Text("   " if line else "") + line)
    console.print()
