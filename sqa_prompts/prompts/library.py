"""The wording of prompts: fragments, a role, a vocabulary and the components that exist."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import jinja2

from rcd_io.errors import InputError
from rcd_io.text import read_yaml
from sqa_prompts.prompts.component import Component
from sqa_prompts.prompts.sandbox import Sandbox

DEFAULT_FOLDER = Path(__file__).parent / "default"
_LAYOUT: dict[str, Any] = {
    "undefined": jinja2.StrictUndefined,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "auto_reload": False,
}


@dataclass(frozen=True, eq=False)
class Library:
    """`Library.load()` is the built-in wording; `Library.load(folder)` lays yours over it."""

    role: str
    vocabulary: Mapping[str, str]
    components: Mapping[str, Component]
    templates: Mapping[str, str] = field(repr=False)

    @staticmethod
    def load(folder: str | Path | None = None) -> "Library":
        if folder is None:
            return _default()
        # Imported here because its pydantic models would slow every start of `sqa render`.
        from sqa_prompts.prompts.overlay import overlay

        return overlay(_default(), Path(folder))

    def fill(self, name: str, **variables: Any) -> str:
        variables |= {"role": self.role, "vocabulary": self.vocabulary}
        try:
            return self._render(name, variables).strip()
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"{error.name}.j2, line {error.lineno}: {error.message}") from None
        except RecursionError:
            raise InputError(f"{name}.j2: nested too deeply, or includes itself") from None
        except Exception as error:  # a fragment is a program, and may fail as any can
            raise InputError(f"{name}.j2: {error}") from None

    @cached_property
    def _render(self) -> Callable[[str, dict[str, Any]], str]:
        if self.templates != _default().templates:
            return Sandbox(self.templates, **_LAYOUT).fill
        trusted = jinja2.Environment(loader=jinja2.DictLoader(self.templates), **_LAYOUT)
        return lambda name, variables: trusted.get_template(name).render(variables)


@cache
def _default() -> Library:
    settings = read_yaml(DEFAULT_FOLDER / "library.yaml")
    return Library(
        role=settings["role"],
        vocabulary=settings["vocabulary"],
        components={name: Component(name, **rest) for name, rest in settings["components"].items()},
        templates={path.stem: path.read_text("utf-8") for path in DEFAULT_FOLDER.glob("*.j2")},
    )
