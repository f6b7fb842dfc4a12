# The marks with which reasoning models set their thinking apart. Each maps an opening to a closing.

# These count anywhere in a response, in any letter case. Either one of a pair may be missing.
tags:
  <think>: </think>
  <thinking>: </thinking>
  <thought>: </thought>
  <reasoning>: </reasoning>
  <mm:think>: </mm:think> # MiniMax
  <seed:think>: </seed:think>
  <ifm|think>: </ifm|think> # K2
  <ifm|think_fast>: </ifm|think_fast>
  <ifm|think_faster>: </ifm|think_faster>
  "[THINK]": "[/THINK]" # Magistral
  ◁think▷: ◁/think▷ # Kimi
  <|open|>think<|sep|>: <|close|>think<|sep|>
  <|channel>thought: <channel|> # Gemma 4
  <|channel|>analysis: <|channel|>final<|message|> # gpt-oss
  <|channel|>commentary: <|channel|>final<|constrain|>json<|message|>
  <|START_THINKING|>: <|END_THINKING|> # Command
  <|begin_of_thought|>: <|end_of_thought|>
  <|plamo:begin_think:plamo|>: <|plamo:end_think:plamo|>

# These are also ordinary words, so they count only if a response starts with the opening.
words:
  "Here is my thought process:": "Here is my response:" # Granite 3.2
  "Here's my thought process:": "Here's my response:"
  "Here are my reasoning steps:": "[BEGIN FINAL RESPONSE]" # Apriel
  # What is left of the tags of gpt-oss and Gemma 4 where a server drops special tokens.
  analysis: assistantfinal
  "thought\n": <channel|>

# Around the answer that follows the thinking.
answers:
  <response>: </response> # Granite 3.3, ERNIE
  <answer>: </answer> # Hunyuan
  <|START_RESPONSE|>: <|END_RESPONSE|>
  <|START_TEXT|>: <|END_TEXT|>
  <|open|>response<|sep|>: <|close|>response<|sep|>
  <|begin_of_solution|>: <|end_of_solution|>
  "[BEGIN FINAL RESPONSE]": "[END FINAL RESPONSE]"

# After the answer, where a server keeps special tokens.
ends: [<|return|>, <|end|>, <turn|>, <|close|>message<|sep|>, "[END FINAL RESPONSE]"]
