"""How the kernels are compiled and kept.

Numba sees a change only in a function's own file: after editing a callee, delete `__pycache__`.
"""

from collections.abc import Callable
from typing import Any

import numba

# Sums may be reordered, so that loops become vectors. Infinities keep their meaning.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "nnan"},
    "no_cfunc_wrapper": True,
}


def compiled(function: Callable[..., Any]) -> Any:
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # there is nowhere to keep it, as in a read-only container
        return numba.njit(**_OPTIONS)(function)
