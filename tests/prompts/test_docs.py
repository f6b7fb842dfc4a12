"""The examples in docs/prompts.md do what it says."""

import re
import shlex
from pathlib import Path

from sqa_prompts import Library, Method
from tests.experiments.stage import sqa

PAGE = (Path(__file__).parents[2] / "docs" / "prompts.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_prompt_is_shown_as_it_is_printed():
    assert sqa(*shlex.split(blocks("sh")[0])[1:]).out == blocks("text")[0]


def test_the_spellings_are_one_method():
    spellings = blocks("text")[2].splitlines()
    assert {str(Method.parse(each)) for each in spellings} == {spellings[0]}


def test_the_library_loads(tmp_path):
    (tmp_path / "library.yaml").write_text(blocks("yaml")[0])
    for name in ("S_Units", "R_Clause"):
        (tmp_path / f"{name}.j2").write_text("words")
    assert Library.load(tmp_path).components["R_Clause"].label == "Clause"
