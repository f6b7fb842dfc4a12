"""From a window of the model's tokens to the embedder's word pieces, without leaving the device.

tokens → bytes (`spelling`) → normalised symbols (`alphabet`) → word pieces (`trie`)
"""


class NeedsHost(Exception):
    """This tokenizer or embedder cannot run as tensor work; the message says why."""
