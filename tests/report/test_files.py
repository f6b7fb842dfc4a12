import csv
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqa_prompts import load_run, write_report
from sqa_prompts.datasets.sheets import write_csv
from tests.experiments.stage import PLAIN
from tests.report.conftest import FORMULA


def table(folder, name, **wanted):
    with (folder / "tables" / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]


def test_each_figure_is_an_svg_and_a_png(folder):
    names = {"scores", "passage", "explanation", "auroc", "spread", "coverage"}
    names |= {"taus-keyword", "taus-check"}
    assert {path.stem for path in (folder / "figures").iterdir()} == names
    for name in names:
        assert ElementTree.parse(folder / "figures" / f"{name}.svg").getroot().tag.endswith("svg")
        assert (folder / "figures" / f"{name}.png").read_bytes().startswith(b"\x89PNG")


def test_tables_hold_the_figures_that_the_script_implies(folder):
    [score] = table(folder, "scores", arm=PLAIN, metric="keyword")
    assert float(score["score"]) == pytest.approx(5 / 11, abs=1e-6)
    [covered] = table(folder, "coverage", arm=PLAIN, questions="WH", threshold="65")
    assert float(covered["coverage"]) == 0.5
    [gain] = table(folder, "contrasts", component="Pssg", measure="confidence")
    assert float(gain["difference"]) == pytest.approx(20 * 9 / 11, abs=1e-6)
    [trust] = table(folder, "confidence", arm=PLAIN, signal="stated")
    assert (float(trust["auroc"]), float(trust["spread"])) == (1, 0)
    answer, canard = (
        float(row["threshold_correctness"])
        for row in table(folder, "taus", arm=PLAIN, metric="keyword")
    )
    assert answer == -canard > 0.5
    assert table(folder, "counts", arm=PLAIN)[0]["cut_off"] == "2"
    assert table(folder, "verdicts", arm=PLAIN, verdict_or_finding="weakened")[0]["replies"] == "12"


def test_formulas_stay_text(folder):
    row = table(folder, "answers", id="'@sum")[0]
    assert (row["answer"], row["reference"]) == (f"'{FORMULA} should", "'-1+1 should")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(text=st.text('=+-@\t\r\n ",;aø'))
def test_no_cell_starts_a_formula_and_numbers_stay_numbers(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "cell.csv"
    write_csv([[text, -0.5]], path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        [[cell, number]] = csv.reader(file)
    assert cell in (text, f"'{text}") and not cell.lstrip().startswith(tuple("=+-@"))
    assert number == "-0.5"


def test_a_smaller_run_takes_the_old_figures_away_and_leaves_the_users(folder, tmp_path):
    shutil.copytree(folder / "figures", tmp_path / "figures")
    (tmp_path / "figures" / "mine.png").touch()
    run = load_run(folder)
    first = replace(run.results[0], confidence=None, logprob_confidence=None)
    single = replace(run, repeats=1, arms=run.arms[:1], instances=run.instances[:1])
    page = write_report(replace(single, results=[first], baseline=run.baseline[:1]), tmp_path)
    assert {path.stem for path in (tmp_path / "figures").iterdir()} == {"scores", "mine"}
    assert "too few for an interval" in page.read_text("utf-8")


def test_the_page_explains_the_components_that_it_names(folder):
    key = lxml.html.parse(folder / "report.html").getroot().get_element_by_id("key")
    assert [name.text for name in key.iter("b")] == ["Pssg", "Vocab", "R_Ans", "R_Conf", "R_Expl"]
    assert "Pssg, the passage;" in key.text_content()
