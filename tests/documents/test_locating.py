"""Where on the page a passage's text is, from the lines that a reader reports."""

import random
import textwrap

import pytest

from sqa_prompts.documents import Box, formats, read_document, read_statements
from sqa_prompts.documents.citations import by_provision, cite_segments
from sqa_prompts.documents.document import Block, Content
from sqa_prompts.documents.segments import read_segments
from sqa_prompts.forces import Lexicon


def content_of(blocks, *pages, ocr=()):
    """A box's `top` is its line's number on the page, in hundredths."""
    lines = [
        (text, Box(page, 0.1, row / 100, 0.9, (row + 1) / 100))
        for page, texts in enumerate(pages, 1)
        for row, text in enumerate(texts)
    ]
    return Content(blocks, lines=lines, ocr=set(ocr))


@pytest.fixture
def printed(monkeypatch, tmp_path):
    def printed(*arguments, **options):
        content = content_of(*arguments, **options)
        monkeypatch.setattr(formats, "read_content", lambda path: content)
        return read_document(tmp_path / "rules.pdf")

    return printed


def rows(boxes):
    return [(box.page, round(box.top * 100)) for box in dict.fromkeys(boxes)]


def cited(document):
    segments = read_segments(document.passages, Lexicon.load())
    return [cite_segments(each, segments, document=document) for each in by_provision(segments)]


def test_each_sentence_has_its_own_lines(printed):
    lines = ["Gates shall be shut at the end", "of the day. Keys shall be", "handed back."]
    lines += ["Dogs may", "stay."]
    document = printed([Block("\n".join(lines), page=1)], ["Yard rules", *lines, "Page 1"])
    assert [rows(each.boxes) for each in cited(document)] == [
        [(1, 1), (1, 2)],
        [(1, 2), (1, 3)],
        [(1, 4), (1, 5)],
    ]


def test_a_rule_that_recurs_is_found_in_each_place(printed):
    rule = "Guards shall not be removed."
    blocks = [Block("1 Saws", "heading", 1), Block(rule, page=1), Block("2 Drills", "heading", 1)]
    blocks += [Block(rule, page=1), Block("3 Mills", "heading", 2), Block(rule, page=2)]
    document = printed(blocks, ["1 Saws", rule, "2 Drills", rule], ["Works", "3 Mills", rule])
    assert [rows(each.boxes) for each in cited(document)] == [[(1, 1)], [(1, 3)], [(2, 2)]]


def test_struck_lines_and_line_numbers_are_passed_over(printed):
    lines = [
        "7 Ropes shall be tested every twelve",
        "8 months by the maker or else",
        "9 six weeks.",
    ]
    document = printed([Block("Ropes shall be tested every six weeks.", page=1)], lines)
    assert rows(cited(document)[0].boxes) == [(1, 0), (1, 2)]


def test_a_word_that_is_broken_across_pages(printed):
    block = Block("Every ﬁtting shall be sent for inspec-\ftion.", page=1)
    pages = ["Every fitting shall be sent for inspec-", "Page 1"], ["Yard rules", "tion."]
    (citation,) = cited(printed([block], *pages))
    assert citation.quote == "Every fitting shall be sent for inspection."
    assert rows(citation.boxes) == [(1, 0), (2, 1)]


def test_a_repeated_lead_in_keeps_its_first_place(printed):
    items = [
        f"({n}) bring crate number {n} to the quay {'in good time ' * 8};" for n in range(1, 21)
    ]
    lines = ["The crew shall:", *items]
    last = printed([Block(line, page=1) for line in lines], lines).passages[-1]
    assert last.spans[0].repeated
    found = rows(last.boxes_in(0, len(last.text)))
    assert (found[0], found[-1], len(found)) == ((1, 0), (1, 20), len(last.spans))


def test_cells_that_are_printed_side_by_side(printed):
    lines = ["Acids Keep below eye", "and bases level", "Fuel Keep outdoors"]
    blocks = [Block(text, "row", 1) for text in ("Acids and bases | Keep below eye level",)]
    blocks.append(Block("Fuel | Keep outdoors", "row", 1))
    spans = [span for passage in printed(blocks, lines).passages for span in passage.spans]
    found = [sorted(rows(line.box for line in span.lines)) for span in spans]
    assert found == [[(1, 0), (1, 1)], [(1, 2)]]


def test_text_from_ocr_says_so(printed, tmp_path):
    blocks = [Block("1.1 Gates shall be shut.", page=1), Block("1.2 Dogs shall\fbe led.", page=1)]
    document = printed(blocks, ocr=[2])
    assert [each.ocr for each in document.passages] == [False, True]
    assert [each.ocr for each in cited(document)] == [False, True]
    document.path.touch()
    assert [each.ocr for each in read_statements([document.path])] == [False, True]


@pytest.mark.parametrize("seed", range(20))
def test_every_word_is_given_the_line_that_it_is_on(printed, seed):
    chance = random.Random(seed)
    words = ["the", "crew", "shall", "keep", "each", "rope", "and", "gate", "in", "order"]
    blocks, pages, wanted = [], [], []
    for page in (1, 2, 3):
        pages.append(lines := ["Harbour byelaws"])
        for number in range(1, 7):
            text = (
                f"{page}.{number} The {' '.join(chance.choices(words, k=chance.randint(5, 40)))}."
            )
            own = textwrap.wrap(text, chance.randint(25, 70))
            wanted += [(page, len(lines) + at) for at, line in enumerate(own) for _ in line.split()]
            blocks.append(Block(" ".join(own), page=page))
            lines += own
    found = []
    for passage in printed(blocks, *pages).passages:
        at = 0
        for word in passage.text.split():
            at = passage.text.index(word, at) + len(word)
            found += rows(passage.boxes_in(at - len(word), at))
    assert found == wanted
