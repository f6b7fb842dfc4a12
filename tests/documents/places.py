"""Helpers that find words in a document's passages."""


def passage_of(document, words):
    found = [passage for passage in document.passages if words in passage.text]
    assert found, f"{words!r} is not in {[passage.text for passage in document.passages]}"
    return found[0]


def span_of(document, words):
    passage = passage_of(document, words)
    return passage.span_at(passage.text.index(words))


def assert_sections(document, wanted):
    assert {words: span_of(document, words).section for words in wanted} == wanted


def text_of(document):
    return "\n\n".join(passage.text for passage in document.passages)
