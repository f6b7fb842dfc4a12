"""Triton kernels for the GPU path. Each names its torch twin, which is what runs on a CPU.

Shapes are fixed and the amount of work is read from device memory, so a step needs no sync and
can be replayed as a CUDA graph. There are no atomics and there is no autotuning: every
tensor-parallel rank has to reach the same bits.
"""
