"""Whether a store helps: held-out answers scored under many settings, from one forward pass."""
