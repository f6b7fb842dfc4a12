import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rcd_io.errors import InputError
from sqa_prompts.experiments.overlap import ADVISORY, BINDING, english, load_keywords


@pytest.mark.parametrize(
    ("text", "forces"),
    [
        ("The valve SHALL be closed.", ["obligation"]),
        ("You are required to close it.", ["obligation"]),
        ("It must not be opened.", ["prohibition"]),
        ("It must **not** be opened.", ["prohibition"]),
        ("Smoking isn’t allowed.", ["prohibition"]),
        ("No person shall enter.", ["prohibition"]),
        ("No, you must sign.", ["obligation"]),
        ("No you must sign.", ["obligation"]),
        ("No later than noon it must be signed.", ["obligation"]),
        ("No permit is required.", ["exemption"]),
        ("No permit is needed but you should ask.", ["exemption", "recommendation"]),
        ("You do not have to, but it is recommended.", ["exemption", "recommendation"]),
        ("It is not explicitly required.", ["exemption"]),
        ("You are not legally obliged to sign.", ["exemption"]),
        ("You don't necessarily have to.", ["exemption"]),
        ("A permit is no longer required.", ["exemption"]),
        ("Smoking is no longer allowed.", ["prohibition"]),
        ("It must last no longer than an hour.", ["obligation"]),
        ("It isn't prohibited.", ["permission"]),
        ("It is not strictly forbidden.", ["permission"]),
        ("It is not optional.", ["obligation"]),
        ("It is not merely recommended.", ["obligation"]),
        ("It is not generally recommended.", ["discouragement"]),
        ("No - gloves must be worn.", ["obligation"]),
        ("You need not sign.", ["exemption"]),
        ("It is not recommended.", ["discouragement"]),
        ("You shouldn't.", ["discouragement"]),
        ("You may leave.", ["permission"]),
        ("You may not leave.", ["prohibition"]),
        ("Wear the required gloves if necessary.", []),
        ("Mustard on the shoulder, in a shallow canal.", []),
    ],
)
def test_forces_found(text, forces):
    assert [phrase.force for phrase in english().find(text)] == forces


def test_both_directions_are_scored():
    match = english().match
    shall, should = "It shall be signed.", "It should be signed."
    assert (match("You must sign.", shall), match("You should sign.", shall)) == (1, 0)
    assert (match("You should sign.", should), match("You must sign.", should)) == (1, 0)


def test_a_negative_form_does_not_match_its_positive():
    assert english().match("It must not be signed.", "It shall be signed.") == 0
    assert english().match("It is not required.", "It is required.") == 0


def test_saying_only_not_required_misses_a_recommendation():
    reference = "No, you do not have to, but you should."
    assert english().match("No, it is not required.", reference) == 0


def test_a_reference_without_the_force_is_not_scored():
    assert english().match("You must.", "Within a day.") is None
    assert english().match("You must.", "You should.", BINDING) is None
    assert english().match("You must.", "You should.", ADVISORY) == 0


def test_own_word_list(tmp_path):
    path = tmp_path / "norsk.yaml"
    path.write_text("obligation: [skal|må]\nprohibition: [skal ikke]\n", encoding="utf-8")
    assert load_keywords(path).match("Den må lukkes.", "Den skal lukkes.") == 1
    assert load_keywords(path).match("Den skal ikke lukkes.", "Den skal lukkes.") == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [("duty: [shall]", "'duty' is not one of"), ("obligation: shall", "list of"), ("[a]", "list")],
)
def test_bad_word_list(tmp_path, text, cause):
    (tmp_path / "words.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_keywords(tmp_path / "words.yaml")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"İ,", "no", "not", "must", "should", "may", "need", "to"])))
def test_phrases_are_ordered_and_a_text_matches_itself(words):
    text = " ".join(words)
    edges = [edge for phrase in english().find(text) for edge in phrase[:2]]
    assert edges == sorted(edges)
    assert english().match(text, text) == (1 if edges else None)
