"""A company's own word lists, a document's own meanings, and terms."""

import re
from pathlib import Path

import pytest

from rcd_io.errors import InputError
from sqa_prompts.forces import Lexicon, read_forces
from sqa_prompts.forces.lexicon import language_for, terms_for
from sqa_prompts.forces.wordlists import merged_section

OWN = Path(__file__).with_name("words-v1.yaml")


@pytest.mark.parametrize(
    ("text", "built_in", "own"),
    [
        ("The pump will run all night.", [], ["obligation"]),
        ("The pump won't run dry.", [], ["prohibition"]),
        ("The will is in the safe.", [], []),
        ("Staff should not smoke.", ["discouragement"], ["prohibition"]),
        ("Staff are on the hook to pay.", [], ["obligation"]),
        ("Staff are not on the hook to pay.", [], ["exemption"]),
        ("Smoking is not on.", [], ["prohibition"]),
        ("Bolts are must stock items.", ["obligation"], []),
        ("Robots may roam.", ["possibility"], ["permission"]),
        ("No part on dwg. A12 shall be cut.", ["obligation"], ["prohibition"]),
        ("Det er kjekt å ha lykt.", [], ["recommendation"]),
        (
            "Honden mogen hier niet zwemmen en de poort moet dicht.",
            [],
            ["prohibition", "obligation"],
        ),
    ],
)
def test_an_overlay_changes_the_reading_and_leaves_the_built_in_lists(text, built_in, own):
    assert read_forces(text, lexicon=Lexicon.load(OWN)) == own
    assert read_forces(text) == built_in


def test_a_later_file_wins(tmp_path):
    later = tmp_path / "later.yaml"
    later.write_text("en:\n  meanings: {will: none}\n  permission: [is not on]")
    lexicon = Lexicon.load(OWN, later)
    assert read_forces("It will rain. Smoking is not on.", lexicon=lexicon) == ["permission"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "expected a language code"),
        ("obligation: [is to]", "put `obligation` under a language code"),
        ("version: 2\nen: {}", "has format version 2"),
        ("en: {obligaton: [x]}", "did you mean obligation?"),
        ("en: {meanings: {will: duty}}", "unknown force 'duty'"),
        ("en: {meanings: [will]}", "en.meanings: expected lines"),
        ("en: {obligation: [[a, b]]}", "en.obligation: expected words"),
        ("en: {obligation: [is <keen> to]}", "no class of words is named <keen>"),
        ("en: {obligation: [is (to]}", "a bracket is not closed"),
        ("en: {obligation: ['*ing']}", "it needs a whole word"),
        ("en: {obligation: [a ... b ... c ... d]}", "gaps"),
        ("en:\n  obligation: is to, has to", "list phrases one a line"),
        ("en: {stemmer: elvish}", "unknown stemmer"),
        ("sv: {obligation: [ska]}", "needs its commonest words"),
        ("en: [", "not valid YAML"),
    ],
)
def test_a_bad_overlay_is_named_with_its_fault(tmp_path, content, message):
    (file := tmp_path / "own.yaml").write_text(content)
    with pytest.raises(InputError, match=f"own.yaml.*{re.escape(message)}"):
        Lexicon.load(file)


def test_the_built_in_lists_pass_the_checks_that_an_overlay_must(tmp_path):
    (file := tmp_path / "own.yaml").write_text("en: {}\nno: {}\nde: {}")
    assert Lexicon.load(file).languages == ("en", "no", "de")


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="there are en, no, de"):
        read_forces("Il faut partir.", language="fr")


@pytest.mark.parametrize(
    ("meanings", "text", "forces"),
    [
        ({"should": None}, "Staff should wash and must dry.", ["obligation"]),
        ({"must not": "prohibition"}, "Staff must not run.", ["prohibition"]),
        ({"need not": "exemption"}, "Staff need not run.", ["exemption"]),
        ({"will": None}, "Fares will be reimbursed. Staff will not share keys.", []),
        ({"will": "recommendation"}, "Staff will sign the log.", ["recommendation"]),
        ({"will not": "prohibition"}, "Staff will not run.", ["prohibition"]),
        ({"may not": "exemption"}, "Staff may not run.", ["exemption"]),
        ({"can": "possibility"}, "Staff can park here.", ["possibility"]),
        ({"may": "permission"}, "Dust may cause harm.", ["possibility"]),
        ({"required": "obligation"}, "The required form is not required.", ["exemption"]),
    ],
)
def test_a_documents_meanings(meanings, text, forces):
    assert read_forces(text, lexicon=Lexicon.load().with_meanings(meanings)) == forces


def test_will_has_no_force_where_only_capitals_bind():
    lexicon = Lexicon.load().with_meanings({"must": "obligation"}, capitals_only=True)
    assert read_forces("The operator will record it.", lexicon=lexicon) == []


def test_capitals_only():
    meanings = {"must": "obligation", "may": "permission", "optional": "permission"}
    lexicon = Lexicon.load().with_meanings(meanings, capitals_only=True)
    text = "Hosts must reply. Hosts MUST NOT lie. Padding is optional. Names are OPTIONAL."
    assert read_forces(text, lexicon=lexicon) == ["prohibition", "permission"]


def test_terms_keep_numbers_and_codes_and_drop_words_of_force():
    terms = Lexicon.load().terms("The M12 bolts aren't required to be tightened to 40Nm", "en")
    assert terms == ["m12", "bolt", "tighten", "40", "nm"]


@pytest.mark.parametrize(
    ("language", "one", "other", "expected"),
    [
        ("de", "einzuhalten", "einhalten", True),
        ("de", "Feuerlöscher", "Feuer", True),
        ("no", "gassmåleren", "måler", True),
        ("no", "stabil", "bil", False),
        ("en", "overhead", "head", False),
        ("de", "1200", "12000", False),
    ],
)
def test_a_compound_matches_its_parts(language, one, other, expected):
    lexicon = Lexicon.load()
    (one,), (other,) = lexicon.terms(one, language), lexicon.terms(other, language)
    assert terms_for(lexicon, language).shares_part(one, other) is expected


def test_a_word_under_a_new_heading_keeps_its_false_friends(tmp_path):
    (file := tmp_path / "own.yaml").write_text("en: {permission: [may]}")
    assert read_forces("Dust may harm. It opens on 3 May.", lexicon=Lexicon.load(file)) == [
        "permission"
    ]


def test_sections_are_merged_in_the_order_of_their_files(tmp_path):
    (first := tmp_path / "a.yaml").write_text("en: {guard: {list: [a], map: {x: a}, word: a}}")
    (second := tmp_path / "b.yaml").write_text("en: {guard: {list: [b], word: b}}")
    language = language_for(Lexicon.load(first, second).with_meanings({"may": None}), "en")
    built_in, places = {"list": ["z"], "map": {"x": "z", "y": "z"}, "word": "z"}, []

    def read(section, where):
        places.append(where)
        return section

    merged = merged_section(language, "guard", built_in, read)
    assert merged == {"list": ["b", "a", "z"], "map": {"x": "a", "y": "z"}, "word": "b"}
    assert places == [f"{first}, en.guard", f"{second}, en.guard"]
    assert built_in == {"list": ["z"], "map": {"x": "z", "y": "z"}, "word": "z"}
