"""A user's folder of fragments and `library.yaml`, laid over the built-in library."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from rcd_io.errors import InputError
from rcd_io.text import read_text, read_yaml
from sqa_prompts.prompts.component import Component, Kind, spelling_key
from sqa_prompts.prompts.library import Library

MAX_FRAGMENT_CHARACTERS = 100_000
_SETTINGS = ("library.yaml", "library.yml")

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")]
Label = Annotated[str, StringConstraints(pattern=r"^\w([\w ]{0,38}\w)?$")]


class _Declared(BaseModel):
    model_config = ConfigDict(extra="forbid")

    label: Label | None = None
    kind: Kind = "text"
    needs: list[str] = []
    excludes: list[str] = []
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
    fragments = [path for path in files if path.suffix == ".j2"]
    found = [path for path in files if path.name in _SETTINGS]
    if len(found) > 1 or not (found or fragments):
        raise InputError(f"{folder}: expected .j2 fragments or one library.yaml")
    settings = _read_settings(found[0]) if found else _Settings()
    added = {
        name: Component(name, **dict(declared or _Declared()))
        for name, declared in (settings.components or {}).items()
    }
    _check_components(library, added, folder)
    result = Library(
        role=settings.role or library.role,
        vocabulary=settings.vocabulary or library.vocabulary,
        components={**library.components, **added},
        templates={**library.templates, **{path.stem: _fragment(path) for path in fragments}},
    )
    for path in fragments:
        if path.stem not in {*library.templates, *added}:
            names = ", ".join(sorted(library.templates))
            raise InputError(
                f"{path}: no such component; declare it in library.yaml, or name it one of {names}"
            )
    for name in added.keys() - result.templates.keys():
        raise InputError(f"{folder}: the component {name} has no fragment {name}.j2")
    return result


def _read_settings(path: Path) -> _Settings:
    stated = read_yaml(path)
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
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {problem}") from None


def _fragment(path: Path) -> str:
    text = read_text(path)
    if len(text) > MAX_FRAGMENT_CHARACTERS:
        raise InputError(f"{path}: longer than {MAX_FRAGMENT_CHARACTERS:,} characters")
    return text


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
