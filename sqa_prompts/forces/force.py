"""The seven forces, and the types that carry them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, get_args

from rcd_io.errors import InputError

Force = Literal[
    "obligation",
    "prohibition",
    "recommendation",
    "discouragement",
    "permission",
    "exemption",
    "possibility",
]
FORCES: tuple[Force, ...] = get_args(Force)

# For each heading of a word list: the force of its phrases, and their force when negated.
SENSES: dict[str, tuple[Force, Force]] = {
    "obligation": ("obligation", "prohibition"),
    "necessity": ("obligation", "exemption"),
    "prohibition": ("prohibition", "permission"),
    "recommendation": ("recommendation", "discouragement"),
    "discouragement": ("discouragement", "permission"),
    "permission": ("permission", "prohibition"),
    "option": ("permission", "obligation"),
    "exemption": ("exemption", "obligation"),
    "possibility": ("possibility", "possibility"),
    "command": ("obligation", "prohibition"),  # an imperative
    "ambiguous": ("permission", "prohibition"),  # or possibility, as the context decides
}
# The force that results when the action is negated: "is advised not to", "should avoid".
OF_OMISSION: dict[Force, Force] = {
    "obligation": "prohibition",
    "prohibition": "obligation",
    "recommendation": "discouragement",
    "discouragement": "recommendation",
    "permission": "exemption",
    "exemption": "permission",
    "possibility": "possibility",
}


@dataclass(frozen=True)
class Modal:
    """The words that give a clause its force. Offsets are into the text of the sentence."""

    force: Force
    start: int
    end: int
    words: str  # for display, with distant parts: "No … shall"
    clause: tuple[int, int]  # the span that it governs
    restricted: bool = False  # "may only", "only X may"
    subordinate: bool = False  # "tools that may spark", "a plan that must be signed"
    imperative: bool = False  # "Wear gloves", "Do not enter"


@dataclass(frozen=True)
class Sentence:
    """A sentence or list item without its number or marker. Offsets are into the whole text."""

    text: str
    start: int
    end: int
    label: str | None
    language: str
    modals: tuple[Modal, ...]
    lead_in: "Sentence | None" = None
    inherited: Force | None = None  # from the lead-in

    @property
    def forces(self) -> tuple[Force, ...]:
        """The sentence's forces in reading order, starting with any inherited one."""
        own = tuple(modal.force for modal in self.modals)
        return (self.inherited, *own) if self.inherited else own


class HasText(Protocol):
    """Any object with a text, such as a `Passage` or a `Hit`."""

    @property
    def text(self) -> str: ...


Passages = str | Sequence[str | HasText]


def texts_of(passages: Passages) -> tuple[str, ...]:
    """Return the text of each passage. A single passage need not be in a list."""
    alone = isinstance(passages, str) or hasattr(passages, "text")
    texts = []
    for each in [passages] if alone else passages:
        if not isinstance(text := getattr(each, "text", each), str):
            raise InputError(f"a passage must be text, not {type(each).__name__}")
        texts.append(text)
    return tuple(texts)
