import json
import re
from collections import Counter

import pytest

from sqa_prompts.datasets import load_dataset
from sqa_prompts.datasets.sheets import write_sheet
from tests.calibration.conftest import edit
from tests.checks.words_only import check
from tests.experiments.stage import completion, prompt_of, refusal, sqa

MODALS = ["shall", "should", "shall not", "may", "shall", "should not"]


def half_right(body):
    """A fit rewording for half of the valves, and chatter for the rest."""
    question = prompt_of(body).rpartition("Draft: ")[2]
    good = int(re.search(r"valve (\d+)", question)[1]) % 4 < 2
    return completion(
        f"**Question:** {question.replace('the fitter', 'a fitter')} Sure." if good else "Hello?"
    )


@pytest.fixture
def draft(stage, tmp_path):
    stage.script = half_right
    (folder := tmp_path / "rules").mkdir()
    for name, numbers in (("long.md", range(60)), ("short.md", range(100, 118))):
        clauses = (
            f"## {n} Valves\n\nThe fitter {MODALS[at % 6]} open valve {at} every week.\n\n"
            for n, at in enumerate(numbers, 1)
        )
        (folder / name).write_text("".join(clauses))
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4")

    def draft(name, *options):
        where = ["--out", tmp_path / name, "--base-url", stage.url]
        return sqa("draft", folder, "--rows", 24, *where, *options)

    return draft


def test_a_draft_is_spread_balanced_marked_and_read_back(draft, tmp_path, caplog):
    status, printed, _ = draft("rows.xlsx", "--json")
    assert status == 0 and "broken.pdf" in caplog.text
    assert json.loads(printed)["document"]["short.md"] >= 10
    assert [path.name for path in tmp_path.glob("*rows*")] == ["rows.xlsx"]
    edit(tmp_path / "rows.xlsx", lambda row: {"reviewed": "yes"} if row["type"] == "WH" else {})
    rows = load_dataset(tmp_path / "rows.xlsx")
    openings = Counter(row.extra["opening"] for row in rows)
    assert openings == {None: 8, "yes": 8, "no": 8}
    assert {row.extra["worded_by"] for row in rows} == {"m", "rules"}
    assert Counter(row.group for row in rows) == {"obligation": 12, "recommendation": 12}
    assert len({(row.group, row.extra["opening"]) for row in rows}) == 6
    for row in rows:
        assert (row.extra["origin"], row.extra["reviewed"]) == ("model-made", row.type == "WH")
        assert row.extra["worded_by"] == ("m" if "a fitter" in row.question else "rules")
        assert int(row.extra["clause"]) == int(re.search(r"\d+", row.answer)[0]) % 100 + 1
        verdicts = [check(row.question, row.passages, a).verdict for a in (row.answer, row.canard)]
        assert verdicts[0] == "kept" != verdicts[1], row


def test_it_resumes_and_never_overwrites(draft, stage, tmp_path):
    stage.script = lambda b: refusal(400, "oops") if len(stage.bodies) > 8 else half_right(b)
    status, _, message = draft("rows.csv", "--concurrency", 1)
    assert status == 2 and "16 of 24 calls failed" in message
    assert not (tmp_path / "rows.csv").exists()
    stage.script, stage.bodies = half_right, []
    assert draft("rows.csv").status == 0 and len(stage.bodies) == 16
    (tmp_path / "rows.csv").write_text("corrected")
    assert "may hold corrections" in draft("rows.csv").err
    assert (tmp_path / "rows.csv").read_text() == "corrected"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["rows.docx"], "ends in .xlsx, .csv or .jsonl"), (["rows.csv", "--rows", 0], "not 0")],
)
def test_bad_options(draft, stage, arguments, cause):
    status, _, message = draft(*arguments)
    assert status == 2 and cause in message and not stage.bodies


def test_documents_without_rules_are_refused_before_a_model_is_opened(tmp_path):
    (tmp_path / "story.txt").write_text("The oven is large and the kitchen is warm.")
    outcome = sqa("draft", tmp_path, "--out", tmp_path / "rows.csv", "--model", "absent/model")
    assert outcome.status == 2 and "found no provision" in outcome.err


def test_a_decimal_comma_and_a_tick_are_read_as_meant(tmp_path):
    text = 'question;passage;answer;keywords;reviewed\nHva?;Regel;Svar;"1,5, bar";KH\nA?;B;C;;nei\n'
    (tmp_path / "rows.csv").write_text(text)
    first, second = load_dataset(tmp_path / "rows.csv")
    assert first.extra == {"keywords": ["1,5", "bar"], "reviewed": True}
    assert second.extra["reviewed"] is False


@pytest.mark.parametrize("ending", ["xlsx", "csv", "jsonl"])
def test_text_comes_back_as_it_was_written(tmp_path, ending):
    texts = ["=1+1", "- an item\n- another", '["a"] is a list', "@ø; 1,5", "007", "#N/A", "'s"]
    listed = [{"question": text, "passages": [text], "answer": text} for text in texts]
    write_sheet(listed, tmp_path / f"rows.{ending}", ())
    found = load_dataset(tmp_path / f"rows.{ending}")
    assert [(row.question, *row.passages, row.answer) for row in found] == [(t,) * 3 for t in texts]
