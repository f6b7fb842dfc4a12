"""Faster versions of the plain code in `windows`, `shaping` and `guarding`.

`gpu` has Triton kernels and `cpu` has Numba kernels. Each names its *twin*: the plain code that
gives the same result, and that is the place to start reading. Importing this package loads neither
Triton nor Numba.
"""
