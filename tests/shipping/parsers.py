"""Commands and code that are not run go through their real parsers instead."""

import argparse
import ast
import os
import runpy
import sys
import tomllib
from contextlib import suppress
from functools import cache
from importlib import import_module
from unittest.mock import patch

import typer

from tests.conftest import ROOT

# These take too long, or set up and run CI itself.
NEVER_RUN = (
    "vllm serve",
    "sqa serve",  # tests/serve starts it
    "examples/serve.sh",
    "python examples/",  # test_examples.py runs them
    "python benchmarks/",
    "python -m benchmarks",
    "python scripts/",
    "scripts/",
    ".ci/run",
    "pip install",
    "python -m venv",
    "source ",
)
APPS = {"sqa": "sqa_prompts.cli", "rcd": "vllm_rcd.cli"}


def is_never_run(words):
    return " ".join(words).startswith(NEVER_RUN)


def parse_command(settings, words):
    words = words[: words.index(">")] if ">" in words else words
    match words:
        case ["sqa" | "rcd" as program, name, *arguments]:
            group = typer.main.get_command(import_module(APPS[program]).app)
            group.commands[name].make_context(name, arguments)
        case ["vllm", "serve", *arguments]:
            _parse_serve(settings, arguments)
        case ["python", "-m", module, *arguments] if module.startswith("benchmarks"):
            _parse_script(runpy.run_module, module, arguments)
        case ["python", script, *arguments] if script.startswith(("benchmarks/", "scripts/")):
            _parse_script(runpy.run_path, str(ROOT / script), arguments)
        case ["python", script, *_] | [script, *_] if "/" in script:
            assert (ROOT / script).is_file()
        case ["pip", "install", *arguments]:
            project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
            for extras in (word.partition("[")[2].rstrip("]") for word in arguments):
                assert not extras or set(extras.split(",")) <= set(project["optional-dependencies"])


def parse_python(code):
    """Its imports are run, so that a name that has gone is noticed."""
    for statement in ast.parse(code).body:
        if isinstance(statement, ast.ImportFrom | ast.Import):
            exec(ast.unparse(statement), {})


def _parse_serve(settings, arguments):
    from vllm_rcd.engines import config, short_name

    given = _serve_parser().parse_args(arguments)
    assert set(given.logits_processors or ()) <= {short_name.SHORT_NAME, short_name.LONG_NAME}
    with patch.dict(os.environ, settings):
        config.refuse_misspellings(given.additional_config)
        config.configured_stores(given.additional_config)
        config.configured_cap(given.additional_config)


@cache
def _serve_parser():
    from vllm.entrypoints.cli.serve import FlexibleArgumentParser, make_arg_parser

    return make_arg_parser(FlexibleArgumentParser())


class _Parsed(BaseException):
    pass


def _parse_script(run, script, arguments):
    """Run it as far as its `parse_args`."""

    def parse_and_stop(parser):
        parse(parser)
        raise _Parsed

    parse = argparse.ArgumentParser.parse_args
    if run is runpy.run_path and "parse_args" not in (source := (ROOT / script).read_text()):
        assert all(f'"{word}"' in source for word in arguments)  # it takes only names of its parts
        return
    with (
        patch.object(argparse.ArgumentParser, "parse_args", parse_and_stop),
        patch.object(sys, "argv", [script, *arguments]),
        patch.object(sys, "path", [*sys.path, str(ROOT), str(ROOT / "benchmarks")]),
        suppress(_Parsed),
    ):
        run(script, run_name="__main__")
