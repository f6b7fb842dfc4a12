"""Find what is printed over the text of a PDF page: strikes, watermarks, and doubled words."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from statistics import median

from sqa_prompts.documents.cues import pattern, voiding_stamp
from sqa_prompts.documents.formats.pdf.sheet import Frame, Rect, Row, Sheet, Word, overlaps

_LOW, _HIGH = 0.13, 0.55  # the heights above the baseline, in ems, at which a line strikes
_OVERHANG = 2.5  # ems by which a strike may be longer than its words
_FAINT, _VERY_FAINT = 0.56, 0.27  # contrasts
_MAX_WORDS = 12  # of a watermark that only its paleness gives away
_MAX_SLASHES = 12  # a page with more has a figure
_DASHES = re.compile(r"[-–—−]{2,}")
_BLANK = re.compile(r"_{2,}|[.…]{4,}")
_CROSSED = "a line runs through some words, which may be struck out"

_Letters = Callable[[Word], Iterable[tuple[Word, Rect]]]


# Strikes.


def mark_struck(
    sheet: Sheet, strokes: list[Rect], letters: _Letters = lambda word: [(word, word.shown())]
) -> None:
    """Mark the words and letters that the sheet's lines and annotations strike through.

    `strokes` are the bounds of lines that were drawn by hand, and may be a little crooked.
    """
    spans: dict[Word, list[tuple[float, float]]] = defaultdict(list)
    for frame in {word.frame for word in sheet.words if word.frame.direction % 90 == 0}:
        words = sorted((word for word in sheet.words if word.frame is frame), key=_base)
        for line, crossed in _strikes(sheet, frame, words, strokes):
            for word in crossed:
                spans[word].append((line.left, line.right))
    if not spans:
        return
    marked = []
    for word in sheet.words:
        slack = 0.2 * min(word.size, word.right - word.left)
        own = spans.get(word, ())
        word.struck |= any(a - slack < word.left and word.right < b + slack for a, b in own)
        if word.struck or not own:
            marked.append(word)
            continue
        for letter, _ in letters(word):
            letter.struck = any(a < (letter.left + letter.right) / 2 < b for a, b in own)
            marked.append(letter)
    sheet.words = marked


def _base(word: Word) -> float:
    return word.base


def _strikes(
    sheet: Sheet, frame: Frame, words: list[Word], strokes: list[Rect]
) -> Iterator[tuple[Rect, list[Word]]]:
    """Yield each strike with the words that it touches. The words are sorted by baseline."""
    sizes = [word.size for word in words]
    smallest, largest = min(sizes), max(sizes)

    def crossed(line: Rect, low: float = _LOW, high: float = _HIGH) -> list[Word]:
        y = line.middle[1]
        start = bisect_left(words, y + low * smallest, key=_base)
        return [
            word
            for word in words[start : bisect_right(words, y + high * largest, key=_base)]
            if low < (word.base - y) / word.size < high
            and min(word.right, line.right) - max(word.left, line.left) > 0.1 * word.size
        ]

    for area in (frame.forth.rect(*shown) for shown in sheet.strikes):
        inside = (w for w in words if area.top < w.base - 0.3 * w.size < area.bottom)
        yield area, [word for word in inside if word.left < area.right and word.right > area.left]
    for line in (frame.forth.rect(*shown) for shown in strokes):
        if (found := crossed(line, 0.1, 0.65)) and line.height < min(
            0.7 * found[0].size, line.width
        ):
            yield line, found
    for dashes in (word for word in words if _DASHES.fullmatch(word.text)):  # as on a typewriter
        y = dashes.base - 0.3 * dashes.size
        line = Rect(dashes.left + 0.1 * dashes.size, y, dashes.right - 0.1 * dashes.size, y)
        if len(found := crossed(line)) > 1:
            yield line, found
    rules = frame.rects(sheet.rules)
    walls = [rule for rule in rules if rule.height > max(rule.width, 4)][:1000]
    white = frame.rects(sheet.white_rules)
    for line, is_white in [*zip(_joined(rules), repeat(False)), *zip(_joined(white), repeat(True))]:
        found = [word for word in crossed(line) if not word.style.typed]
        if not (found := [word for word in found if not is_white or min(word.style.colour) > 230]):
            continue
        size, y = found[0].size, line.middle[1]
        joints = [w.left for w in walls if w.top - 1.5 < y < w.bottom + 1.5]
        if any(abs(x - end) < 2.5 for x in joints for end in (line.left, line.right)):
            continue  # the side of a frame or a cell
        before = min(word.left for word in found) - line.left
        after = line.right - max(word.right for word in found)
        covered = sum(word.right - word.left for word in found) / line.width
        if max(before, after) < _OVERHANG * size or covered > 0.5:
            yield line, found
        elif len(found) > 2 and any(len(word.text) > 2 for word in found):
            sheet.doubts.append(_CROSSED)


def _joined(rules: list[Rect]) -> list[Rect]:
    """Return the horizontal lines, with the dots or dashes of a broken one joined."""
    lines: list[Rect] = []
    flat = (rule for rule in rules if rule.width > 0.9 * rule.height)
    for rule in sorted(flat, key=lambda rule: (round(rule.top + rule.bottom), rule.left)):
        last = lines[-1] if lines else None
        if (
            last
            and abs(last.top - rule.top) < 0.3
            and -1 < rule.left - last.right < 2.4
            and rule.width < 7
        ):
            lines[-1] = last._replace(right=rule.right)
        else:
            lines.append(rule)
    return [line for line in lines if line.width > 2]


def doubt_crossed_out(sheet: Sheet, slashes: Sequence[tuple[tuple[float, float], ...]]) -> None:
    """Name the page if a long slanted line runs through several lines of its text."""
    for (x0, y0), (x1, y1) in slashes if len(slashes) <= _MAX_SLASHES else ():
        hit = set()
        for word in sheet.words:
            area = word.shown(0.6, 0)
            left, right = max(area.left, min(x0, x1)), min(area.right, max(x0, x1))
            top, bottom = sorted(y0 + (x - x0) * (y1 - y0) / (x1 - x0) for x in (left, right))
            if left < right and top < area.bottom and bottom > area.top:
                hit.add(word)
        if len(hit) > 3:
            sheet.doubts.append(_CROSSED)


# Words over words.


def drop_overprint(sheet: Sheet) -> None:
    """Drop watermarks and stamps, words printed twice for boldness, and blanks that are filled."""
    pairs = [(a, b) for a, b in overlaps(sheet.words) if a.aside == b.aside]
    dropped = set()
    for a, b in pairs:
        near = max(abs(a.left - b.left), abs(a.base - b.base)) < 0.16 * a.size
        if near and a.text == b.text and abs(a.size - b.size) < 0.1 * a.size:
            dropped.add(min(a, b, key=lambda word: (round(word.contrast, 1), -word.start)))
        else:
            dropped.update(w for w in (a, b) if _BLANK.fullmatch(w.text))
    covering = defaultdict(list)
    for a, b in pairs:
        if a not in dropped and b not in dropped:
            covering[a].append(b)
            covering[b].append(a)
    words = [word for word in sheet.words if word not in dropped]
    stamps = defaultdict(list)  # the lines and copies of each
    for run in _watermarks(words, covering, sheet.area):
        dropped.update(run)
        stamps[_look(run[0])].append(_run_text(run))
    for texts in stamps.values():
        sheet.doubts += voiding_stamp(" ".join(dict.fromkeys(texts)))
    sheet.words = [word for word in words if word not in dropped]


def _look(word: Word) -> tuple[object, ...]:
    return word.style, round(word.size), round(word.contrast, 1)


def _watermarks(words: list[Word], covering: dict[Word, list[Word]], page: Rect) -> Iterator[Row]:
    """Yield the runs of words that are watermarks or stamps."""
    odd = [
        word
        for word in words
        if word.contrast < _FAINT
        or word.frame.direction % 90
        or (word.style.artifact and 0.1 < word.base / word.frame.height < 0.9)
    ]
    if not (bands := {word.base // 8 + n for word in (*odd, *covering) for n in (-1, 0, 1)}):
        return
    letters: Counter[object] = Counter()
    for word in words if covering else ():
        letters[_look(word)] += len(word.text)
    solid = [
        word.size for word in words if word.contrast >= _FAINT and word.frame.direction % 90 == 0
    ]
    body = median(solid) if solid else None
    bases = {round(word.base) for word in words if word.contrast >= _FAINT}
    copies = defaultdict(list)
    for run in _free_runs([word for word in words if word.base // 8 in bands], covering):
        copies[_look(run[0]), _run_text(run)].append(run)
    # Only one line of a rule has its modal verb.
    in_rules = {look for look, text in copies if pattern("modals").search(text)}
    for (look, text), runs in copies.items():
        first, is_rule = runs[0][0], look in in_rules
        is_faint = body is not None and (first.contrast < _FAINT or first.style.artifact)
        places = [run[0].shown().middle for run in runs]
        spread = max(y for _, y in places) - min(y for _, y in places) > 0.3 * page.height
        is_tiled = len(runs) > 2 and len(text) > 4 and spread
        is_huge = first.size > max(2.5 * (body or 12), 28) and not is_rule
        if first.frame.direction % 90:
            # Slanted column headings are dark, small and all different.
            is_large = first.size > 1.5 * (body or 12) and not is_rule
            is_mark = first.contrast < _FAINT or is_large or is_tiled
        else:
            under = [
                other
                for word in (word for run in runs for word in run)
                for other in covering.get(word, ())
                if not other.style.typed and first.contrast <= other.contrast + 0.3
                if first.contrast < other.contrast - 0.3 or letters[_look(other)] > letters[look]
            ]
            is_over = len(under) > (not is_faint) and sum(map(str.isalpha, text)) > 3
            # Grey values in a table are on the lines of its other text. A watermark ignores them.
            in_line = sum(round(run[0].base) in bases for run in runs) > 0.7 * len(runs)
            is_short = len(text.split()) <= _MAX_WORDS and not (is_rule or in_line)
            is_pale = first.contrast < _VERY_FAINT and is_short
            is_central = 0.2 < places[0][1] / page.height < 0.85
            is_tiled = is_tiled and (len(text.split()) > 1 or text.isupper()) and is_short
            is_mark = is_over or (is_faint and (is_pale or is_tiled or (is_huge and is_central)))
        if is_mark:
            yield from runs


def _run_text(run: Row) -> str:
    return "".join(word.text if word.glued else f" {word.text}" for word in run).strip()


def _free_runs(words: list[Word], covering: dict[Word, list[Word]]) -> Iterator[Row]:
    """Yield the runs of one style and line, except those that continue a line of another style."""
    run: Row = []
    attached = False
    for word in words:
        last = run[-1] if run else None
        follows = (
            last is not None
            and last.frame is word.frame
            and abs(word.base - last.base) < 0.5 * min(word.size, last.size)
            and -0.5 < (word.left - last.right) / max(word.size, last.size) < 1.2
            and word not in covering.get(last, ())
        )
        if last and not (follows and _look(word) == _look(last)):
            if not (attached or follows or last.style.typed or last.recognised):
                yield run
            run, attached = [], follows
        run.append(word)
    if run and not (attached or run[0].style.typed or run[0].recognised):
        yield run


def _faint_runs(words: list[Word]) -> list[Row]:
    """Return the faint runs that are on no line of other text, as a grey value in a table is."""
    faint = [word for word in words if word.contrast < _FAINT]
    bases = {round(word.base) for word in words if word.contrast >= _FAINT} if faint else set()
    return [run for run in _free_runs(faint, {}) if bases and round(run[0].base) not in bases]


def drop_recurring_watermarks(sheets: list[Sheet]) -> None:
    """Drop faint words that most pages have in the same place, among text that is not faint."""

    def key(word: Word) -> tuple[object, ...]:
        return word.text, round(word.left), round(word.base), _look(word)

    faint = [_faint_runs(sheet.words) for sheet in sheets]
    seen = Counter((_run_text(run), key(run[0])) for runs in faint for run in runs)
    for sheet, runs in zip(sheets, faint, strict=True):
        dropped = {
            word
            for run in runs
            if seen[_run_text(run), key(run[0])] >= max(2, 0.7 * len(sheets))
            if 0.12 < run[0].shown().middle[1] / sheet.area.height < 0.88
            if not (pattern("modals").search(_run_text(run)) or voiding_stamp(_run_text(run)))
            for word in run
        }
        sheet.words = [word for word in sheet.words if word not in dropped]
