"""Measure tokens a second in vLLM: alone, with the plugin unused, shaped, guarded, and a baseline.

    python -m benchmarks.throughput --out runs/throughput

On a GPU the model has the shape of Qwen3-8B and dummy weights; on a CPU it is SmolLM2-360M in
float32. The same command resumes a stopped run. It exits 1 if a check of the outputs fails.
"""
