from pathlib import Path

import pytest

from rcd_io.text import read_yaml
from sqa_prompts.checks import VERDICTS
from tests.checks.words_only import check

QUESTIONS = [
    pytest.param(question, case["passages"], labels, id=f"{path.stem}: {question}")
    for path in sorted(Path(__file__).with_name("responses").glob("*.yaml"))
    for case in read_yaml(path)
    for question, labels in case["questions"].items()
]


def label(result):
    others = sorted({finding.kind for finding in result.findings} - set(VERDICTS))
    return " ".join([result.verdict, *others])


@pytest.mark.parametrize(("question", "passages", "labels"), QUESTIONS)
def test_each_response_earns_its_label(question, passages, labels):
    wanted = {response: name for name, responses in labels.items() for response in responses}
    assert {response: label(check(question, passages, response)) for response in wanted} == wanted
