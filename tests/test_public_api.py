"""All that users may rely on is pinned in public_api.txt.

`python -m tests.test_public_api` records an addition there. Nothing may be removed or renamed.
"""

import ast
import dataclasses
import inspect
import json
import re
import typing
from pathlib import Path

import pytest
import typer.main

import sqa_prompts
import vllm_rcd
from rcd_io.text import read_yaml
from sqa_prompts.answers.openings import Words
from sqa_prompts.cli import app as sqa_app
from sqa_prompts.endpoints import TokenCount
from sqa_prompts.forces import wordlists as overlay
from sqa_prompts.forces.force import HasText
from tests.answers.conftest import build, embedded, index, no_real_account, rules, scripted, server
from tests.experiments.stage import sqa
from vllm_rcd import params
from vllm_rcd.cli import app as rcd_app

__all__ = ["build", "embedded", "index", "no_real_account", "rules", "scripted", "server"]

ROOT = Path(__file__).parent.parent
LISTING = Path(__file__).with_name("public_api.txt")
HEADER = """\
# The public surface. `python -m tests.test_public_api` records an addition; nothing is removed.
# A number marks what may be given by position. A part is a value within a public one: its fields
# are public, and its class is not.
"""
PUBLIC = {
    f"{package.__name__}.{name}": getattr(package, name)
    for package in (sqa_prompts, vllm_rcd)
    for name in package.__all__
}
# Users make these themselves. Other classes come from functions, or take keywords only.
CONSTRUCTED = {"Instance", "Question", "Reply", "Request", "TransformersProcessor"}
# Shared between sub-packages, and promised to no one.
INTERNAL = {
    "Constraint.clipped",
    "Endpoint.enforces_lines",
    "Endpoint.identity",
    "Endpoint.store_identity",
    "Lexicon.terms",
    "Library.components",
    "Library.fill",
    "Library.templates",
    "Request.xargs",
    "Span.repeated",
}


def is_public(cls, name):
    return not name.startswith("_") and f"{cls.__name__}.{name}" not in INTERNAL


def is_ours(value):
    return inspect.isclass(value) and value.__module__.startswith(("sqa_prompts", "vllm_rcd"))


def hints(value):
    known = {name.partition(".")[2]: each for name, each in PUBLIC.items()}
    try:
        return typing.get_type_hints(value, localns=known)
    except NameError:  # of a library that is imported for type checkers only
        return {}


def leaves(hint):
    """The classes and the literal values within a type."""
    parts = hint if isinstance(hint, list) else typing.get_args(hint)  # a Callable's are a list
    return [leaf for each in parts for leaf in leaves(each)] or [hint]


def parameters(function):
    listed = [
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    ]
    for place, each in enumerate(listed, 1):
        text = str(each.replace(annotation=each.empty))
        yield f"{place}. {text}" if each.kind is each.POSITIONAL_OR_KEYWORD else text


def signature(function):
    returned = inspect.formatannotation(inspect.signature(function).return_annotation)
    returned = returned.replace(inspect.formatannotation(sqa_prompts.Force), "Force")
    return [*parameters(function), "-> " + re.sub(r"\w+\.|'", "", returned)]


def fields(cls):
    """Each public field and property, with its type."""
    found = {name: each.annotation for name, each in getattr(cls, "model_fields", {}).items()}
    found = found or hints(cls)
    for name, _ in inspect.getmembers(cls, lambda each: isinstance(each, property)):
        if not name.startswith("model_"):  # pydantic's own
            found[name] = None
    return {name: hint for name, hint in found.items() if is_public(cls, name)}


def python_surface():
    waiting, seen = [TokenCount], set()
    named = leaves(sqa_prompts.Force) + leaves(sqa_prompts.Verdict)  # listed once, by themselves

    def describe(cls):
        seen.add(cls)
        for name, hint in fields(cls).items():
            yield f".{name}"
            waiting.extend(filter(is_ours, leaves(hint)))
            values = [each for each in leaves(hint) if isinstance(each, str)]
            yield from (f".{name} = {each!r}" for each in values if each not in named)

    for name, value in PUBLIC.items():
        if typing.get_origin(value) is typing.Literal:
            yield f"type {name}", typing.get_args(value)
        elif inspect.isclass(value):
            made = parameters(value) if value.__name__ in CONSTRUCTED else ()
            yield f"class {name}", [*made, *describe(value)]
            for method, each in inspect.getmembers(value, inspect.isroutine):
                home = str(getattr(each, "__module__", ""))
                if is_public(value, method) and home.startswith(name[:8]):
                    yield f"def {name}.{method}", signature(each)
        else:
            yield f"def {name}", signature(value)
    while waiting:
        if (part := waiting.pop(0)) not in seen:
            yield f"part {part.__name__}", [*describe(part)]
    # Importing it takes vLLM.
    yield "for vLLM", [name for name in vllm_rcd._HOMES if name not in vllm_rcd.__all__]


def flags(command):
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        need = " (required)" if each.required else ""
        if each in arguments:
            yield f"{arguments.index(each) + 1}. argument{need}"
        else:
            default = "" if each.default in (None, False) else f" = {each.default}"
            yield f"{' / '.join([*each.opts, *each.secondary_opts])}{default}{need}"


def other_surface():
    for name, app in (("sqa", sqa_app), ("rcd", rcd_app)):
        group = typer.main.get_command(app)
        yield f"command {name}", [*flags(group)]
        for each, command in group.commands.items():
            yield f"command {name} {each}", [*flags(command)]
    defaults = {each.name: each.default for each in dataclasses.fields(params.Params)}
    yield (
        "request parameters",
        [
            *(f"rcd_{name} = {value}" for name, value in (defaults | {"store": None}).items()),
            *(f"rcd_mode: {each}" for each in params.MODES),
            *(f"rcd_weighting: {each}" for each in params.WEIGHTINGS),
            f"rcd_probe: {params.PROBE_MARKER}",
        ],
    )
    sources = (
        path
        for each in ("rcd_io", "sqa_prompts", "vllm_rcd")
        for path in (ROOT / each).rglob("*.py")
    )
    variable = re.compile(r'"((?:RCD|OPENAI|AZURE|XDG)_[A-Z_]+)"')
    yield (
        "environment",
        sorted({name for path in sources for name in variable.findall(path.read_text("utf-8"))}),
    )
    home = ROOT / "sqa_prompts"
    yield "word lists", overlay.KEYS
    yield "word lists: answers", [*read_yaml(home / "checks/words/en.yaml")]
    yield "word lists: questions", [*read_yaml(home / "questions/words.yaml")["en"]]
    yield "word lists: quantities", [*read_yaml(home / "quantities/languages/en.yaml")]
    yield "word lists: guard", [*Words.model_fields]


def surface():
    """Each heading, and each line under it, as (heading, line)."""
    return [
        (heading, line)
        for heading, lines in (*python_surface(), *other_surface())
        for line in ("", *lines)
    ]


def recorded():
    facts, heading = [], ""
    for line in LISTING.read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            heading = heading if line.startswith(" ") else line
            facts.append((heading, line.strip() if line.startswith(" ") else ""))
    return facts


def lacking(wanted, held):
    return "\n".join(f"{heading}  {line}" for heading, line in sorted(set(wanted) - set(held)))


@pytest.fixture(scope="module")
def today():
    return surface()


def test_nothing_public_is_removed_or_renamed(today):
    gone = lacking(recorded(), today)
    assert not gone, f"users rely on these, so keep them beside any new names:\n{gone}"


def test_each_addition_is_recorded(today):
    new = lacking(today, recorded())
    assert not new, f"if these are meant to be public, run `python -m {__name__}`:\n{new}"


def test_type_checkers_see_the_same_names():
    stub = ast.parse((ROOT / "sqa_prompts" / "__init__.pyi").read_text())
    stated = {name.asname: line.module for line in stub.body for name in line.names}
    assert stated == sqa_prompts._HOMES


def test_the_types_that_functions_take_and_give_can_be_imported():
    used = {
        leaf
        for value in filter(inspect.isfunction, PUBLIC.values())
        for hint in hints(value).values()
        for leaf in leaves(hint)
    } - {HasText}  # a shape, which nobody has to name
    assert sqa_prompts.Answer in used
    assert [each for each in used if is_ours(each) and each not in PUBLIC.values()] == []


def test_each_public_name_is_documented():
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert [name for name in PUBLIC if not re.search(rf"\b{name.partition('.')[2]}\b", page)] == []


def test_the_json_of_each_command_has_its_keys(server, index, monkeypatch):
    monkeypatch.setattr("sqa_prompts.search.models.rerank", lambda _, pairs: [0] * len(pairs))
    question, place = "What does clause 3.1 say?", {"document", "section", "page"}
    asked, checked, read, found = (
        json.loads(sqa(*arguments, "--json").out.splitlines()[0])
        for arguments in (
            ("ask", question, "--index", index.path, "--base-url", server.url, "--no-meaning"),
            (
                "check",
                "--question",
                "Who?",
                "--passage",
                "Cooks shall wash.",
                "--response",
                "Cooks should wash.",
                "--no-meaning",
            ),
            ("provisions", "--text", "Cooks shall wash."),
            ("search", question, "--index", index.path, "--reranker", "none"),
        )
    )
    assert asked.keys() >= {"id", "answer", "confidence", "explanation", "force", "verdict"}
    assert asked.keys() >= {"findings", "route", "abstained", "citations"}
    assert asked["citations"][0].keys() >= {"quote", *place}
    assert checked.keys() >= {"id", "verdict", "findings"}
    assert checked["findings"][0].keys() >= {
        "response_words",
        "provision_words",
        "response_force",
        "provision_force",
    }
    assert read.keys() >= {"id", "text", "forces", *place}
    assert found.keys() >= {"text", "score", *place}


if __name__ == "__main__":
    facts = surface()
    if gone := lacking(recorded(), facts):
        raise SystemExit(f"these would be removed, so nothing is recorded:\n{gone}")
    lines = (f"    {line}\n" if line else f"\n{heading}\n" for heading, line in facts)
    LISTING.write_text(HEADER + "".join(lines), "utf-8")
