"""Retrieval-augmented contextual decoding (RCD) for vLLM and Transformers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rcd_io.errors import InputError

if TYPE_CHECKING:
    from vllm_rcd.engines.generation import Generation, generate
    from vllm_rcd.engines.transformers_adapter import TransformersProcessor
    from vllm_rcd.evaluation.evaluate import evaluate_store
    from vllm_rcd.stores.build import build_store
    from vllm_rcd.stores.manifest import inspect_store

__version__ = "0.1.0"
# RCDLogitsProcessor is left out so that `import *` works without vLLM.
__all__ = [
    "Generation",
    "InputError",
    "TransformersProcessor",
    "build_store",
    "evaluate_store",
    "generate",
    "inspect_store",
]

# Imported on first use, because vLLM imports this package wherever it is installed.
_MODULES = {
    "Generation": "engines.generation",
    "RCDLogitsProcessor": "engines.vllm_processor",
    "TransformersProcessor": "engines.transformers_adapter",
    "build_store": "stores.build",
    "evaluate_store": "evaluation.evaluate",
    "generate": "engines.generation",
    "inspect_store": "stores.manifest",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
