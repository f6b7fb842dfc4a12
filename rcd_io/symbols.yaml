# What symbol fonts show for each byte. Fonts are named in lower case, without spaces.

# Each row starts at the code that is its key. A space marks a piece of a large bracket, or no sign.
symbol:
  0x20: " !∀#∃%&∋()*+,−./0123456789:;<=>?"
  0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
  0x60: "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}~"
  0xA0: " ϒ′≤/∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵"
  0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"
  0xE0: "◊⟨®©™∑           ⟩∫"

# In the picture fonts, only the signs that can carry a rule's meaning. Any other reads as a bullet.
wingdings:
  0x43: 👍👎
  0x4A: ☺😐☹
  0x4E: ☠
  0x6C: ●○■☐☐☐☐
  0x78: ☒
  0x80: ⓪①②③④⑤⑥⑦⑧⑨⑩⓪①②③④⑤⑥⑦⑧⑨⑩
  0xA1: ○○○◉◉
  0xA8: ☐
  0xAB: ★
  0xDF: ←→↑↓
  0xE7: ←→↑↓
  0xEF: ⇦⇨⇧⇩
  0xFB: ✗✓☒☑
wingdings2:
  0x2A: ☐
  0x4F: ✗✓☒☑☒☒⊗⊗⦸⦸
  0x69: ⓪①②③④⑤⑥⑦⑧⑨⑩⓪①②③④⑤⑥⑦⑧⑨⑩
  0x98: ●○
  0xA2: ■☐
  0xCD: ✗✗✗✗✗✗✗
wingdings3: {}
webdings:
  0x61: ✓
  0x63: ☐
  0x72: ✗
  0x78: ⦸
marlett:
  0x61: ✓✓
  0x72: ✗
zapfdingbats: &zapf
  0x33: ✓✓✗✗✗✗
  0x6C: ●○■☐☐☐☐
monotypesorts: *zapf
