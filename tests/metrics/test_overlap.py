import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk import wordpunct_tokenize
from nltk.translate.bleu_score import sentence_bleu
from rouge_score.rouge_scorer import RougeScorer

from sqa_prompts.experiments.overlap import bleu, rouge_l

sentences = st.lists(
    st.sampled_from(["the", "valve", "shall", "be", "Shut.", "should,"]), max_size=90
)


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(derandomize=True, deadline=None)
@given(sentences.map(" ".join), sentences.map(" ".join))
def test_bleu_agrees_with_nltk(answer, reference):
    said, wanted = (wordpunct_tokenize(text.lower()) for text in (answer, reference))
    expected = sentence_bleu([wanted], said, weights=(0.1, 0.9))
    assert bleu(answer, reference) == pytest.approx(expected, abs=1e-9)


@settings(derandomize=True, deadline=None)
@given(sentences.map(" ".join), sentences.map(" ".join))
def test_rouge_l_agrees_with_rouge_score(answer, reference):
    expected = RougeScorer(["rougeL"]).score(reference, answer)["rougeL"].fmeasure
    assert rouge_l(answer, reference) == pytest.approx(expected)


@pytest.mark.parametrize("metric", [bleu, rouge_l])
def test_case_is_ignored_and_other_scripts_count(metric):
    assert metric("ВЕНТИЛЬ закрыт.", "вентиль закрыт.") == pytest.approx(1)
    assert metric("Ventilen bør åpnes", "Ventilen bær åpnes") < 1
