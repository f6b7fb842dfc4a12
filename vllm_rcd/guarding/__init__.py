"""The guard (`rcd_guard`): a state machine over a request's text that changes its next token.

    JSON -> Rules        `rules` validates the JSON, without a tokenizer
    Rules -> Program     `program` compiles the rules to the model's tokens
                         (`turns` first adds rules that wait for the answer, if the request asks)
    Program -> logits    `guard` follows the text so far, and changes the logits

docs/guard.md defines the rule language.
"""
