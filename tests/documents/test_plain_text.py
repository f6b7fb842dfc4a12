"""Plain text as people type it: blanks, narrow columns, line numbers and tables."""

import random
import textwrap

import pytest

from sqa_prompts.documents import read_statements
from tests.documents.places import passage_of, span_of, text_of

RULES = {
    "3.1": "Hoists shall not be loaded with more than 3.2 tonnes at any time.",
    "3.2": "The Duty Manager should keep between 1.5 and 3.3 metres clear of the Main Gate.",
    "3.3": "Each van shall carry 3.4 pallets at most, as set out in clause 3.4 below.",
    "3.4": "Air lines must not exceed 3.5 MPa or - 5 °C in the Cold Store.",
    "3.5": "Visitors may wait in Hall B for up to 10 minutes.",
}


def clauses(document):
    return {passage.section: " ".join(passage.text.split()[1:]) for passage in document.passages}


def wrapped(width, between=""):
    lines = ["3 Loading"]
    for number, rule in RULES.items():
        lines += [*[""] * bool(between), *textwrap.wrap(f"{number} {rule}", width)]
    return lines


@pytest.mark.parametrize("between", ["", "a blank line"])
def test_the_width_of_the_lines_changes_no_rule(read, between):
    for width in range(16, 90):
        assert clauses(read("txt", "\n".join(wrapped(width, between)))) == RULES, width


def test_double_spaced_text(read):
    for width in range(20, 50, 3):
        assert clauses(read("txt", "\n\n".join(wrapped(width)))) == RULES, width


@pytest.mark.parametrize(("suffix", "joint"), [("md", "\n"), ("html", "<br>")])
def test_a_quantity_after_a_line_break_in_markup(read, suffix, joint):
    for width in range(20, 70, 2):
        source = "## " * (suffix == "md") + joint.join(wrapped(width))
        assert clauses(read(suffix, source)).items() >= RULES.items(), width


def test_a_paragraph_that_starts_with_a_quantity(read):
    document = read("txt", "2.4 Loads shall be weighed.\n\n2.5 tonnes is the most.\n\n2.5 Tie it.")
    assert [span_of(document, words).section for words in ("tonnes", "Tie")] == ["2.4", "2.5"]


def test_short_lines_that_are_not_wrapped_stay_apart(read):
    source = "Helmets must be worn\nDogs must be on a lead\nSmoking is prohibited\nCars may wait"
    assert len(list(read_statements([read("txt", source).path]))) == 4


@pytest.mark.parametrize("suffix", ["txt", "md"])
@pytest.mark.parametrize(
    "blank", ["_" * 60, "." * 50, "-" * 70, "[        ]", "[name]", "__/__/____", "_ _ _ _ _ _"]
)
def test_a_blank_to_fill_in(read, suffix, blank):
    rule = f"Keys shall not be lent to {blank} or to {blank} overnight."
    document = read(suffix, f"1.1 {rule}\n\n1.2 Doors shall be shut.")
    first = next(read_statements([document.path]))
    assert (first.text, first.forces) == (" ".join(rule.split()), ("prohibition",))


@pytest.mark.parametrize("suffix", ["txt", "md"])
def test_a_blank_on_a_line_of_its_own(read, suffix):
    document = read(suffix, "Keys shall be given to\n______________________\nbefore noon.")
    assert text_of(document) == "Keys shall be given to ______________________ before noon."


@pytest.mark.parametrize(
    "form", ["{n:>3}  {line}", "{n} {line}", "{n}\t{line}", "{line:<46}{n:>4}"]
)
@pytest.mark.parametrize("between", ["", "a blank line"])
@pytest.mark.parametrize("step", [1, 5])
def test_line_numbers_in_the_margin(read, form, between, step):
    chance = random.Random(form)
    for width in chance.sample(range(18, 28), 4):
        start = chance.choice([1, 96])
        numbered = enumerate(wrapped(width, between), start)
        source = "\n".join(form.format(n="" if n % step else n, line=line) for n, line in numbered)
        assert clauses(read("txt", source)) == RULES, width


def test_line_numbers_that_start_again_on_each_page_in_pre(read):
    lines = [f"{at % 7 + 1:>2}  {line}" for at, line in enumerate(wrapped(28))]
    assert clauses(read("html", "<pre>" + "\n".join(lines))) == RULES


@pytest.mark.parametrize(
    "items",
    [
        ["Helmets shall be worn.", "Dogs shall be led.", "Cars may wait.", "Gates shall be shut."],
        ["wear a helmet on deck", "sign in at the gate", "keep to the paths", "hand the pass in."],
    ],
)
def test_the_numbers_of_a_list_are_not_line_numbers(read, items):
    document = read("txt", "\n".join(f"{n} {item}" for n, item in enumerate(items, 1)))
    assert span_of(document, items[2]).section == "3" or f"3 {items[2]}" in text_of(document)


def test_a_rule_that_ends_every_page_is_not_a_footer(read):
    rule = "Guards shall not be removed."
    pages = [f"{n} {name}\n\n{rule}\n\n\n\nWorks rules" for n, name in enumerate("ABCD", 1)]
    document = read("txt", "\f".join(page.replace("\n", "-saws\n", 1) for page in pages))
    assert [(p.section, p.text) for p in document.passages] == [(n, rule) for n in "1234"]


@pytest.mark.parametrize(
    "source",
    [
        "> Staff shall\n> not prop doors open.",
        "***********************\n* Staff shall         *\n* not prop doors open. *\n" + "*" * 23,
        "Staff shall\n\n          - 4 -\n\n\nnot prop doors open.\n\nPage 5 of 9",
    ],
)
def test_marks_in_the_margin_are_not_read_into_a_rule(read, source):
    assert text_of(read("txt", source)) == "Staff shall not prop doors open."


def test_a_sign_at_the_start_of_each_line_is_kept(read):
    assert "> 5 kg" in text_of(read("txt", "Lift with help:\n\n> 5 kg at height\n> 20 kg at all"))


def test_letters_struck_through_in_unicode(read):
    old = "".join(f"{letter}\u0336" for letter in "may not")
    assert text_of(read("txt", f"Staff {old} must sign.")) == "Staff must sign."


# Tables.

ROWS = [
    ["Area", "Rule", "Check"],
    ["Paint store", "Staff shall not smoke or use a naked flame here.", "Daily"],
    ["Yard", "Drivers should keep below 10 km/h near the gate.", "Weekly"],
    ["Roof", "Fitters may work alone in daylight.", "Yearly"],
]
WIDTHS = (12, 22, 8)


def drawn(left, bar, right, rule, everywhere):
    lines = [rule] if rule and left else []
    for number, row in enumerate(ROWS):
        cells = [textwrap.wrap(cell, width) for cell, width in zip(row, WIDTHS, strict=True)]
        for at in range(max(map(len, cells))):
            own = ["".join(c[at : at + 1]).ljust(w) for c, w in zip(cells, WIDTHS, strict=True)]
            lines.append(left + bar.join(own) + right)
        if rule is not None and (everywhere or not number):
            lines.append(rule)
    return "\n".join(lines)


GRID = "+" + "+".join("-" * (width + 2) for width in WIDTHS) + "+"
STYLES = {
    "grid": ("| ", " | ", " |", GRID, True),
    "one rule": ("| ", " | ", " |", GRID, False),
    "no rule": ("| ", " | ", " |", None, False),
    "inner bars": ("", " | ", "", GRID[2:-2], False),
    "box": ("│ ", " │ ", " │", GRID.replace("-", "─").replace("+", "┼"), True),
    "dashes": ("", "  ", "", "  ".join("-" * width for width in WIDTHS), False),
    "blank lines": ("", "   ", "", "", True),
    "spaces": ("", "   ", "", None, False),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    ("suffix", "form"),
    [("txt", "{}"), ("md", "{}"), ("md", "```\n{}\n```"), ("html", "<pre>{}</pre>")],
)
def test_a_table_whose_cells_wrap(read, style, suffix, form):
    table = form.format(drawn(*STYLES[style]))
    document = read(
        suffix, f"Site rules.\n\n{table}\n\nGates shall be shut at night by the porter."
    )
    for area, rule, check in ROWS[1:]:
        assert passage_of(document, rule).text == f"{area}\n\n{rule}\n\nCheck: {check}"
    assert "\n\nGates shall be shut at night by the porter." in text_of(document)


@pytest.mark.parametrize(
    "table",
    [
        "Part\tTorque\tTool\nWheel nut\t120\tbar\nHub\t\tkey",
        "Part        Torque   Tool\nWheel nut      120   bar\nHub                  key",
        "|Part|Torque|Tool|\n|---|--:|---|\n|Wheel nut|120|bar|\n|Hub||key|",
        "╔═════════╦══════╦════╗\n║Part     ║Torque║Tool║\n╠═════════╬══════╬════╣\n"
        "║Wheel nut║120   ║bar ║\n║Hub      ║      ║key ║\n╚═════════╩══════╩════╝",
    ],
)
def test_a_table_of_values(read, table):
    assert text_of(read("txt", f"Torque shall not exceed:\n{table}\nNuts shall be dry.")) == (
        "Torque shall not exceed:\nPart | Torque | Tool\nWheel nut | 120 | bar\nHub | | key"
        "\n\nNuts shall be dry."
    )


@pytest.mark.parametrize("suffix", ["txt", "md"])
def test_a_box_with_nothing_in_it(read, suffix):
    assert text_of(read(suffix, "Gates shall be shut.\n\n|\n+---+\n|")) == "Gates shall be shut."


def test_a_notice_in_a_box(read):
    source = (
        "+------------------+\n| Visitors shall   |\n| not pass this    |\n| point.           |"
    )
    assert text_of(read("txt", source)) == "Visitors shall not pass this point."


def test_two_columns_of_text(read):
    left = textwrap.wrap("Drivers shall hand their keys to the marshal on arrival.", 22)
    right = textwrap.wrap("Loaders should not climb on to a trailer that can move.", 22)
    source = "\n".join(f"{a:<26}{b}" for a, b in zip(left, right, strict=True))
    assert text_of(read("txt", source)) == f"{' '.join(left)}\n\n{' '.join(right)}"


def test_a_drawing_is_named(read):
    figure = (
        "+------+     +------+     +-----+\n| Pump |---->| Tank |---->| Sea |\n" + "+------+" * 4
    )
    document = read("txt", f"Valves shall be shut.\n\n{figure}")
    assert text_of(document) == "Valves shall be shut."
    assert "drawn in characters" in document.unread[0].reason


def test_bold_and_underlined_letters_of_nroff(read):
    text = "Gates shall n\bno\bot\bt be _\bl_\be_\bf_\bt o\b_p\b_en."
    assert text_of(read("txt", text.encode())) == "Gates shall not be left open."
