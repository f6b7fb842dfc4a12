import re

import pytest

from sqa_prompts import InputError, Library, Method, constraint_for, parse_response, render


def library(folder, settings=None, **fragments):
    if settings is not None:
        (folder / "library.yaml").write_text(settings)
    for name, text in fragments.items():
        (folder / f"{name}.j2").write_text(text)
    return Library.load(folder)


def prompt(method, wording=None):
    return "\n".join(m["content"] for m in render(method, "Q?", ["P."], library=wording))


def test_role_vocabulary_and_fragments_are_replaced(tmp_path):
    settings = "role: Du svarer kort.\nvocabulary: {skal: et krav}"
    ours = library(tmp_path, settings, S_Vocab="Merk {{ vocabulary | join(', ') }}.")
    method = Method.parse("M((Pssg,Vocab,S_Vocab),(R_Ans))")
    text = prompt(method, ours)
    assert text.startswith("Du svarer kort.")
    assert '"skal": et krav' in text and "Merk skal." in text and "shall" not in text
    assert "skal" not in prompt(method)


def test_new_components_are_parsed_rendered_constrained_and_read(tmp_path):
    settings = "components: {S_Units: , R_Clause: {label: Clause, needs: [Pssg]}}"
    ours = library(tmp_path, settings, S_Units="Keep the units.", R_Clause="the clause's number")
    method = Method.parse("M((Pssg,S_{Units}),(R_Ans,R_Clause))", library=ours)
    assert str(method) == "M((Pssg,S_Units),(R_Ans,R_Clause))"
    assert "Keep the units." in prompt(method) and "2. Clause:" in prompt(method)
    response = "1. Answer: 5 bar.\n2. Clause: 4.2"
    assert re.fullmatch(constraint_for(method).regex, response)
    assert parse_response(response, method).extra == {"R_Clause": "4.2"}
    with pytest.raises(InputError, match="R_Clause needs Pssg"):
        Method.parse("M((-),(R_Ans,R_Clause))", library=ours)


@pytest.mark.parametrize(
    ("settings", "fragments", "message"),
    [
        (None, {}, "expected .j2 fragments"),
        (None, {"Psg": "x"}, "Psg.j2: no such component"),
        (None, {"Pssg": "a\n{% if %}"}, "Pssg.j2, line 2"),
        (None, {"Pssg": "{{ pasage }}"}, "Pssg.j2: 'pasage' is undefined"),
        (None, {"Pssg": "{{ role.__class__.__mro__ }}"}, "unsafe"),
        (None, {"Pssg": "{% include 'Pssg' %}"}, "Pssg.j2"),
        (None, {"Pssg": "x" * 100_001}, "longer than"),
        ("rol: x", {}, "rol: unknown key; use role"),
        ("", {}, "expected the keys"),
        ("role:", {}, "role: is empty"),
        ("- role", {}, "expected the keys"),
        ("vocabulary: {never: no}", {}, "put it in quotes"),
        ("components: {S_New: }", {}, "has no fragment S_New.j2"),
        ("components: {P_ssg: }", {"P_ssg": "x"}, "exists already"),
        ("components: {R_New: {label: answer}}", {"R_New": "x"}, "label of another"),
        ("components: {R_New: {kind: percent}}", {"R_New": "x"}, "needs a label"),
        ("components: {S_New: {needs: [Nope]}}", {"S_New": "x"}, "'Nope', which is not"),
    ],
)
def test_a_mistake_is_named(tmp_path, settings, fragments, message):
    with pytest.raises(InputError, match=message):
        prompt("M((Pssg),(R_Ans))", library(tmp_path, settings, **fragments))


def test_a_folder_as_people_save_it(tmp_path, caplog):
    (tmp_path / "Library.YAML").write_text(
        "version: 1\nrole: Svar.\ncomponents: {R_Ok: {label: Ok, kind: Yes_No, needs: Pssg}}"
    )
    (tmp_path / "r_ok.J2").write_text("{% if role %} \r\nyes{% endif %} \r\n", "utf-16")
    (tmp_path / "Pssg.j2.txt").write_text("Unread.")
    (tmp_path / "README.md").write_text("Ours.")
    text = prompt("M((Pssg),(R_Ans,R_Ok))", Library.load(tmp_path))
    assert text.startswith("Svar.") and 'After "2. Ok:", write yes.' in text
    assert [record.args[0].name for record in caplog.records] == ["Pssg.j2.txt"]


def test_the_sandbox_allows_ordinary_jinja(tmp_path):
    fragment = (
        "{% macro line(n) %}{{ '-' * n }}{{ caller() }}{% endmacro %}"
        "{% call line(n=3) %}{{ 7 % 4 * 2 }} {{ role[:3].upper() }}{% endcall %}"
    )
    assert "\n---6 YOU\n" in prompt("M((Pssg),(R_Ans))", library(tmp_path, Pssg=fragment))
