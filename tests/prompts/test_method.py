from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqa_prompts import InputError, Library, Method

NAMES = list(Library.load().components)


@pytest.mark.parametrize(
    "text",
    [
        "M((Pssg),(R_Ans))",
        "M((-),(R_Ans,R_Conf))",
        "M((-,Vocab,S_Vocab),(R_Ans,-,R_Expl))",
        "M((Pssg,Vocab,-,S_PssgPrio),(R_Ans,R_Conf))",
        "M((Pssg,Vocab,-,-,-,S_ExpActPrio),(R_Ans,R_Conf,R_Expl))",
        "M((Pssg,AnAw),(R_Jdgm))",
        "M((AnAw),(R_Conf))",
        "M((Pssg,AnAw),(R_Grade,R_Expl))",
    ],
)
def test_the_usual_spelling_prints_back_unchanged(text):
    assert str(Method.parse(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        "M((Pssg, Vocab, -, -, S_ActPrio), (R_Ans, R_Conf))",
        "M((Pssg,Vocab,S_ActPrio),(R_Conf,R_Ans))",
        r"$m_2 = \mathcal{M}((P_{ssg}, Vocab, S_{ActPrio}), (R_{Ans}, R_{Conf}))$.",
        r"\mathcal M\left((P_{Ssg},\,\mathit{Vocab},S_{\text{ActPrio}}),(R_{Ans},R_{Conf})\right)",
        "m'_1 = ℳ((pssg, vocab, –, −, s_actprio), (rans, rconf))",
        "M((Pssg, Vocab, disabled, disabled, S_ActPrio), (R_Ans, R_Conf))",
        "M((Pssg), Vocab, S_ActPrio, (R_Ans, R_Conf))",
        "((Pssg,Vocab,S_ActPrio,),\n(R_Ans,R_Conf))",
    ],
)
def test_looser_spellings_are_the_same_method(text):
    assert str(Method.parse(text)) == "M((Pssg,Vocab,-,-,S_ActPrio),(R_Ans,R_Conf))"


def test_a_subscript_may_nest():
    assert "S_PssgPrio" in Method.parse("M((P_{ssg}, S_{P_{ssg}Prio}), (R_{Ans}))")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("M((Pssg,-,S_Vocab),(R_Ans))", "S_Vocab needs Vocab"),
        ("M((-,-,-,S_PssgPrio),(R_Ans))", "S_PssgPrio needs Pssg"),
        ("M((Pssg),(R_Conf))", "R_Conf needs R_Ans or AnAw"),
        ("M((Pssg,AnAw),(R_Expl))", "R_Expl needs R_Ans"),
        ("M((Pssg),(R_Jdgm))", "R_Jdgm needs AnAw"),
        ("M((AnAw),(R_Jdgm,R_Grade))", "R_Grade cannot be used with R_Jdgm"),
        ("M((Pssg),(-))", "requests nothing"),
        ("M((Pssg,P_ssg),(R_Ans))", "names Pssg twice"),
        ("M((Pssg,Vocabb),(R_Ans))", "did you mean Vocab"),
        ("M((Pssg),(R_Ans)", "do not balance"),
        ("best", "is not a method"),
        ("M" + "(" * 10**6, "at most 2000 characters"),
    ],
    ids=lambda value: value[:40],
)
def test_a_refusal_names_the_rule(text, message):
    with pytest.raises(InputError, match=message):
        Method.parse(text)


def test_a_derived_method_is_ordered_and_checked():
    method = Method.parse("M((Pssg),(R_Ans))")
    judge = replace(method, context=("AnAw", "Pssg"), requests=("R_Jdgm",))
    assert judge.context == ("Pssg", "AnAw")
    with pytest.raises(InputError, match="needs AnAw"):
        replace(method, requests=("R_Jdgm",))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(NAMES), unique=True))
def test_every_possible_method_survives_printing_in_any_order(names):
    try:
        method = Method.parse(f"M(({','.join(names)}),(R_Ans))".replace("R_Ans,", ""))
    except InputError as error:
        assert "impossible" in str(error) or "twice" in str(error)
    else:
        assert Method.parse(str(method)) == method
        assert {*method.context, *method.requests} == {*names, "R_Ans"}
