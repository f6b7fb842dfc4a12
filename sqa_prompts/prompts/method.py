"""A method M(C, R): which context components are enabled, and what is requested."""

from dataclasses import dataclass, field
from difflib import get_close_matches

from rcd_io.errors import InputError
from sqa_prompts.prompts import notation
from sqa_prompts.prompts.component import Component, spelling_key
from sqa_prompts.prompts.library import Library


@dataclass(frozen=True)
class Method:
    """Names are kept in the library's order, so equal methods compare and print the same.

    Derive one from another with `dataclasses.replace`, which keeps the library and the rules.
    """

    context: tuple[str, ...]
    requests: tuple[str, ...]
    library: Library = field(default_factory=Library.load, compare=False, repr=False)

    def __post_init__(self) -> None:
        named = [_find(name, self.library) for name in (*self.context, *self.requests)]
        enabled = [each for each in self.library.components.values() if each in named]
        object.__setattr__(self, "context", tuple(c.name for c in enabled if not c.is_request))
        object.__setattr__(self, "requests", tuple(c.name for c in enabled if c.is_request))
        if not self.requests:
            raise InputError(f"{self} requests nothing; add a request such as R_Ans")
        for component in enabled:
            self._enforce(component)

    @classmethod
    def parse(cls, text: str, *, library: Library | None = None) -> "Method":
        """Read the paper's notation. Components are known by name, whatever their position."""
        library = library or Library.load()
        names = [_find(name, library).name for name in notation.read_names(text)]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"{text!r} names {repeated} twice")
        return cls(tuple(names), (), library)

    def __str__(self) -> str:
        return notation.write(self.context, self.requests)

    def __contains__(self, name: str) -> bool:
        return name in self.context or name in self.requests

    def _enforce(self, component: Component) -> None:
        if component.needs and not any(name in self for name in component.needs):
            broken = f"needs {' or '.join(component.needs)}"
        elif clash := [name for name in component.excludes if name in self]:
            broken = f"cannot stand with {clash[0]}"
        else:
            return
        why = f" ({component.rule})" if component.rule else ""
        raise InputError(f"{self} is impossible: {component.name} {broken}{why}")


def requested(method: Method) -> list[tuple[str, Component]]:
    """Each request with the start of its line in a response, such as `2. Confidence:`."""
    components = [method.library.components[name] for name in method.requests]
    return [(f"{number}. {each.label}:", each) for number, each in enumerate(components, 1)]


def _find(name: str, library: Library) -> Component:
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
