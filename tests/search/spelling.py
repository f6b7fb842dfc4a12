"""An embedder that compares only spelling, for the tests that need no real model."""

import zlib

import numpy as np


def embed(name, texts):
    vectors = np.full((len(texts), 128), 1e-3, np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        for at in range(len(text) - 3):
            code = zlib.crc32(text[at : at + 4].lower().encode())
            vector[code % 128] += 1 if code & 128 else -1
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
