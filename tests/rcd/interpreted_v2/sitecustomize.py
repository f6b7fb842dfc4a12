"""Lets vLLM's CPU build run its V2 runner, with Triton's interpreter for a CPU backend."""

import quick_interpreter
from triton.backends import backends
from triton.runtime.interpreter import InterpreterBuilder, TensorHandle, tl

backends["cpu"] = backends["nvidia"]  # vLLM only looks for the name
quick_interpreter.install()

_store = InterpreterBuilder.create_masked_store


def _store_under_any_mask(self, pointers, values, mask, *rest):
    """The interpreter makes integers of `scalar_condition & mask`, as in vLLM's grammar kernel."""
    return _store(self, pointers, values, TensorHandle(mask.data != 0, tl.int1), *rest)


InterpreterBuilder.create_masked_store = _store_under_any_mask
