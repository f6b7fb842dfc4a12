"""The commands and code in the README and the manual work. docs/development.md has the rules."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from transformers import AutoTokenizer

from sqa_prompts.endpoints.embedded import engine
from tests.conftest import MODEL
from tests.rcd import tiny
from tests.rcd.mixed_batch import ONE_PROCESS
from tests.serving import ENGINE_ENVIRONMENT, ENGINE_OPTIONS
from tests.shipping.folder import lay_out
from tests.shipping.pages import PAGES, name_of, read_blocks
from tests.shipping.reader import LANGUAGE_MODEL, SERVER, Reader
from vllm_rcd import build_store

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def miniature(tmp_path_factory):
    """SmolLM2's architecture and tokenizer with two random layers, for models in this process."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    sizes = {"vocab_size": len(tokenizer), "hidden_size": 64, "tie_word_embeddings": True}
    return tiny.save_model(tmp_path_factory.mktemp("miniature"), tokenizer=tokenizer, **sizes)


@pytest.fixture(scope="module")
def files(tmp_path_factory, miniature):
    lay_out(folder := tmp_path_factory.mktemp("files"))
    experiment = folder / "examples" / "experiment.yaml"
    text = re.sub(r"rows: \d+", "rows: 2", experiment.read_text())
    experiment.write_text(LANGUAGE_MODEL.sub(miniature, text))
    build_store(folder / "pairs.jsonl", miniature, folder / "store", progress=False)
    return folder


@pytest.fixture
def reader(files, miniature, tmp_path, monkeypatch, request):
    from huggingface_hub.constants import HF_HOME

    monkeypatch.chdir(shutil.copytree(files, tmp_path / "folder"))
    monkeypatch.setattr(engine, "DEFAULT_MODEL", miniature)
    monkeypatch.setenv("HF_HOME", HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "AZURE_"))]:
        monkeypatch.delenv(name)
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


@pytest.mark.vllm
@pytest.mark.usefixtures("reader")
def test_the_blocks_that_start_an_engine(miniature):
    """They share one process of their own, since vLLM takes over the one that it runs in."""
    blocks = [block for page in PAGES for block in read_blocks(page) if block.starts_vllm]
    texts = {LANGUAGE_MODEL.sub(miniature, block.text) for block in blocks if not block.exempt}
    small = ENGINE_OPTIONS | {"enforce_eager": True}
    Path("blocks.py").write_text(
        "import functools, vllm\n"
        f"vllm.LLM = functools.partial(vllm.LLM, **{small!r})\n"
        f"for text in {sorted(texts)!r}:\n"
        f"    exec(text, {{'MODEL': {miniature!r}, '__name__': '__main__'}})\n"
    )
    environment = os.environ | ENGINE_ENVIRONMENT | ONE_PROCESS
    log = subprocess.check_output(
        [sys.executable, "blocks.py"], env=environment, text=True, timeout=900
    )
    assert log.count("RCD guards on ") == len(texts) > 0
