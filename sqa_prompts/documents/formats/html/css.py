"""Find the CSS declarations that apply to each element of a page, on a desktop screen.

tinycss2 parses the style sheets and Lexbor matches their selectors. Only the properties that decide
what text is shown are kept. `rendering.py` interprets them.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any
from urllib.parse import urljoin

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError
from tinycss2.color4 import parse_color

from rcd_io.limits import refuse_above
from sqa_prompts.documents.document import SELECTORS
from sqa_prompts.documents.formats.tree import markup

Style = dict[str, str]  # values by property, in lower case except for `content` and counters
Loader = Callable[[str], str | None]  # returns the text at an address, if it was saved
_Declaration = tuple[str, str, bool]  # property, value, is important
_Token = Any

_SCREEN = 1280  # its width, in pixels
_PIXELS = {"px": 1, "": 1, "pt": 4 / 3, "em": 16, "rem": 16, "in": 96, "cm": 37.8, "mm": 3.78}
_LENGTH = re.compile(r"([-+]?\d{0,9}\.?\d{1,9})([a-z]{0,3})")
_PSEUDO_ELEMENT = re.compile(r"::?(before|after|marker)\Z", re.IGNORECASE)
_NESTING = 20
_SHORTHANDS = {
    "text-decoration": "text-decoration-line",
    "-webkit-text-decoration": "text-decoration-line",
    "-webkit-text-decoration-line": "text-decoration-line",
    "white-space-collapse": "white-space",
    "background-color": "background",
}


class Cascade:
    """The style sheets of one page."""

    def __init__(self, page: LexborHTMLParser, address: str, load: Loader) -> None:
        self.missing: list[str] = []  # the addresses of the sheets that `load` does not have
        self.styled: set[str] = set()  # the classes that the sheets name
        self._page, self._load = page, load
        self._loaded: set[str] = set()
        self._selectors = 0
        self._names = {f"#{node.id}".lower() for node in page.css("[id]")}
        for node in page.css("[class]"):
            self._names.update(f".{c}" for c in (node.attrs.get("class") or "").lower().split())
        # By element and pseudo-element: each rule's rank and declarations, in the sheets' order.
        self._rules: dict[tuple[int, str], list[tuple[int, Sequence[_Declaration]]]]
        self._rules = defaultdict(list)
        nodes = page.css("style, link[rel~=stylesheet i]:not([rel~=alternate i], [disabled])")
        nodes = [node for node in nodes if _is_for_screen(node.attrs.get("media") or "")]
        # Pages that were joined into one repeat their sheets. Only the last copy has any effect.
        last = {node.html: node for node in nodes}
        for node in (node for node in nodes if last[node.html] is node):
            if node.tag == "style":
                self._add(tinycss2.parse_stylesheet(node.text()), address)
            else:
                self._import(node.attrs.get("href") or "", address)

    def style_of(self, node: LexborNode, inline: str = "", pseudo: str = "") -> Style:
        """Return what is declared for an element or its pseudo-element. Nothing is inherited."""
        rules = sorted(self._rules.get((node.mem_id, pseudo), ()), key=lambda rule: rule[0])
        declared = [each for _, block in rules for each in block]
        declared += _inline_declarations(inline) if inline else ()
        return {name: value for name, value, _ in sorted(declared, key=lambda each: each[2])}

    def _import(self, link: str, base: str, depth: int = 0) -> None:
        if not link or (address := join(base, link)) in self._loaded:
            return
        self._loaded.add(address)
        if (text := self._load(address)) is None:
            self.missing.append(address)
        else:
            self._add(tinycss2.parse_stylesheet(text), address, depth=depth + 1)

    def _add(
        self, rules: list[_Token], base: str, outer: str = "", rank: int = 0, depth: int = 0
    ) -> None:
        """Add parsed rules. `outer` has the selectors of the rule that they are nested in."""
        refuse_above(depth, _NESTING, "levels of nesting in a style sheet")
        if outer and (declarations := _declarations(rules)):
            self._apply(outer, declarations, rank)
        for rule in rules:
            if rule.type not in ("qualified-rule", "at-rule"):
                continue
            prelude = tinycss2.serialize(t for t in rule.prelude if t.type != "comment").strip()
            kind = rule.lower_at_keyword if rule.type == "at-rule" else ""
            if kind == "import" and (link := re.match(r"(?:url\()?[\"']?([^\"')]+)\S*", prelude)):
                if _is_for_screen(re.sub(r"layer\S*", "", prelude[link.end() :])):
                    self._import(link[1], base, depth)
            elif not kind:
                self.styled.update(re.findall(r"\.([\w-]+)", prelude))
                # Most rules of a site's sheet are for its other pages.
                if selectors := ",".join(self._possible(rule.prelude, outer)):
                    inside = tinycss2.parse_blocks_contents(rule.content)
                    self._add(inside, base, selectors, rank, depth + 1)
            elif rule.content and _applies(kind, prelude):
                inside = tinycss2.parse_blocks_contents(rule.content)
                self._add(inside, base, outer, rank - 10**9 * (kind == "layer"), depth + 1)

    def _possible(self, prelude: list[_Token], outer: str) -> Iterator[str]:
        """Yield the selectors whose classes and ids are all on the page."""
        for tokens in _split(prelude):
            names = [f"#{t.value}" for t in tokens if t.type == "hash"]
            names += [f".{b.value}" for a, b in pairwise(tokens) if a == "." and b.type == "ident"]
            if tokens and self._names.issuperset(map(str.lower, names)):
                text = tinycss2.serialize(tokens).strip()
                text = f"& {text}" if outer and "&" not in text else text
                refuse_above(text.count("&") * len(outer), 100_000, "characters in a selector")
                yield text.replace("&", f":is({outer})") if outer else text

    def _apply(self, selectors: str, declarations: Sequence[_Declaration], rank: int) -> None:
        for tokens in _split(tinycss2.parse_component_value_list(selectors)):
            self._selectors += 1
            refuse_above(self._selectors, SELECTORS, "style rules in use")
            selector, pseudo, *_ = [*_PSEUDO_ELEMENT.split(tinycss2.serialize(tokens).strip()), ""]
            if not selector or selector[-1] in " >+~":
                selector += "*"
            try:
                nodes = self._page.css(selector)
            except SelectolaxError:
                continue  # a browser also ignores a selector that it does not know
            rule = rank + _specificity(tokens), declarations
            for node in nodes:
                self._rules[node.mem_id, pseudo.lower()].append(rule)


def join(base: str, link: str) -> str:
    """Return the address that a link points to, without its fragment."""
    try:
        return urljoin(base, link.strip()).partition("#")[0]
    except ValueError:
        return link


def pixels(length: str) -> float | None:
    """Return a length in pixels, or None if it depends on the layout."""
    match = _LENGTH.fullmatch(length.strip())
    return float(match[1]) * _PIXELS[match[2]] if match and match[2] in _PIXELS else None


@lru_cache(maxsize=1024)
def colour(value: str) -> tuple[float, ...] | None:
    """Return red, green, blue and opacity, or None if the value is not one known colour."""
    parsed = parse_color(f"#{value}" if re.fullmatch(r"[\da-f]{6}", value) else value)
    if parsed is None or isinstance(parsed, str) or parsed.space not in ("srgb", "hsl", "hwb"):
        return None
    return (*(each or 0 for each in parsed.to("srgb").coordinates), parsed.alpha)


def _split(tokens: list[_Token]) -> list[list[_Token]]:
    """Split a list of selectors at its commas."""
    selectors: list[list[_Token]] = [[]]
    for token in tokens:
        if token == ",":
            selectors.append([])
        elif token.type != "comment":
            selectors[-1].append(token)
    return selectors


def _specificity(tokens: list[_Token]) -> int:
    """Count a selector's ids as millions, its classes as thousands, and its element names."""
    total = 0
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "function" and token.lower_name in ("is", "not", "has", "where"):
            total += max(map(_specificity, _split(token.arguments))) * (token.lower_name != "where")
        elif token.type == "hash":
            total += 10**6
        elif token.type in ("ident", "function", "[] block"):
            total += 1 if token.type == "ident" and before not in (".", ":") else 1000
    return total


def _applies(kind: str, condition: str) -> bool:
    """Return whether the rules inside an at-rule apply."""
    if kind == "media":
        return _is_for_screen(condition)
    return kind in ("layer", "scope") or (kind == "supports" and not condition.startswith("not"))


def _is_for_screen(queries: str) -> bool:
    """Evaluate media queries. A test of anything but the width is false."""

    def holds(part: str) -> bool:
        if test := re.fullmatch(r"\( ?(min-|max-)?(?:device-)?width ?(:|[<>]=?)([^()]+)\)", part):
            width = pixels(test[3]) or 0
            return width <= _SCREEN if test[1] == "min-" or ">" in test[2] else width >= _SCREEN
        return part in ("", "all", "screen")

    for query in queries.lower().split(","):
        query = " ".join(query.split()).removeprefix("only ")
        if all(map(holds, query.removeprefix("not ").split(" and "))) != query.startswith("not "):
            return True
    return False


@lru_cache(maxsize=4096)
def _inline_declarations(text: str) -> list[_Declaration]:
    return _declarations(tinycss2.parse_blocks_contents(text))


def _declarations(parsed: list[_Token]) -> list[_Declaration]:
    """Return the declarations that matter, with shorthands expanded."""
    kept = []
    for each in parsed:
        if each.type != "declaration":
            continue
        name = _SHORTHANDS.get(each.lower_name, each.lower_name)
        if name in markup()["css_properties"] or name.startswith("--"):
            value = tinycss2.serialize(t for t in each.value if t.type != "comment").strip()
            value = value if name.startswith(("content", "counter")) else value.lower()
            kept += [(*longhand, each.important) for longhand in _longhands(name, value)]
    return kept


def _longhands(name: str, value: str) -> Iterator[tuple[str, str]]:
    if name == "font":
        if font := re.search(r"(?:^|\s)(0|[\d.]+[a-z%]+)(?: ?/ ?\S+)?\s(.*)", value[:300]):
            yield from (("font-size", font[1]), ("font-family", font[2]))
    elif name == "list-style":
        words = re.sub(r"url\([^()]*\)|inside|outside", "", value).split()
        yield "list-style-type", next((w for w in words if w != "none"), "none" if words else "")
    else:
        yield name, value
