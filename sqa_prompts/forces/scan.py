"""A text's tokens, with the places at which each word list's phrases stand."""

from bisect import bisect_left
from collections.abc import Mapping

from sqa_prompts.forces.tokens import Tokens

Span = tuple[int, int]  # the first and the last token


class Scan:
    def __init__(self, tokens: Tokens, found: Mapping[str, list[Span]]) -> None:
        self.tokens = tokens
        self.found = {name: sorted(spans) for name, spans in found.items()}
        self._places: dict[str, frozenset[int]] = {}

    def __getitem__(self, name: str) -> list[Span]:
        return self.found.get(name, [])

    def within(self, name: str, places: range) -> list[Span]:
        """Those that begin at `places`."""
        spans = self[name]
        return spans[bisect_left(spans, (places.start,)) : bisect_left(spans, (places.stop,))]

    def has(self, name: str, places: range | None = None) -> bool:
        return name in self.found and (places is None or bool(self.within(name, places)))

    def places(self, name: str) -> frozenset[int]:
        if name not in self._places:
            spans = self[name]
            self._places[name] = frozenset(at for a, b in spans for at in range(a, b + 1))
        return self._places[name]

    def text(self, places: range) -> str:
        return self.tokens.written(places[0], places[-1]) if places else ""
