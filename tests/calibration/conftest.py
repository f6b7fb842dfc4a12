import re

import openpyxl
import pytest

from sqa_prompts import preset_experiment, run_experiment
from tests.answers.reader import Reader, case_in
from tests.experiments.conftest import out, stage  # noqa: F401
from tests.experiments.stage import write_rows


def rows(count):
    for at in range(count):
        yield {
            "id": f"q{at}",
            "question": f"Who should shut valve {at}?",
            "passages": [f"Valve {at} shall be shut by the fitter."],
            "answer": f"Valve {at} shall be shut by the fitter.",
            "keywords": ["fitter"],
        }


def number_of(body):
    return int(re.search(r"[Vv]alve (\d+)", case_in(body))[1])


def replying(modal=lambda at: "shall", **steps):
    """Every step of `ask`, with an answer that restates the valve's rule."""

    def answer(body):
        at = number_of({"messages": body["messages"][:1]})  # ask may be asking again
        return f"Valve {at} {modal(at)} be shut by the fitter."

    reader = Reader(**{"answer": answer} | steps)
    return lambda body: reader(body)[:2]


def edit(path, change):
    """Edit a sheet by hand: `change` gets a row's values, and returns those to replace."""
    workbook = openpyxl.load_workbook(path)
    head, *body = workbook.active.rows
    for row in body:
        cells = {name.value: cell for name, cell in zip(head, row, strict=True)}
        for name, value in (change({name: c.value for name, c in cells.items()}) or {}).items():
            cells[name].value = value
    workbook.save(path)


@pytest.fixture
def run(stage, tmp_path, out):  # noqa: F811
    stage.script = replying()

    def run(listed, **settings):
        dataset = write_rows(tmp_path / "rows.jsonl", listed)
        endpoints = {"local": {"base_url": stage.url}}
        return run_experiment(
            preset_experiment(dataset, "ask", endpoints=endpoints, meaning=False, **settings), out
        )

    return run


@pytest.fixture
def no_plot(monkeypatch):
    """Drawing takes most of a calibration's time."""
    monkeypatch.setattr("sqa_prompts.calibration.fitting.write_plot", lambda *_: None)
