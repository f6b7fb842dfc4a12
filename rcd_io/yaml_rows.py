"""Rows of YAML: a list, an object holding one list, or a document a row."""

from collections.abc import Collection, Iterator
from typing import Any

import yaml

from rcd_io import limits
from rcd_io.row import Row, key_of_rows, number_or_text, row_of
from rcd_io.yaml_documents import Loader, compose, located, yaml_errors


class _AsTyped(Loader):
    """Leaves `No`, `007` and `12:30` as text, where YAML 1.1 reads False, 7 and 750."""

    holds_prose = True


def _scalar(_: Any, node: yaml.Node) -> Any:
    if not isinstance(node, yaml.ScalarNode):
        raise ValueError(node.tag)
    return {"true": True, "false": False}.get(node.value, number_or_text(node.value))


for _tag in ("bool", "int", "float", "timestamp", "value"):
    _AsTyped.add_constructor(f"tag:yaml.org,2002:{_tag}", _scalar)


def yaml_rows(text: str, name: str, expect: Collection[str]) -> Iterator[Row]:
    with yaml_errors(text, name):
        loader = _AsTyped("")
        for document in compose(text, name, _AsTyped, limits.YAML_VALUES):
            for node in _items(document, name, expect):
                value = loader.construct_document(node)
                if value is not None:
                    yield row_of(value, located(node, name))


def _items(node: yaml.Node, name: str, expect: Collection[str]) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        members = {str(key.value): value for key, value in node.value}
        lists = [key for key, value in members.items() if _lists_objects(value)]
        key = key_of_rows(members, lists, expect, name)
        if key is not None:
            node = members[key]
    return node.value if isinstance(node, yaml.SequenceNode) else [node]


def _lists_objects(node: yaml.Node) -> bool:
    return isinstance(node, yaml.SequenceNode) and any(
        isinstance(item, yaml.MappingNode) for item in node.value
    )
