"""The wording of prompts: fragments, a role, a vocabulary and the components that exist."""

import logging
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, cached_property, wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import jinja2
from jinja2 import nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment, SecurityError
from jinja2.visitor import NodeTransformer
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from rcd_io.errors import InputError
from rcd_io.text import read_settings, read_text, read_yaml

# One switchable part of a prompt.

Kind = Literal["text", "percent", "yes_no", "grade"]


@dataclass(frozen=True)
class Component:
    name: str
    label: str | None = None  # the field label of a request; context components have none
    kind: Kind = "text"
    needs: Sequence[str] = ()  # at least one of these must be enabled too
    excludes: Sequence[str] = ()
    rule: str = ""  # why, for the message that refuses a method

    @property
    def is_request(self) -> bool:
        return self.label is not None


def spelling_key(name: str) -> str:
    """What `Pssg`, `P_ssg` and `pssg` have in common."""
    return re.sub(r"[\W_]", "", name).casefold()


# Users' fragments, rendered within a budget.
#
# Jinja's sandbox keeps a template from Python's objects, but lets it use any time and memory.
# Here each turn of a loop and each value is paid for, and what could grow a value at one stroke
# is paid for beforehand or left out.

MOST_CHARACTERS = 50_000_000  # of all the values that one rendering touches
MOST_SECONDS = 2  # of processor time

_WIDENING = ("center", "indent", "join", "replace")
_FILTERS = """capitalize count d default dictsort e escape first int items last length list lower
    map max min reject rejectattr reverse safe select selectattr sort string title trim truncate
    unique upper wordcount""".split()  # noqa: SIM905
_METHODS = """capitalize cycle endswith get index items keys lower lstrip rstrip split splitlines
    startswith strip title upper values""".split()  # noqa: SIM905
_WHOLE = (nodes.Name, nodes.Filter, nodes.Call, nodes.Getattr, nodes.Getitem, nodes.BinExpr)


class _Budget:
    def __init__(self) -> None:
        self.left, self.end = MOST_CHARACTERS, time.thread_time() + MOST_SECONDS


_budget: ContextVar[_Budget] = ContextVar("budget")


def _pay(characters: int) -> None:
    budget = _budget.get()
    budget.left -= characters
    if budget.left < 0:
        raise SecurityError(f"handles more than the limit of {MOST_CHARACTERS:,} characters")
    if time.thread_time() > budget.end:
        raise SecurityError(f"runs for more than the limit of {MOST_SECONDS} seconds")


def _size(value: Any) -> int:
    return 1 if isinstance(value, jinja2.Undefined) else len(str(value))


@jinja2.pass_context  # which also keeps Jinja from working out constants as it compiles
def _paid(_: Context, value: Any) -> Any:
    _pay(_size(value))
    return value


@jinja2.pass_context
def _turns(_: Context, items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        _pay(1)
        yield item


def _prepaid(function: Callable[..., Any]) -> Callable[..., Any]:
    """At worst, a width or a separator is added for each character or item."""

    @wraps(function)
    def widening(*given: Any, **named: Any) -> Any:
        at = int(hasattr(function, "jinja_pass_arg"))
        value = list(given[at]) if isinstance(given[at], Iterator) else given[at]
        options = (*given[at + 1 :], *named.values())
        added = (abs(each) if isinstance(each, int) else _size(each) for each in options)
        _pay(len(value if hasattr(value, "__len__") else str(value)) * max(added, default=1))
        return function(*given[:at], value, *given[at + 1 :], **named)

    return widening


class _Metering(NodeTransformer):
    def visit(self, node: nodes.Node, *_: Any, **__: Any) -> Any:
        if isinstance(node, nodes.Getattr | nodes.Getitem | nodes.Call) and isinstance(
            node.node, nodes.Name
        ):
            # Looking one word up does not cost the whole vocabulary, and `loop()` keeps its name.
            owner, node.node = node.node, nodes.Const(None)
            self.generic_visit(node).node = owner  # type: ignore[attr-defined]
        else:
            self.generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = _through("_turns", node.iter)
        elif isinstance(node, nodes.Output):
            node.nodes = [_through("_paid", each) for each in node.nodes]
        elif isinstance(node, nodes.CallBlock):
            node.call = node.call.node  # type: ignore[assignment]
        elif isinstance(node, _WHOLE) and getattr(node, "ctx", "load") == "load":
            return _through("_paid", node)
        return node


def _through(name: str, node: nodes.Node) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**", "%"))

    def __init__(self, templates: Mapping[str, str], **options: Any) -> None:
        super().__init__(loader=jinja2.DictLoader(templates), optimized=False, **options)
        self.filters = {
            **{name: self.filters[name] for name in _FILTERS},
            **{name: _prepaid(self.filters[name]) for name in _WIDENING},
            "_paid": _paid,
            "_turns": _turns,
        }
        del self.globals["lipsum"], self.globals["cycler"]

    def fill(self, name: str, variables: Mapping[str, Any]) -> str:
        _budget.set(_Budget())
        return self.get_template(name).render(variables)

    def compile(self, source: Any, name: Any = None, *rest: Any, **options: Any) -> Any:
        tree = _Metering().visit(self.parse(source, name)).set_environment(self)
        return super().compile(tree, name, *rest, **options)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        allowed = attr in _METHODS or not callable(value)
        return allowed and super().is_safe_attribute(obj, attr, value)

    def wrap_str_format(self, value: Any) -> None:
        """Jinja would let `str.format` past `is_safe_attribute`, and it takes any width."""

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        numbers = [each for each in (left, right) if isinstance(each, int | float)]
        if operator == "**" or (operator == "%" and len(numbers) < 2):
            raise SecurityError(f"{operator} cannot be used here; join texts with ~")
        count = abs(int(numbers[0])) if len(numbers) == 1 else 1
        _pay(_size(left) * _size(right) * count)
        return super().call_binop(context, operator, left, right)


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
        pass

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


# A user's folder of fragments and `library.yaml`, laid over the built-in library.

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
