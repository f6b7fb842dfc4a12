"""The commands and code in the README and the manual work. docs/development.md has the rules."""

import re
import shutil

import pytest

from tests.shipping.folder import lay_out
from tests.shipping.pages import PAGES, name_of, read_blocks
from tests.shipping.reader import LANGUAGE_MODEL, SERVER, Reader
from vllm_rcd import build_store

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def files(tmp_path_factory, miniature):
    lay_out(folder := tmp_path_factory.mktemp("files"))
    experiment = folder / "examples" / "experiment.yaml"
    text = re.sub(r"rows: \d+", "rows: 2", experiment.read_text())
    experiment.write_text(LANGUAGE_MODEL.sub(miniature, text))
    build_store(folder / "pairs.jsonl", miniature, folder / "store", progress=False)
    return folder


@pytest.fixture
def reader(files, miniature, new_user, tmp_path, monkeypatch, request):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "folder"))
    return Reader(miniature, lambda: request.getfixturevalue("vllm_server"))


def marked(page):
    code = "".join(block.text for block in read_blocks(page))
    needs_vllm = SERVER.search(code) or re.search(r"vllm serve|from vllm ", code)
    return pytest.param(page, id=name_of(page), marks=[pytest.mark.vllm] if needs_vllm else [])


@pytest.mark.parametrize("page", [marked(page) for page in PAGES])
def test_a_page_works_from_top_to_bottom(page, reader):
    for block in read_blocks(page):
        try:
            reader.follow(block)
        except BaseException as error:
            error.add_note(f"in the block at {block.place}:\n{block.text}")
            raise
