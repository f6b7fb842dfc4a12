"""Files that are read whole."""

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
from rcd_io.files import as_text, open_bytes, too_deep


def read_text(path: str | os.PathLike[str]) -> str:
    """The text of a file in any usual encoding, with line feeds and no byte-order mark."""
    with open_bytes(Path(path), limits.TEXT_BYTES) as file:
        return whole_text(file, str(path))


def read_yaml(path: str | os.PathLike[str]) -> Any:
    """The one document in a YAML (or JSON) file; None if it is empty."""
    pass

    return load_document(read_text(path), str(path))


@cache
def read_packaged(module_file: str, name: str) -> Any:
    """Return a YAML file that ships beside a module. The result is shared, so do not change it."""
    with (Path(module_file).parent / name).open(encoding="utf-8") as file:
        return yaml.load(file, Loader)


def read_settings(path: str | os.PathLike[str], version: int = 1) -> Any:
    """`read_yaml` less the key `version`, which may be left out, and is `version` if not."""
    stated = read_yaml(path)
    if isinstance(stated, dict):
        require_version(stated.pop("version", version), version, path)
    return stated


def require_version(found: Any, known: int, path: str | os.PathLike[str]) -> None:
    if str(found).removesuffix(".0") != str(known):
        raise InputError(
            f"{path} has format version {found}, and this release reads {known}; upgrade vllm-rcd"
        )


def whole_text(file: BinaryIO, name: str) -> str:
    limits.refuse_above(file.seek(0, os.SEEK_END), limits.TEXT_BYTES, "bytes", name)
    file.seek(0)
    with as_text(file, name) as text:
        return text.read().strip("\ufeff\x1a")


# YAML, measured before it is built so that no file can exhaust memory or the stack.

_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# Slips that YAML's own messages do not name.
_MISTAKES = {
    r" *\t": "indented with a tab; use spaces",
    r"[ -]*(\w+:)?\xa0": "a no-break space; type an ordinary one",
    r"```": "remove the Markdown fence (```)",
}

_TEXT, _BOOL = "tag:yaml.org,2002:str", "tag:yaml.org,2002:bool"
# YAML 1.1 reads 010 as 8, 1:30 as 90 and 2030-02-01 as a date. No one who types them means that.
_MISREAD = re.compile(r"[-+]?0[\d_]+\Z|[-+]?[\d_]+:\d|\d{4}-\d")
_COMMENT = re.compile(r"(?P<gap>[ \t]+|[ \t]*\n(?P<indent> +))#(?P<next>.?)")


class Loader(_SafeLoader):
    holds_prose = False  # whether its values are sentences, in which a # may be part of the text

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        if kind is yaml.ScalarNode and _MISREAD.match(value):
            return _TEXT
        return super().resolve(kind, value, implicit)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError):
            # What PyYAML raises for the likes of `!!bool maybe`.
            problem = f"cannot read {str(node.value)[:40]!r}; put it in quotes"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None


def load_document(text: str, name: str) -> Any:
    with yaml_errors(text, name):
        nodes = compose(text, name, Loader, limits.SETTINGS_VALUES)
        if len(nodes) > 1:
            raise InputError(f"{located(nodes[1], name)}: a second YAML document; keep one")
        return Loader("").construct_document(nodes[0]) if nodes else None


def compose(text: str, name: str, loader: type[Loader], most_values: int) -> list[yaml.Node]:
    """The documents in `text` that are not empty."""
    _measure(text, name, most_values)
    nodes = [node for node in yaml.compose_all(text, loader) if node.value != ""]
    for node in nodes:
        _review(node, text, name, loader.holds_prose)
    return nodes


def located(part: yaml.Node | yaml.Event, name: str) -> str:
    return f"{name}, line {part.start_mark.line + 1}" if part.start_mark else name


@contextmanager
def yaml_errors(text: str, name: str) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = error.problem
        if error.context_mark and error.context_mark.line + 1 != line:
            problem = f"{problem} ({error.context} from line {error.context_mark.line + 1})"
        for number, nearby in list(enumerate(text.split("\n", line), 1))[max(line - 2, 0) : line]:
            for mistake, cure in _MISTAKES.items():
                if re.match(mistake, nearby):
                    line, problem = number, cure
        raise InputError(f"{name}, line {line}: not valid YAML: {problem}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        raise InputError(f"{name}, line {line}: not valid YAML: {error.reason}") from None


def _measure(text: str, name: str, most_values: int) -> None:
    """Count values, characters and levels as they would be with every alias written out."""
    values = characters = 0
    anchors: dict[str | None, tuple[int, int, int]] = {}
    opened: list[tuple[str | None, int, int]] = []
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
            raise too_deep(located(event, name))
        if values > most_values or characters > limits.TEXT_BYTES:
            raise InputError(
                f"{located(event, name)}: with aliases written out, more than "
                f"{most_values:,} values or {limits.TEXT_BYTES:,} characters"
            )


def _review(node: yaml.Node, text: str, name: str, prose: bool, indent: int = 0) -> None:
    """Refuse repeated keys, and look for what YAML reads otherwise than its writer meant."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _keep_word(item)
            _review(item, text, name, prose, node.start_mark.column)
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise InputError(f"{located(key, name)}: duplicate key {key.value!r}")
                seen.add(key.value)
            _keep_word(key)
            _review(value, text, name, prose, key.start_mark.column)
    elif not getattr(node, "style", None):
        comment = _COMMENT.match(text, node.end_mark.index)
        if comment and _may_be_text(comment, node.value, prose, indent):
            line = text.count("\n", 0, comment.start("next")) + 1
            raise InputError(
                f"{name}, line {line}: the # is ambiguous: YAML takes it for a comment and drops "
                "the rest of the line. Put the text in quotes, or the comment on its own line"
            )


def _may_be_text(comment: re.Match[str], value: str, prose: bool, indent: int) -> bool:
    """Whether the comment after an unquoted value could be the rest of that value."""
    if comment["indent"]:  # on the next line, where a wrapped value would go on
        return bool(value) and len(comment["indent"]) > indent and comment["next"].isdigit()
    if comment["next"].isdigit():  # valve #3
        return True
    if not prose:
        return False
    if comment["next"].strip():  # tag #A7
        return True
    is_unfinished = " " in value and not value.endswith((".", "?", "!"))
    return comment["gap"] == " " and is_unfinished  # what is the # of bolts?


def _keep_word(node: yaml.Node) -> None:
    """As a key or an item, `no` and `off` are words: Norway's code, or a decoding's name."""
    if node.tag == _BOOL and str(node.value).lower() not in ("true", "false"):
        node.tag = _TEXT
