"""Options that several commands take."""

from typing import Annotated

from typer import Option

Model = Annotated[str, Option("--model", metavar="NAME", help="A Hugging Face name, or a folder.")]
Device = Annotated[
    str | None, Option(metavar="NAME", help="cpu, cuda, cuda:1... Default: a GPU if there is one.")
]
Json = Annotated[bool, Option("--json", help="Print JSON only.")]
