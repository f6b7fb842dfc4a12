"""Comparing the stores of a cluster's nodes. `test_vllm_nodes.py` does so with real nodes."""

import shutil
from types import SimpleNamespace

import pytest

from rcd_io.errors import InputError
from tests.rcd import tiny
from vllm_rcd.engines.inventory import require_same, take_inventory
from vllm_rcd.engines.short_name import LONG_NAME


def node(role, processors=(LONG_NAME,), **stores):
    config = SimpleNamespace(
        model_config=SimpleNamespace(logits_processors=processors),
        additional_config={"rcd": {"stores": stores}},
    )
    return take_inventory(config, role)


def test_a_copy_in_another_folder_is_the_same_store(tiny_store, tmp_path):
    copy = shutil.copytree(tiny_store, tmp_path / "copy")
    head, other = node("the engine", rules=tiny_store), node("rank 1", rules=copy)
    require_same(head, [head, other])
    assert other["stores"] == head["stores"] != {}


def test_each_difference_is_named_with_its_node(tiny_store, build, tmp_path):
    cut = shutil.copytree(tiny_store, tmp_path / "cut")
    next(cut.glob("*.safetensors")).write_bytes(b"")
    head = node("the engine", rules=tiny_store)
    for other, difference in [
        (node("rank 1"), "lacks the store rules, which the engine on .* has"),
        (node("rank 1", rules=tiny_store, more=tiny_store), "has the store more, which"),
        (node("rank 1", rules=build(tiny.ROWS[:1])), r"has another store rules \(\w{8}\) than"),
        (node("rank 1", rules=tmp_path / "none"), "finds the store rules unreadable: .*no such"),
        (node("rank 1", rules=cut), "finds the store rules unreadable: .*cut short"),
        (node("rank 1", None, rules=tiny_store), "was started without the plugin"),
        (node("rank 1", rules=tiny_store) | {"version": "0.0.1"}, "has vllm-rcd 0.0.1, and"),
    ]:
        with pytest.raises(InputError, match=rf"same RCD stores, but rank 1 on \S+ {difference}"):
            require_same(head, [head, other])
