"""The public names import and are documented. tests/shipping runs the documentation's examples."""

import ast
import json
import re
from importlib import import_module

import pytest

import sqa_prompts
import vllm_rcd
from tests.answers.conftest import build, embedded, index, no_real_account, rules, scripted, server
from tests.conftest import ROOT
from tests.experiments.stage import sqa

__all__ = ["build", "embedded", "index", "no_real_account", "rules", "scripted", "server"]


@pytest.mark.parametrize("package", [sqa_prompts, vllm_rcd])
def test_each_exported_name_imports_and_is_documented(package):
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert all(getattr(package, name) for name in package.__all__)
    assert [name for name in package.__all__ if not re.search(rf"`{name}\b", page)] == []


def test_type_checkers_see_the_same_names():
    stub = ast.parse((ROOT / "sqa_prompts" / "__init__.pyi").read_text())
    imports = [line for line in stub.body if isinstance(line, ast.ImportFrom)]
    stated = {
        name.asname: getattr(import_module(line.module), name.name)
        for line in imports
        for name in line.names
    }
    assert stated == {name: getattr(sqa_prompts, name) for name in sqa_prompts.__all__}


def test_the_json_of_each_command_has_its_keys(server, index, monkeypatch):
    monkeypatch.setattr("sqa_prompts.search.models.rerank", lambda _, pairs: [0] * len(pairs))
    question, place = "What does clause 3.1 say?", {"document", "section", "page"}
    drifted = ("--passage", "Cooks shall wash.", "--response", "Cooks should wash.")
    asked, checked, read, found = (
        json.loads(sqa(*arguments, "--json").out.splitlines()[0])
        for arguments in (
            ("ask", question, "--index", index.path, "--base-url", server.url, "--no-meaning"),
            ("check", "--question", "Who?", *drifted, "--no-meaning"),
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
