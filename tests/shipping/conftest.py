import os

import pytest
from transformers import AutoTokenizer

from tests.conftest import DEFAULT_MODEL, MODEL, ROOT
from tests.rcd import tiny


@pytest.fixture(scope="session")
def miniature(tmp_path_factory):
    """A model with SmolLM2's architecture and tokenizer, and two random layers."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    sizes = {"vocab_size": len(tokenizer), "hidden_size": 64, "tie_word_embeddings": True}
    folder = tmp_path_factory.mktemp("miniature")
    return tiny.save_model(folder, tokenizer=tokenizer, max_position_embeddings=8192, **sizes)


@pytest.fixture
def new_user(miniature, tmp_path, monkeypatch):
    """An empty cache and no account. The miniature is the default model, in subprocesses too."""
    from huggingface_hub.constants import HF_HOME

    monkeypatch.setenv("HF_HOME", HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "AZURE_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(DEFAULT_MODEL, miniature)
    (site := tmp_path / "site").mkdir()
    (site / "sitecustomize.py").write_text(
        f"from unittest.mock import patch\npatch({DEFAULT_MODEL!r}, {miniature!r}).start()\n"
    )
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(site), str(ROOT)]))
