"""What each parser looks for, and characters that trouble any. No list has more than 256."""


def _split(text):
    return text.split("¦")


ODD = [*"\n\t\r\f\x1b\x85\xa0\u2028\u200b\u202e\xad\u030aİßſ²½٣Ⅳ①ﬁ中😀", "\n\n", "  "]
MARKS = [*".,;:?!()[]{}<>\"'“”’-–—*_#|/\\%&=+~`$§•", "...", "**"]
NOTATION = _split(
    "M(¦(¦(¦)¦)¦,¦,¦,¦-¦Pssg¦Vocab¦S_Vocab¦S_{PssgPrio}¦AnAw¦R_Ans¦R_Conf¦R_Expl¦R_Jdgm¦R_Grade¦"
    "m_2 = ¦\\mathit{¦}¦$¦ ¦（"
)
RESPONSE = MARKS + ODD
RESPONSE += _split(
    "1. ¦2. ¦3) ¦Answer¦Answer: ¦Confidence: ¦Confidence¦Explanation: ¦Judgment: ¦Grade: ¦"
    'Question: ¦Response:¦<think>¦</think>¦<answer>¦</answer>¦```json¦{"answer": ¦"confidence": ¦'
    "null¦| Answer |¦|---|¦85¦0.9¦1e999¦/0¦/10¦ out of ¦Yes¦No¦I don't know¦Sorry, ¦High¦ ¦\n¦\n"
)
RULES = MARKS + ODD
RULES += _split(
    "shall¦shall not¦must¦should¦may¦can¦cannot¦need not¦not¦no¦No¦is required to¦is prohibited¦"
    "only¦unless¦if¦except¦until¦and¦or¦but¦that¦the¦The¦be¦to¦it¦Yes,¦No,¦workers¦Gloves¦wear¦"
    "worn¦valve¦at least¦5¦1,000¦2.5¦1/0¦days¦m¦twice¦Do I have to¦skal¦ikke¦må¦bør¦muss¦darf¦"
    "nicht¦kein¦ist zu¦e.g.¦means¦\n- ¦\n(a) ¦\n(i) ¦\n1. ¦\n4.2.1 ¦\nNOTE¦the following:"
)
TEXT = RULES + _split(
    "\n\n# ¦\n\n## 2 ¦\n\n¦\n\n¦\n    ¦\n> ¦\n===\n¦\n| a | b |¦\n|---|---|¦\n\nContents\n\n¦"
    "...... 4¦\n\nAnnex A (informative)\n\n¦[1]¦Table 1¦\n\nSection 3 ¦\n\nDefinitions\n\n¦"
    "\n\n§ 4 ¦\n\nArticle IV¦\n99999999999. "
)
_TAGS = _split("p¦div¦ol¦ul¦li¦table¦tr¦td¦th¦h1¦h3¦sup¦b¦pre¦dl¦dt¦dd¦a¦section¦aside")
MARKUP = RULES + [f"<{slash}{tag}>" for tag in _TAGS for slash in ("", "", "/")]
MARKUP += _split(
    '<br>¦<ol start="-1" type="i">¦<ol type="a" start="0">¦<li value="99999">¦<td colspan="0">¦'
    "&#0;¦&shy;¦&none;¦<!--¦-->¦<style>¦</style>"
)
