"""A method M(C, R), its notation, and the prompt that it renders.

C is the context that the prompt gives, and R is what it requests. Both are lists of components of
a `Library`. User text is cleaned of control tokens before it goes into a prompt.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from rcd_io.errors import InputError
from rcd_io.limits import refuse_long_sentence
from rcd_io.text import read_packaged
from sqa_prompts.forces.force import Passages, texts_of
from sqa_prompts.prompts.library import Component, Library, spelling_key

MAX_CHARACTERS = 2000  # of a method's notation
EXAMPLE = "M((Pssg,Vocab,-,S_PssgPrio),(R_Ans,R_Conf))"

# The components that have a position in the paper's vectors. Others are printed after them.
_CONTEXT_POSITIONS = ("Pssg", "Vocab", "S_Vocab", "S_PssgPrio", "S_ActPrio", "S_ExpActPrio")
_REQUEST_POSITIONS = ("R_Ans", "R_Conf", "R_Expl")

_LATEX = re.compile(r"\\[A-Za-z]+|\\.|[{}$~\s]")  # commands, braces and spacing
_NAME_BEFORE = re.compile(r"^[^(),=]*=")  # "m_2 = "
_DISABLED = re.compile(r"[-‐-―−_]*|disabled", re.IGNORECASE)
_CALL = re.compile(r"M?\((.*)\)[.,]?", re.IGNORECASE)

_MARKERS = {key: "|".join(each) for key, each in read_packaged(__file__, "markers.yaml").items()}
_MARKER_START = re.compile(rf"(?={_MARKERS['markers']})(?!{_MARKERS['ordinary']}).")

Message = dict[str, str]


@dataclass(frozen=True)
class Method:
    """The enabled components, in the library's order, so equal methods compare and print alike.

    Derive one from another with `dataclasses.replace`, which keeps the library and checks again.
    """

    context: tuple[str, ...]
    requests: tuple[str, ...]
    library: Library = field(default_factory=Library.load, compare=False, repr=False)

    def __post_init__(self) -> None:
        named = [_component(name, self.library) for name in (*self.context, *self.requests)]
        enabled = [each for each in self.library.components.values() if each in named]
        object.__setattr__(self, "context", tuple(c.name for c in enabled if not c.is_request))
        object.__setattr__(self, "requests", tuple(c.name for c in enabled if c.is_request))
        if not self.requests:
            raise InputError(f"{self} requests nothing; add a request such as R_Ans")
        for component in enabled:
            self._check(component)

    @classmethod
    def parse(cls, text: str, *, library: Library | None = None) -> "Method":
        """Read the paper's notation. Components are found by name, whatever their position."""
        library = library or Library.load()
        names = [_component(name, library).name for name in _names_in(text)]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"{text!r} names {repeated} twice")
        return cls(tuple(names), (), library)

    def __str__(self) -> str:
        by_position = "R_Ans" in self and "R_Jdgm" not in self and "R_Grade" not in self
        requests = _vector(self.requests, _REQUEST_POSITIONS if by_position else ())
        return f"M(({_vector(self.context, _CONTEXT_POSITIONS)}),({requests}))"

    def __contains__(self, name: str) -> bool:
        return name in self.context or name in self.requests

    def _check(self, component: Component) -> None:
        """Refuse the method if it breaks the component's `needs` or `excludes`."""
        if component.needs and not any(name in self for name in component.needs):
            broken = f"needs {' or '.join(component.needs)}"
        elif clash := [name for name in component.excludes if name in self]:
            broken = f"cannot be used with {clash[0]}"
        else:
            return
        why = f" ({component.rule})" if component.rule else ""
        raise InputError(f"{self} is impossible: {component.name} {broken}{why}")


def _names_in(text: str) -> list[str]:
    """Return the enabled names as written. Brackets need only balance: the paper misplaces some."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a method is at most {MAX_CHARACTERS} characters long")
    plain = _LATEX.sub("", unicodedata.normalize("NFKC", text))
    call = _CALL.fullmatch(_NAME_BEFORE.sub("", plain))
    if not call:
        raise InputError(f"{text!r} is not a method; one looks like {EXAMPLE}")
    if plain.count("(") != plain.count(")"):
        raise InputError(f"the brackets of {text!r} do not balance; a method looks like {EXAMPLE}")
    return [name for name in re.split(r"[(),]", call[1]) if not _DISABLED.fullmatch(name)]


def _component(name: str, library: Library) -> Component:
    """Return the component of this name, in any spelling."""
    if name in library.components:
        return library.components[name]
    known = {spelling_key(each.name): each for each in library.components.values()}
    if spelling_key(name) in known:
        return known[spelling_key(name)]
    close = get_close_matches(spelling_key(name), known, n=1)
    hint = f"did you mean {known[close[0]].name}? " if close else ""
    raise InputError(
        f"unknown component {name!r}; {hint}the components are {', '.join(library.components)}"
    )


def _vector(names: Sequence[str], positions: Sequence[str]) -> str:
    """Return `names` as the paper prints them, with "-" at each disabled position."""
    slots = [name if name in names else "-" for name in positions]
    while slots and slots[-1] == "-":
        slots.pop()
    return ",".join(slots + [name for name in names if name not in positions]) or "-"


# Rendering


def render(
    method: Method | str,
    question: str,
    passages: Passages = (),
    *,
    answer: str | None = None,
    library: Library | None = None,
) -> list[Message]:
    """Return the chat messages to send. `passages` are used only with Pssg, `answer` with AnAw.

    The instructions come first and depend on the method alone, so servers can cache them.
    """
    if isinstance(method, str):
        method = Method.parse(method, library=library)
    elif library is not None and library is not method.library:
        method = replace(method, library=library)
    passages = texts_of(passages)
    refuse_long_sentence(question, "the question")
    for passage in passages:
        refuse_long_sentence(passage, "a passage")
    passages = [as_text(passage) for passage in passages if passage.strip()]
    if not question.strip():
        raise InputError("the question is empty")
    if "Pssg" in method and not passages:
        raise InputError(f"{method} has Pssg, so it needs a passage")
    if "AnAw" in method and answer is None:
        raise InputError(f"{method} has AnAw, so it needs a possible answer")
    instance = method.library.fill(
        "instance",
        enabled=(*method.context, *method.requests),
        question=as_text(question),
        passages=passages if "Pssg" in method else [],
        answer=as_text(answer or "") if "AnAw" in method else None,
    )
    return [{"role": "user", "content": f"{_instructions(method, method.library)}\n\n{instance}"}]


def requested(method: Method) -> list[tuple[str, Component]]:
    """Return each request with the start of its line in a response, such as `2. Confidence:`."""
    components = [method.library.components[name] for name in method.requests]
    return [(f"{number}. {each.label}:", each) for number, each in enumerate(components, 1)]


@lru_cache(maxsize=256)  # `library` is in the key because methods compare equal without it
def _instructions(method: Method, library: Library) -> str:
    enabled = (*method.context, *method.requests)
    return library.fill(
        "instructions",
        enabled=enabled,
        context=[library.fill(name, enabled=enabled) for name in method.context],
        requests=[
            {"prefix": prefix, "fragment": library.fill(component.name, enabled=enabled)}
            for prefix, component in requested(method)
        ],
    )


# Control tokens. A chat is tokenised as one string, so `</s>` or `<|im_end|>` in a passage would
# end the user's turn. A space after its first character makes such a token ordinary text.


def as_text(text: str) -> str:
    """Break anything shaped like a control token, since a server's own tokens are not known."""
    # A lone surrogate, from a broken argument or JSON escape, cannot be sent or tokenised.
    return _MARKER_START.sub(r"\g<0> ", text.strip()).encode(errors="replace").decode()


def without_control_tokens(
    messages: Sequence[Mapping[str, str]], tokenizer: Any
) -> list[dict[str, str]]:
    """Return the messages with this tokenizer's control tokens broken, whatever their shape."""
    single, longer = _control_tokens(tokenizer)
    return [
        {**message, "content": longer.sub(r"\g<0> ", message["content"].translate(single))}
        for message in messages
    ]


@lru_cache(maxsize=4)
def _control_tokens(tokenizer: Any) -> tuple[dict[int, str], re.Pattern[str]]:
    """Return a table that replaces one-character tokens, and a pattern for the start of others."""
    added = tokenizer.added_tokens_decoder.values()
    special = {*tokenizer.all_special_tokens, *(each.content for each in added if each.special)}
    # `<think>` and `<tool_call>` are often added without being marked special. So are ordinary
    # words, which have no brackets.
    bracketed = re.compile(rf"(?!{_MARKERS['ordinary']})[^\w\s].*\w.*[^\w\s]")
    tokens = special | {each.content for each in added if bracketed.fullmatch(each.content)}
    tokens = {token for token in tokens if token.strip()}
    single = {ord(token): "\ufffd" for token in tokens if len(token) == 1}
    longer = "|".join(re.escape(token) for token in sorted(tokens) if len(token) > 1)
    return single, re.compile(rf"(?={longer or '(?!)'}).", re.DOTALL)
