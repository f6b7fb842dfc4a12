"""Which stores an engine serves: `RCD_STORES`, and `additional_config["rcd"]["stores"]`."""

import os
import re
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from rcd_io.errors import InputError

_NAME = re.compile(r"\w[\w.-]*")
_THIS_PROCESS = secrets.token_hex(16)


def configured_stores(additional_config: Any) -> dict[str, Path]:
    """Names and absolute paths from both places; where a name is in both, the config wins."""
    section = _section(additional_config)
    if not isinstance(section, dict) or set(section) - {"stores", "fingerprints"}:
        raise InputError(
            f'additional_config["rcd"] must be {{"stores": {{NAME: PATH}}}}, not {section!r}'
        )
    return name_stores(_from_environment()) | name_stores(section.get("stores", {}))


def fingerprints(additional_config: Any, names: Iterable[str]) -> dict[str, str]:
    """By these, a client that saves replies learns that a name now stands for another store.

    The short name's plugin takes them at start-up. Without it they last as long as the process.
    """
    taken = _section(additional_config).get("fingerprints", {})
    return {name: taken.get(name, _THIS_PROCESS) for name in names}


def _section(additional_config: Any) -> Any:
    return additional_config.get("rcd", {}) if isinstance(additional_config, dict) else {}


def name_stores(stores: Any) -> dict[str, Path]:
    if not isinstance(stores, Mapping):
        raise InputError(f"stores must map names to paths, not {stores!r}")
    for name, path in stores.items():
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise InputError(
                f"a store's name takes letters, digits, '_', '.' and '-', not {name!r}"
            )
        if not isinstance(path, str | os.PathLike) or not str(path):
            raise InputError(f"the store {name} needs a path, not {path!r}")
    return {name: Path(path).expanduser().absolute() for name, path in stores.items()}


def _from_environment() -> dict[str, str]:
    stores = {}
    for entry in filter(str.strip, os.environ.get("RCD_STORES", "").split(",")):
        name, equals, path = map(str.strip, entry.partition("="))
        if not equals:
            raise InputError(f"RCD_STORES must be NAME=PATH,NAME=PATH; {entry!r} has no name")
        if name in stores:
            raise InputError(f"RCD_STORES names {name} twice")
        stores[name] = path
    return stores
