"""Makes `--logits-processor rcd` work: vLLM itself takes only `module:Class`.

vLLM runs `register` in every server where the package is installed, so it must stay light and
change nothing unless the processor is asked for.
"""

from functools import wraps
from typing import Any

SHORT_NAME = "rcd"
LONG_NAME = "vllm_rcd:RCDLogitsProcessor"


def register() -> None:
    from vllm.engine.arg_utils import EngineArgs

    create = EngineArgs.create_engine_config
    if hasattr(create, "knows_rcd"):
        return

    @wraps(create)
    def create_engine_config(self: Any, *args: Any, **kwargs: Any) -> Any:
        if not {SHORT_NAME, LONG_NAME} & set(self.logits_processors or ()):
            return create(self, *args, **kwargs)
        from vllm_rcd.engines.config import refuse_unfit_engine

        _expand(self)
        config = create(self, *args, **kwargs)
        refuse_unfit_engine(config)  # the workers would too, but only once the model is loaded
        return config

    vars(create_engine_config)["knows_rcd"] = True
    EngineArgs.create_engine_config = create_engine_config


def _expand(args: Any) -> None:
    from vllm_rcd.engines.config import (
        collect_from_workers,
        configured_cap,
        configured_stores,
        refuse_misspellings,
    )
    from vllm_rcd.stores.manifest import read_manifest

    names = (LONG_NAME if name == SHORT_NAME else name for name in args.logits_processors)
    args.logits_processors = list(dict.fromkeys(names))  # named twice, it would shape twice
    refuse_misspellings(args.additional_config)
    stores = configured_stores(args.additional_config)
    section = {
        # Ray's workers get the config, but not our working directory, nor always our variables.
        "stores": {name: str(path) for name, path in stores.items()},
        "max_memory": configured_cap(args.additional_config),
        # Reading these now also finds a wrong path before the model is loaded.
        "fingerprints": {name: read_manifest(path).fingerprint for name, path in stores.items()},
    }
    args.additional_config = {**(args.additional_config or {}), "rcd": section}
    if stores:
        collect_from_workers()
