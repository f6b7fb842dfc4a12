"""Run scripts that call `vllm.LLM`, and let those with the same settings share one small engine.

python -m tests.shipping.one_engine MODEL SCRIPT...
"""

import runpy
import sys

import vllm

from tests.serving import ENGINE_OPTIONS

start_engine, engines = vllm.LLM, {}


def shared_engine(model, **options):
    vllm.EngineArgs(model, **options)  # refuses an unknown option
    key = repr((model, options.get("logits_processors"), options.get("additional_config")))
    if key not in engines:
        engines[key] = start_engine(model, **ENGINE_OPTIONS | {"enforce_eager": True} | options)
    return engines[key]


if __name__ == "__main__":
    vllm.LLM = shared_engine
    for script in sys.argv[2:]:
        runpy.run_path(script, {"MODEL": sys.argv[1]}, "__main__")
