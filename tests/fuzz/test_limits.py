"""Past each limit of docs/datasets.md: exit 2 and one line, within the caps of `capped.py`."""

import io
import json
import re
import shutil
import zipfile

import pytest

from tests.conftest import ROOT
from tests.io.test_text import alias_chain
from tests.io.test_xlsx import TABLE, saved, workbook

M = 1_000_000
METHOD = "M((Pssg),(R_Ans))"
SENTENCE = "the valve shall be shut and " * 36_000
LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
ENTITIES = f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]>'
SHEET, WORD = "xl/worksheets/sheet1.xml", "word/document.xml"

CHECK, PROVISIONS = ["sqa", "check"], ["sqa", "provisions"]
ASK, RUN = ["sqa", "ask", "--questions"], ["sqa", "run", "--dry-run"]
WORDS = ["sqa", "provisions", "--text", "It shall.", "--words"]


def archive(parts):
    with zipfile.ZipFile(
        file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=6
    ) as packed:
        for name, text in parts.items():
            packed.writestr(name, text)
    return file.getvalue()


def xlsx(part, before, added):
    with zipfile.ZipFile(io.BytesIO(saved(workbook(A=TABLE)))) as clean:
        parts = {name: clean.read(name).decode() for name in clean.namelist()}
    return archive(parts | {part: parts[part].replace(before, added + before, 1)})


def row(**fields):
    return json.dumps({"question": "May I?", "passages": "You may.", "response": "Yes."} | fields)


def far_cells():
    return "".join(f'<row r="{n}"><c r="XFD{n}"/></row>' for n in range(9, 2000))


# The name of a file, the command, the content or the size of a sparse file, and the cause.
FILES = [
    ("huge.jsonl", CHECK, 10**11, "256,000,000 bytes"),
    ("huge.yaml", RUN, 10**11, "64,000,000 bytes"),
    ("huge.txt", PROVISIONS, 10**11, "32,000,000 bytes"),
    ("huge.pdf", PROVISIONS, 10**11, "200,000,000 bytes"),
    ("zeros.csv", ASK, 200 * M, "this kind of file"),
    ("line.csv", ASK, lambda: "a" * 17 * M, "16,000,000 characters"),
    ("lines.csv", ASK, lambda: "\n" * 11 * M, "10,000,000 lines"),
    ("wide.csv", ASK, lambda: "a," * M, "16,384 columns"),
    ("wide.jsonl", ASK, lambda: row(**{f"passage{n}": "a" for n in range(20_000)}), "columns"),
    ("values.jsonl", CHECK, lambda: '{"a":[' + "[]," * 5 * M + "1]}", "values in a row"),
    ("deep.jsonl", CHECK, lambda: '{"a":' * M, "64 levels"),
    ("deep.json", ASK, lambda: "[" * M, "64 levels"),
    ("deep.yaml", RUN, lambda: "[" * M, "nest"),
    ("aliases.yaml", RUN, lambda: alias_chain(12, 9), "aliases written out"),
    ("aliases.yaml", ASK, lambda: alias_chain(12, 9), "aliases written out"),
    ("aliases.yaml", WORDS, lambda: alias_chain(12, 9), "aliases written out"),
    ("key.yaml", RUN, lambda: f"? {'k' * M}\n: 1", "unknown key"),
    ("method.yaml", RUN, lambda: f"dataset: rulebook\nmethods: M{'(' * M}", "2000 characters"),
    ("bomb.xlsx", ASK, lambda: xlsx(SHEET, "</sheetData>", " " * 20 * M), "unpacks to"),
    ("entities.xlsx", ASK, lambda: xlsx(SHEET, "<worksheet", ENTITIES), "entities"),
    ("deep.xlsx", ASK, lambda: xlsx(SHEET, "</sheetData>", "<a>" * M), "64 levels"),
    ("wide.xlsx", ASK, lambda: xlsx(SHEET, "</row>", "<c/>" * M), "16,384 columns"),
    ("far.xlsx", ASK, lambda: xlsx(SHEET, "</sheetData>", far_cells()), "20,000,000 cells"),
    ("styles.xlsx", ASK, lambda: xlsx("xl/styles.xml", "</cellXfs>", "<xf/>" * M), "styles"),
    ("bomb.docx", PROVISIONS, lambda: archive({WORD: " " * 20 * M}), "200 times"),
    ("entities.docx", PROVISIONS, lambda: archive({WORD: f"{ENTITIES}<a>&e9;</a>"}), "entities"),
    ("entities.xml", PROVISIONS, lambda: f"{ENTITIES}<a>&e9;</a>", "entities"),
    ("deep.xml", PROVISIONS, lambda: "<a>" * M, "nesting"),
    ("deep.html", PROVISIONS, lambda: "<div>" * M, "nesting"),
    ("deep.md", PROVISIONS, lambda: ">" * 50_000, "nesting"),
    ("tags.xml", PROVISIONS, lambda: "<b/>" * 4 * M, "3,000,000 tags"),
    ("tags.html", PROVISIONS, lambda: "<br>" * 4 * M, "3,000,000 tags"),
    ("marks.md", PROVISIONS, lambda: "**a**. " * M, "3,000,000 marks"),
    ("paragraphs.md", PROVISIONS, lambda: "a\n\n" * 500_000, "200,000 paragraphs"),
    ("paragraphs.txt", PROVISIONS, lambda: "a\n\n" * 500_000, "200,000 paragraphs"),
    ("sentence.txt", PROVISIONS, lambda: SENTENCE, "in a sentence"),
    ("sentence.md", PROVISIONS, lambda: SENTENCE, "in a sentence"),
    ("sentence.html", PROVISIONS, lambda: SENTENCE, "in a sentence"),
    ("sentence.jsonl", PROVISIONS, lambda: row(text=SENTENCE), "in a sentence"),
    ("question.jsonl", CHECK, lambda: row(question=SENTENCE), "in a sentence"),
    ("question.jsonl", ASK, lambda: row(question=SENTENCE), "in a sentence"),
    ("passages.jsonl", CHECK, lambda: row(passages="It shall. " * M), "100,000 characters"),
    ("passages.jsonl", ASK, lambda: row(passages="It shall. " * M), "100,000 characters"),
    ("response.jsonl", CHECK, lambda: row(response="It shall. " * M), "20,000 characters"),
]

LOOP = "{% for a in range(99999) %}{% for b in range(99999) %}"
FRAGMENTS = [
    (LOOP + "{% endfor %}{% endfor %}", "2 seconds"),
    (LOOP + "x" * 50_000 + "{% endfor %}{% endfor %}", "characters"),
    ("{{ 'x' * 9999999999 }}", "characters"),
    ("{{ 9 ** (9 ** 10) }}", r"\*\* cannot"),
    ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "too deeply"),
    ("{{ " + "(" * 40_000 + ")" * 40_000 + " }}", "too deeply"),
    ("{{ range.__globals__ }}", "unsafe"),
    ("{{ self._TemplateReference__context }}", "unsafe"),
    ("{{ vocabulary.clear() }}", "unsafe"),
    ("{% include 'library.yaml' %}", "library.yaml"),
]


def assert_refused(outcome, cause):
    assert (outcome.status, outcome.out) == (2, ""), outcome.err
    assert re.fullmatch(rf"(sqa|rcd): error: .*({cause}).*\n", outcome.err)
    assert len(outcome.err) < 2_100
    assert "RCD_TRACEBACK" not in outcome.err


@pytest.mark.parametrize(
    ("name", "command", "content", "cause"), FILES, ids=[f"{c[1]} {n}" for n, c, *_ in FILES]
)
def test_a_file(capped, tmp_path, name, command, content, cause):
    with (path := tmp_path / name).open("wb") as file:
        if isinstance(content, int):
            file.truncate(content)
        else:
            file.write(made if isinstance(made := content(), bytes) else made.encode())
    outcome = capped(*command, path)
    path.unlink()
    assert_refused(outcome, cause)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "/dev/zero"], "zero bytes"),
        (["provisions", "--text", SENTENCE], "in a sentence"),
        (["render", METHOD, "--question", SENTENCE, "--passage", "P"], "in a sentence"),
        (["render", METHOD, "--question", "Q", "--passage", SENTENCE], "in a sentence"),
        (["ask", SENTENCE, "--passage", "P"], "in a sentence"),
        (["render", "M" + "(" * M, "--question", "Q"], "2000 characters"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else value,
)
def test_an_argument(capped, arguments, cause):
    assert_refused(capped("sqa", *arguments), cause)


@pytest.mark.parametrize(("fragment", "cause"), FRAGMENTS, ids=lambda text: text[:50])
def test_a_fragment(capped, tmp_path, fragment, cause):
    (tmp_path / "Pssg.j2").write_text(fragment)
    asked = ["--question", "Q", "--passage", "P", "--library", tmp_path]
    assert_refused(capped("sqa", "render", METHOD, *asked), f"Pssg.j2.*{cause}")


@pytest.mark.parametrize(
    ("command", "frozen", "name"),
    [
        (["sqa", "report"], "experiments/frozen_run", "run.json"),
        (["sqa", "report"], "experiments/frozen_run", "results.jsonl"),
        (["rcd", "inspect"], "rcd/frozen/store-v2", "store.json"),
        (["rcd", "inspect"], "rcd/frozen/store-v2", "part-*"),
    ],
)
@pytest.mark.parametrize("size", [0, 100, 10**11])
def test_a_stored_file_that_has_shrunk_or_grown(capped, tmp_path, command, frozen, name, size):
    folder = shutil.copytree(ROOT / "tests" / frozen, tmp_path / "copy")
    with (path := next(folder.glob(name))).open("r+b") as file:
        file.truncate(size)
    outcome = capped(*command, folder)
    path.unlink()
    assert_refused(outcome, re.escape(path.name))
