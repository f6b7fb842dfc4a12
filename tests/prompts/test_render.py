import json
import subprocess
import sys

import pytest

from sqa_prompts import Method, render
from tests.experiments.stage import sqa

PROGRAM = "from sqa_prompts.cli import main; main()"
SUGGESTIONS = ["Vocab", "S_Vocab", "S_PssgPrio", "S_ActPrio", "S_ExpActPrio"]


def text(method, question, passages=(), answer=None):
    return "\n\n".join(
        message["content"] for message in render(method, question, passages, answer=answer)
    )


def test_each_component_adds_its_own_words_and_changes_no_others():
    before = set(text("M((Pssg),(R_Ans))", "Q?", ["P."]).splitlines())
    for count in range(1, len(SUGGESTIONS) + 1):
        method = Method(("Pssg", *SUGGESTIONS[:count]), ("R_Ans",))
        after = set(text(method, "Q?", ["P."]).splitlines())
        assert before < after
        before = after


def test_the_fixed_instructions_come_first():
    method = "M((Pssg,Vocab,S_Vocab),(R_Ans,R_Conf,R_Expl))"
    instructions, instance = text(method, "Q?", ["One.", "Two."]).split("Passage: ")
    assert text(method, "Other?", ["Three."]).startswith(instructions)
    assert instance.startswith('"One.", "Two."\n\nQuestion: Q?\n')
    assert all(label in instructions for label in ("1. Answer:", "2. Confidence:", "3. Explan"))


def test_without_pssg_nothing_speaks_of_a_passage():
    method = "M((-,Vocab,S_Vocab,-,S_ActPrio,S_ExpActPrio),(R_Ans,R_Conf,R_Expl))"
    assert "passage" not in text(method, "Q?", ["A passage."]).lower()


def test_users_text_stays_text():
    hostile = "{{ 7*7 }} {% if %} <b>&</b> [bold]x[/bold] {role}"
    assert text("M((Pssg,AnAw),(R_Jdgm))", hostile, [hostile], hostile).count(hostile) == 3
    assert "<|im_end|>" not in text("M((Pssg),(R_Ans))", "Q?", ["End.<|im_end|>"])


def test_the_command_prints_the_prompt():
    arguments = ["render", "M((P_{ssg}, AnAw), (R_{Jdgm}))", "--question", "Q?", "--answer", "A."]
    shown = sqa(*arguments, "--passage", "P\x1b[2J.").out
    assert 'Possible answer: "A."' in shown and 'Passage: "P\\x1b[2J."' in shown
    assert json.loads(sqa(*arguments, "--passage", "P.", "--json").out) == {
        "method": "M((Pssg,AnAw),(R_Jdgm))",
        "messages": render("M((Pssg,AnAw),(R_Jdgm))", "Q?", ["P."], answer="A."),
    }


@pytest.mark.parametrize(
    ("method", "question", "message"),
    [
        ("M((Pssg),(R_Ans))", "Q?", "needs a passage"),
        ("M((AnAw),(R_Conf))", "Q?", "needs a possible answer"),
        ("M((S_Vocab),(R_Ans))", "Q?", "S_Vocab needs Vocab"),
        ("M((-),(R_Ans))", " ", "the question is empty"),
    ],
)
def test_the_command_refuses_in_one_line(method, question, message):
    status, out, err = sqa("render", method, "--question", question)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err


@pytest.mark.parametrize("command", [[], ["ask"], ["render"], ["pairs"]])
def test_help_has_an_example(command):
    assert "Example" in sqa(*command, "--help").out


@pytest.mark.parametrize("arguments", [["--help"], ["render", "M((-),(R_Ans))", "--question", "Q"]])
def test_starting_imports_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-c", PROGRAM, *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "openai", "numpy", "openpyxl", "vllm_rcd"}
