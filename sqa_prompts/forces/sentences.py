"""Split a text into sentences and list items, and give each its forces.

`read_sentences` is the entry point. It cuts the text into blocks (paragraphs, headings and list
items) and each block into sentences. A list item inherits the force of its lead-in.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from sqa_prompts.forces.clauses import Parse
from sqa_prompts.forces.force import OF_OMISSION, Force, Modal, Sentence
from sqa_prompts.forces.language import Language
from sqa_prompts.forces.lexicon import Lexicon, language_for, meanings_for
from sqa_prompts.forces.modals import read_modals
from sqa_prompts.forces.phrases import fold

# Blocks: wrapped lines, list markers and clause numbers.
WRAPPED = 45  # characters; a shorter line was ended on purpose, and not wrapped
WRAPPED_ITEM = 62  # the same, for a list item whose next line is not indented
_OPENERS = ("stop", "negation", "negative_subject")
FIRST_COUNTERS = ("1", "a", "A", "i", "I")

_COUNTER = r"(?:\*?\d{1,3}[a-z]?\*?|[a-zA-Z]|[a-z]{2}(?=\))|[ivx]{2,5}|[IVX]{2,5})"
_NUMBER = r"(?:[A-Z]\.?|[A-Z]{2}\.)?\d{1,4}(?:[.-]\d{1,4}){1,7}(?:\.?[a-z])?\.?"
_SECTION = r"§ ?\d{1,4}(?:[.-]\d{1,4})?[a-z]?\.?(?=\s+[A-ZÆØÅÄÖÜ(])"
_CODE = r"\[[A-Z]{1,8}-?\d{1,5}(?:\.\d{1,3})?\]|[A-Z]{1,8}-\d{1,5}(?:\.\d{1,3})?:"
_LEAD = re.compile(
    r"(?P<indent>[ \t\xa0>]*)(?P<heading>#{1,6}[ \t]+)?"
    r"(?P<bullet>o\s{2,}|[-*+–—]\s+|[•·▪◦●‣\uf0b7]\s*)?(?:\[[ xX]\]\s+)?"
)
_LABEL = re.compile(
    rf"[*_]{{0,2}}((?:\d{{1,4}}(?:\.\d{{1,4}}){{0,5}})?(?:\({_COUNTER}(?:\.\d{{1,2}})?\)){{1,5}}|{_COUNTER}[.)]|(?P<number>{_NUMBER})"
    rf"|{_SECTION}|{_CODE}|(?P<bare>\d{{1,3}}))[*_]{{0,2}}(?:\s+|$)"
)
_LINE = re.compile(r"[^\n\r\f\u2028]*(?:\r\n|[\n\r\f\u2028]|$)")
_RULE = re.compile(r"[-=_*~`|:+> \t]*")

# Sentence boundaries.
LONGEST = 3_000  # characters; a longer sentence is read in pieces
_END = re.compile(r"[.!?][\"'”“»«’)\]*_]{0,4}\s+(?=\S)")
_LAST_WORD = re.compile(r"[^\s(\[\"„“«*_/]*$")
_NEXT_WORD = re.compile(r"[(\[\"'„“«»‘*_`]{0,4}([^\W_]{1,30}|§)")
_INITIAL = re.compile(r"[^\W\d]\.")
_INITIALS = re.compile(r"([^\W\d]\.)+[^\W\d]")
_ITEM = re.compile(r"\(?(\d{1,2}|[b-z])[.)]\s")
_SPLITTING_NUMBER = re.compile(r"(\d{1,4}(?:\.\d{1,4}){1,7}\.?|\(\d{1,3}\))\s+(?=[A-ZÆØÅÄÖÜ])")

# Before an instruction, a cross means "do not" on a poster and "selected" on a form.
_CROSSES = tuple("✗✘✕✖❌🚫⛔")

# Lists.
DEEPEST = 8  # levels of nested lists
_INLINE = re.compile(r"(?<=[\s:;,])(?:\(?(?:[a-z]|[ivx]{2,4}|\d{1,2})\)|\d{1,2}\.|•)\s+")
_FIRST = (*FIRST_COUNTERS, "•")

_Style = tuple[str, int]  # the shape of a marker, such as "(a)", and a bullet's indentation


def read_sentences(
    text: str, lexicon: Lexicon | None = None, language: str | None = None
) -> list[Sentence]:
    """Return the sentences and list items. Without `language`, it is recognised for each."""
    return [sentence for sentence, _ in parsed_sentences(text, lexicon or Lexicon.load(), language)]


def read_forces(
    text: str, *, lexicon: Lexicon | None = None, language: str | None = None
) -> list[Force]:
    """Return the forces of `text` in reading order. The force of a list counts once."""
    sentences = read_sentences(text, lexicon, language)
    return [modal.force for sentence in sentences for modal in sentence.modals]


def parsed_sentences(
    text: str, lexicon: Lexicon, language: str | None
) -> Iterable[tuple[Sentence, Parse]]:
    """Return each sentence together with its parse."""
    return (_parse_cached if len(text) <= LONGEST else _parse)(text, lexicon, language)


@lru_cache(maxsize=512)  # a passage is read for its provisions, and again to check an answer
def _parse_cached(
    text: str, lexicon: Lexicon, language: str | None
) -> tuple[tuple[Sentence, Parse], ...]:
    return tuple(_parse(text, lexicon, language))


def _parse(text: str, lexicon: Lexicon, language: str | None) -> Iterator[tuple[Sentence, Parse]]:
    def language_of(part: str, whole: str, usual: Language) -> Language:
        if language or len(part) == len(whole):
            return usual
        return language_for(lexicon, lexicon.language_of(part, usual.code))

    of_text = language_for(lexicon, language or lexicon.language_of(text))
    blocks, lists = _read_blocks(text, of_text), ListTracker()
    last: Sentence | None = None
    for index, block in enumerate(blocks):
        paragraph = text[block.start : block.end]
        above = lists.lead_in_of(block, paragraph)
        of_block = language_of(paragraph, text, of_text)
        for start, end, number in _split(paragraph, of_block):
            words = paragraph[start:end]
            parse = Parse(words, language_of(words, paragraph, of_block))
            modals = read_modals(parse, meanings_for(lexicon, parse.language))
            if words.startswith(_CROSSES):
                modals = tuple(m for m in modals if not (m.imperative and m.force == "obligation"))
            following = blocks[index + 1 : index + 2]
            if not modals and len(parse.words) <= 3 and any(each.is_item for each in following):
                # "Don't" above a list forbids its items, as "Don't:" does.
                with_colon = Parse(f"{words}:", parse.language)
                modals = read_modals(with_colon, meanings_for(lexicon, parse.language))
            if end == len(paragraph) and parse.language.word_order == "verb_last":
                modals = _completed(parse, modals, text, blocks[index + 1 : index + 30], lexicon)
            sentence = Sentence(
                words,
                block.start + start,
                block.start + end,
                number if start else block.label,
                parse.language.code,
                modals,
                above[0] if above else None,
            )
            if above and not start:
                sentence = _inherit(sentence, parse, *above)
            elif last and not modals and words.endswith(":") and parse.cue("points_back"):
                # "Any of several methods may be used. These include:"
                sentence = replace(sentence, inherited=next(reversed(last.forces), None))
            last = sentence
            lists.note(sentence, parse)
            yield sentence, parse


# Blocks.


@dataclass
class Block:
    """A paragraph, heading or list item. The offsets leave out its marker."""

    start: int
    end: int
    label: str | None = None
    bullet: str = ""
    indent: int = 0
    heading: bool = False

    @property
    def is_item(self) -> bool:
        return bool(self.label or self.bullet)


def _read_blocks(text: str, language: Language) -> list[Block]:
    """Return the blocks of a text, with wrapped lines joined."""
    blocks: list[Block] = []
    previous = ""  # the line above, or "" after an empty one
    for found in _LINE.finditer(text):
        line = found[0].rstrip()
        if _RULE.fullmatch(line):
            previous = ""
            continue
        last = blocks[-1] if blocks else None
        block = _block(line, found.start(), last, text, language)
        if last and last.start == last.end and not block.label:  # a marker on a line of its own
            last.start, last.end = block.start, block.end
        elif last and previous and _continues(previous, line, block, last, language):
            last.end = block.end
        else:
            blocks.append(block)
        previous = line
    if blocks and blocks[-1].start == blocks[-1].end and (label := blocks[-1].label):
        # With nothing after it, "12." is an answer and not a list marker.
        blocks[-1] = Block(
            text.rindex(label[0], 0, blocks[-1].end - len(label) + 1), blocks[-1].end
        )
    return [block for block in blocks if block.start < block.end]


def _block(line: str, start: int, last: Block | None, text: str, language: Language) -> Block:
    lead = _LEAD.match(line)
    assert lead
    label = _LABEL.match(line, lead.end())
    if label and not _is_label(label, line[label.end() : label.end() + 30], last, text, language):
        label = None
    return Block(
        start + (label or lead).end(),
        start + len(line),
        label[1] if label else None,
        (lead["bullet"] or "").strip(),
        len(lead["indent"].expandtabs(4)),
        bool(lead["heading"]),
    )


def _is_label(
    label: re.Match[str], rest: str, last: Block | None, text: str, language: Language
) -> bool:
    """Return whether a match is a clause number, unlike "2.5 mm", "1. Mai" or "E. coli"."""
    word = rest.split(" ")[0]
    if label["bare"]:  # "67 No operator shall", but not "3 Personen müssen"
        return word.istitle() and any(word.lower() in language[each] for each in _OPENERS)
    if label["number"]:
        if not word[:1].islower() and word[:1] not in ("%", "°"):
            return True
        stem, _, counter = label[1].rstrip(".").rpartition(".")
        is_first = counter == "1" and last is not None and text[last.end - 1] == ":"
        return (
            "." in stem
            or is_first
            or bool(stem and last and (last.label or "").startswith(f"{stem}."))
        )
    if label[1].endswith("."):
        if word.lower().strip(",.") in language["month"] and language.word_order != "subject_first":
            return False
        is_initial = label[1][0].isalpha() and len(label[1]) == 2
        return not is_initial or not (
            word[1:2] == "." or (label[1].isupper() and word.islower() and not last)
        )
    return True


def _continues(previous: str, line: str, block: Block, last: Block, language: Language) -> bool:
    """Return whether `line` continues the block `last`, whose latest line is `previous`."""
    if block.bullet or block.heading or last.heading or line.lstrip().startswith("|"):
        return False
    previous = previous.strip().rstrip("*_") or previous
    word = previous.rsplit(None, 1)[-1]
    is_link = word in language["coordinator"]
    is_cut = word in language["stop"] and not is_link
    if block.label:
        # A reference at the start of a wrapped line: "... as in clause\n7.3. The ..."
        is_wrapped = len(previous) >= WRAPPED and previous[-1].isalpha() and not is_link
        is_first = block.label.strip("().") in FIRST_COUNTERS
        is_like = last.label is not None and _shape(last.label) == _shape(block.label)
        is_number = block.label[-1].isdigit() and not is_cut and last.label is not None
        return is_wrapped and not (is_first or is_like or is_number)
    if previous.endswith(":"):
        return False
    if line[block.start - block.end].islower():
        return not previous.endswith(";") or len(previous) >= WRAPPED
    if previous[-1] in ".;!?":
        is_short_form = len(word) <= 6 and not word.islower()
        return not last.is_item or block.indent > last.indent or is_short_form
    if is_cut or is_link or previous[-1] in ",-":
        return True
    is_flush = last.is_item and block.indent <= last.indent
    return (
        len(previous) + len(line.split()[0]) >= (WRAPPED_ITEM if is_flush else WRAPPED)
        and not previous.isupper()
    )


def _shape(label: str) -> tuple[bool, str]:
    return label.strip("(")[0].isdigit(), re.sub(r"\w", "", label)


# Sentence boundaries.


def _split(text: str, language: Language) -> Iterator[tuple[int, int, str | None]]:
    """Yield the start, the end and the clause number of each sentence in a block."""
    start, label = 0, None
    for stop in _END.finditer(text):
        if stop.start() >= start and _ends(text, start, stop, language):
            yield from _pieces(text, start, stop.start() + len(stop[0].rstrip()), label)
            number = _SPLITTING_NUMBER.match(text, stop.end())
            start, label = (number.end(), number[1]) if number else (stop.end(), None)
    yield from _pieces(text, start, len(text), label)


def _ends(text: str, start: int, stop: re.Match[str], language: Language) -> bool:
    """Return whether the punctuation at `stop` ends the sentence that begins at `start`."""
    following = _NEXT_WORD.match(text, stop.end())
    if following and following[1].islower():
        return False
    sentence = text[max(start, stop.start() - LONGEST) : stop.start()]
    item = _ITEM.match(text, stop.end())
    if item and _is_counted(item[1], sentence):
        return False
    last = _LAST_WORD.search(sentence[-24:])
    if stop[0][0] != "." or not last:
        return True
    word, next_word = fold(last[0]).rstrip("\\"), fold(following[1]) if following else ""
    before = fold("".join(sentence[-40:].removesuffix(last[0]).split()[-1:]))
    is_counter = not before or before[-1] in ":;"
    opens = next_word in language["stop"] or next_word in language["modal"]
    if word.isdigit() and len(word) <= 2:
        is_day = language.word_order != "subject_first" and next_word in language["month"]
        is_ordinal = language.word_order == "verb_last" and before in language["stop"]
        return not (is_counter or is_day or is_ordinal or _is_counted(word, sentence))
    if word in language["abbreviation"]:
        return False
    if len(word) == 1 and word.isalpha():
        # "Annex A." and "point h." end a sentence; "J. Smith", "z. B." and "shall: a." do not.
        if is_counter or _INITIAL.match(text, stop.end()) or _INITIAL.fullmatch(before):
            return False
        return opens or last[0].islower() or before in language["lettered"]
    if last[0].islower() and word in language["stop"] and next_word.isalpha():
        return opens or not before[-1:].isdigit()  # "sign in. Guests", but "a 3 in. Allen key"
    return opens or not (word in language["final_abbreviation"] or _INITIALS.fullmatch(word))


def _is_counted(counter: str, sentence: str) -> bool:
    """Return whether a counter continues a list inside the sentence: ": 1. Stop. 2. Report"."""
    before = str(int(counter) - 1) if counter.isdecimal() else chr(ord(counter[0]) - 1)
    listed = sentence.partition(":")[2]
    return any(f"{left}{before}{right} " in listed for left in " (" for right in ".)")


def _pieces(
    text: str, start: int, end: int, label: str | None
) -> Iterator[tuple[int, int, str | None]]:
    """Yield a sentence in pieces of at most `LONGEST` characters."""
    while end - start > LONGEST:
        cuts = (text.rfind(mark, start + LONGEST // 2, start + LONGEST) for mark in ";\n, ")
        cut = next((at + 1 for at in cuts if at > 0), start + LONGEST)
        yield start, cut, label
        start, label = cut, None
    if start < end:
        yield start, end, label


# Lists.


@dataclass
class _Level:
    lead_in: tuple[Sentence, Parse]
    style: _Style
    counter: str  # of its latest item


class ListTracker:
    """Follows a text block by block, and tracks the lists that are open."""

    def __init__(self) -> None:
        self._open: list[_Level] = []
        self._last: tuple[Sentence, Parse] | None = None
        self._last_style: _Style = ("", 0)

    def note(self, sentence: Sentence, parse: Parse) -> None:
        self._last = sentence, parse

    def lead_in_of(self, block: Block, text: str) -> tuple[Sentence, Parse] | None:
        """Return the lead-in of `block` if it is a list item, and update the open lists."""
        label = (block.label or "")[max((block.label or "").rfind("("), 0) :]
        counter = label.strip("().*")
        style = (
            self._style(label, counter)
            if label
            else (block.bullet, block.indent * bool(block.bullet))
        )
        previous, self._last_style = self._last_style, style
        if block.heading or self._last is None:
            self._open.clear()
            return None
        last = self._last[0].text.rstrip("*_")
        known = [at for at, level in enumerate(self._open) if level.style == style]
        restarts = last.endswith(":") and style != previous and counter in _FIRST
        if known and not restarts:
            del self._open[known[-1] + 1 :]
            # A line with no marker is one more item only while the sentence is unfinished.
            if style[0] or not last.endswith(".") or text[:1].islower():
                self._open[-1].counter = counter
                return self._open[-1].lead_in
        elif not (style[0] and style == previous) and self._leads(last, style[0], text):
            if len(self._open) < DEEPEST:
                self._open.append(_Level(self._last, style, counter))
            return self._open[-1].lead_in
        elif style[0] and self._open and counter in (*_FIRST, "") and previous[0]:
            return None  # a list within an item, which does not complete it
        self._open.clear()
        return None

    def _leads(self, last: str, marker: str, text: str) -> bool:
        if last.endswith((":", "—")):
            return True
        if not marker or "§" in marker or re.search(r"1[.-]1", marker):
            return False
        assert self._last
        parse = self._last[1]
        if text[:1].islower() or parse.cue("points_ahead"):
            return True
        is_heading = not self._last[0].modals and parse.language.finite.isdisjoint(parse.words)
        return not (is_heading or last.endswith((".", "!", "?", ";")))

    def _style(self, label: str, counter: str) -> _Style:
        if re.fullmatch("[ivx]+|[IVX]+", counter):
            # "(i)" after "(h)" is a letter.
            before = chr(ord(counter[0]) - 1)
            if len(counter) > 1 or all(level.counter != before for level in self._open):
                return label.replace(counter, "i" if counter.islower() else "I"), 0
        shape = re.sub(r"\d+[a-z]?", "1", label)
        return re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", shape)), 0


def inline_items(text: str, start: int) -> tuple[int, list[str]]:
    """Return the start and the items of a list inside a sentence: "shall: a) stop; b) go"."""
    marks = list(_INLINE.finditer(text, start))
    if len(marks) > 1 and marks[0][0].strip("(). \t\r\n") in _FIRST:
        ends = [mark.start() for mark in marks[1:]] + [len(text)]
        return marks[0].start(), [text[m.end() : end] for m, end in zip(marks, ends, strict=True)]
    colon = text.find(": ", start)
    if colon >= 0:
        items = text[colon + 1 :].split(";" if ";" in text[colon:] else ", ")
        if len(items) > 1:
            return colon, items
    return len(text), []


def _inherit(item: Sentence, parse: Parse, lead_in: Sentence, above: Parse) -> Sentence:
    """Return a list item with the force of its lead-in, unless it has a force of its own."""
    modal = leading_modal(lead_in)
    force = modal.force if modal and not (modal.subordinate and lead_in.inherited) else None
    force = force or lead_in.inherited
    if force is None or listed_circumstance(above):
        return item
    # Under "shall not:", "remove the guard" is not an order; under "shall:", "not smoke" forbids.
    is_denied = bool(parse.negations[:1] == [0] or 0 in parse.cue("refraining"))
    is_denied = is_denied and force in ("obligation", "recommendation")
    own = tuple(
        m
        for m in item.modals
        if not m.imperative or (m.force == "prohibition" and not (is_denied and m.start == 0))
    )
    if any(not modal.subordinate for modal in own):
        return replace(item, modals=own)
    # What is left only describes the item: "tools that may spark".
    return replace(item, modals=(), inherited=OF_OMISSION[force] if is_denied else force)


def leading_modal(lead_in: Sentence) -> Modal | None:
    """Return the modal that a list completes, which is the last one in a main clause."""
    main = [modal for modal in lead_in.modals if not modal.subordinate]
    return next(reversed(main or lead_in.modals), None)


def listed_circumstance(lead_in: Parse) -> str | None:
    """Return "condition" or "exception" if the list after a lead-in holds those."""
    last = max(filter(lead_in.tokens.is_word, range(len(lead_in.words))), default=None)
    if last is None or (clause := lead_in.clauses[last]).kind not in ("condition", "exception"):
        return None
    # "shall stop if:" and "if any of the following apply:", but not "shall, where possible:".
    is_bare = lead_in.all_of((at for at in clause.places[1:] if at <= last), "stop", "pronoun")
    points_ahead = not lead_in.cue("points_ahead").isdisjoint(clause.places)
    return clause.kind if is_bare or points_ahead else None


def _completion(text: str, following: list[Block], has_modal: bool) -> str:
    """Return the words of the following list that complete its lead-in's sentence."""
    if not following or not following[0].is_item:
        return ""
    parts = []
    for block in following:
        part = text[block.start : min(block.end, block.start + LONGEST)]
        if not block.is_item and not part[:1].islower():
            break
        if block is not following[0] and block.label and block.label == following[0].label:
            break  # another list
        if not block.is_item or not has_modal:
            parts.append(part.split(". ")[0].rstrip(",;"))
        if part.endswith("."):
            break
    return " ".join(parts)[:LONGEST]


def _completed(
    parse: Parse, modals: tuple[Modal, ...], text: str, following: list[Block], lexicon: Lexicon
) -> tuple[Modal, ...]:
    """Read a German lead-in's modals again with its list, which may hold the verb or "nicht"."""
    own = parse.tokens.text.rstrip(":")
    rest = "" if own.endswith((".", ";", ",")) else _completion(text, following, bool(modals))
    if not rest:
        return modals
    whole = read_modals(
        Parse(f"{own} {rest}", parse.language), meanings_for(lexicon, parse.language)
    )
    return tuple(
        replace(
            modal,
            end=min(modal.end, len(own)),
            clause=(modal.clause[0], min(modal.clause[1], len(own))),
        )
        for modal in whole
        if modal.start < len(own)
    )
