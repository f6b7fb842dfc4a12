"""Word's fields and content controls, where the text that they show is not what they store."""

import re
from dataclasses import dataclass
from functools import cache

from rcd_io.runs import in_font
from sqa_prompts.documents.formats.office.archive import Archive
from sqa_prompts.documents.formats.office.docx_styles import is_on, value_at
from sqa_prompts.documents.formats.office.prose import BLANK
from sqa_prompts.documents.formats.tree import Element, whole_number

# Fields that show text which cannot be worked out from the field alone.
_COMPUTED = re.compile(
    r"=|(?:REF|STYLEREF|DOCPROPERTY|DOCVARIABLE|INCLUDETEXT|LINK|IF|EQ|LISTNUM|AUTONUM\w*)\b", re.I
)
_SYMBOL = re.compile(r'SYMBOL\s+(0x[\da-f]{1,4}|\d{1,5})(?:.*?\\f\s*"([^"]*)")?', re.I)
_PROMPT = re.compile(r"MACROBUTTON\s+\S+\s+\S|FORMTEXT", re.I)
_STEP = re.compile(r"/(?:[\w.-]+:)?([^\W\d][\w.-]*)(\[[1-9]\d{0,5}\])?")  # /ns0:limit[1]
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


def fill_bound_controls(archive: Archive, document: Element) -> None:
    """Give each text or list control the value that it is bound to, as Word does on opening.

    Programs that fill in a template change only that value, and leave the old text in the control.
    """
    controls = document.xpath("//sdt[sdtPr[dataBinding and (text or dropDownList or comboBox)]]")
    stores = {}
    for part in archive.matching(r"customxml/item\d+\.xml") if controls else ():
        for settings in map(archive.xml, archive.linked(part, "customXmlProps")):
            if settings is not None:
                stores[settings.get("itemID", "").upper()] = part
    store = cache(archive.xml)
    for control in controls:
        binding = control.find("sdtPr/dataBinding")
        path, texts = binding.get("xpath", ""), control.findall("sdtContent//t")
        root = store(stores.get(binding.get("storeItemID", "").upper(), ""))
        if root is None or not texts or _STEP.sub("", path):
            continue
        steps = ["".join(step) for step in _STEP.findall(path)]
        if value := root.findtext("/".join([".", *steps[1:]])):
            names = {e.get("value"): e.get("displayText") for e in control.iter("listItem")}
            for at, text in enumerate(texts):
                text.text = "" if at else names.get(value) or value
            for prompt in control.findall("sdtPr/showingPlcHdr"):
                prompt.set("val", "0")


def symbol_text(code: int, font: str | None) -> str:
    """Return the character with this code in a font."""
    is_character = 0x20 <= code < 0xD800 or 0xE000 <= code < 0x110000
    return in_font(chr(code), font) if is_character else ""
