"""Options that several commands take."""

from typing import Annotated

from typer import Option

Model = Annotated[str, Option(help="A Hugging Face name, or a folder.", show_default=False)]
Device = Annotated[
    str | None, Option(help="cpu, cuda, cuda:1...  [default: a GPU if there is one]")
]
Json = Annotated[bool, Option("--json", help="Print JSON and nothing else.")]
