"""A page that is wrong must fail."""

import pytest

from tests.shipping.pages import read_blocks
from tests.shipping.reader import Reader

PROVISIONS = 'sqa provisions --text "Dogs may swim."'
EXEMPT = "<!-- not run: it needs an account -->\n"


@pytest.fixture
def follow(tmp_path, monkeypatch):
    def follow(text):
        (page := tmp_path / "page.md").write_text(text)
        reader = Reader(miniature="unused", start_server=None)
        for block in read_blocks(page):
            reader.follow(block)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tests.shipping.pages.ROOT", tmp_path)
    return follow


@pytest.mark.parametrize(
    ("page", "right", "wrong"),
    [
        (f"```sh\n{PROVISIONS} %s\n```", "--json", "--jason"),
        (f"```console\n$ {PROVISIONS}\n%s (may)\n...\n```", "permission", "obligation"),
        (f"```sh\n{PROVISIONS}\n```\n\n```text\n...\n    %s\n```", "Dogs may swim.", "Dogs may"),
        (f"```sh\n{PROVISIONS} > saved\ngrep %s saved\n```", "Dogs", "Cats"),
        ("```python\nword = 'may'\n```\n\n```python\nlen(word)  # %s\n```", "3", "4"),
        ("```python\n%s\n```", "address = 'none'", "address = 'https://example.com'"),
        (EXEMPT + "```sh\nsqa ask Why %s\n```", "--entra", "--entry"),
        (EXEMPT + "```python\nfrom sqa_prompts import %s\nask(...)\n```", "ask", "asks"),
        ("```sh\npython scripts/dev.py %s\n```", "lint", "lints"),
        ("```sh\npython benchmarks/check.py cases.jsonl %s\n```", "--misses", "--hits"),
        ("```sh\npip install '.[%s]'\n```", "vllm", "gpu"),
    ],
)
def test_one_wrong_word_is_noticed(follow, page, right, wrong):
    follow(page % right)
    with pytest.raises((Exception, SystemExit)):
        follow(page % wrong)
