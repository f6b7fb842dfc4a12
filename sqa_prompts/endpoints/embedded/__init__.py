"""Models that run in this process. Only here is `vllm_rcd` imported."""
