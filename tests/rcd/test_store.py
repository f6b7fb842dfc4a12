"""A store that is damaged, or made for something else, is refused with the reason."""

import json
import shutil
from pathlib import Path

import pytest

from rcd_io.errors import InputError
from tests.conftest import MODEL
from tests.rcd import tiny
from tests.rcd.batches import check_random_batch
from tests.rcd.paths import open_library
from tests.rcd.reference import Reference
from vllm_rcd import inspect_store
from vllm_rcd.stores.pairs import read_pairs
from vllm_rcd.stores.store import load_store

FROZEN = Path(__file__).with_name("frozen") / "store-v1"
FROZEN_PAIRS = [
    {"question": "Who signs the permit?", "answer": "The supervisor shall sign it."},
    {"question": "Must I wear gloves?", "answer": "No, but you should."},
]


@pytest.fixture
def copy(tiny_store, tmp_path):
    return shutil.copytree(tiny_store, tmp_path / "store")


@pytest.mark.parametrize(
    ("pattern", "damage", "message"),
    [
        ("part-*", lambda data: data[:-1], "is cut short: part-"),
        ("head-*", lambda data: b"", "is cut short: head-"),
        ("part-*", lambda data: data[:-9] + b"\xff" * 9, "does not match its checksum"),
        ("part-*", None, "is incomplete"),
        ("store.json", None, "has no store.json"),
        ("store.json", lambda data: data[:100], "cut short or damaged"),
        ("store.json", lambda data: b"[" * 100_000, "cut short or damaged"),
        ("store.json", lambda data: data.replace(b'version": 2', b'version": 3'), "upgrade"),
        ("store.json", lambda data: data.replace(b'"part-', b'"../part-'), "parts.0.name"),
    ],
)
def test_damage_is_found(copy, pattern, damage, message):
    (file,) = copy.glob(pattern)
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    for read in (inspect_store, load_store):
        with pytest.raises(InputError, match=message):
            read(copy)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 1}, "the output head has other weights"),
        ({"hidden_size": 64}, "its output head is 768 x 64, not 768 x 128"),
        ({"tokenizer": tiny.byte_level_tokenizer(650)}, "the tokenizers differ"),
    ],
)
def test_another_model_is_refused(tiny_store, tmp_path, options, message):
    with pytest.raises(InputError, match=f"does not fit .*: {message}"):
        open_library(tiny.save_model(tmp_path, **options), {"s": tiny_store})


def test_an_embedder_that_has_changed_is_refused(copy, tiny_model, tmp_path):
    manifest = json.loads((copy / "store.json").read_text())
    manifest["embedder"] = tiny.save_embedder(tmp_path, seed=5)
    (copy / "store.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="no longer gives"):
        open_library(tiny_model, {"s": copy})


def test_both_frozen_formats_open():
    old, new = load_store(FROZEN), load_store(FROZEN.with_name("store-v2"))
    assert (old.manifest.values, old.prompts) == ("logits", None)
    assert (new.manifest.format_version, new.manifest.values) == (2, "corrections")
    assert new.prompts.tolist() == [pair.digest for pair in read_pairs(FROZEN_PAIRS)]


@pytest.mark.model
def test_the_frozen_store_of_format_1_opens_whole_and_shapes_as_it_did():
    facts = inspect_store(FROZEN)
    assert (facts["format_version"], facts["pairs"], facts["keys"]) == (1, 2, 12)
    references = {"s": Reference(MODEL, facts["embedder"], FROZEN_PAIRS)}
    assert load_store(FROZEN).entries.next_tokens.tolist() == references["s"].next_tokens
    seen = check_random_batch(open_library(MODEL, {"s": FROZEN}), references, 0)
    assert any(count for _, count in seen)
