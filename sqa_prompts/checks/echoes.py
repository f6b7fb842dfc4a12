"""Words of force that only describe: the "necessary" of "shall take the necessary steps"."""

from collections.abc import Sequence
from functools import cached_property

from sqa_prompts.checks.mark import Mark
from sqa_prompts.forces import Provision
from sqa_prompts.forces.language import Language
from sqa_prompts.forces.scan import Scan

_NAMED = ("adjectives", "nouns", "verbs")


class Echoes:
    def __init__(self, provisions: Sequence[Provision], language: Language) -> None:
        self._provisions, self._language = provisions, language

    def without(self, marks: list[Mark], scan: Scan) -> list[Mark]:
        """The marks less those that repeat a provision's content or stand inside a modal's."""
        marks = [mark for mark in marks if mark.kind == "modal" or not self._repeats(mark, scan)]
        kept: list[Mark] = []
        for mark in marks:
            if kept and _is_inside(mark, kept[-1], scan):
                if not scan.has("regardings", range(kept[-1].last, mark.first)):
                    continue
                kept.pop()  # "You should treat it as mandatory."
            kept.append(mark)
        return kept

    def _repeats(self, mark: Mark, scan: Scan) -> bool:
        own, stop = scan.tokens.words[mark.first : mark.last + 1], self._language["stop"]
        before, after = scan.tokens.at(mark.first - 1), scan.tokens.at(mark.last + 1)
        runs = [[before, *own, after]]
        runs += [[before, *own]] if before.isalpha() and before not in stop else []
        runs += [[*own, after]] if after.isalpha() and after not in stop else []
        return any(f" {' '.join(run).strip()} " in self._content for run in runs if before or after)

    @cached_property
    def _content(self) -> str:
        """The provisions' words, with a bar in place of each modal."""
        texts: dict[str, None] = {}
        for provision in self._provisions:
            sentence = provision.sentence
            text = sentence.text
            for modal in reversed(sentence.modals):
                text = f"{text[: modal.start]} | {text[modal.end :]}"
            texts |= dict.fromkeys([text, *provision.items])
        return f" {' '.join(self._language.tokens(' | '.join(texts)).words)} "


def _is_inside(mark: Mark, earlier: Mark, scan: Scan) -> bool:
    if earlier.kind != "modal" or earlier.faint or mark.kind not in _NAMED:
        return False
    between = range(earlier.last + 1, mark.first + 1)
    is_apart = any(scan.has(name, between) for name in ("joins", "breaks", "denials"))
    return not is_apart and all(map(scan.tokens.is_word, between))
