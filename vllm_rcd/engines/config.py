"""The operator's settings, and the engine configurations that the plugin refuses.

Settings come from vLLM's `additional_config["rcd"]` and from the variables `RCD_STORES` and
`RCD_MAX_MEMORY`. At start-up, `short_name.py` copies the variables into the config and adds each
store's fingerprint.
"""

import difflib
import os
import re
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rcd_io.errors import InputError

_KEYS = ("stores", "max_memory")
_VARIABLES = ("RCD_STORES", "RCD_MAX_MEMORY")
_NAME = re.compile(r"\w[\w.-]*")
_SIZE = re.compile(r"(\d{1,20}(?:\.\d{1,20})?|\.\d{1,20})\s?(?:([kmgt])(i?))?(b?)", re.IGNORECASE)
# The methods of speculative decoding that accept a draft only if the final logits allow it.
_EXACT_VERIFICATION = ("standard", "block")


def configured_stores(additional_config: Any) -> dict[str, Path]:
    """Return each store's absolute path by name. The config wins over the variable."""
    section, stores = _section(additional_config), {}
    for entry in filter(str.strip, _variable(section, "RCD_STORES").split(",")):
        name, equals, path = map(str.strip, entry.partition("="))
        if not equals:
            raise InputError(f"RCD_STORES must be NAME=PATH,NAME=PATH; {entry!r} has no name")
        if name in stores:
            raise InputError(f"RCD_STORES names {name} twice")
        stores[name] = path
    return store_paths(stores) | store_paths(section.get("stores", {}))


def configured_cap(additional_config: Any) -> int | None:
    """Return the most bytes that stores may use on a device. The config wins over the variable."""
    section = _section(additional_config)
    if (size := section.get("max_memory")) is not None:
        return _read_size(size, 'additional_config["rcd"]["max_memory"]')
    size = _variable(section, "RCD_MAX_MEMORY")
    return _read_size(size, "RCD_MAX_MEMORY") if size.strip() else None


def configured_fingerprints(additional_config: Any) -> dict[str, str]:
    """Return the stores' fingerprints from start-up. Empty if the general plugin is turned off."""
    return _section(additional_config).get("fingerprints", {})


def has_general_plugin(additional_config: Any) -> bool:
    return "fingerprints" in _section(additional_config)


def has_plugin(config: Any) -> bool:
    """Return whether a `VllmConfig` loads the processor, by any name or as a class."""
    processors = getattr(config.model_config, "logits_processors", None) or ()
    names = (getattr(each, "__name__", each) for each in processors)
    return any(name.rpartition(":")[2] == "RCDLogitsProcessor" for name in names)


def store_paths(stores: Any) -> dict[str, Path]:
    """Check a mapping from store names to paths, and make the paths absolute."""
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


def refuse_misspellings(additional_config: Any) -> None:
    """Refuse a config key or a variable that resembles ours. Others may belong to other tools."""
    for key in additional_config if isinstance(additional_config, dict) else ():
        if key != "rcd" and re.match(r"(vllm[-_])?rcd", str(key), re.IGNORECASE):
            raise InputError(
                f"additional_config has the unknown key {reprlib.repr(key)}; "
                'write {"rcd": {"stores": {NAME: PATH}, "max_memory": SIZE}}'
            )
    for name in os.environ:
        plain = name.upper().removeprefix("VLLM_")
        close = plain.startswith("RCD") and difflib.get_close_matches(plain, _VARIABLES, 1, 0.8)
        if close and close[0] not in os.environ:
            raise InputError(f"the variable {name} is unknown; did you mean {close[0]}?")


def refuse_unsupported_engine(config: Any) -> None:
    """Refuse a `VllmConfig` under which vLLM would skip the processor or break its stores."""
    refuse_misspellings(config.additional_config)
    if speculation := config.speculative_config:
        if not getattr(config, "use_v2_model_runner", True):
            raise InputError(
                "RCD cannot be served with speculative decoding on vLLM's V1 runner, which does "
                "not pass drafts to a logits processor. Use the V2 runner, or drop "
                "--speculative-config"
            )
        if (method := speculation.rejection_sample_method) not in _EXACT_VERIFICATION:
            raise InputError(
                f"RCD cannot be served with rejection_sample_method {method!r}, which keeps drafts "
                f"that a store or a guard has rejected. Use {' or '.join(_EXACT_VERIFICATION)}"
            )
    if config.model_config.is_diffusion:
        raise InputError("RCD cannot serve a diffusion model, which does not write token by token")
    if not configured_stores(config.additional_config):
        return
    _refuse_unchecked_cluster(config)
    if config.lora_config is not None:
        raise InputError(
            "RCD stores cannot be served with LoRA: a logits processor is not told which "
            "adapter a request uses. Merge the adapter and build a store for the result"
        )
    if may_sleep(config.model_config):
        raise InputError(
            "RCD stores cannot be served with sleep mode or the cumem allocator: "
            "vLLM would free their memory, and not restore it on waking"
        )


def _refuse_unchecked_cluster(config: Any) -> None:
    """Refuse stores on several nodes where `hooks.py` would not get to compare them."""
    parallel = config.parallel_config
    spans_nodes = parallel.nnodes > 1 or parallel.distributed_executor_backend == "ray"
    if spans_nodes and not has_general_plugin(config.additional_config):
        raise InputError(
            "RCD stores on several nodes need the general plugin, which checks that every node has "
            "the same ones. Add rcd to VLLM_PLUGINS"
        )
    has_remote_engines = parallel.data_parallel_size_local < parallel.data_parallel_size
    has_own_front_end = parallel.data_parallel_external_lb or parallel.data_parallel_hybrid_lb
    uses_rust = os.environ.get("VLLM_USE_RUST_FRONTEND", "0") != "0"
    if uses_rust and has_remote_engines and not has_own_front_end:
        raise InputError(
            "RCD stores cannot be served by the Rust front end with engines on other nodes, as it "
            "cannot check that they have the same ones. Unset VLLM_USE_RUST_FRONTEND"
        )


def may_sleep(model_config: Any) -> bool:
    """Return whether vLLM may free the device memory that was allocated at start-up."""
    return model_config.enable_sleep_mode or getattr(model_config, "enable_cumem_allocator", False)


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


def _variable(section: dict[str, Any], name: str) -> str:
    # Once the server's variables are in the config, a worker must ignore its own.
    return "" if "fingerprints" in section else os.environ.get(name, "")


def _read_size(size: Any, where: str) -> int:
    if type(size) in (int, float) and 0 <= size < 1e30:
        return int(size)
    if not (found := isinstance(size, str) and _SIZE.fullmatch(size.strip())):
        raise InputError(
            f"{where} must be a size such as 2GB, 1.5GiB or 800MB, not {reprlib.repr(size)}"
        )
    number, prefix, binary, byte = found.groups("")
    # As in vLLM's own flags, 2G is 2 GiB and 2g is 2 GB.
    base = 1024 if binary or (prefix.isupper() and not byte) else 1000
    return round(float(number) * base ** ["", *"kmgt"].index(prefix.lower()))
