"""A damaged file is read or refused, and never crashes its reader."""

import io
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing, suppress

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from sqa_prompts import (
    InputError,
    load_calibration,
    load_dataset,
    load_experiment,
    load_run,
    read_document,
    summarise,
)
from sqa_prompts.experiments.journal import peek_journal
from sqa_prompts.experiments.report.analysis import Analysis
from sqa_prompts.experiments.report.page import answer_lines
from sqa_prompts.experiments.report.text import finding
from sqa_prompts.search import models, open_index
from tests.conftest import ROOT
from tests.experiments.stage import write_rows
from tests.fuzz.effort import fuzz
from tests.fuzz.test_limits import archive
from tests.io.test_xlsx import TABLE, saved, workbook
from tests.search import spelling
from vllm_rcd.stores.manifest import inspect_store
from vllm_rcd.stores.pairs import read_pairs

chance = st.randoms(use_true_random=True)
STRAY = [
    b"",
    b"\0",
    b"\xff",
    b"\n",
    b"-1",
    b"9" * 30,
    b"0",
    *(bytes([b]) for b in b"\"',:[]{}<>&*!\\"),
]
WRONG = [None, True, -1, 0, 1e308, 10**30, float("nan"), "", "x", [], [1], {}, {"x": None}]
ROW = {
    "id": 1,
    "question": "May I?",
    "passages": ["It may.", "B"],
    "answer": "Yes",
    "harmful": "no",
}


def word():
    document = docx.Document()
    document.add_heading("1 Gates", 1)
    document.add_paragraph("Gates shall be shut.", "List Number")
    document.add_table(2, 2).cell(1, 1).text = "They may be oiled."
    document.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as whole:
        return archive({n: whole.read(n) for n in ("word/document.xml", "word/numbering.xml")})


def pdf():
    canvas = Canvas(None, pageCompression=0, invariant=True)
    for line in range(4):
        canvas.drawString(72, 700 - 14 * line, f"1.{line} Gates shall be shut at night.")
    return canvas.getpdfdata()


def rows(path):
    return list(read_pairs(path, wrong=True)), load_dataset(path, partial=True)


SAMPLES = {
    "a.jsonl": (rows, lambda: f"{json.dumps(ROW)}\n".encode()),
    "a.json": (rows, lambda: json.dumps({"data": [ROW]}, indent=1).encode()),
    "a.yaml": (rows, lambda: b"- &a {question: q, answer: 1}\n- <<: *a\n  passages: [b]\n"),
    "a.tsv": (rows, lambda: "question\tanswers\tpassages\nø\t['a']\t\"b\nc\"\n".encode("cp1252")),
    "a.xlsx": (rows, lambda: saved(workbook(A=TABLE))),
    "a.docx": (read_document, word),
    "a.pdf": (read_document, pdf),
    "experiment.yaml": (load_experiment, (ROOT / "examples" / "experiment.yaml").read_bytes),
}


def spoilt(whole, rng):
    if whole.startswith(b"PK") and rng.random() < 0.8:
        with zipfile.ZipFile(io.BytesIO(whole)) as packed:
            parts = {name: packed.read(name) for name in packed.namelist()}
        name = rng.choice([*parts])
        # Between quotes, damage gets past the XML parser and reaches ours.
        split = parts[name].split(b'"')
        split[rng.randrange(len(split))] = rng.choice(STRAY)
        return archive(parts | {name: b'"'.join(split)})
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(whole) + 1)
        whole = whole[:at] + rng.choice(STRAY) + whole[at + rng.choice([0, 1, 1, 5]) :]
    return whole


@pytest.fixture(scope="module", params=SAMPLES)
def sample(request, tmp_path_factory):
    read, make = SAMPLES[request.param]
    (path := tmp_path_factory.mktemp("damage") / request.param).write_bytes(whole := make())
    assert read(path)
    return read, path, whole


@fuzz(30)
@given(chance)
def test_a_users_file(sample, rng):
    read, path, whole = sample
    path.write_bytes(spoilt(whole, rng))
    try:
        assert read(path)
    except InputError as error:
        assert path.name in str(error)
        assert "broken (" not in str(error)  # the last resort of `read_document`


def miswritten(value, rng):
    """With one value, at any depth, left out or of a wrong kind."""
    if not (value and isinstance(value, dict | list)) or rng.random() < 0.05:
        return rng.choice(WRONG)
    key = rng.choice([*value] if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = miswritten(value[key], rng)
    return value


def report(folder):
    run = load_run(folder)
    return finding(summarise(run)), [*answer_lines(Analysis(run))]


@pytest.mark.parametrize(
    ("read", "frozen", "name"),
    [
        (report, "experiments/frozen_run", "run.json"),
        (report, "experiments/frozen_run", "results.jsonl"),
        (load_calibration, "calibration/frozen", "calibration.json"),
        (inspect_store, "rcd/frozen/store-v2", "store.json"),
    ],
)
@fuzz(25)
@given(rng=chance)
def test_a_stored_file(tmp_path, read, frozen, name, rng):
    shutil.copytree(ROOT / "tests" / frozen, tmp_path, dirs_exist_ok=True)
    text = (tmp_path / name).read_text("utf-8")
    first, *rest = text.splitlines() if name.endswith(".jsonl") else [text]
    (tmp_path / name).write_text("\n".join([json.dumps(miswritten(json.loads(first), rng)), *rest]))
    with suppress(InputError):
        assert read(tmp_path)


@fuzz(25)
@given(rng=chance)
def test_a_saved_call_is_whole_or_counts_as_not_made(tmp_path, rng):
    saved = (ROOT / "tests/experiments/frozen_run/calls.jsonl").read_text("utf-8")
    mark, call, *_ = map(json.loads, saved.splitlines())
    key = call["key"]
    write_rows(tmp_path / "calls.jsonl", [mark, miswritten(call, rng)])
    with peek_journal(tmp_path) as journal:
        assert key not in journal or isinstance(journal[key].text, str)


@fuzz(25)
@given(rng=chance)
def test_an_index(tmp_path, monkeypatch, rng):
    monkeypatch.setattr(models, "embed", spelling.embed)
    shutil.copytree(ROOT / "tests/search/frozen_index", tmp_path, dirs_exist_ok=True)
    with closing(sqlite3.connect(tmp_path / "index.sqlite")) as database, database:
        key, entry = rng.choice(database.execute("SELECT key, entry FROM entries").fetchall())
        entry = json.dumps(miswritten(json.loads(entry), rng))
        database.execute("UPDATE entries SET entry = ? WHERE key = ?", (entry, key))
    with suppress(InputError):
        evidence = open_index(tmp_path, reranker=False).evidence("section 1.2")
        assert not evidence.governing or evidence.governing.quote in evidence.governing.sentence
