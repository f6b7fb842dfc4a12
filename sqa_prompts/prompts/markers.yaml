# Regular expressions for text that looks like a model's control token.
markers:
  - '<[^\s<>]{1,60}>' # </s>, <|im_end|>, <turn|>, <<SYS>>, <seed:bos>
  - '\[/?[gs]?[A-Z][A-Z_]{1,40}\]' # [INST], [SYSTEM_PROMPT], [gMASK]
  - '\[/?[a-z]{1,20}_\w{1,20}\]' # [control_8]
  - '\[\|[^\s\[\]]{1,40}\|\]' # [|user|]
  - '\]~!?b[\[\]]|\[e~\[' # MiniMax
  - '[◁〈⟨][^\s◁〈⟨]{1,40}[▷〉⟩]' # ◁think▷
# Exceptions: ordinary text that also matches those.
ordinary:
  - '</?(?:a|b|br|div|em|h[1-6]|i|li|ol|p|pre|script|span|strong|sub|sup|table|td|th|tr|u|ul)/?>'
  - '<(?:https?://|[\w.+-]{1,60}@)' # addresses
  - '<[=\d]' # comparisons
