"""What all of `sqa`'s commands have in common."""

import json
import re

import pytest
import typer.main

from sqa_prompts.cli import app
from tests.answers.conftest import no_real_account, scripted, server
from tests.answers.reader import calls_of
from tests.endpoints.scripted import error
from tests.experiments.stage import sqa
from vllm_rcd import __version__

__all__ = ["no_real_account", "scripted", "server"]

COLUMNS = ("--column", "question=Frage", "--column", "passages=Regel")
QUICK = ("--no-meaning", "--json")


@pytest.fixture
def sheet(tmp_path):
    (path := tmp_path / "fragen.csv").write_text(
        "Frage,Regel,Antwort\nWho washes?,Cooks shall wash.,Cooks should wash.\n"
    )
    return path


def test_the_version_is_the_distributions():
    assert sqa("--version").out == f"sqa {__version__}\n"


@pytest.mark.parametrize("name", ["", *typer.main.get_command(app).commands])
def test_help_has_an_example_and_is_neither_cut_nor_in_pythons_terms(name):
    out = sqa(*name.split(), "--help").out
    assert re.search(r"Examples?:\n", out)
    assert not re.search(r"[a-z,]\.\.\.$|<(str|int|float|path|list)|\[\[", out, re.MULTILINE)


def test_every_command_that_reads_rows_takes_their_columns(server, sheet, tmp_path):
    asked = sqa("ask", "--questions", sheet, *COLUMNS, "--base-url", server.url, *QUICK)
    assert json.loads(asked.out)["verdict"] == "kept"
    checked = sqa("check", sheet, *COLUMNS, "--column", "response=Antwort", *QUICK)
    assert json.loads(checked.out)["verdict"] == "weakened"
    out = tmp_path / "pairs.jsonl"
    written = sqa("pairs", sheet, *COLUMNS, "--column", "answer=Antwort", "--out", out, "--json")
    assert json.loads(written.out) == {"file": str(out), "pairs": 1}


def test_all_of_a_stores_settings_reach_the_plugin(server):
    server.probed = error(400, 'vllm-rcd-probe {"stores": ["rules"], "guard": 1}')
    shaping = ("--store", "rules", "--top-n", 3, "--mode", "delta", "--weighting", "uniform")
    sqa(
        "ask",
        "Who washes?",
        "--passage",
        "Cooks shall wash.",
        *shaping,
        "--base-url",
        server.url,
        *QUICK,
    )
    sent = calls_of(server, "answer")[0]["vllm_xargs"]
    assert [sent[f"rcd_{name}"] for name in ("top_n", "mode", "weighting")] == [
        3,
        "delta",
        "uniform",
    ]


def test_text_that_an_ascii_locale_left_undecoded_is_read_as_utf_8():
    typed = "Dører må lukkes.".encode().decode("ascii", "surrogateescape")
    checked = sqa("check", "--question", "Hva?", "--passage", typed, "--response", typed, "--json")
    assert json.loads(checked.out)["provisions"] == [
        {"force": "obligation", "quote": "Dører må lukkes."}
    ]
    refused = sqa("guard", "D\udcf8rer?", "--passage", typed)
    assert refused.status == 2 and "not UTF-8" in refused.err


@pytest.mark.parametrize(
    "command",
    [
        ("ask", "Who washes?"),
        ("guard", "Who washes?"),
        ("check", "--question", "Who washes?", "--response", "Cooks."),
        ("render", "M((Pssg),(R_Ans))", "--question", "Who washes?"),
    ],
)
def test_a_path_is_not_taken_for_a_passage(command, sheet):
    status, out, err = sqa(*command, "--passage", sheet)
    assert (status, out, err.count("\n")) == (2, "", 1) and "takes a rule's text" in err


def test_check_names_the_option_that_is_missing():
    outcome = sqa("check", "--passage", "Cooks shall wash.", "--response", "They shall.")
    assert outcome.status == 2 and "missing --question;" in outcome.err


def test_a_sentence_in_the_place_of_a_path_is_pointed_to_its_option():
    assert "goes after --text" in sqa("provisions", "Cooks shall wash.").err
    assert "--text" not in sqa("provisions", "kitchen rules.pdf").err
