"""What one process of a cluster has of the plugin, and whether all of them have the same.

Ranks with different stores would sample different tokens, and engines would give different answers
to one request. Nothing in vLLM would notice.
"""

import platform
from collections.abc import Iterable
from typing import Any, TypedDict

from rcd_io.errors import InputError
from vllm_rcd import __version__
from vllm_rcd.engines.config import configured_stores, has_plugin
from vllm_rcd.stores.manifest import read_manifest


class Inventory(TypedDict):
    owner: str  # such as "rank 1 on node-b"
    version: str | None  # None if it was started without the plugin
    stores: dict[str, str]  # each store's fingerprint, or why it cannot be read


def take_inventory(config: Any, role: str) -> Inventory:
    """Describe the stores that a `VllmConfig` names, as they are on this machine."""
    owner, stores = f"{role} on {platform.node()}", {}
    if not has_plugin(config):
        return Inventory(owner=owner, version=None, stores={})
    for name, path in configured_stores(config.additional_config).items():
        try:
            stores[name] = read_manifest(path).fingerprint
        except (InputError, OSError) as error:
            stores[name] = f"unreadable: {error}"
    return Inventory(owner=owner, version=__version__, stores=stores)


def require_same(own: Inventory, others: Iterable[Inventory]) -> None:
    """Raise InputError for the first of `others` that differs from `own`."""
    for other in others:
        if difference := _difference(own, other):
            raise InputError(
                f"every node must have the same RCD stores, but {other['owner']} {difference}. "
                "Copy the same store folders to each node, and start each with the same "
                "RCD_STORES and --logits-processor rcd"
            )


def _difference(own: Inventory, other: Inventory) -> str | None:
    if other["version"] is None:
        return "was started without the plugin"
    if other["version"] != own["version"]:
        return f"has vllm-rcd {other['version']}, and {own['owner']} has {own['version']}"
    for name in sorted(own["stores"].keys() | other["stores"].keys()):
        wanted, found = own["stores"].get(name), other["stores"].get(name)
        if found is None:
            return f"lacks the store {name}, which {own['owner']} has"
        if wanted is None:
            return f"has the store {name}, which {own['owner']} lacks"
        if found.startswith("unreadable"):
            return f"finds the store {name} {found}"
        if found != wanted:
            return f"has another store {name} ({found[:8]}) than {own['owner']} ({wanted[:8]})"
    return None
