"""The shaping core: plain tensors in, tensors out. It knows no engine.

window → embed → search → mix → logits
"""
