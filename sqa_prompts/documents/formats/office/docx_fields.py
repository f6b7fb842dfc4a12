"""Word's fields. Most store the text that they show; form fields and a few others do not."""

import re
from dataclasses import dataclass

from rcd_io.runs import in_font
from sqa_prompts.documents.formats.office.docx_styles import is_on, value_at
from sqa_prompts.documents.formats.office.prose import BLANK
from sqa_prompts.documents.formats.tree import Element, whole_number

# Fields that show text which cannot be worked out from the field alone.
_COMPUTED = re.compile(
    r"=|(?:REF|STYLEREF|DOCPROPERTY|DOCVARIABLE|INCLUDETEXT|LINK|IF|EQ|LISTNUM|AUTONUM\w*)\b", re.I
)
_SYMBOL = re.compile(r'SYMBOL\s+(0x[\da-f]{1,4}|\d{1,5})(?:.*?\\f\s*"([^"]*)")?', re.I)
_PROMPT = re.compile(r"MACROBUTTON\s+\S+\s+\S|FORMTEXT", re.I)
_FRACTION = re.compile(r"EQ\s+\\f\s*\(\s*(\w+)\s*[,;]\s*(\w+)\s*\)", re.I)


@dataclass
class Field:
    """A field that has begun and not yet ended."""

    form: Element | None  # the settings of a form field
    code: str = ""
    has_result: bool = False  # its code has ended, so the runs that follow are shown

    @property
    def chosen(self) -> str | None:
        """The value of a drop-down or a check box, which replaces any stored result."""
        if self.form is None:
            return None
        if (choices := self.form.find("ddList")) is not None:
            entries = [entry.get("val", "") for entry in choices.iterfind("listEntry")]
            at = whole_number(value_at(choices, "result") or value_at(choices, "default"), 0)
            return (entries[at].strip() if at < len(entries) else "") or BLANK
        if (box := self.form.find("checkBox")) is not None:
            state = value_at(box, "checked")
            return "☒" if is_on(value_at(box, "default") if state is None else state) else "☐"
        return None

    @property
    def hides_runs(self) -> bool:
        return not self.has_result or self.chosen is not None

    @property
    def text(self) -> str | None:
        """What the field shows besides its stored result, or None if that cannot be told."""
        code = self.code.strip()
        if self.chosen is not None or self.has_result:
            return self.chosen or ""
        if symbol := _SYMBOL.match(code):
            number = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
            return symbol_text(number, symbol[2])
        if fraction := _FRACTION.fullmatch(code):
            return f" {fraction[1]}/{fraction[2]}"
        if _PROMPT.match(code):
            return BLANK
        return None if _COMPUTED.match(code) else ""


def symbol_text(code: int, font: str | None) -> str:
    """Return the character with this code in a font."""
    is_character = 0x20 <= code < 0xD800 or 0xE000 <= code < 0x110000
    return in_font(chr(code), font) if is_character else ""
