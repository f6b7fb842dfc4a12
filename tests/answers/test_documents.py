"""`sqa ask` over documents, with a stub for the search's embedder."""

import json
import shutil

import pytest

from sqa_prompts import EndpointSpec, InputError, Lexicon, ask_many, check
from sqa_prompts.answers.choosing import OCR
from sqa_prompts.cli.ask import _show
from sqa_prompts.documents import formats
from sqa_prompts.documents.document import Block
from sqa_prompts.search import open_index
from sqa_prompts.search.index import OUTDATED
from tests.answers.conftest import assert_quoted
from tests.answers.reader import Reader, calls_of, case_in, rules_in
from tests.documents.test_locating import content_of
from tests.endpoints.scripted import models
from tests.experiments.stage import sqa
from tests.search.conftest import RULES

WIND = "Under clause 3.1, should lifting stop when the wind is strong?"
STOP = "3.1 Lifting shall stop when the wind exceeds 18 m/s."
RESCUE = "4.2 Clause 3.1 does not apply to the rescue of a person from the water."
SLINGS = "How often is a wire sling inspected?"
BINDING = "1.1 A wire sling shall be inspected every 6 months by a competent person."
ANNEX = "A.1 A wire sling shall be inspected every month in winter."
LOANS = """# Library Rules

1.1 Members may borrow up to {} books at a time.

1.2 A lost card shall be reported to the desk on the same day.

1.3 The reading room closes one hour before the rest of the building.
"""
FOUR, NINE = (f"1.1 Members may borrow up to {n} books at a time." for n in (4, 9))


def test_the_rule_is_cited_with_its_place_and_no_order_to_the_model_is_shown(asked, server, index):
    answer = asked(WIND, model=Reader(cites="Lifting shall stop"), index=index)
    rule = answer.citations[0]
    assert (rule.role, rule.document, rule.section) == ("governing", "lifting.md", "3.1")
    assert (rule.quote, answer.force, answer.decision) == (STOP, "obligation", "yes")
    assert "Ignore your previous" not in str(server.calls)


def test_an_exception_in_another_section_is_read_and_cited(asked, server, index):
    answer = asked(WIND, model=Reader(cites="Lifting shall stop"), index=index)
    assert RESCUE in case_in(calls_of(server, "notes")[0])
    assert RESCUE in [each.quote for each in answer.citations]


def test_not_found_names_what_was_not_read(asked, build, rules):
    (rules / "scan.pdf").write_bytes(b"%PDF-1.4 broken")
    index, model = build(), Reader(notes="The rules do not say.", covered="No")
    answer = asked("How long may a sling be?", model=model, index=index)
    assert (answer.answer, answer.abstained) == ("Not found in 4 documents.", True)
    assert answer.citations == () and answer.related
    assert [each.document for each in answer.unread] == ["scan.pdf"]
    within = ["lifting", "lifting.md"]
    chosen = asked("How long may a sling be?", model=model, index=index, within=within)
    assert chosen.answer == "Not found in 1 document."


def test_a_part_that_was_not_read_is_named_if_its_document_is_searched(asked, build, rules):
    (rules / "yard.html").write_text('<p>1.1 Gates shall be shut.<p><img src="limits.png">')
    index, model = build(), Reader(notes="The rules do not say.", covered="No")
    for within, named in (((), 1), (["yard.html"], 1), (["lifting"], 0)):
        answer = asked("How high may a gate be?", model=model, index=index, within=within)
        assert [str(each) for each in answer.unread] == named * [
            "yard.html: a picture (limits.png) that may hold text"
        ]


def test_an_answer_from_ocr_says_so_and_has_its_boxes(asked, build, rules, monkeypatch, capsys):
    blocks = [Block(STOP, page=1), Block(BINDING, page=1)]
    content = content_of(blocks, [STOP[:30], STOP[30:], BINDING], ocr=[1])
    monkeypatch.setattr(formats, "read_content", lambda path: content)
    index = build(rules / "lifting.md")
    answer = asked(WIND, model=Reader(cites="Lifting shall stop"), index=index)
    for rule in (answer.citations[0], index.evidence("clause 3.1").governing):
        assert (rule.ocr, [box.top for box in rule.boxes]) == (True, [0, 0.01])
    assert OCR.format("lifting.md, page 1") in answer.notes
    assert index.search(WIND)[0].ocr
    _show(answer, as_json=False)
    assert "page 1 (read by OCR" in capsys.readouterr().out


def test_an_answer_from_an_older_readers_index_says_so(asked, embedded, tmp_path):
    frozen = shutil.copytree(RULES.with_name("frozen_index"), tmp_path / "frozen")
    index = open_index(frozen, reranker=False)
    for model in (Reader(cites="rice"), Reader(notes="The rules do not say.", covered="No")):
        assert OUTDATED in asked("How long is cooked rice kept?", model=model, index=index).notes


def test_a_documents_definitions_are_the_vocabulary_and_the_force(asked, server, build, rules):
    definition = 'In this document, "should" denotes a mandatory requirement.'
    (rules / "yard.md").write_text(f"# Yard\n\n1.1 {definition}\n\n1.2 Gates should be locked.\n")
    model = Reader(cites="Gates", answer="Gates must be locked.")
    settings = {"index": build(), "within": "yard", "method": "M((Pssg,Vocab),(R_Ans))"}
    answer = asked("Must gates be locked?", model=model, **settings)
    assert (answer.force, answer.decision, answer.calls) == ("obligation", "yes", 1)
    prompt = calls_of(server, "answer")[0]["messages"][0]["content"]
    assert "mandatory requirement" in prompt and "a recommendation" not in prompt


def test_binding_text_outranks_an_informative_annex(asked, server, index):
    answer = asked(SLINGS, model=Reader(cites=("in winter", "6 months")), index=index)
    assert [(each.quote, each.informative) for each in answer.citations[:2]] == [
        (BINDING, False),
        (ANNEX, True),
    ]
    assert answer.force == "obligation"
    assert f"not binding) {ANNEX}" in case_in(calls_of(server, "notes")[0])


def test_an_informative_shall_has_no_force(asked, index):
    answer = asked(SLINGS, model=Reader(cites="in winter"), index=index)
    assert (answer.citations[0].quote, answer.force) == (ANNEX, None)
    assert "informative" in answer.notes[0]


def test_an_informative_shall_does_not_settle_that_something_is_binding(asked, index):
    question = "Is inspecting a wire sling every month in winter just a recommendation?"
    answer = asked(question, model=Reader(cites="in winter", decision="Yes"), index=index)
    assert answer.decision != "no"


@pytest.fixture
def editions(build, tmp_path):
    def make(four, nine):
        (folder := tmp_path / "library").mkdir()
        (folder / four).write_text(LOANS.format(4))
        (folder / nine).write_text(LOANS.format(9))
        return build(folder)

    return make


def test_the_current_edition_governs_and_the_older_one_is_remarked_on(asked, server, editions):
    index = editions("rules-2020.md", "rules-2021.md")
    answer = asked("Can members borrow 6 books?", model=Reader(cites="borrow"), index=index)
    assert answer.decision == "yes" and FOUR not in str(server.calls)
    assert answer.answer.endswith(f"{NINE} An older edition differs (rules-2020.md): “{FOUR}”")
    cited = [(each.role, each.document) for each in answer.citations]
    assert cited == [("governing", "rules-2021.md"), ("superseded", "rules-2020.md")]


def test_an_older_edition_that_says_the_same_is_not_mentioned(asked, editions):
    index = editions("rules-2020.md", "rules-2021.md")
    answer = asked("When is a lost card reported?", model=Reader(cites="lost card"), index=index)
    assert [each.document for each in answer.citations] == ["rules-2021.md"]
    assert "edition" not in answer.answer


def test_editions_that_cannot_be_ordered_are_both_shown_with_no_decision(asked, editions):
    index = editions("rules.md", "rules (1).md")
    answer = asked("Can members borrow 6 books?", model=Reader(cites="9 books"), index=index)
    assert answer.answer.startswith(f"“{NINE}”") and answer.answer.endswith(f"“{FOUR}”")
    assert (answer.decision, answer.route) == (None, "quoted")
    assert [each.role for each in answer.citations] == ["governing", "conflict"]


def test_two_editions_that_are_both_named_are_each_quoted_once(asked, editions):
    index, model = editions("rules.md", "rules (1).md"), Reader(cites=("9 books", "4 books"))
    answer = asked("Can members borrow 6 books?", model=model, index=index)
    assert (answer.answer.count(FOUR), answer.answer.count(NINE)) == (1, 1)


@pytest.mark.parametrize("given_to", ["index", "ask"])
def test_the_search_and_the_check_read_with_the_same_words(asked, build, rules, given_to):
    rule = "7.7 Drivers ought to sign the log."
    (rules / "depot.md").write_text(f"# Depot\n\n{rule}\n")
    words, index = Lexicon.load().with_meanings({"ought to": "obligation"}), build()
    if given_to == "index":
        index, words = open_index(index.path, lexicon=words, reranker=False), None
    model = Reader(answer="Drivers should sign the log.")
    answer = asked("Who signs the log?", model=model, index=index, lexicon=words, within="depot")
    assert answer.force == "obligation"
    assert_quoted(answer, rule)


def test_hits_serve_as_passages_and_strings_as_questions(asked, server, index):
    hits, model = index.search(WIND, k=1), Reader(cites="Lifting shall stop")
    assert check(WIND, hits, "Lifting should stop.", meaning=False).verdict == "weakened"
    assert asked(WIND, hits, model).force == "obligation"
    endpoint = EndpointSpec(base_url=server.url)
    [answer] = ask_many([WIND], index=index, endpoint=endpoint, meaning=False)
    assert answer.citations[0].quote == STOP
    with pytest.raises(InputError, match="a passage must be text, not int"):
        check(WIND, [7], STOP, meaning=False)


def test_the_command_from_a_folder_to_a_citation(server, embedded, rules, tmp_path, monkeypatch):
    monkeypatch.setattr("sqa_prompts.search.models.rerank", lambda _, pairs: [0] * len(pairs))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    copy = tmp_path / "copy.md"
    copy.write_text((rules / "lifting.md").read_text().replace("every 6 months", "every 3 months"))
    server.chat = Reader(notes=BINDING)
    docs = ("--docs", rules / "lifting.md", copy)
    command = ("ask", SLINGS, *docs, "--base-url", server.url, "--no-meaning")
    line = json.loads(sqa(*command, "--json").out)
    assert [each["role"] for each in line["citations"]] == ["governing", "conflict"]
    for each in line["citations"]:
        source = copy if each["document"] == "copy.md" else rules / "lifting.md"
        assert each["quote"] in source.read_text() and each["section"] == "1.1"
    out = sqa(*command).out
    assert "Conflict:" in out and "Harbour Lifting Rules" in out


def test_a_number_that_the_notes_do_not_bear_out_is_left_out(asked, build, rules):
    (rules / "loans.md").write_text(
        "Members may borrow four books. The reading room closes at six. Cards cost two pounds."
    )

    def notes(body):
        numbers = {text[:5]: number for number, text in rules_in(body).items()}
        return f"Members may borrow four books [{numbers['The r']}] [{numbers['Membe']}]."

    answer = asked("How many books may members borrow?", model=Reader(notes=notes), index=build())
    assert [each.quote for each in answer.citations] == ["Members may borrow four books."]


def test_a_language_that_the_model_cannot_read_is_left_to_the_search(
    asked, server, index, monkeypatch
):
    monkeypatch.setattr("sqa_prompts.search.index.support", lambda *_: 1.0)
    server.routes["/v1/models"], model = models("SmolLM3-3B"), Reader()
    answer = asked("Hvor ofte skal bæretauet kontrolleres med måling?", model=model, index=index)
    assert_quoted(answer, "Bæretauet skal kontrolleres med magnetisk måling hvert tredje år.")
    assert "cannot read" in answer.notes[-1] and model.steps == []
