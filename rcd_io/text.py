"""Reading a whole file as text or as YAML.

YAML goes through PyYAML's safe loader, with three additions: limits on size and depth, values that
stay as they were typed (`007`, `no`), and errors for what PyYAML would silently drop.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import yaml

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.files import FILE_MARKS, as_text, open_bytes

_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_STR, _BOOL = "tag:yaml.org,2002:str", "tag:yaml.org,2002:bool"
# YAML 1.1 reads 010 as 8, 1:30 as 90 and 2030-02-01 as a date. These stay text.
_KEPT_AS_TEXT = re.compile(r"[-+]?0[\d_]+\Z|[-+]?[\d_]+:\d|\d{4}-\d")
_COMMENT = re.compile(r"(?P<gap>[ \t]+|[ \t]*\n(?P<indent> +))#(?P<next>.?)")
# Common mistakes at the start of a line, for which PyYAML's own message does not help.
_MISTAKES = {
    r" *\t": "indented with a tab; use spaces",
    r"[ -]*(\w+:)?\xa0": "a no-break space; type an ordinary one",
    r"```": "remove the Markdown fence (```)",
}


def read_text(path: str | os.PathLike[str], declared: str | None = None) -> str:
    """Return the text of a file in any usual encoding, with line feeds and no byte-order mark."""
    with open_bytes(Path(path), limits.TEXT_BYTES) as file:
        return whole_text(file, str(path), declared)


def whole_text(file: BinaryIO, name: str, declared: str | None = None) -> str:
    """Like `read_text`, for an open file, which it closes. `name` is used in messages."""
    limits.refuse_above(file.seek(0, os.SEEK_END), limits.TEXT_BYTES, "bytes", name)
    with as_text(file, name, declared) as text:
        return text.read().strip(FILE_MARKS)


def read_yaml(path: str | os.PathLike[str]) -> Any:
    """Return the one document in a user's YAML or JSON file, or None if the file is empty."""
    text, name = read_text(path), str(path)
    with yaml_errors(text, name):
        nodes = compose(text, name, Loader, limits.SETTINGS_VALUES)
        if len(nodes) > 1:
            raise InputError(f"{located(nodes[1], name)}: a second YAML document; keep one")
        return Loader("").construct_document(nodes[0]) if nodes else None


@cache
def read_packaged(module_file: str, name: str) -> Any:
    """Return a YAML file that ships beside a module. The result is shared, so do not change it."""
    with (Path(module_file).parent / name).open(encoding="utf-8") as file:
        return yaml.load(file, Loader)


def read_settings(path: str | os.PathLike[str], version: int = 1) -> Any:
    """Like `read_yaml`, but check and remove the optional key `version`."""
    settings = read_yaml(path)
    if isinstance(settings, dict):
        require_version(settings.pop("version", version), version, path)
    return settings


def require_version(found: Any, known: int, path: str | os.PathLike[str]) -> None:
    """Raise InputError unless the file's format version is the one that this release reads."""
    if str(found).removesuffix(".0") != str(known):
        raise InputError(
            f"{path} has format version {found}, and this release reads {known}; upgrade vllm-rcd"
        )


class Loader(_SafeLoader):
    """The safe loader, except that text which only looks like another type stays text."""

    holds_prose = False  # whether values are sentences, in which a # may be part of the text

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        if kind is yaml.ScalarNode and _KEPT_AS_TEXT.match(value):
            return _STR
        return super().resolve(kind, value, implicit)

    def construct_sequence(self, node: yaml.Node, deep: bool = False) -> Any:
        if isinstance(node, yaml.SequenceNode):
            for item in node.value:
                _keep_word(item)
        return super().construct_sequence(node, deep)

    def flatten_mapping(self, node: yaml.Node) -> None:
        for key, _ in node.value:
            _keep_word(key)
        super().flatten_mapping(node)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError):  # as for `!!bool maybe`
            problem = f"cannot read {str(node.value)[:40]!r}; put it in quotes"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None


def _keep_word(node: yaml.Node) -> None:
    """Keep a key or list item such as `no` or `off` as text: it may be a language or a name."""
    if node.tag == _BOOL and str(node.value).lower() not in ("true", "false"):
        node.tag = _STR


def compose(text: str, name: str, loader: type[Loader], max_values: int) -> list[yaml.Node]:
    """Return the checked root node of each document in `text` that is not empty."""
    _check_size(text, name, max_values)
    nodes = [node for node in yaml.compose_all(text, loader) if node.value != ""]
    for node in nodes:
        _check_nothing_dropped(node, text, name, loader.holds_prose)
    return nodes


def located(part: yaml.Node | yaml.Event, name: str) -> str:
    """Return the place of a node or event, such as "a.yaml, line 3"."""
    return f"{name}, line {part.start_mark.line + 1}" if part.start_mark else name


@contextmanager
def yaml_errors(text: str, name: str) -> Iterator[None]:
    """Turn PyYAML's errors about `text` into an InputError of one line."""
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = error.problem
        if error.context_mark and error.context_mark.line + 1 != line:
            problem = f"{problem} ({error.context} from line {error.context_mark.line + 1})"
        for number, nearby in list(enumerate(text.split("\n", line), 1))[max(line - 2, 0) : line]:
            for mistake, advice in _MISTAKES.items():
                if re.match(mistake, nearby):
                    line, problem = number, advice
        raise InputError(f"{name}, line {line}: not valid YAML: {problem}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        raise InputError(f"{name}, line {line}: not valid YAML: {error.reason}") from None


def _check_size(text: str, name: str, max_values: int) -> None:
    """Refuse a file that is too large or too deep once its aliases are expanded.

    This reads events only, because building such a file could exhaust memory or the stack.
    """
    values = characters = 0
    anchors: dict[str | None, tuple[int, int, int]] = {}  # values, characters, height
    opened: list[tuple[str | None, int, int]] = []  # anchor, and the counts at its start
    heights = [0]  # of the tallest child so far, for each open collection
    for event in yaml.parse(text, Loader):
        size = (0, 0, 0)
        if isinstance(event, yaml.CollectionStartEvent):
            anchors.pop(event.anchor, None)
            opened.append((event.anchor, values, characters))
            heights.append(0)
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = opened.pop()
            size = (0, 0, heights.pop() + 1)
            anchors[anchor] = (values - values_before, characters - characters_before, size[2])
        elif isinstance(event, yaml.ScalarEvent):
            size = anchors[event.anchor] = (1, len(event.value), 0)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise InputError(
                    f"{located(event, name)}: *{event.anchor} refers to nothing complete above it; "
                    "put text that starts with * in quotes"
                )
            size = anchors[event.anchor]
        values, characters = values + size[0], characters + size[1]
        heights[-1] = max(heights[-1], size[2])
        if len(opened) + size[2] > limits.DEPTH:
            raise limits.too_deep(located(event, name))
        if values > max_values or characters > limits.TEXT_BYTES:
            raise InputError(
                f"{located(event, name)}: with aliases written out, more than "
                f"{max_values:,} values or {limits.TEXT_BYTES:,} characters"
            )


def _check_nothing_dropped(
    node: yaml.Node, text: str, name: str, prose: bool, indent: int = 0
) -> None:
    """Refuse a repeated key, and a comment that may be meant as part of a value."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check_nothing_dropped(item, text, name, prose, node.start_mark.column)
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise InputError(f"{located(key, name)}: duplicate key {key.value!r}")
                seen.add(key.value)
            _check_nothing_dropped(value, text, name, prose, key.start_mark.column)
    elif not getattr(node, "style", None):
        comment = _COMMENT.match(text, node.end_mark.index)
        if comment and _may_be_text(comment, node.value, prose, indent):
            line = text.count("\n", 0, comment.start("next")) + 1
            raise InputError(
                f"{name}, line {line}: the # is ambiguous: YAML takes it for a comment and drops "
                "the rest of the line. Put the text in quotes, or the comment on its own line"
            )


def _may_be_text(comment: re.Match[str], value: str, prose: bool, indent: int) -> bool:
    """Return whether the comment after an unquoted value could be the rest of that value."""
    if comment["indent"]:  # on the next line, where a wrapped value would continue
        return bool(value) and len(comment["indent"]) > indent and comment["next"].isdigit()
    if comment["next"].isdigit():  # valve #3
        return True
    if not prose:
        return False
    if comment["next"].strip():  # tag #A7
        return True
    is_unfinished = " " in value and not value.endswith((".", "?", "!"))
    return comment["gap"] == " " and is_unfinished  # what is the # of bolts?
