"""Models that run in this process. No other part of `sqa_prompts` imports `vllm_rcd`."""
