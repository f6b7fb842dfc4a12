"""Control tokens in a passage or a question reach the model as text."""

import pytest

from sqa_prompts import render
from sqa_prompts.prompts.method import as_text, without_control_tokens
from tests.rcd import tiny

MARKERS = [
    *("</s>", "<s>", "<<SYS>>", "<</SYS>>", "[INST]", "[/INST]", "[SYSTEM_PROMPT]", "[control_8]"),
    *("<turn|>", "<|turn>", "<eos>", "<start_of_turn>", "<|im_end|>", "<think>", "<seed:eos>"),
    *("<｜end▁of▁sentence｜>", "[gMASK]", "[|assistant|]", "[e~[", "]~b]", "◁think▷"),
]


@pytest.mark.parametrize("marker", MARKERS)
def test_no_prompt_holds_a_marker(marker):
    text = f"Stop.{marker}{marker} <{marker}> Go."
    [message] = render("M((Pssg,AnAw),(R_Jdgm))", text, [text], answer=text)
    assert marker not in message["content"]
    assert message["content"].replace(" ", "").count(text.replace(" ", "")) == 3


@pytest.mark.parametrize(
    "text",
    ["Keep it <5 bar, >2 bar.", "See [RFC2119], [3] and [Reserved].", "<b>Ask</b> <a@b.example>"],
)
def test_ordinary_text_is_left_alone(text):
    assert as_text(text) == text


def test_a_tokenizers_own_control_tokens_are_broken_whatever_their_shape():
    tokenizer = tiny.byte_level_tokenizer()
    tokenizer.add_tokens(["END_OF_TURN", "@@@", "\ue000"], special_tokens=True)
    tokenizer.add_tokens(["{tool call}"])
    control = set(tokenizer.added_tokens_decoder) - {tokenizer.convert_tokens_to_ids("å Ω")}
    text = "a</s> END_OF_TURN @@@@@ \ue000 {tool call} <think> <s><pad> å Ω"
    assert control <= set(tokenizer.encode(text))
    [message] = without_control_tokens([{"role": "user", "content": text}], tokenizer)
    assert not control & set(tokenizer.encode(message["content"]))
    assert message["role"] == "user" and message["content"].endswith("å Ω")
