"""The wording of prompts: fragments, a role, a vocabulary and the components that exist."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import jinja2
import yaml
from jinja2.sandbox import ImmutableSandboxedEnvironment

from rcd_io.errors import InputError
from sqa_prompts.prompts.component import Component

DEFAULT_FOLDER = Path(__file__).parent / "default"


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
        try:
            template = self._environment.get_template(name)
            return template.render(role=self.role, vocabulary=self.vocabulary, **variables).strip()
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"{name}.j2, line {error.lineno}: {error.message}") from None
        except (jinja2.TemplateError, ArithmeticError, RecursionError, TypeError) as error:
            raise InputError(f"{name}.j2: {error}") from None

    @cached_property
    def _environment(self) -> jinja2.Environment:
        return ImmutableSandboxedEnvironment(
            loader=jinja2.DictLoader(self.templates),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )


@cache
def _default() -> Library:
    settings = yaml.safe_load((DEFAULT_FOLDER / "library.yaml").read_bytes())
    return Library(
        role=settings["role"],
        vocabulary=settings["vocabulary"],
        components={name: Component(name, **rest) for name, rest in settings["components"].items()},
        templates={path.stem: path.read_text("utf-8") for path in DEFAULT_FOLDER.glob("*.j2")},
    )
