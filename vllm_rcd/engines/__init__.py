"""Thin adapters from vLLM's two runners and from Transformers to the shaping core."""
