"""The default models, on questions that share few words with their answers."""

import pytest

from rcd_io.errors import InputError
from sqa_prompts.search import build_index
from tests.search.conftest import RULES

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return build_index(RULES, tmp_path_factory.mktemp("ix"), progress=False)


@pytest.mark.parametrize(
    ("question", "section", "force"),
    [
        ("How often should steel slings be checked?", "1.1", "obligation"),
        ("At what wind speed should we quit lifting?", "3.1", "obligation"),
        ("Must we bin yesterday's rice?", "1.2", "recommendation"),
        ("Should the driver try the brakes before starting work?", "2.1(a)", "obligation"),
        ("Er det lov å ha med hunden i kabinen?", "§ 3", "permission"),
        ("Ist das Rauchen in der Gondel erlaubt?", "§ 2 Abs. 1", "prohibition"),
    ],
)
def test_the_governing_provision(index, question, section, force):
    cited = index.evidence(question).governing
    assert (cited.section, cited.force) == (section, force)


@pytest.mark.parametrize(
    "question",
    [
        "Who won the football match?",
        "How much is a crane driver paid?",
        "Wie viel kostet eine Fahrkarte?",
    ],
)
def test_what_no_rule_answers_is_declined(index, question):
    evidence = index.evidence(question)
    assert not evidence.found and evidence.governing is None and evidence.hits


def test_words_for_a_model_are_found_but_do_not_govern(index):
    evidence = index.evidence("Do helmets need to be worn on the quay?")
    assert any("Helmets" in hit.text for hit in evidence.hits)
    assert not evidence.found or "Helmets" not in evidence.governing.quote


def test_a_question_finds_a_rule_in_another_language(index):
    hit = index.search("Can I bring my dog?", within=["fjellheis", "seilbahn"])[0]
    assert (hit.document, hit.section) == ("fjellheis.md", "§ 3")


def test_a_folder_that_is_no_model_is_named(tmp_path):
    (tmp_path / "model").mkdir()
    with pytest.raises(InputError, match="cannot load the embedder"):
        build_index(RULES, tmp_path / "ix", embedder=str(tmp_path / "model"), progress=False)
