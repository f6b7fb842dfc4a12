"""File and terminal code shared by `vllm_rcd` and `sqa_prompts`. Nothing here is public."""
