"""Functions as a program's commands: groups of options spread out, text decoded, help plain."""

import dataclasses
import functools
import inspect
import os
import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from rcd_io.errors import InputError

_UNDECODED = re.compile("[\udc80-\udcff]")


def program(name: str, about: str, commands: Mapping[str, tuple[Any, str]]) -> typer.Typer:
    """`commands` gives each name its function and a summary."""
    app = typer.Typer(
        name=name,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,  # rich's help takes longer to import than all the rest
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    def print_version(asked: bool) -> None:
        if asked:
            from importlib.metadata import version

            print(f"{name} {version('vllm-rcd')}")
            raise typer.Exit

    flag = typer.Option("--version", callback=print_version, help="Print the version and exit.")

    @app.callback(help=about)
    def options(version: Annotated[bool, flag] = False) -> None: ...

    for command, (function, summary) in commands.items():
        app.command(command, cls=_Command, short_help=summary)(_spread(function))
    return app


def _spread(function: Callable[..., None]) -> Callable[..., None]:
    """A parameter that is a dataclass stands for its fields, so a group is declared once."""
    own = inspect.signature(function).parameters
    groups = {
        name: inspect.signature(each.annotation).parameters
        for name, each in own.items()
        if isinstance(each.annotation, type) and dataclasses.is_dataclass(each.annotation)
    }

    @functools.wraps(function)
    def command(**given: Any) -> None:
        values = {name: _as_typed(value) for name, value in given.items()}
        for name, fields in groups.items():
            values[name] = own[name].annotation(**{field: values.pop(field) for field in fields})
        function(**values)

    flat = [
        each.replace(kind=each.KEYWORD_ONLY)
        for name in own
        for each in groups.get(name, {name: own[name]}).values()
    ]
    command.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in flat}
    return command


def _as_typed(value: Any) -> Any:
    """Python leaves undecoded what an ASCII locale lacks; terminals send it as UTF-8."""
    if isinstance(value, list):
        return [_as_typed(each) for each in value]
    if not isinstance(value, str) or not _UNDECODED.search(value):
        return value
    if os.path.exists(value):  # noqa: PTH110 (Path.exists raises on a long text)
        return value  # a file opens only by the name that the system gave
    try:
        return os.fsencode(value).decode()
    except UnicodeError:
        raise InputError(
            f"{value[:40]!a} is not UTF-8; set the locale to your terminal's"
        ) from None


class _Command(TyperCommand):
    """Typer's plain help shows Python types beside arguments, and all options in one list."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (each for each in self.params if each.param_type_name == "argument")
        return ["[OPTIONS]", *(str(each.metavar) for each in arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for each in self.get_params(ctx):
            if each.param_type_name == "argument":
                sections["Arguments"].append((str(each.metavar), getattr(each, "help", "")))
            elif record := each.get_help_record(ctx):
                title = getattr(each, "rich_help_panel", None) or "Options"
                sections.setdefault(title, []).append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)
