"""Stores: built from question and answer pairs, and saved as safetensors and JSON."""
