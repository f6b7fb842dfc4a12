"""The prompts of this package, which are Jinja macros in the files beside it."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2


@cache
def macros(name: str) -> Any:
    """Return the macros of `name`.j2, as attributes."""
    source = Path(__file__).with_name(f"{name}.j2").read_text("utf-8")
    return jinja2.Template(source, trim_blocks=True, undefined=jinja2.StrictUndefined).module
