"""Lets a kernel be launched while the one before it still runs, on cards that can.

The embedder is some fifty small kernels in a row, and the gaps between them add up.
"""

import torch
import triton
import triton.language as tl

_SUPPORTED = (
    hasattr(tl.extra.cuda, "gdc_wait")
    and torch.version.cuda is not None
    and torch.cuda.is_available()
    and not triton.knobs.runtime.interpret
    and all(torch.cuda.get_device_capability(n) >= (9, 0) for n in range(torch.cuda.device_count()))
)
_EARLY = tl.constexpr(_SUPPORTED)
# The launch options of a kernel that calls `await_inputs`, and of no other.
CHAINED = {"launch_pdl": True} if _SUPPORTED else {}


@triton.jit
def await_inputs() -> None:
    """Before this, a kernel may read weights and nothing else, and may write nothing."""
    if _EARLY:
        tl.extra.cuda.gdc_wait()
        tl.extra.cuda.gdc_launch_dependents()
