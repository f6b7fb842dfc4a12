"""The general plugin that makes `--logits-processor rcd` work. vLLM takes only `module:Class`.

vLLM runs `register` in every server where the package is installed. So this module imports little,
and has no effect unless the processor is asked for.
"""

import sys
from functools import wraps
from typing import Any

from vllm_rcd.engines import config

SHORT_NAME = "rcd"
LONG_NAME = "vllm_rcd:RCDLogitsProcessor"


def register() -> None:
    """Wrap `EngineArgs.create_engine_config`. A second call does nothing."""
    from vllm.engine.arg_utils import EngineArgs

    if "vllm.v1.engine.core" in sys.modules:  # this may be an engine's own process
        from vllm_rcd.engines import hooks

        hooks.install()
    create = EngineArgs.create_engine_config
    if hasattr(create, "knows_rcd"):
        return

    @wraps(create)
    def create_engine_config(self: Any, *args: Any, **kwargs: Any) -> Any:
        if not {SHORT_NAME, LONG_NAME} & set(self.logits_processors or ()):
            return create(self, *args, **kwargs)
        _expand(self)
        engine_config = create(self, *args, **kwargs)
        # The workers check this too, but only after the model has loaded.
        config.refuse_unsupported_engine(engine_config)
        return engine_config

    vars(create_engine_config)["knows_rcd"] = True
    EngineArgs.create_engine_config = create_engine_config


def _expand(args: Any) -> None:
    """Replace the short name with the long one, and put all settings in `additional_config`."""
    from vllm_rcd.engines import hooks
    from vllm_rcd.engines.metrics import collect_from_workers
    from vllm_rcd.stores.manifest import read_manifest

    names = (LONG_NAME if name == SHORT_NAME else name for name in args.logits_processors)
    args.logits_processors = list(dict.fromkeys(names))  # if named twice, it would shape twice
    config.refuse_misspellings(args.additional_config)
    stores = config.configured_stores(args.additional_config)
    section = {
        # Ray's workers get the config, but not our working directory, nor always our variables.
        "stores": {name: str(path) for name, path in stores.items()},
        "max_memory": config.configured_cap(args.additional_config),
        # Reading the manifests now also finds a wrong path before the model is loaded.
        "fingerprints": {name: read_manifest(path).fingerprint for name, path in stores.items()},
    }
    args.additional_config = {**(args.additional_config or {}), "rcd": section}
    hooks.install()  # for engines that are forked from this process
    if stores:
        collect_from_workers()
