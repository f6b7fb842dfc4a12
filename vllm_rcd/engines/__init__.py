"""Adapters that connect the shaping core to vLLM's two model runners and to Transformers."""
