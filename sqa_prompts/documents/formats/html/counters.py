"""Write out the numbers and other text that a browser generates from CSS."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

import tinycss2

from sqa_prompts.documents.formats.html.css import Style
from sqa_prompts.documents.formats.tree import counter_text, markup

_PRIVATE = re.compile("[\ue000-\uf8ff]")  # icons


class Counters:
    """The CSS counters at one point of a page. `depth` is always that of the current element."""

    def __init__(self) -> None:
        self._values: dict[str, list[int]] = defaultdict(list)  # outermost first
        self._opened: list[tuple[int, str]] = []  # each counter's depth and name

    def update(self, style: Style, depth: int) -> None:
        """Apply an element's counter-reset, counter-increment and counter-set."""
        for name, value in _pairs(style.get("counter-reset", ""), 0):
            self._open(name, value, depth)
        for action, usual in (("counter-increment", 1), ("counter-set", 0)):
            for name, value in _pairs(style.get(action, ""), usual):
                if not self._values[name]:
                    self._open(name, 0, depth)
                self._values[name][-1] = value + usual * self._values[name][-1]

    def leave(self, depth: int) -> None:
        """End the counters of an element's children. Its own last to the end of its parent."""
        while self._opened and self._opened[-1][0] > depth:
            self._values[self._opened.pop()[1]].pop()

    def text(self, content: str, attributes: Mapping[str, str]) -> str:
        """Return the text that a value of the property `content` stands for."""
        text = ""
        for token in tinycss2.parse_component_value_list(content):
            if token == "/":
                break  # the rest is for screen readers
            if token.type == "string":
                text += token.value
            elif token.type == "function":
                given = [t.value for t in token.arguments if t.type in ("ident", "string")]
                given += ["", "", ""]
                name, rest = given[0], given[1:]
                values = self._values.get(name) or [0]
                if token.lower_name == "attr":
                    text += attributes.get(name.lower(), "")
                elif token.lower_name == "counter":
                    text += list_number(values[-1], rest[0] or "decimal")
                elif token.lower_name == "counters":
                    text += rest[0].join(list_number(n, rest[1] or "decimal") for n in values)
        return _PRIVATE.sub("", text)

    def _open(self, name: str, value: int, depth: int) -> None:
        for other, opened in reversed(self._opened):
            if other != depth:
                break
            if opened == name:  # it replaces the counter of an earlier sibling
                self._values[name][-1] = value
                return
        self._values[name].append(value)
        self._opened.append((depth, name))


def list_number(value: int, list_style: str) -> str:
    """Return a number in a CSS list style. A style of bullets gives nothing."""
    first = markup()["css_list_styles"].get(list_style.lower(), "" if "'" in list_style else "1")
    return counter_text(value, first) if first and '"' not in list_style else ""


def _pairs(text: str, usual: int) -> Iterator[tuple[str, int]]:
    for name, value in re.findall(r"([\w-]+)(?:\s+([-+]?\d{1,9})(?![\w-]))?", text) if text else ():
        if name != "none":
            yield name, int(value or usual)
