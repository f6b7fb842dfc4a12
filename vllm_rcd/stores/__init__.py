"""Stores: built from pairs by teacher forcing, kept as safetensors and JSON."""
