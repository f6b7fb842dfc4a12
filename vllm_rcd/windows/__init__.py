"""Embed a window of the model's tokens without copying it to the host.

    tokens -> bytes                    `spelling`
    bytes -> symbols -> word pieces    `retokeniser`
    word pieces -> unit vector         `embedding`

The result must equal that of decoding the window and embedding its text (`spelling.embed_on_host`).
"""


class NeedsHost(Exception):
    """This tokenizer or embedder cannot run as tensor operations. The message says why."""
