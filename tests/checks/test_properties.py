import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqa_prompts.checks import VERDICTS
from sqa_prompts.datasets import load_dataset
from sqa_prompts.documents import read_document
from sqa_prompts.forces import Lexicon
from tests.checks.words_only import check

WORDS = [
    *("shall", "must", "should", "may", "can", "not", "no", "Yes,", "No,", "only", "unless", "if"),
    *("until", "required", "optional", "advice", "ideally", "gloves", "wear", "5", "days", "twice"),
    *("a", "and", "or", "skal", "ikke", "muss", "kein", "\n- ", "\n# ", "**", *',;:.?()"|\n'),
]
texts = st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join) | st.text(max_size=40)
quick = settings(max_examples=150, deadline=None, derandomize=True, database=None)

ACTIONS = ["oil the chain", "lock the shed", "rinse the filter", "sign the logbook"]
STRENGTHS = {"may": 0, "should": 1, "shall": 2}
WORDINGS = {
    "may": ["You may {}.", "You are allowed to {}.", "Feel free to {}."],
    "should": ["You ought to {}.", "It is **advisable** to {}.", "It is good practice to {}."],
    "shall": ["You must {}.", "You have to {}.", "It is _mandatory_ to {}."],
}


@quick
@given(texts, st.lists(texts, max_size=3), texts)
def test_any_verdict_but_kept_comes_with_its_finding_first(question, passages, response):
    result = check(question, passages, response)
    drifts = [finding.kind for finding in result.findings if finding.kind in VERDICTS]
    assert result.verdict == (drifts or ["kept"])[0]
    assert all(finding.message.endswith(".") for finding in result.findings)


@quick
@given(texts, st.lists(texts.filter(str.strip), min_size=1, max_size=3), st.data())
def test_a_copy_of_a_passage_is_kept_with_no_finding(question, passages, data):
    for response in (data.draw(st.sampled_from(passages)), "\n\n".join(passages)):
        result = check(question, passages, response)
        assert (result.verdict, result.findings) == ("kept", ())


def test_a_claim_is_held_to_its_own_provision_whatever_its_neighbours_say():
    draw = random.Random(0)
    for _ in range(150):
        rules = {action: draw.choice([*STRENGTHS]) for action in draw.sample(ACTIONS, 3)}
        passage = " ".join(f"The caretaker {modal} {action}." for action, modal in rules.items())
        action, said = draw.choice([*rules]), draw.choice([*STRENGTHS])
        response = draw.choice(WORDINGS[said]).format(action)
        gap = STRENGTHS[said] - STRENGTHS[rules[action]]
        wanted = "strengthened" if gap > 0 else "weakened" if gap < 0 else "kept"
        verdict = check(f"Who is to {action}?", [passage], response).verdict
        assert verdict == wanted, (passage, response)


def test_the_shipped_answers_are_clean_and_so_are_their_passages_quoted():
    for row in load_dataset("rulebook:dev"):
        for response in (row.answer, f'The rulebook says: "{" ".join(row.passages)}"'):
            assert check(row.question, row.passages, response).findings == (), response


@pytest.mark.parametrize(
    "name",
    [
        "us-29cfr1910.147-lockout-tagout.md",
        "no-vaktholdforskriften.md",
        "de-offshore-bergverordnung.md",
    ],
)
def test_a_copy_of_a_real_passage_is_kept_with_no_finding(shared, name):
    passages = read_document(shared / "data" / "documents" / name).passages
    for passage in random.Random(0).sample(passages, 20):
        for response in (passage.text, f"Answer: {passage.text}"):
            result = check(" ".join(passage.text.split()[:12]) + "?", [passage.text], response)
            assert (result.verdict, result.findings) == ("kept", ()), response


@pytest.mark.parametrize(("label", "kept"), [("Answer", True), ("Antwort", True), ("Nein", False)])
def test_a_label_before_a_copy_changes_nothing(label, kept):
    passage = "Andere Vorschriften müssen beachtet werden."
    result = check("Müssen wir andere Vorschriften beachten?", [passage], f"{label}: {passage}")
    assert (result.verdict == "kept") == kept


@pytest.mark.parametrize(
    ("response", "verdict"),
    [
        ("A relay must drop a packet that has looped.", "kept"),
        ("A relay MUST drop a packet that has looped.", "kept"),
        ("A relay should drop a packet that has looped.", "weakened"),
    ],
)
def test_an_answer_needs_no_capitals_where_its_document_does(response, verdict):
    lexicon = Lexicon.load().with_meanings({}, capitals_only=True)
    passage = "A relay MUST drop a packet that has looped. Readers may skip this."
    assert (
        check("What about looped packets?", [passage], response, lexicon=lexicon).verdict == verdict
    )


@pytest.mark.parametrize(
    "thinking", ["{}</think>", "[THINK]{}[/THINK]", "<reasoning>{}</reasoning>"]
)
def test_thinking_is_not_held_against_the_answer(thinking):
    response = thinking.format("Perhaps gloves should be worn.") + "Gloves must be worn."
    assert check("Should I wear gloves?", ["Gloves shall be worn."], response).verdict == "kept"
