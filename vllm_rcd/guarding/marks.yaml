# What chat models write around an answer. The tokenizer's own added tokens, and the marks of
# vLLM's reasoning parser, are added to these at start-up.

# What opens thinking, and what closes it. An opening that does not start with "<" could also start
# an answer, so it counts only where it is one token or the chat template has it.
thinking:
  "<think>": "</think>"
  "<thinking>": "</thinking>"
  "<mm:think>": "</mm:think>"
  "<seed:think>": "</seed:think>"
  "[THINK]": "[/THINK]"                                  # Magistral
  "<|channel>": "<channel|>"                             # Gemma 4
  "<|channel>thought": "<channel|>"
  "<|channel|>": "<|channel|>final<|message|>"           # gpt-oss: every other channel is left alone
  " to=": "<|channel|>final<|message|>"
  "<|START_THINKING|>": "<|END_THINKING|>"               # Command
  "Here is my thought process:": "Here is my response:"  # Granite 3.2

# What may come between the thinking and the answer's first word.
answers: ["<response>", "<answer>", "<|START_RESPONSE|>", "<|START_TEXT|>"]

# The rest counts only if the prompt describes tools.
# How a tool call starts, where the tokenizer has no token for that.
calls: ["<tool", "<|tool", "<function", "<|python", "<｜DSML｜"]

# A call may also start with one of `bare_calls`. It is known to be one after any of `call_signs`.
bare_calls: ["{", "{\"", "{\n", "[", "[{", "[{\"", "[\n", "```", "functools"]
call_signs: ["\"name\":", "functools[", "```tool"]
