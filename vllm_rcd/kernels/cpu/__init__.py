"""Numba kernels for x86 CPUs with AVX2 or AVX-512. They multiply 16-bit integers, not floats.

On a CPU, arithmetic limits the embedder's speed. Integer sums are exact, so a row's result depends
neither on the rest of its batch nor on the number of threads.
"""
