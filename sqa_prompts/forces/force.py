"""The seven forces, and the words and sentences that carry them."""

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

# The headings of a word list: the force of a phrase as it stands, and when it is denied.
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
# The force over an action that is left undone: "is advised not to", "should avoid".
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
    """Words of force. Offsets are into the text of their sentence."""

    force: Force
    start: int
    end: int
    words: str  # for display, with distant parts: "No … shall"
    clause: tuple[int, int]  # the stretch that it governs
    restricted: bool = False  # "may only", "only X may"
    subordinate: bool = False  # "tools that may spark", "a plan that must be signed"
    imperative: bool = False  # "Wear gloves", "Do not enter"


@dataclass(frozen=True)
class Sentence:
    """A sentence or list item, less its clause number or marker. Offsets are into the text read."""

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
        """Its forces in reading order, the one that it inherits first."""
        own = tuple(modal.force for modal in self.modals)
        return (self.inherited, *own) if self.inherited else own


# What a function's `passages` may be.


class HasText(Protocol):
    """As a `Passage` or a `Hit` has."""

    @property
    def text(self) -> str: ...


Passages = str | Sequence[str | HasText]


def texts_of(passages: Passages) -> tuple[str, ...]:
    alone = isinstance(passages, str) or hasattr(passages, "text")
    texts = []
    for each in [passages] if alone else passages:
        if not isinstance(text := getattr(each, "text", each), str):
            raise InputError(f"a passage must be text, not {type(each).__name__}")
        texts.append(text)
    return tuple(texts)
