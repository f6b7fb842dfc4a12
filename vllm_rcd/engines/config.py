"""What an operator sets: `additional_config["rcd"]`, `RCD_STORES` and `RCD_MAX_MEMORY`."""

import difflib
import os
import re
import reprlib
import secrets
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from prometheus_client import REGISTRY
from prometheus_client.mmap_dict import MmapedDict, mmap_key
from prometheus_client.multiprocess import MultiProcessCollector

from rcd_io.errors import InputError

_KEYS = ("stores", "max_memory")
_VARIABLES = ("RCD_STORES", "RCD_MAX_MEMORY")
_NAME = re.compile(r"\w[\w.-]*")
_SIZE = re.compile(r"(\d{1,20}(?:\.\d{1,20})?|\.\d{1,20})\s?(?:([kmgt])(i?))?(b?)", re.IGNORECASE)
_THIS_PROCESS = secrets.token_hex(16)


def configured_stores(additional_config: Any) -> dict[str, Path]:
    """Names and absolute paths from both places; where a name is in both, the config wins."""
    section = _section(additional_config)
    variable = {} if _is_settled(section) else _from_environment()
    return name_stores(variable) | name_stores(section.get("stores", {}))


def configured_cap(additional_config: Any) -> int | None:
    """The most bytes that the stores may hold on a device; the config wins over the variable."""
    section = _section(additional_config)
    if (size := section.get("max_memory")) is not None:
        return _read_size(size, 'additional_config["rcd"]["max_memory"]')
    size = "" if _is_settled(section) else os.environ.get("RCD_MAX_MEMORY", "")
    return _read_size(size, "RCD_MAX_MEMORY") if size.strip() else None


def fingerprints(additional_config: Any, names: Iterable[str]) -> dict[str, str]:
    """By these, a client that saves replies learns that a name now stands for another store.

    The short name's plugin takes them at start-up. Without it they last as long as the process.
    """
    taken = taken_fingerprints(additional_config)
    return {name: taken.get(name, _THIS_PROCESS) for name in names}


def taken_fingerprints(additional_config: Any) -> dict[str, str]:
    return _section(additional_config).get("fingerprints", {})


def refuse_misspellings(additional_config: Any) -> None:
    """Of names that are not ours to own, so only those close to ours count."""
    for key in additional_config if isinstance(additional_config, dict) else ():
        if key != "rcd" and re.match(r"(vllm[-_])?rcd", str(key), re.IGNORECASE):
            raise InputError(
                f"additional_config has the unknown key {reprlib.repr(key)}; "
                'write {"rcd": {"stores": {NAME: PATH}, "max_memory": SIZE}}'
            )
    for name in os.environ:
        spelt = name.upper().removeprefix("VLLM_")
        close = spelt.startswith("RCD") and difflib.get_close_matches(spelt, _VARIABLES, 1, 0.8)
        if close and close[0] not in os.environ:
            raise InputError(f"the variable {name} is unknown; did you mean {close[0]}?")


def _section(additional_config: Any) -> dict[str, Any]:
    section = additional_config.get("rcd", {}) if isinstance(additional_config, dict) else {}
    if not isinstance(section, dict):
        raise InputError(
            f'additional_config["rcd"] must be {{"stores": {{NAME: PATH}}}}, not {section!r}'
        )
    for key in section:
        if key not in (*_KEYS, "fingerprints"):
            close = difflib.get_close_matches(str(key)[:64].lower(), _KEYS, n=1)
            hint = f"did you mean {close[0]}?" if close else f"known are {', '.join(_KEYS)}"
            raise InputError(
                f'additional_config["rcd"] has the unknown key {reprlib.repr(key)}; {hint}'
            )
    return section


def _is_settled(section: dict[str, Any]) -> bool:
    """Whether the plugin has folded the variables in. A worker's own must then not count."""
    return "fingerprints" in section


def _read_size(size: Any, where: str) -> int:
    if type(size) in (int, float) and 0 <= size < 1e30:
        return int(size)
    if not (found := isinstance(size, str) and _SIZE.fullmatch(size.strip())):
        raise InputError(
            f"{where} must be a size such as 2GB, 1.5GiB or 800MB, not {reprlib.repr(size)}"
        )
    number, prefix, binary, byte = found.groups("")
    # As in vLLM's own flags, 2G is 2 GiB and 2g is 2 GB.
    step = 1024 if binary or (prefix.isupper() and not byte) else 1000
    return round(float(number) * step ** ["", *"kmgt"].index(prefix.lower()))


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


# Engines that would skip the processor or break its stores, and so must not start.

_EXACT_VERIFICATION = ("standard", "block")


def refuse_unfit_engine(config: Any) -> None:
    refuse_misspellings(config.additional_config)
    if speculation := config.speculative_config:
        if not getattr(config, "use_v2_model_runner", True):
            raise InputError(
                "RCD cannot be served with speculative decoding on vLLM's V1 runner, which shows "
                "a logits processor no drafts. Use the V2 runner, or drop --speculative-config"
            )
        if (method := speculation.rejection_sample_method) not in _EXACT_VERIFICATION:
            raise InputError(
                f"RCD cannot be served with rejection_sample_method {method!r}, which keeps drafts "
                f"that a store or a guard has turned down. Use {' or '.join(_EXACT_VERIFICATION)}"
            )
    if config.model_config.is_diffusion:
        raise InputError("RCD cannot serve a diffusion model, which does not write token by token")
    if not configured_stores(config.additional_config):
        return
    if config.lora_config is not None:
        raise InputError(
            "RCD stores cannot be served with LoRA: a logits processor is not told which "
            "adapter a request uses. Merge the adapter and build a store for the result"
        )
    if may_sleep(config.model_config):
        raise InputError(
            "RCD stores cannot be served with sleep mode or the cumem allocator: "
            "vLLM would take their memory for weights, and not bring it back on waking"
        )


def may_sleep(model: Any) -> bool:
    return model.enable_sleep_mode or getattr(model, "enable_cumem_allocator", False)


# From a worker to the server's /metrics, by Prometheus' files for several processes.
#
# vLLM reads such files when it runs several API servers. With one, it reads only its own process's
# metrics, so that process makes a folder for ours.

_THEIRS, _OURS = "PROMETHEUS_MULTIPROC_DIR", "_RCD_METRICS_DIR"
_COUNTERS = {
    "rcd_steps": "Rows of logits for which a store was searched.",
    "rcd_shaped_steps": "Rows of logits that had a neighbour in the store, and were changed.",
}


def collect_from_workers() -> None:
    """In the API process, before the workers start."""
    if _THEIRS not in os.environ:
        os.environ[_OURS] = _collected_folder().name


@cache
def _collected_folder() -> TemporaryDirectory[str]:
    folder = TemporaryDirectory(prefix="rcd-metrics-")  # removed at exit
    MultiProcessCollector(REGISTRY, folder.name)
    return folder


class Counters:
    """One worker's. The server adds up those of all workers that have the same labels."""

    def __init__(self, folder: Path, labels: Mapping[str, str]) -> None:
        self._file = MmapedDict(str(folder / f"counter_rcd-{secrets.token_hex(8)}.db"))
        self._labels = labels

    def write(self, totals: Mapping[str, tuple[int, int]]) -> None:
        for store, counts in totals.items():
            labels = {**self._labels, "store": store}
            for (name, meaning), count in zip(_COUNTERS.items(), counts, strict=True):
                key = mmap_key(name, f"{name}_total", [*labels], [*labels.values()], meaning)
                self._file.write_value(key, count, 0)


def open_counters(labels: Mapping[str, str]) -> Counters | None:
    """None where no server would read them, as on another machine than the server's."""
    folder = os.environ.get(_THEIRS) or os.environ.get(_OURS)
    return Counters(Path(folder), labels) if folder and os.access(folder, os.W_OK) else None
