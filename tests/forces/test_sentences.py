"""The forces of single sentences. The files in sentences/ are model-labelled, by kind."""

from pathlib import Path

import pytest

from sqa_prompts.forces import Lexicon, read_forces, read_sentences


def labelled():
    for file in sorted(Path(__file__).with_name("sentences").glob("*.txt")):
        for section in file.read_text("utf-8").split("# ")[1:]:
            kind, *lines = section.strip().splitlines()
            rows = [line.replace("\\n", "\n").split(": ", 1) for line in lines]
            yield pytest.param(file.stem, rows, id=f"{file.stem}-{kind}")


@pytest.mark.parametrize(("language", "rows"), list(labelled()))
def test_forces_and_language_are_read(language, rows):
    assert rows
    read = [[" ".join(read_forces(text)) or "none", text] for _, text in rows]
    assert read == rows
    assert [text for _, text in rows if Lexicon.load().language_of(text) != language] == []


@pytest.mark.parametrize(
    ("text", "spanned", "words"),
    [
        ("Dogs mustn’t swim.", "mustn’t", "mustn’t"),
        ("Dogs are not allowed to swim.", "are not allowed to", "are not allowed to"),
        ("No dog on a lead shall swim.", "shall", "No … shall"),
        ("Dogs **shall** *not* swim.", "shall** *not", "shall not"),
        ("Der Halter hat den Hund zu rufen.", "hat", "hat … zu"),
        ("Hunde dürfen hier nicht baden.", "dürfen", "dürfen … nicht"),
    ],
)
def test_a_modal_points_at_its_words(text, spanned, words):
    (modal,) = read_sentences(text)[0].modals
    assert (text[modal.start : modal.end], modal.words) == (spanned, words)


def test_each_modal_governs_its_own_clause():
    text = "Cyclists shall dismount, but riders of tricycles may stay on if they go slowly."
    clauses = [text[slice(*modal.clause)] for modal in read_sentences(text)[0].modals]
    assert clauses == [
        "Cyclists shall dismount",
        "riders of tricycles may stay on if they go slowly",
    ]


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("Guests may swim.", set()),
        ("Only members may swim.", {"restricted"}),
        ("Guests may swim only when a guard is present.", {"restricted"}),
        ("Gäste dürfen nur tagsüber baden.", {"restricted"}),
        ("Guests may swim if they stay only an hour.", set()),
        ("Do not swim.", {"imperative"}),
        ("Avoid the weir.", {"imperative"}),
        ("The lake has a weir, which can be dangerous.", {"subordinate"}),
    ],
)
def test_a_modal_is_marked(text, marks):
    (modal,) = read_sentences(text)[0].modals
    assert {m for m in ("restricted", "imperative", "subordinate") if getattr(modal, m)} == marks


def test_each_sentence_has_its_own_language():
    text = "The gate shall be shut. Porten skal ikke stå åpen. Das Tor darf offen sein."
    read = [(sentence.language, *sentence.forces) for sentence in read_sentences(text)]
    assert read == [("en", "obligation"), ("no", "prohibition"), ("de", "permission")]


def test_a_language_that_is_given_is_not_guessed():
    assert read_forces("The gate shall be shut.", language="de") == []


def test_a_text_with_no_telling_word_keeps_the_default_language():
    assert Lexicon.load().language_of("30 min", "de") == "de"
    assert Lexicon.load().language_of("") == "en"


def test_decomposed_letters_and_soft_hyphens_are_read():
    assert read_forces("Ga\u0308ste du\u0308r\xadfen nicht baden.") == ["prohibition"]


@pytest.mark.parametrize(
    "above", ["Do not:", "DON'T", "Don’ts", "Never", "Please do not:", "When lifting, never:"]
)
def test_a_bare_ban_forbids_the_items_below_it(above):
    found = read_sentences(f"{above}\n- Carry loads.\n- Twist your back.\n\nWear gloves.")
    assert [each.forces[-1] for each in found[1:]] == ["prohibition", "prohibition", "obligation"]


@pytest.mark.parametrize(
    "text",
    [
        "Never",
        "Expiry | Never",
        "I do not.",
        "Dos and don'ts:\n- Shoes",
        "Those who do not:\n- Ann",
    ],
)
def test_a_negation_alone_is_no_ban(text):
    assert not any(each.forces for each in read_sentences(text))
