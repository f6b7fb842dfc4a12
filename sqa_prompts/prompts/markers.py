"""Keep a model's control tokens out of passages and questions.

A chat is tokenised as one string, so `</s>` or `<|im_end|>` in a passage would end the user's
turn. A space after the first character turns such a marker into ordinary text.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from rcd_io.text import read_yaml


def as_text(text: str) -> str:
    """Break everything shaped like a control token. A server's own tokens are not known."""
    # A lone surrogate, from a broken argument or JSON escape, cannot be sent or tokenised.
    return _shapes().sub(r"\g<0> ", text.strip()).encode(errors="replace").decode()


def without_control_tokens(
    messages: Sequence[Mapping[str, str]], tokenizer: Any
) -> list[dict[str, str]]:
    """Break this tokenizer's control tokens, of any shape, in each message's content."""
    single, longer = _control_tokens(tokenizer)
    return [
        {**message, "content": longer.sub(r"\g<0> ", message["content"].translate(single))}
        for message in messages
    ]


@cache
def _listed() -> dict[str, list[str]]:
    return read_yaml(Path(__file__).with_name("markers.yaml"))


@cache
def _shapes() -> re.Pattern[str]:
    markers, ordinary = ("|".join(_listed()[name]) for name in ("markers", "ordinary"))
    return re.compile(rf"(?={markers})(?!{ordinary}).")


@lru_cache(maxsize=4)
def _control_tokens(tokenizer: Any) -> tuple[dict[int, str], re.Pattern[str]]:
    """A table that replaces one-character tokens, and a pattern for the start of the others."""
    added = tokenizer.added_tokens_decoder.values()
    special = {*tokenizer.all_special_tokens, *(each.content for each in added if each.special)}
    # `<think>` and `<tool_call>` are often added without being marked special. Words are too.
    bracketed = re.compile(rf"(?!{'|'.join(_listed()['ordinary'])})[^\w\s].*\w.*[^\w\s]")
    tokens = special | {each.content for each in added if bracketed.fullmatch(each.content)}
    tokens = {token for token in tokens if token.strip()}
    single = {ord(token): "\ufffd" for token in tokens if len(token) == 1}
    longer = "|".join(re.escape(token) for token in sorted(tokens) if len(token) > 1)
    return single, re.compile(rf"(?={longer or '(?!)'}).", re.DOTALL)
