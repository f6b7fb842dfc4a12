import pytest

from rcd_io.errors import InputError
from sqa_prompts.forces import Lexicon
from tests.checks.words_only import check

DUTCH = """
nl:
  stemmer: dutch
  words:
    stop: de het een is en van ik je dat op
    negation: niet
    modal: moet
  obligation: [moet]
  answers:
    adjectives: {obligation: verplicht, recommendation: raadzaam}
    negators: [niet]
  quantities:
    numbers: {drie: 3, vijf: 5}
    units: {day: dagen}
"""


@pytest.fixture
def words(tmp_path):
    def load(text):
        (tmp_path / "words.yaml").write_text(text)
        return Lexicon.load(tmp_path / "words.yaml")

    return load


def test_a_company_adds_its_own_phrases_and_they_can_be_denied(words):
    lexicon = words("en:\n  answers:\n    nouns:\n      obligation: [golden rule]\n")
    asked = "Should I clip on?", ["Climbers shall clip on."]
    assert check(*asked, "That is a golden rule.").verdict == "unstated"
    assert check(*asked, "That is a golden rule.", lexicon=lexicon).verdict == "kept"
    assert check(*asked, "That is not a golden rule.", lexicon=lexicon).verdict == "weakened"


@pytest.mark.parametrize(
    ("response", "kinds"),
    [
        ("Dat is verplicht.", []),
        ("Dat is raadzaam.", ["weakened"]),
        ("Dat is niet verplicht.", ["weakened"]),
        ("Je moet de fiets op vijf dagen melden.", ["wrong_number"]),
    ],
)
def test_a_company_adds_a_language(words, response, kinds):
    passage = "Je moet de fiets op drie dagen melden."
    result = check("Moet ik de fiets melden?", [passage], response, lexicon=words(DUTCH))
    assert [finding.kind for finding in result.findings] == kinds


def test_a_documents_own_meanings_hold_for_the_response_too():
    lexicon = Lexicon.load().with_meanings({"should": "obligation"})
    asked = "Who clips on?", ["Climbers should clip on."]
    assert check(*asked, "Climbers must clip on.", lexicon=lexicon).verdict == "kept"
    assert check(*asked, "All climbers should clip on.", lexicon=lexicon).verdict == "kept"


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ("answers:\n    noun: {obligation: [x]}", "did you mean nouns?"),
        ("answers:\n    nouns: {obligaton: [x]}", "did you mean obligation?"),
        ("answers:\n    nouns: [x]", "answers.nouns: expected lines"),
        ("answers:\n    negators: [3]", "put them in quotes"),
        ("answers:\n    negators: ['a <colour>']", "no class of words is named <colour>"),
        ("quantities:\n    numbers: {score: many}", "a word and its number"),
        ("quantities:\n    amounts: {often: [x]}", "a number and a unit"),
    ],
)
def test_a_slip_in_any_language_is_named_with_its_file(words, section, cause):
    with pytest.raises(InputError, match=r"words\.yaml, de") as error:
        check(
            "Why?",
            ["Boots shall be worn."],
            "Yes.",
            lexicon=words(f"de:\n  {section}\n"),
        )
    assert cause in str(error.value)
