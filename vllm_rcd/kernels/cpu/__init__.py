"""Numba kernels for x86 CPUs with AVX2, which multiply 16-bit integers twice as fast as floats.

The embedder is bound by arithmetic there. Integer sums are exact, so a row's result depends
neither on the rest of its batch nor on the number of threads.
"""
