"""Work on torch's own threads.

After the model's step they spin for a while, so other threads would have to fight them for the
cores. They are also the ones that vLLM has counted and bound.
"""

import ctypes
from collections.abc import Callable

import torch

_Job = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64, ctypes.c_void_p)
# Part of torch's stable C interface, from 2.10 on.
parallel_for = getattr(ctypes.CDLL(torch._C.__file__), "torch_parallel_for", None)
if parallel_for:
    parallel_for.argtypes = [ctypes.c_int64] * 3 + [_Job, ctypes.c_void_p]


def in_parallel(work: Callable[[int], None], jobs: int) -> None:
    """`work(job)` for each job. It gains only where `work` lets go of the interpreter's lock."""
    errors: list[BaseException] = []

    def run(start: int, end: int, _: object) -> None:
        try:
            for job in range(start, end):
                work(job)
        except BaseException as error:  # C would drop it
            errors.append(error)

    if not parallel_for:
        run(0, jobs, None)
    elif parallel_for(0, jobs, 1, _Job(run), None):
        raise RuntimeError("torch could not run a job on its threads")
    if errors:
        raise errors[0]
