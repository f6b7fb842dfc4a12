"""Users' fragments, rendered within a budget.

Jinja's sandbox keeps a template from Python's objects, but lets it use any time and memory.
Here each turn of a loop and each value is paid for, and what could grow a value at one stroke
is paid for beforehand or left out.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from functools import wraps
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment, SecurityError
from jinja2.visitor import NodeTransformer

MOST_CHARACTERS = 50_000_000  # of all the values that one rendering touches
MOST_SECONDS = 2  # of processor time

_WIDENING = ("center", "indent", "join", "replace")
_FILTERS = """capitalize count d default dictsort e escape first int items last length list lower
    map max min reject rejectattr reverse safe select selectattr sort string title trim truncate
    unique upper wordcount""".split()  # noqa: SIM905
_METHODS = """capitalize cycle endswith get index items keys lower lstrip rstrip split splitlines
    startswith strip title upper values""".split()  # noqa: SIM905
_WHOLE = (nodes.Name, nodes.Filter, nodes.Call, nodes.Getattr, nodes.Getitem, nodes.BinExpr)


class _Budget:
    def __init__(self) -> None:
        self.left, self.end = MOST_CHARACTERS, time.thread_time() + MOST_SECONDS


_budget: ContextVar[_Budget] = ContextVar("budget")


def _pay(characters: int) -> None:
    budget = _budget.get()
    budget.left -= characters
    if budget.left < 0:
        raise SecurityError(f"handles more than the limit of {MOST_CHARACTERS:,} characters")
    if time.thread_time() > budget.end:
        raise SecurityError(f"runs for more than the limit of {MOST_SECONDS} seconds")


def _size(value: Any) -> int:
    return 1 if isinstance(value, jinja2.Undefined) else len(str(value))


@jinja2.pass_context  # which also keeps Jinja from working out constants as it compiles
def _paid(_: Context, value: Any) -> Any:
    _pay(_size(value))
    return value


@jinja2.pass_context
def _turns(_: Context, items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        _pay(1)
        yield item


def _prepaid(function: Callable[..., Any]) -> Callable[..., Any]:
    """At worst, a width or a separator is added for each character or item."""

    @wraps(function)
    def widening(*given: Any, **named: Any) -> Any:
        at = int(hasattr(function, "jinja_pass_arg"))
        value = list(given[at]) if isinstance(given[at], Iterator) else given[at]
        options = (*given[at + 1 :], *named.values())
        added = (abs(each) if isinstance(each, int) else _size(each) for each in options)
        _pay(len(value if hasattr(value, "__len__") else str(value)) * max(added, default=1))
        return function(*given[:at], value, *given[at + 1 :], **named)

    return widening


class _Metering(NodeTransformer):
    def visit(self, node: nodes.Node, *_: Any, **__: Any) -> Any:
        if isinstance(node, nodes.Getattr | nodes.Getitem | nodes.Call) and isinstance(
            node.node, nodes.Name
        ):
            # Looking one word up does not cost the whole vocabulary, and `loop()` keeps its name.
            owner, node.node = node.node, nodes.Const(None)
            self.generic_visit(node).node = owner  # type: ignore[attr-defined]
        else:
            self.generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = _through("_turns", node.iter)
        elif isinstance(node, nodes.Output):
            node.nodes = [_through("_paid", each) for each in node.nodes]
        elif isinstance(node, nodes.CallBlock):
            node.call = node.call.node  # type: ignore[assignment]
        elif isinstance(node, _WHOLE) and getattr(node, "ctx", "load") == "load":
            return _through("_paid", node)
        return node


def _through(name: str, node: nodes.Node) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**", "%"))

    def __init__(self, templates: Mapping[str, str], **options: Any) -> None:
        super().__init__(loader=jinja2.DictLoader(templates), optimized=False, **options)
        self.filters = {
            **{name: self.filters[name] for name in _FILTERS},
            **{name: _prepaid(self.filters[name]) for name in _WIDENING},
            "_paid": _paid,
            "_turns": _turns,
        }
        del self.globals["lipsum"], self.globals["cycler"]

    def fill(self, name: str, variables: Mapping[str, Any]) -> str:
        _budget.set(_Budget())
        return self.get_template(name).render(variables)

    def compile(self, source: Any, name: Any = None, *rest: Any, **options: Any) -> Any:
        tree = _Metering().visit(self.parse(source, name)).set_environment(self)
        return super().compile(tree, name, *rest, **options)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        allowed = attr in _METHODS or not callable(value)
        return allowed and super().is_safe_attribute(obj, attr, value)

    def wrap_str_format(self, value: Any) -> None:
        """Jinja would let `str.format` past `is_safe_attribute`, and it takes any width."""

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        numbers = [each for each in (left, right) if isinstance(each, int | float)]
        if operator == "**" or (operator == "%" and len(numbers) < 2):
            raise SecurityError(f"{operator} cannot be used here; join texts with ~")
        count = abs(int(numbers[0])) if len(numbers) == 1 else 1
        _pay(_size(left) * _size(right) * count)
        return super().call_binop(context, operator, left, right)
