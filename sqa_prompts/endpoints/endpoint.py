"""What every endpoint can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self, TypeVar

from rcd_io.errors import InputError
from sqa_prompts.endpoints.reply import Reply
from sqa_prompts.endpoints.request import Request
from sqa_prompts.prompts import Message

Tag = TypeVar("Tag")


class EndpointError(InputError):
    """No call can succeed until the user acts: a wrong address, a bad key, an empty quota."""


class TokenCount(NamedTuple):
    tokens: int
    exact: bool


class Endpoint(ABC):
    """Use it in a `with` block. Weights are loaded at the first call, not on opening."""

    model: str
    engine: str
    concurrency: int  # how many calls it is worth having in flight

    @property
    @abstractmethod
    def identity(self) -> dict[str, str]:
        """All that is known of which model answers, for keys of saved replies. Holds no secret."""

    @property
    def enforces_lines(self) -> bool:
        """Whether a constraint keeps the prompt's own format, rather than turning it into JSON."""
        return True

    @property
    def can_guard(self) -> bool:
        """Whether the plugin is there to apply a request's `guard`."""
        return False

    @abstractmethod
    def check(self, request: Request) -> None:
        """Raise InputError if a setting of `request` cannot be applied here."""

    @abstractmethod
    def store_identity(self, store: str) -> str:
        """Changes when a store that `check` has passed is rebuilt; for keys of saved replies."""

    @abstractmethod
    def count_tokens(self, messages: Sequence[Message]) -> TokenCount:
        """The length of a prompt, without generating."""

    @abstractmethod
    def stream(self, calls: Iterable[tuple[Tag, Request]]) -> Iterator[tuple[Tag, Reply]]:
        """Yield one reply for each call, as it finishes.

        `calls` is read in the caller's thread, at most `concurrency` ahead of the replies taken.
        A call that fails is a Reply; only what would fail every call raises.
        """

    def complete(self, request: Request) -> Reply:
        """Make one call. Several threads may do so at once."""
        [(_, reply)] = self.stream([(None, request)])
        return reply

    @abstractmethod
    def close(self) -> None:
        """Free connections or weights."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
