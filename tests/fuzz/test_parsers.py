"""No text crashes a parser, and none is lost in it."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from sqa_prompts import InputError, Method, check, parse_response, read_document, read_statements
from sqa_prompts.answers.guard import guard_rules
from sqa_prompts.forces import read_sentences
from tests.fuzz import pieces
from tests.fuzz.effort import fuzz, spliced
from vllm_rcd.guarding.program import compile_rules
from vllm_rcd.guarding.rules import read_rules
from vllm_rcd.guarding.vocabulary import Vocabulary
from vllm_rcd.params import read_params

METHODS = ["M((Pssg),(R_Ans,R_Conf,R_Expl))", "M((AnAw),(R_Jdgm,R_Conf))", "M((AnAw),(R_Grade))"]
prose = spliced(pieces.RULES, joint=" ")
phrases = spliced([" must", " ", "Not", "\ud800", *pieces.ODD], most=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | phrases,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(phrases, inner, max_size=2),
    max_leaves=4,
)


@fuzz(200)
@given(spliced(pieces.NOTATION, most=14))
def test_a_method_prints_as_it_is_read(text):
    try:
        method = Method.parse(f"M((R_Ans),{text})")
    except InputError:
        return
    assert Method.parse(str(method)) == method


@fuzz(300)
@given(spliced(pieces.RESPONSE), st.sampled_from(METHODS))
def test_a_response_gives_numbers_in_range(text, method):
    response = parse_response(text, method)
    assert response.confidence is None or 0 <= response.confidence <= 100
    assert response.judgment is None or 0 <= response.judgment <= 1


@fuzz(100)
@given(prose)
def test_a_labelled_answer_comes_back_whole(text):
    answer = " ".join(["It", *text.replace("*", "").split(), "ends."])
    response = parse_response(f"1. Answer: {answer}\n2. Confidence: 70", METHODS[0])
    assert (response.answer, response.confidence) == (answer, 70)


@pytest.fixture(scope="module")
def vocabulary():
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    spelling = Tokenizer(models.BPE({letter: at for at, letter in enumerate(alphabet)}, []))
    spelling.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    spelling.decoder = decoders.ByteLevel()
    return Vocabulary(PreTrainedTokenizerFast(tokenizer_object=spelling, eos_token="<end>"))


lists = st.lists(phrases, min_size=1, max_size=2)
contexts = {"in": lists, "after": lists, "unless_after": lists}
rules = st.one_of(
    st.fixed_dictionaries({"on": lists, "next": phrases}, optional=contexts),
    st.fixed_dictionaries({"say": lists, "next": phrases}),
    st.fixed_dictionaries({"from": lists}, optional={"to": phrases, **contexts}),
    st.fixed_dictionaries({"hold": st.sampled_from(["end", "line"]), "to": phrases}),
    st.dictionaries(st.sampled_from(["on", "say", "from", "hold", "to", "next", "in"]), values),
)


@fuzz(100)
@given(st.lists(rules, max_size=3))
def test_guard_rules_are_refused_or_compile(vocabulary, listed):
    try:
        read = read_rules(json.dumps({"version": 1, "rules": listed}))
    except InputError as error:
        str(error).encode()  # a server has to send it
        return
    program = compile_rules(read, vocabulary)
    assert len(program.clauses) == sum(rule.wording.kind != "say" for rule in read.rules)


KEYS = ["store", "alpha", "tau", "top_n", "mode", "weighting", "guard", "\ud800"]
LIKELY = ["s", "0.5", " 1 ", "1e999", "nan", "٣", "delta", 10**400, 2**31, 1e300]


@fuzz(100)
@given(st.dictionaries(st.sampled_from(KEYS), st.sampled_from(LIKELY) | values, max_size=2))
def test_parameters_are_refused_or_in_range(given):
    try:
        params = read_params({"rcd_store": "s"} | {f"rcd_{k}": v for k, v in given.items()}, ["s"])
    except InputError as error:
        str(error).encode()
        return
    assert params is None or (0 < params.alpha <= 1 and 0 <= params.tau <= 1)


def letters(text):
    return re.findall(r"[a-zæøå]{5,}", text)


@fuzz(200)
@given(spliced(pieces.RULES, most=60, joint=" "))
def test_sentences_hold_every_word_where_it_stood(text):
    sentences = read_sentences(text)
    assert all(text[each.start : each.end] == each.text for each in sentences)
    assert letters(" ".join(each.text for each in sentences)) == letters(text)
    assert letters(" ".join(each.text for each in read_statements(texts=[text]))) == letters(text)


@fuzz(100)
@given(prose, prose, prose)
def test_any_texts_can_be_checked_and_guarded(question, passage, response):
    question, passage = f"{question}?", f"Gloves {passage}"
    result = check(question, [passage], response, meaning=False)
    assert result.verdict == "kept" or result.findings
    if written := guard_rules(question, [passage]):
        assert read_rules(written).rules


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("documents")


RULE = "Every zebra shall be counted at dawn."
SURROUNDINGS = {
    "txt": (pieces.TEXT, "{}\n\n" + RULE + "\n\n{}"),
    "md": (pieces.TEXT, "{}\n\n" + RULE + "\n\n{}"),
    "html": (pieces.MARKUP, "<body><p>" + RULE + "</p>{}{}"),
}


@pytest.mark.parametrize("suffix", SURROUNDINGS)
@fuzz(60)
@given(data=st.data())
def test_a_rule_survives_whatever_surrounds_it(folder, suffix, data):
    vocabulary, form = SURROUNDINGS[suffix]
    noise = spliced(vocabulary, most=50, joint=" ")
    (path := folder / f"rules.{suffix}").write_bytes(
        form.format(data.draw(noise), data.draw(noise)).encode()
    )
    assert RULE in " ".join(passage.text for passage in read_document(path).passages)
    assert [each for each in read_statements([path]) if "zebra" in each.text]


NAMES = "section p num heading title list item table row entry note sup label term".split()  # noqa: SIM905
elements = st.recursive(
    spliced([word for word in pieces.RULES if word.isalnum()], most=8, joint=" "),
    lambda inner: st.builds(
        lambda name, children: f"<{name}>{''.join(children)}</{name}>",
        st.sampled_from(NAMES),
        st.lists(inner, max_size=4),
    ),
    max_leaves=15,
)


@fuzz(40)
@given(elements, elements)
def test_a_rule_survives_any_xml_around_it(folder, before, after):
    xml = f"<act><part>{before}</part><p>{RULE}</p><part>{after}</part></act>"
    (path := folder / "rules.xml").write_bytes(xml.encode())
    assert RULE in " ".join(passage.text for passage in read_document(path).passages)
