import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rcd_io.errors import InputError
from sqa_prompts import read_document
from sqa_prompts.search.statements import searchable_statements
from sqa_prompts.search.words import references


@pytest.mark.parametrize(
    ("question", "document", "section"),
    [
        ("What does 2.3 say?", "lifting.md", "2.3"),
        ("clause 2.1(b)", "lifting.md", "2.1(b)"),
        ("What does section 1.2 of the Canadian handbook recommend?", "canteen.md", "1.2"),
        ("Was steht in § 2 Absatz 2?", "seilbahn.md", "§ 2 Abs. 2"),
        ("Hva sier §3 om dette?", "fjellheis.md", "§ 3"),
        ("HX-4410", "lifting.md", "2.3"),
        ("Wie oft wird die Bremse geprüft?", "seilbahn.md", "§ 1 Abs. 1"),
        ("Hvor skal utstyr til evakuering ligge?", "fjellheis.md", "§ 2"),
    ],
)
def test_numbers_codes_and_parts_of_compounds_are_found(index, question, document, section):
    hit = index.search(question)[0]
    assert (hit.document, hit.section) == (document, section)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("see 1910.147(c)(5)(ii)(D) there", ["1910 147 c 5 ii d"]),
        ("nach § 22 Abs. 2 Nr. 3", ["22 2 3"]),
        ("Vedlegg A nr. 34.3 og § 60b", ["vedlegg a 34 3", "60b"]),
        ("is REQ-12 met", ["req 12"]),
        ("within 1.5 hours, or 2.5 m, for 7 days at 3.5%", []),
        ("Must the wire(s) be cut?", []),
        ("May I schedule a lift?", []),
    ],
)
def test_a_quantity_is_no_clause(text, parts):
    assert [" ".join(reference.parts) for reference in references(text)] == parts


def test_a_clause_may_follow_the_documents_own_number(build, rules):
    text = "# § {} Ladders\n\n(a) Rungs shall be dry.\n\n(b) Feet shall be level.\n"
    for number in ("77.120", "77.121"):
        (rules / f"part-{number}.md").write_text(text.format(number))
    hit = build().search("What does 77.121(b) say?")[0]
    assert (hit.document, hit.section) == ("part-77.121.md", "(b)")


def test_an_abbreviation_stays_its_documents_own(index):
    def terms(words):
        return next(s.terms.split() for s in index._collection.statements if words in s.text)

    assert "load" in terms("A hook") and "wine" not in terms("A hook")
    assert "wine" in terms("A dish") and "load" not in terms("A dish")


def test_editions_are_kept_apart_by_filter_or_by_name(build, rules):
    text = (rules / "lifting.md").read_text()
    (rules / "lifting.md").rename(rules / "lifting-2019.md")
    (rules / "lifting-2024.md").write_text(text.replace("6 months", "3 months"))
    index = build()
    for year in ("2019", "2024"):
        hits = index.search("wire sling inspected", k=50, within=[year])
        assert {hit.document for hit in hits} == {f"lifting-{year}.md"}
        hit = index.search(f"How often is a wire sling inspected under the {year} rules?")[0]
        assert hit.document == f"lifting-{year}.md"
    with pytest.raises(InputError, match=r"could mean any of: lifting-2019\.md, lifting-2024\.md"):
        index.search("slings", within=["lifting"])


def test_a_country_is_preferred(build, rules):
    for name in ("au-food.md", "nz-food.md"):
        (rules / name).write_text("# Food\n\n1.1 Milk shall be chilled.\n")
    index = build()
    assert index.search("Is Australian milk chilled?")[0].document == "au-food.md"
    assert index.search("Is milk chilled in New Zealand?")[0].document == "nz-food.md"


def test_a_rule_outranks_the_same_words_in_an_informative_annex(build, rules):
    for name, kind in (("a.md", "informative"), ("b.md", "normative")):
        text = (
            f"# Gates\n\n## Annex A ({kind})\n\n### Nights\n\n#### Locks\n\nGates shall be locked."
        )
        (rules / name).write_text(text)
    hits = build().search("Are gates locked?", k=2)
    assert [(hit.document, hit.informative) for hit in hits] == [("b.md", False), ("a.md", True)]


def test_a_long_section_is_shown_in_parts_that_neither_overlap_nor_pass_the_limit(build, rules):
    doors = [f"Door {number} shall be shut and bolted at night." for number in range(120)]
    (rules / "doors.md").write_text("# Doors\n\n## 1 Nights\n\n" + "\n\n".join(doors))
    hits = build().search("door 77", k=50, within=["doors"])
    assert hits[0].text[slice(*hits[0].match)] == doors[77]
    assert 250 < max(len(hit.text.split()) for hit in hits) <= 300
    assert sorted(door for hit in hits for door in hit.text.split("\n\n")) == sorted(doors)


PIECES = ["§", "section ", "1.1", "(a)", "sling ", '"', "*", " NOT ", "\0", "\ud800", "?", "é"]


@settings(max_examples=30, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1).map("".join))
def test_any_question_gives_ordered_hits_and_a_verbatim_quote(index, rules, question):
    if not question.strip():
        with pytest.raises(InputError, match="empty"):
            index.evidence(question)
        return
    evidence = index.evidence(question)
    scores = [hit.score for hit in evidence.hits]
    assert len(scores) == 5 and scores == sorted(scores, reverse=True) and 0 <= sum(scores) < 1.001
    assert 0 <= evidence.score <= 1 and evidence.found == bool(evidence.governing)
    if cited := evidence.governing:
        source = " ".join((rules / cited.document).read_text().split())
        assert " ".join(cited.quote.split()) in source


@pytest.mark.parametrize(
    ("initials", "uses", "found"), [("FSO", 3, True), ("FSOs", 3, True), ("FSO", 1, False)]
)
def test_initials_stand_for_a_term_that_a_document_spells_out(
    build, rules, embedded, initials, uses, found
):
    duties = ["keep a log", "test the alarms", "train new staff"][:uses]
    text = "\n\n".join(f"1.{n} The fire safety officer shall {d}." for n, d in enumerate(duties, 1))
    (rules / "fire.md").write_text(f"# Site\n\n## 1 Fire safety officer\n\n{text}\n")
    index = build()
    index.search(f"Our {initials}?")
    assert embedded[-1] == f"Our {initials}{' (fire safety officer)' * found}?"
    index.search(f"Our {initials}?", within="lifting")
    assert embedded[-1] == f"Our {initials}?"


@pytest.mark.parametrize(
    ("modal", "ruling"), [("SHALL", [True, True, False]), ("shall", [True] * 3)]
)
def test_a_lower_case_may_among_rules_in_capitals_gets_no_advantage(tmp_path, modal, ruling):
    text = f"Staff {modal} sign in. Guests {modal} wait outside. Readers may skip the annex."
    (file := tmp_path / "rules.md").write_text(text)
    assert [each.ruling for each in searchable_statements(read_document(file))] == ruling
