"""Triton kernels for CUDA devices. Block sizes and launch settings were tuned on an H100.

Shapes are fixed, and each kernel reads the amount of work from device memory. So a step needs no
sync and can be replayed as a CUDA graph. There are no atomics and there is no autotuning, because
every tensor-parallel rank must compute the same bits.
"""
