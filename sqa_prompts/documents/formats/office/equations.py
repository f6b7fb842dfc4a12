"""Write equations as one line of text: L/360, (a+b)/2, √(h), 10⁻³, d_max ≤ 25 mm.

Word and PowerPoint store them as Office Math, and OpenDocument as MathML.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable

from rcd_io.runs import Run, raised
from sqa_prompts.documents.formats.tree import Element

_RELATION = re.compile(r"\s*([=≠≈≡≤≥⩽⩾<>]+)\s*")
_SINGLE = re.compile(r"\d+(?:[.,]\d+)?|[^\W\d](?:_\w+)?[⁰¹²³⁴-⁹]*|√?\([^()]*\)[⁰¹²³⁴-⁹]*|[^\w\s]")
_BRACKETED = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
_MATH_LETTERS = re.compile("[\U0001d400-\U0001d7ffℎ]")  # italic and bold forms of plain letters
_OPERATORS = tuple("=≠≈≡≤≥⩽⩾<>+-−±,;:()[]{}| ")
_ROOTS = {"": "√", "2": "√", "3": "∛", "4": "∜"}
_COMPOUND = ("f", "mfrac", "sSub", "msub")  # what comes next must not look like part of these
_STRUCTURES = {
    *("f", "rad", "d", "nary", "func", "sSup", "sSub", "sSubSup", "sPre", "limLow", "limUpp"),
    *("acc", "bar", "eqArr", "mr", "phant"),
}
_STRIKES = "borderBoxPr/*[starts-with(name(), 'strike')][not(@val=0 or @val='off' or @val='false')]"
_EDGE = "\ufdd2"  # a noncharacter that marks the ends of an equation until `spaced` is called


def office_math(equation: Element, text_of: Callable[[Element], str]) -> Run:
    """Return an `oMath` element as a run. `text_of` gives the live text of one of its runs."""

    def inside(element: Element | None) -> str:
        return "" if element is None else _sequence((e.tag, one(e)) for e in element)

    def one(element: Element) -> str:
        tag = element.tag
        if tag == "r":
            return text_of(element)
        is_struck = tag == "borderBox" and element.xpath(_STRIKES)
        if is_struck or tag.endswith("Pr") or tag in ("del", "moveFrom"):
            return ""
        parts = [(child.tag, inside(child)) for child in element] if tag in _STRUCTURES else []
        if not parts:
            return inside(element)
        settings = {e.tag: e.get("val", "") for e in element.iterfind(f"{tag}Pr/*")}
        is_empty = not any(text for _, text in parts)
        if is_empty or (tag == "phant" and settings.get("show") in ("0", "off", "false")):
            return ""
        return _structure(tag, parts, settings)

    return _finished(inside(equation))


def _structure(tag: str, parts: list[tuple[str, str]], settings: dict[str, str]) -> str:
    named, items = dict(parts), [text for name, text in parts if name == "e"]
    base, below, above = (named.get(name, "") for name in ("e", "sub", "sup"))
    match tag:
        case "f" if settings.get("type") == "noBar":
            return f"{named.get('num', '')}; {named.get('den', '')}"
        case "f":
            return _fraction(named.get("num", ""), named.get("den", ""))
        case "rad":
            return _root(base, named.get("deg", ""))
        case "d":
            inner = settings.get("sepChr", "|").join(items)
            return f"{settings.get('begChr', '(')}{inner}{settings.get('endChr', ')')}"
        case "nary":
            return f"{_scripts(settings.get('chr', '∫'), below, above)} {base}"
        case "func":
            return named.get("fName", "") + (base if _BRACKETED.fullmatch(base) else f"({base})")
        case "sPre":
            return _scripts("", below, above) + base
        case "limLow":
            return _scripts(base, named.get("lim", ""), "")
        case "limUpp":
            return _scripts(base, "", named.get("lim", ""))
        case "acc" | "bar":
            return _grouped(base) + settings.get("chr", "\u0302" if tag == "acc" else "\u0305")
        case "eqArr":
            return "; ".join(items).replace("&", " ")
        case "mr":
            return f"[{', '.join(items)}]"
    return _scripts(base, below, above)


def mathml(equation: Element) -> Run:
    """Return a `math` element as a run."""

    def one(element: Element) -> str:
        tag = element.tag
        if (
            tag.startswith("annotation")
            or tag == "mphantom"
            or "strike" in element.get("notation", "")
        ):
            return ""
        if not len(element):
            text = " " if tag == "mspace" else element.text or ""
            is_word = tag in ("mi", "mtext") and len(text.strip()) > 1
            return f" {text} " if is_word else text
        parts = [one(child) for child in element]
        first, second, third = [*map(str.strip, parts), "", ""][:3]
        match tag:
            case "mfrac":
                return _fraction(first, second)
            case "mroot":
                return _root(first, second)
            case "mover" if element.get("accent") == "true":
                return _grouped(first) + second
            case "msup" | "mover":
                return _scripts(first, "", second)
            case "msub" | "munder" | "msubsup" | "munderover":
                return _scripts(first, second, third) + " " * tag.startswith("munder")
            case "mtable" | "mtr":
                return ("; " if tag == "mtable" else ", ").join(parts)
            case "mfenced":
                return f"{element.get('open', '(')}{', '.join(parts)}{element.get('close', ')')}"
        text = _sequence(zip((child.tag for child in element), parts, strict=True))
        return _root(text, "") if tag == "msqrt" else text

    return _finished(one(equation))


def _sequence(items: Iterable[tuple[str, str]]) -> str:
    """Join (tag, text) pairs. A fraction beside a factor gets brackets, and 1½ is "1 1/2"."""
    filled = [(tag, text) for tag, text in items if text]
    texts = ["", *(text for _, text in filled), ""]
    for at, (tag, text) in enumerate(filled, 1):
        before, after = texts[at - 1][-1:], texts[at + 1][:1]
        touches = bool(after) and (after == "(" or after not in _OPERATORS)
        if tag in ("f", "mfrac") and before.isdigit() and re.fullmatch(r"\d+/\d+", text):
            texts[at] = f" {text}" + " " * touches
        elif tag in ("f", "mfrac") and (touches or (before and before not in _OPERATORS)):
            texts[at] = f"({text})"
        elif (tag in _COMPOUND or "^" in text) and after.isalnum():
            texts[at] = f"{text} "
    return "".join(texts)


def _grouped(text: str) -> str:
    text = _plain(text).strip()
    return text if not text or _SINGLE.fullmatch(text) else f"({text})"


def _fraction(above: str, below: str) -> str:
    return f"{_grouped(above)}/{_grouped(below)}"


def _root(base: str, degree: str) -> str:
    return f"{_ROOTS[degree]}({base})" if degree in _ROOTS else f"({base})^(1/{_grouped(degree)})"


def _scripts(base: str, below: str, above: str) -> str:
    # Authors often put the script on the last letter or bracket alone, or on a whole unit.
    base, below, above = (_plain(text).strip() for text in (base, below, above))
    text = _grouped(base) if re.search(r"[+\-−/]", base[1:]) else base
    if below:
        text += f"_{below}" if below.isalnum() else f"_({below})"
    if re.fullmatch(r"[+\-−]?\d+", above):
        return text + raised(above, after_digit=True)
    return text + (above if above in ("", "°", "′", "'") else f"^{_grouped(above)}")


def _plain(text: str) -> str:
    text = _MATH_LETTERS.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    return re.sub("[\u2061-\u2064〖〗]", "", text)  # operators and brackets that are not shown


def _finished(text: str) -> Run:
    """Return the equation as a run, with spaces around its relations."""
    text = " ".join(_RELATION.sub(r" \1 ", _plain(text)).split())
    return Run(f"{_EDGE}{text}{_EDGE}" if text else "")


def spaced(text: str) -> str:
    """Part each equation from any word, number or other equation that it touches."""
    text = text.replace(_EDGE * 2, "; ")
    return re.sub(rf"(?<=\w){_EDGE}(?=\w)", " ", text).replace(_EDGE, "")
