"""Files and terminal for both `vllm_rcd` and `sqa_prompts`, so that neither needs the other.

Internal: nothing here is a public interface.
"""
