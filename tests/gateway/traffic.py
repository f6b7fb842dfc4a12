"""Seeded requests of the kinds that a chat server gets, none of which marks any context."""

import json
import random

TEXTS = [
    "Should I wear gloves? Gloves shall be worn in the paint shop.",
    "Må jeg låse døren? Døren skal låses. 🔒",
    "What does <context> mean in my prompt? It must be short.",
    "Why must <source>1.8</source> be in my pom.xml?",
    'Is <video><source src="a.mp4"></video> valid? It should play.',
    "Context: staff must sign in.\n\nQuestion: should I sign in?\nAnswer:",
    "### Task:\nName it.\n<chat_history>\n<context>Staff must go.</context>\n</chat_history>",
    'Give a 5-word-or-less title.\n<source id="1">Staff must sign in.</source>',
    "<context></context>Must I?",
    'Say\u2028hello \\ "there"\x00',
]
TOOL = {"type": "function", "function": {"name": "clock", "parameters": {"type": "object"}}}
CALL = {"id": "abcdefghi", "type": "function", "function": {"name": "clock", "arguments": "{}"}}
FIELDS = [
    {"stream": True},
    {"stream": True, "stream_options": {"include_usage": True}},
    {"logprobs": True, "top_logprobs": 2},
    {"stop": ["\n"]},
    {"tools": [TOOL], "tool_choice": "none"},
    {"user": "someone", "unknown_field": [1.0, None]},
    {"temperature": -3},
    {"model": "no such model"},
]


def requests(count, model="m", seed=0):
    """Yield the method, the target and the body of each."""
    dice = random.Random(seed)
    for _ in range(count):
        text = dice.choice(TEXTS)
        content = dice.choice([text, text, [{"type": "text", "text": text}]])
        messages = [{"role": "user", "content": content}]
        if dice.random() < 0.3:
            messages.insert(0, {"role": "system", "content": "You must be brief."})
        if dice.random() < 0.15:
            messages.append({"role": "assistant", "content": "", "tool_calls": [CALL]})
            messages.append({"role": "tool", "tool_call_id": CALL["id"], "content": "It is noon."})
        body = {"model": model, "messages": messages, "max_tokens": 3, "temperature": 0}
        for fields in dice.sample(FIELDS, dice.randrange(3)):
            body |= fields
        raw = json.dumps(
            body, ensure_ascii=dice.random() < 0.5, indent=dice.choice([None, 1])
        ).encode()
        prompt = {"model": model, "prompt": f"<context>{text}</context>", "max_tokens": 2}
        yield dice.choices(
            [
                ("POST", "/v1/chat/completions", raw),
                ("POST", "/v1/chat/completions?a=%2F+b&a=", raw),
                ("POST", "/v1/chat/completions", dice.choice([raw[:-9], b"", b"[]", b"\xff{"])),
                ("POST", "/v1/chat/completions", b'{"messages": [null, 3], "tool_choice": [[]]}'),
                ("POST", "/v1/completions", json.dumps(prompt | {"temperature": 0}).encode()),
                ("POST", "/tokenize", json.dumps(prompt).encode()),
                ("GET", "/version", b""),
                ("GET", "/v1/chat/completions", b""),
                ("DELETE", "/v1/files/a%2Fb%20c", b""),
            ],
            [24, 2, 2, 1, 3, 1, 1, 1, 1],
        )[0]
