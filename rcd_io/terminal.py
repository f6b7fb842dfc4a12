"""The command-line behaviour that `rcd` and `sqa` share.

Results go to stdout and everything else to stderr. A failure prints one message, not a traceback.
"""

import dataclasses
import functools
import inspect
import io
import json
import logging
import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from rcd_io.errors import UNDECODED, InputError, name_of
from rcd_io.files import NO_ROOM, writing

_SECONDS_BETWEEN_LOG_LINES = 10
_MAX_MESSAGE_CHARACTERS = 2_000
# Control characters except tab and newline, and the marks that reverse the reading direction.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


# Building a program


def program(name: str, about: str, commands: Mapping[str, tuple[Any, str]]) -> typer.Typer:
    """Return a Typer app. `commands` maps each command's name to its function and summary."""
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
        app.command(command, cls=_Command, short_help=summary)(_with_option_groups(function))
    return app


def _with_option_groups(function: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter, so that commands can share options."""
    own = inspect.signature(function).parameters
    groups = {
        name: inspect.signature(each.annotation).parameters
        for name, each in own.items()
        if isinstance(each.annotation, type) and dataclasses.is_dataclass(each.annotation)
    }

    @functools.wraps(function)
    def command(**given: Any) -> None:
        values = {name: _decoded(value) for name, value in given.items()}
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


def _decoded(argument: Any) -> Any:
    """Decode as UTF-8 an argument that Python could not decode in an ASCII locale."""
    if isinstance(argument, list):
        return [_decoded(each) for each in argument]
    if not isinstance(argument, str) or not UNDECODED.search(argument):
        return argument
    if os.path.exists(argument):  # noqa: PTH110 (Path.exists raises on a long text)
        return argument  # a file opens only under the name that the system gave
    try:
        return os.fsencode(argument).decode()
    except UnicodeError:
        raise InputError(
            f"{argument[:40]!a} is not UTF-8; set the locale to your terminal's"
        ) from None


class _Command(TyperCommand):
    """Plain help with the options in sections, and no Python types beside the arguments."""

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


# Running it


def run(app: Callable[[], Any], name: str) -> None:
    """Run a program. Any failure ends with one message and exit status 2."""
    handler = logging.StreamHandler()
    handler.setFormatter(_WarningFormatter(f"{name}: %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for characters the terminal lacks
    try:
        try:
            app()
        finally:
            _flush_output()
    except Exception as error:
        if os.environ.get("RCD_TRACEBACK"):
            raise
        with suppress(OSError):  # stderr may go to the same full disk
            print(f"{name}: error: {_message(_describe(error))}", file=sys.stderr, flush=True)
        sys.exit(2)


def _flush_output() -> None:
    """Flush stdout now: a write that fails at exit gives a raw error and status 120."""
    try:
        with writing("the output"):
            sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # discard what is left
        if not isinstance(error, BrokenPipeError):  # which is normal, as with `| head`
            raise


def _describe(error: Exception) -> str:
    cause: BaseException | None = error
    while cause:  # a library may have wrapped a failed write in an error of its own
        if isinstance(cause, OSError) and cause.errno in NO_ROOM:
            return (
                f"cannot write {cause.filename or 'a file or the output'}: {NO_ROOM[cause.errno]}. "
                "What was saved earlier is intact; make room and run the same command again"
            )
        cause = cause.__cause__ or cause.__context__
    if "No usable temporary directory" in str(error):  # tempfile hides the cause
        return "cannot write a temporary file: the disk is full or read-only; free it or set TMPDIR"
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return f"{type(error).__name__}: {error} (set RCD_TRACEBACK=1 to see where)"


def _message(text: str) -> str:
    """Return a message shortened and made printable, since it may quote anything from a file."""
    if len(text) > _MAX_MESSAGE_CHARACTERS:
        half = _MAX_MESSAGE_CHARACTERS // 2
        text = f"{text[:half]} ... {text[-half:]}"
    return printable(text)


class _WarningFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return _message(super().formatMessage(record))


# Output


def printable(text: str) -> str:
    """Return `text` with escapes for control characters and for what the terminal cannot show."""
    encoding = sys.stdout.encoding or "utf-8"
    text = name_of(text.replace("\r\n", "\n"))
    text = text.encode(encoding, "backslashreplace").decode(encoding)
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def print_json(value: Any) -> None:
    """Print one line of JSON, in ASCII so that it is valid in any terminal encoding."""
    print(json.dumps(value), flush=True)


@contextmanager
def progress(
    label: str, total: int | None, *, show: bool = True
) -> Iterator[Callable[[int], None]]:
    """Yield `advance(n)`, which moves a bar on a terminal, or logs a line every few seconds."""
    if not show:
        yield lambda _: None
    elif sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
            task = bar.add_task(escape(printable(label)), total=total)
            yield lambda count: bar.advance(task, count)
    else:
        yield _logged_progress(printable(label), total)


def _logged_progress(label: str, total: int | None) -> Callable[[int], None]:
    done, due = 0, 0.0

    def advance(count: int) -> None:
        nonlocal done, due
        done += count
        if time.monotonic() >= due or done == total:
            due = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES
            print(f"{label}: {done}" + (f"/{total}" if total else ""), file=sys.stderr, flush=True)

    return advance
