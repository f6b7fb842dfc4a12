"""Text that means something to a template, a browser, a terminal or a spreadsheet stays text."""

import csv
import json
import re
from xml.etree import ElementTree

import lxml.html
import openpyxl
import pytest
from hypothesis import given

from rcd_io import terminal
from rcd_io.rows import read_rows
from sqa_prompts import load_dataset
from sqa_prompts.datasets.sheets import write_sheet
from tests.experiments.stage import PLAIN, Stage, completion, prompt_of, sqa, write_rows
from tests.fuzz.effort import fuzz, spliced

ACTIVE = "{{ 7*7 }} {% raw %} <script>alert(1)</script> [bold]x[/red] $x^$ %s {0}"
ESCAPE = "\x1b]0;title\x07\x1b[2J"
STARTS = ["=CMD()", "+1", "-1", "@A1", "\t=1", "'=1"]
ROWS = [
    {
        "id": f"{start} {ESCAPE}",
        "question": f"{start} Is {ACTIVE} to be shut?",
        "passages": [f"{start} {ESCAPE} {ACTIVE} shall be shut."],
        "answer": f"{start} {ACTIVE} shall be shut.",
        "group": ACTIVE,
    }
    for start in STARTS
]
SAID = f"=CMD() {ESCAPE} {ACTIVE} should be shut."


@pytest.fixture(scope="module")
def stage():
    with Stage() as server:
        server.script = lambda _: completion(f"1. Answer: {SAID}\n2. Confidence: 90")
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def run(stage, tmp_path_factory):
    """A run and its calibration, with such text in every name that a user chooses."""
    folder = tmp_path_factory.mktemp("run")
    dataset = write_rows(folder / "<b>$^$.jsonl", ROWS)
    settings = {
        "endpoints": {"local": {"base_url": stage.url}},
        "decodings": {f"={ACTIVE}": {}, "$^$": {"temperature": 0}},
        "metrics": ["check"],
        "methods": PLAIN,
        "dataset": dataset.name,
    }
    (path := folder / "a.yaml").write_text(json.dumps(settings))
    outcomes = [
        sqa("run", path, "--out", folder),
        sqa("calibrate", folder, "--arm", "1"),
    ]
    assert [each.status for each in outcomes] == [0, 1], outcomes
    return folder, "".join(each.out + each.err for each in outcomes)


def test_in_prompts(stage, run):
    for start in STARTS:
        wanted = f"Question: {start.strip()} Is {ACTIVE} to be shut?"
        assert any(wanted in prompt_of(body) for body in stage.bodies if "messages" in body)


def test_in_the_report_and_its_figures(run):
    folder, printed = run
    page = lxml.html.fromstring((folder / "report.html").read_text("utf-8"))
    assert ACTIVE in page.get_element_by_id("ranking").text_content()
    assert page.findtext("head/title").startswith("<b>$^$.jsonl")
    assert not [each for each in page.iter("script") if each.text == "alert(1)"]
    labels = "".join(ElementTree.parse(folder / "figures" / "scores.svg").getroot().itertext())
    assert "· $^$" in labels and "<script>alert(1)</script>" in labels
    assert ACTIVE in printed and "\x1b" not in printed


def test_in_tables_and_label_sheets(run):
    folder, _ = run
    for path in (folder / "tables").iterdir():
        with path.open(encoding="utf-8-sig", newline="") as file:
            cells = [cell for row in csv.reader(file) for cell in row]
        active = [cell for cell in cells if cell.startswith((*"=+-@\t",))]
        assert all(re.fullmatch(r"-\d+\.\d+(e-\d+)?", cell) for cell in active)
    sheet = openpyxl.load_workbook(folder / "labels.xlsx").active
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}
    asked = {row["question"].strip() for row in ROWS}
    sampled, answered = (
        {row.text("question") for row in read_rows(folder / name, expect=["question"])}
        for name in ("labels.xlsx", "tables/answers.csv")
    )
    assert sampled <= answered == asked


@pytest.mark.parametrize("command", ["ask", "check", "provisions", "render"])
def test_on_a_terminal(stage, tmp_path, command):
    passage = ROWS[0]["passages"][0]
    path = write_rows(tmp_path / "a.jsonl", [ROWS[0] | {"response": SAID, "text": passage}])
    arguments = {
        "ask": ["--questions", path, "--base-url", stage.url],
        "check": [path, "--no-meaning"],
        "render": [PLAIN, "--question", "Q?", "--passage", passage],
    }
    printed = sqa(command, *arguments.get(command, [path])).out
    assert "[bold]x[/red] $x^$" in " ".join(printed.split())
    assert "\\x1b[2J" in printed and "\x1b" not in printed


def test_in_errors_and_warnings(capped, tmp_path):
    (path := tmp_path / f"{ESCAPE}.csv").write_bytes("søk,svar\nå,æ".encode("cp1252"))
    warning, error = capped("sqa", "check", path).err.splitlines()
    assert all("\\x1b[2J" in line and "\x1b" not in line for line in (warning, error))


def test_in_a_progress_bar(monkeypatch, capsys):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    with terminal.progress("[bold]x[/red]", 1) as advance:
        advance(1)
    assert "[bold]x[/red]" in capsys.readouterr().err


CELL = [*"=+-@'\"\t\n ,;[]\\ø😀", "#N/A", "007", "1e5", "TRUE", "sep=", "---", "['a']", "＝"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
@fuzz(25)
@given(text=spliced(CELL, most=5).filter(str.strip))
def test_a_sheet_reads_back_as_the_same_text(tmp_path, suffix, text):
    row = {"id": "a", "question": text, "passages": [text], "answer": text}
    write_sheet([row], path := tmp_path / f"a.{suffix}", ())
    [read] = load_dataset(path)
    assert (read.question, read.passages, read.answer) == (
        text.strip(),
        (text.strip(),),
        text.strip(),
    )
