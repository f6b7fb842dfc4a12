"""Lists whose force comes from the title above them."""

import pytest

from sqa_prompts import read_statements
from tests.documents.pdfs import drawn, lines, ruled
from tests.documents.places import passage_of, text_of
from tests.documents.test_pdf_marks import page

ITEMS = [("check the feet", "stand on the top rung"), ("wear dry boots", "lean out sideways")]


def test_a_heading_that_is_a_ban_forbids_its_list(tmp_path):
    lists = "## Do\n\n- Wear gloves\n\n## Don't\n\n- Carry loads\n\n## Storage\n\n- Lock the shed\n"
    (file := tmp_path / "ladders.md").write_text(f"# Ladders\n\n{lists}")
    forces = {each.text: each.forces for each in read_statements([file])}
    assert forces["Wear gloves"] == forces["Lock the shed"] == ("obligation",)
    assert forces["Carry loads"] == ("prohibition",)


def table(rows):
    return ("<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows)).encode()


def columns(rows):
    head, *items = rows
    sides = ([head[at], *(f"- {row[at]}" for row in items)] for at in (0, 1))
    return drawn(
        page(*(lines(*side, left=x, step=14) for side, x in zip(sides, (60, 320), strict=True)))
    )


def grid(rows):
    return drawn(lambda canvas: ruled(canvas, rows, 600))


@pytest.mark.parametrize(("suffix", "build"), [("html", table), ("pdf", columns), ("pdf", grid)])
@pytest.mark.parametrize(
    "head", [("Staff must:", "Staff must not:"), ("Always", "Never"), ("Do", "Don't")]
)
def test_lists_side_by_side_keep_their_own_force(tmp_path, suffix, build, head):
    (file := tmp_path / f"ladders.{suffix}").write_bytes(build([head, *ITEMS]))
    forces = {each.text: each.forces for each in read_statements([file])}
    assert [forces[row[1]] for row in ITEMS] == [("prohibition",)] * 2
    assert [forces[row[0]] for row in ITEMS] == [("obligation",)] * 2


def test_lists_with_a_topic_in_each_row(read):
    rows = [("Topic", "You must", "You must not"), ("Steps", *ITEMS[0]), ("Roofs", *ITEMS[1])]
    passage = passage_of(read("html", table(rows)), "lean out")
    assert "You must not:\n- lean out" in passage.text.replace("\n\n", "\n")
    assert passage.headings == ("Roofs",)


def test_a_chart_of_ticks_stays_a_table(read):
    rows = [("Feature", "Must", "Should"), ("Logging", "x", ""), ("Alarms", "", "x")]
    assert "Logging | x" in text_of(read("html", table(rows)))
