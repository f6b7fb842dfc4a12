"""`Library`, the wording of prompts: a role, a vocabulary, components and their Jinja templates.

The built-in library is the folder `default/`. A user's folder replaces or adds to parts of it.
"""

import logging
import re
import time
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment, SecurityError

from rcd_io.errors import InputError
from rcd_io.limits import refuse_above
from rcd_io.text import read_packaged, read_settings, read_text

DEFAULT_FOLDER = Path(__file__).parent / "default"
MAX_TEMPLATE_CHARACTERS = 100_000
MAX_OUTPUT_CHARACTERS = 50_000_000  # for one rendering
MAX_SECONDS = 2  # of processor time, for one rendering
_SETTINGS_FILES = ("library.yaml", "library.yml")

Kind = Literal["text", "percent", "yes_no", "grade"]

_deadline: ContextVar[float] = ContextVar("deadline")


@dataclass(frozen=True)
class Component:
    """A part of a prompt that a method can enable: context, or a request for a field."""

    name: str
    label: str | None = None  # a request's label in the response; None for context
    kind: Kind = "text"
    needs: Sequence[str] = ()  # at least one of these must be enabled too
    excludes: Sequence[str] = ()
    rule: str = ""  # the reason for `needs` and `excludes`, shown when a method is refused

    @property
    def is_request(self) -> bool:
        return self.label is not None


@dataclass(frozen=True, eq=False)
class Library:
    """The wording of prompts. Get one from `Library.load`."""

    role: str
    vocabulary: Mapping[str, str]
    components: Mapping[str, Component]
    templates: Mapping[str, str] = field(repr=False)

    @staticmethod
    def load(folder: str | Path | None = None) -> "Library":
        """Return the built-in library, with the changes in `folder` if one is given."""
        return _built_in() if folder is None else _with_folder(_built_in(), Path(folder))

    def fill(self, name: str, **variables: Any) -> str:
        """Render the template `name` with `variables`, the role and the vocabulary."""
        variables |= {"role": self.role, "vocabulary": self.vocabulary}
        try:
            return self._sandbox.render(name, variables).strip()
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"{error.name}.j2, line {error.lineno}: {error.message}") from None
        except RecursionError:
            raise InputError(f"{name}.j2: nested too deeply, or includes itself") from None
        except Exception as error:  # a template is a program, and can raise anything
            raise InputError(f"{name}.j2: {str(error) or type(error).__name__}") from None

    @cached_property
    def _sandbox(self) -> "_Sandbox":
        return _Sandbox(
            loader=jinja2.DictLoader(self.templates),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )


class _Sandbox(ImmutableSandboxedEnvironment):
    """Jinja's sandbox, with its hooks used to stop runaway loops, output and arithmetic.

    This catches mistakes. It does not stop a template that is written to use up memory.
    """

    intercepted_binops = frozenset(("*", "**"))

    def render(self, name: str, variables: Mapping[str, Any]) -> str:
        _deadline.set(time.thread_time() + MAX_SECONDS)
        parts, size = [], 0
        for part in self.get_template(name).generate(variables):
            parts.append(part)
            self._check_limits(size := size + len(part))
        return "".join(parts)

    def call(self, /, *args: Any, **kwargs: Any) -> Any:
        self._check_limits(0)
        return super().call(*args, **kwargs)

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        if operator == "**":
            raise SecurityError("** cannot be used here")
        for repeated, count in ((left, right), (right, left)):
            if isinstance(repeated, Sequence) and isinstance(count, int):
                self._check_limits(len(repeated) * count)
        return super().call_binop(context, operator, left, right)

    def _check_limits(self, characters: int) -> None:
        refuse_above(characters, MAX_OUTPUT_CHARACTERS, "characters")
        if time.thread_time() > _deadline.get():
            raise SecurityError(f"runs for more than the limit of {MAX_SECONDS} seconds")


def spelling_key(name: str) -> str:
    """Return a key that is the same for `Pssg`, `P_ssg` and `pssg`."""
    return re.sub(r"[\W_]", "", name).casefold()


@cache
def _built_in() -> Library:
    settings = read_packaged(__file__, "default/library.yaml")
    return Library(
        role=settings["role"],
        vocabulary=dict(settings["vocabulary"]),
        components={name: Component(name, **rest) for name, rest in settings["components"].items()},
        templates={path.stem: path.read_text("utf-8") for path in DEFAULT_FOLDER.glob("*.j2")},
    )


# A user's folder


def _with_folder(library: Library, folder: Path) -> Library:
    """Return `library` changed by the templates and the library.yaml in `folder`."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder; a library is a folder of .j2 files and YAML")
    # Hidden files belong to editors and to macOS.
    files = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    fragments = [path for path in files if path.suffix.lower() == ".j2"]
    found = [path for path in files if path.name.lower() in _SETTINGS_FILES]
    if len(found) > 1 or not (found or fragments):
        raise InputError(f"{folder}: expected .j2 fragments or one library.yaml")
    settings = _read_library_yaml(found[0]) if found else {}
    added = {
        name: Component(name, **(declared or {}))
        for name, declared in (settings.get("components") or {}).items()
    }
    _check_components(library, added, folder)
    names = {spelling_key(name): name for name in (*library.templates, *added)}
    for path in sorted({*files} - {*fragments, *found}):
        # An editor may have added ".txt", and the user would get the built-in wording unawares.
        if spelling_key(path.name.partition(".")[0]) in (*names, "library"):
            logging.warning("%s is not read; only NAME.j2 and library.yaml are", path)
    templates = _read_fragments(fragments, names)
    for name in added.keys() - templates.keys():
        raise InputError(f"{folder}: the component {name} has no fragment {name}.j2")
    return Library(
        role=settings.get("role", library.role),
        vocabulary=settings.get("vocabulary", library.vocabulary),
        components={**library.components, **added},
        templates={**library.templates, **templates},
    )


def _read_library_yaml(path: Path) -> dict[str, Any]:
    """Return the validated keys that a user's library.yaml sets."""
    # The models are defined here because pydantic would slow every start of `sqa render`.
    from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError

    Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")]
    Label = Annotated[str, StringConstraints(pattern=r"^\w([\w ]{0,38}\w)?$")]
    Names = Annotated[list[str], BeforeValidator(lambda x: [x] if isinstance(x, str) else x)]

    class Declared(BaseModel, extra="forbid"):
        label: Label | None = None
        kind: Annotated[Kind, BeforeValidator(lambda kind: str(kind).lower())] = "text"
        needs: Names = Field(default=[])
        excludes: Names = Field(default=[])
        rule: str = ""

    class Settings(BaseModel, extra="forbid"):
        role: Text = ""
        vocabulary: dict[Text, Text] = Field(default={}, min_length=1)
        components: dict[Name, Declared | None] | None = None

    stated = read_settings(path)
    if not isinstance(stated, dict):
        raise InputError(f"{path}: expected the keys {', '.join(Settings.model_fields)}")
    try:
        return Settings.model_validate(stated).model_dump(exclude_unset=True)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"]
        if first["type"] == "extra_forbidden":
            keys = (Settings if len(first["loc"]) == 1 else Declared).model_fields
            problem = f"unknown key; use {', '.join(keys)}"
        elif first["type"] == "string_type":
            problem = "is empty" if first["input"] is None else "expected text; put it in quotes"
        elif first["type"] == "string_pattern_mismatch":
            between = "spaces" if first["loc"][-1] == "label" else "_"
            problem = f"use at most 40 letters, digits and {between}"
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {problem}") from None


def _read_fragments(paths: list[Path], names: dict[str, str]) -> dict[str, str]:
    """Return the templates by name. `names` maps each allowed name's spelling key to the name."""
    templates: dict[str, str] = {}
    for path in paths:
        if (name := names.get(spelling_key(path.stem))) is None:
            raise InputError(
                f"{path}: no such component; declare it in library.yaml, "
                f"or name it one of {', '.join(sorted(names.values()))}"
            )
        if name in templates:
            raise InputError(f"{path}: a second fragment for {name}; keep one")
        if len(text := read_text(path)) > MAX_TEMPLATE_CHARACTERS:
            raise InputError(f"{path}: longer than {MAX_TEMPLATE_CHARACTERS:,} characters")
        # A trailing space after a tag would leave an empty line in the prompt.
        templates[name] = "\n".join(line.rstrip() for line in text.split("\n"))
    return templates


def _check_components(library: Library, added: dict[str, Component], folder: Path) -> None:
    """Refuse a new component that clashes with another, or that refers to an unknown one."""
    names = {spelling_key(name) for name in (*library.templates, "disabled")}
    labels = {each.label.lower() for each in library.components.values() if each.label}
    for name, component in added.items():
        where = f"{folder}: the component {name}"
        if spelling_key(name) in names:
            raise InputError(f"{where} exists already; to reword it, only supply its fragment")
        names.add(spelling_key(name))
        if component.label:
            if component.label.lower() in labels:
                raise InputError(f"{where} has the label of another, {component.label!r}")
            labels.add(component.label.lower())
        elif component.kind != "text":
            raise InputError(f"{where} has a kind, so it is a request and needs a label")
        for other in {*component.needs, *component.excludes} - {*library.components, *added}:
            raise InputError(f"{where} refers to {other!r}, which is not a component")
