from datetime import date

import pytest

from sqa_prompts.search import editions

BODY = """## 1 Loans

1.1 Members may borrow up to {} books at a time.

1.2 A lost card shall be reported to the desk on the same day.

1.3 The reading room closes one hour before the rest of the building.
"""
QUESTION = "How many books may members borrow?"


@pytest.fixture
def library(build, tmp_path, monkeypatch):
    """Indexes two documents, given as name and front matter. They allow 4 and 9 books."""
    monkeypatch.setattr(editions, "today", lambda: date(2022, 6, 1))

    def make(*documents):
        for (name, front), books in zip(documents, (4, 9), strict=True):
            file = tmp_path / "library" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            front = front if front.startswith("#") else f"# Library Rules\n\n{front}"
            file.write_text(f"{front}\n\n{BODY.format(books)}")
        return build(tmp_path / "library")

    return make


def limits(index, question=QUESTION, **options):
    found = (p for each in index.candidates(question, **options) for p in each.provisions)
    return {each.quote.split()[6]: each for each in found if each.section == "1.1"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (("rules-2020.md", ""), ("rules-2021.md", "")),
        (("rules_v9.md", ""), ("rules_v10.md", "")),
        (("rules-rev-b.md", ""), ("rules-rev-c.md", "")),
        (("2020/rules.md", ""), ("2021/rules.md", "")),
        (("archive/rules.md", ""), ("rules.md", "")),
        (("a.md", "# Library Rules, 2nd edition"), ("b.md", "# Library Rules, 3rd edition")),
        (("rules.md", "Revision 1.9"), ("rules (1).md", "Revision 1.10")),
        (("rules.md", "Effective 3 March 2021."), ("library.md", "Effective: May 1, 2021.")),
        (("rules.md", "Gjelder fra 01.12.2020."), ("library.md", "Gültig ab 1. März 2021.")),
        (("rules.md", ""), ("library.md", "This edition replaces all earlier editions.")),
        (("rules-2020.md", "This edition replaces all earlier ones."), ("rules-2021.md", "")),
        (("a.md", ""), ("b.md", "# Lending Code\n\nThis document supersedes the Library Rules.")),
        (
            ("scan0041.md", "Version 1."),
            ("scan0007.md", "Version 2. This version replaces version 1."),
        ),
    ],
)
def test_the_current_edition_governs(library, old, new):
    index = library(old, new)
    found = limits(index)
    assert set(found) == {"9"}
    assert index.evidence("What does section 1.1 say?").governing.document == found["9"].document
    (other,) = index.other_editions(found["9"])
    assert (other.role, other.section) == ("superseded", "1.1")
    assert "up to 4 books" in other.quote


def test_an_edition_governs_from_its_effective_date(library, monkeypatch):
    index = library(
        ("rules-2021.md", "Effective 2021-01-01."),
        ("rules-2022.md", "Effective 2022-09-01. This edition supersedes the 2021 edition."),
    )
    assert set(limits(index)) == {"4"}
    assert index.other_editions(limits(index)["4"]) == ()
    monkeypatch.setattr(editions, "today", lambda: date(2022, 9, 1))
    assert set(limits(index)) == {"9"}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("rules.md", ""), ("rules copy.md", "")),
        (("rules-2021.md", ""), ("rules-2022-draft.md", "")),
        (("rules-2021.md", ""), ("rules-2023.md", "")),
        (("leeds-2020.md", ""), ("york-2021.md", "This edition supersedes the 2020 edition.")),
        (("leeds/rules-2020.md", ""), ("york/rules-2021.md", "")),
        (("rules-2020.md", ""), ("rules-york-2021.md", "")),
        (("site-1-2020.md", ""), ("site-2-2021.md", "")),
        (("2020.md", "# Library Rules, Leeds"), ("2021.md", "# Library Rules, York")),
        (("a.md", ""), ("b.md", "# Notice\n\nThis document replaces section 2 of Library Rules.")),
        (("a.md", ""), ("b.md", "# Notice\n\nThis document does not replace the Library Rules.")),
        (
            ("a.md", "# Library Rules"),
            ("b.md", "# Lending Code\n\nThis document replaces the Library Rules for Children."),
        ),
    ],
)
def test_both_stay_if_neither_is_known_to_replace_the_other(library, one, other):
    index = library(one, other)
    found = limits(index)
    assert set(found) == {"4", "9"}
    assert [(e.role, e.document) for e in index.other_editions(found["9"])] == [
        ("conflict", found["4"].document)
    ]


@pytest.mark.parametrize(
    ("words", "within", "books"),
    [
        ("Under the 2020 rules:", (), {"4"}),
        ("In the previous edition:", (), {"4"}),
        ("Compare the 2020 edition and the 2021 edition.", (), {"4", "9"}),
        ("I joined in 2020.", (), {"9"}),
        ("", ["2020"], {"4"}),
        ("", ["2020", "2021"], {"4", "9"}),
    ],
)
def test_an_older_edition_can_be_asked_for(library, words, within, books):
    index = library(("rules-2020.md", ""), ("rules-2021.md", ""))
    assert set(limits(index, f"{words} {QUESTION}", within=within)) == books


def test_an_unchanged_provision_has_no_other_edition(library):
    index = library(("rules-2020.md", ""), ("rules-2021.md", ""))
    cited = index.evidence("What does section 1.2 say?").governing
    assert index.other_editions(cited) == ()
    assert {hit.document for hit in index.search(QUESTION)} == {"rules-2020.md", "rules-2021.md"}
