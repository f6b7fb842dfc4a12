"""A user's folder of fragments and `library.yaml`, laid over the built-in library."""

import logging
from pathlib import Path
from typing import Annotated

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from rcd_io.errors import InputError
from rcd_io.text import read_settings, read_text
from sqa_prompts.prompts.component import Component, Kind, spelling_key
from sqa_prompts.prompts.library import Library

MAX_FRAGMENT_CHARACTERS = 100_000
_SETTINGS = ("library.yaml", "library.yml")

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")]
Label = Annotated[str, StringConstraints(pattern=r"^\w([\w ]{0,38}\w)?$")]
Names = Annotated[list[str], BeforeValidator(lambda x: [x] if isinstance(x, str) else x)]


class _Declared(BaseModel):
    model_config = ConfigDict(extra="forbid")

    label: Label | None = None
    kind: Annotated[Kind, BeforeValidator(lambda kind: str(kind).lower())] = "text"
    needs: Names = []
    excludes: Names = []
    rule: str = ""


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    role: Text = ""
    vocabulary: dict[Text, Text] = Field(default={}, min_length=1)
    components: dict[Name, _Declared | None] | None = None


def overlay(library: Library, folder: Path) -> Library:
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder; a library is a folder of .j2 files and YAML")
    # Hidden files are editors' and macOS's own.
    files = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    fragments = [path for path in files if path.suffix.lower() == ".j2"]
    found = [path for path in files if path.name.lower() in _SETTINGS]
    if len(found) > 1 or not (found or fragments):
        raise InputError(f"{folder}: expected .j2 fragments or one library.yaml")
    settings = _read_settings(found[0]) if found else _Settings()
    added = {
        name: Component(name, **dict(declared or _Declared()))
        for name, declared in (settings.components or {}).items()
    }
    _check_components(library, added, folder)
    names = {spelling_key(name): name for name in (*library.templates, *added)}
    for path in sorted({*files} - {*fragments, *found}):
        # Editors add ".txt" unseen, and the built-in wording would then pass for the user's.
        if spelling_key(path.name.partition(".")[0]) in (*names, "library"):
            logging.warning("%s is not read; only NAME.j2 and library.yaml are", path)
    templates = _read_fragments(fragments, names)
    for name in added.keys() - templates.keys():
        raise InputError(f"{folder}: the component {name} has no fragment {name}.j2")
    return Library(
        role=settings.role or library.role,
        vocabulary=settings.vocabulary or library.vocabulary,
        components={**library.components, **added},
        templates={**library.templates, **templates},
    )


def _read_settings(path: Path) -> _Settings:
    stated = read_settings(path)
    if not isinstance(stated, dict):
        raise InputError(f"{path}: expected the keys {', '.join(_Settings.model_fields)}")
    try:
        return _Settings.model_validate(stated)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"]
        if first["type"] == "extra_forbidden":
            keys = (_Settings if len(first["loc"]) == 1 else _Declared).model_fields
            problem = f"unknown key; use {', '.join(keys)}"
        elif first["type"] == "string_type":
            problem = "is empty" if first["input"] is None else "expected text; put it in quotes"
        elif first["type"] == "string_pattern_mismatch":
            between = "spaces" if first["loc"][-1] == "label" else "_"
            problem = f"use at most 40 letters, digits and {between}"
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {problem}") from None


def _read_fragments(paths: list[Path], names: dict[str, str]) -> dict[str, str]:
    templates: dict[str, str] = {}
    for path in paths:
        if (name := names.get(spelling_key(path.stem))) is None:
            raise InputError(
                f"{path}: no such component; declare it in library.yaml, "
                f"or name it one of {', '.join(sorted(names.values()))}"
            )
        if name in templates:
            raise InputError(f"{path}: a second fragment for {name}; keep one")
        if len(text := read_text(path)) > MAX_FRAGMENT_CHARACTERS:
            raise InputError(f"{path}: longer than {MAX_FRAGMENT_CHARACTERS:,} characters")
        # A space that no one sees after a tag would leave an empty line in the prompt.
        templates[name] = "\n".join(line.rstrip() for line in text.split("\n"))
    return templates


def _check_components(library: Library, added: dict[str, Component], folder: Path) -> None:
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
