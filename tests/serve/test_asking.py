"""What an employee does: ask, follow up, open the source, and give feedback."""

import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqa_prompts import Lexicon, read_document
from sqa_prompts.answers.follow_ups import Exchange, whole_question
from sqa_prompts.documents.citations import by_provision, cite_segments
from sqa_prompts.documents.segments import read_segments
from sqa_prompts.serve import cards
from sqa_prompts.serve.turns import wording_of
from tests.answers.reader import calls_of, case_in
from tests.conftest import ROOT
from tests.endpoints.scripted import error
from tests.serve.conftest import NOTHING, VISITORS, model, text_of, until

HOME = "Can staff work from home?"


def test_the_card_has_the_decision_the_force_the_rule_and_its_place(site):
    ann = site.person()
    card = ann.ask(VISITORS)
    assert card.startswith("Yes It is required. The rule Required 1.1 Visitors shall sign in")
    assert "Harbour Works Staff Handbook 2025 edition · clause 1.1" in card
    assert "An older edition said Recommended 1.1 Visitors should sign in" in card
    source = ann.get(f"/source/{ann.turn}/0").text
    assert '<mark id="quote">1.1 Visitors shall sign in at the gatehouse.</mark>' in source
    assert "No longer in force" not in source
    assert "No longer in force" in ann.read(f"/source/{ann.turn}/1")
    download = ann.get(f"/source/{ann.turn}/0/file")
    assert (
        download.text.startswith("# Harbour")
        and "attachment" in download.headers["content-disposition"]
    )


def test_the_rule_is_shown_before_the_answer_and_a_failed_wording_never(site, server):
    reached, release = Event(), Event()
    drifted = "Gloves should be worn in the workshop."
    server.chat = model(answer=lambda body: (reached.set(), release.wait(30), drifted)[-1])
    ann = site.person()
    turn = ann.send_question("Where should gloves be worn in the workshop?")
    assert reached.wait(30)
    waiting = ann.read(f"/turns/{turn}")
    assert "Checking the answer" in waiting and "Gloves shall be worn" in waiting
    assert "Gloves shall be worn" in ann.read(f"/source/{turn}/0")
    release.set()
    assert ann.card(turn).startswith("Go by the rule")
    assert drifted not in ann.get(f"/c/{turn}").text


def test_a_follow_up_is_completed_and_conversations_outlive_the_process(starting, server):
    whole = "Do workers with long hair have to wear a cap?"
    with starting() as site:
        ann = site.person()
        ann.ask("Do workers have to wear gloves in the workshop?")
        first, server.chat = ann.turn, model(follow_up=whole, decision="No")
        card = ann.ask("and a cap, with long hair?", first)
        assert card.startswith(f"Read as: {whole} No It is recommended but not required.")
        cookies = ann.cookies
    with starting() as site:
        ann, bob = site.person(), site.person()
        ann.cookies = cookies
        assert "wear gloves" in ann.read("/history") and whole in ann.read(f"/c/{first}")
        assert "wear gloves" not in bob.read("/history")
        for address in (f"/c/{first}", f"/turns/{first}"):
            assert bob.get(address).status_code == 404
        assert bob.post("/ask", data={"message": "And?", "conversation": first}).status_code == 404
        assert bob.post(f"/turns/{first}/feedback", data={"action": "wrong"}).status_code == 404


@pytest.mark.parametrize(
    ("message", "written", "whole"),
    [
        ("and contractors?", "Can contractors take 5 days off?", None),
        ("Is the canteen open on Sundays?", "Complete.", "Is the canteen open on Sundays?"),
        ("what about 8?", "Can staff take 9 days off?", "Can staff take 5 days off? what about 8?"),
        ("and interns?", "Yes, they can.", "Can staff take 5 days off? and interns?"),
        ("and interns?", "Can staff take 5 days off?", "Can staff take 5 days off? and interns?"),
        ("Is the canteen open on Sundays?", "Can staff rest?", "Is the canteen open on Sundays?"),
    ],
)
def test_a_rewriting_is_used_only_if_it_keeps_the_words(message, written, whole):
    class Fixed:
        def write(self, messages, tokens):
            return written

    earlier = [Exchange("Can staff take 5 days off?", "Yes.")]
    assert whole_question(message, earlier, Fixed(), Lexicon.load()) == (whole or written)


def test_depends_asks_for_the_missing_fact(site, server):
    server.chat = model(decision="Depends", condition="It depends on your job.")
    ann = site.person()
    card = ann.ask(HOME)
    assert card.startswith("Depends It depends on your job.") and "in your case" in card
    assert "air miles" not in card  # the older edition's clause 2.2 is another rule
    server.chat = model(follow_up=f"I am office staff. {HOME}")
    assert "Yes" in ann.ask("office staff", ann.turn)
    assert "It depends on your job" in calls_of(server, "follow_up")[0]["messages"][-1]["content"]


def test_role_and_site_choose_the_documents_and_reach_the_model(site, server, docs):
    for name, bay in (("oslo", "north"), ("bergen", "south")):
        site.write(docs / f"{name}.md", f"# {name} yard\n\nTrucks shall park in the {bay} bay.")
        site.person().do(site.page_of(f"{name}.md"), sites=name.title())
    ann = site.person()
    assert "Bergen" in ann.read("/me")
    ann.do("/me", role="crane driver", site="bergen")
    card = ann.ask("Where must trucks park?")
    assert "south bay" in card and "north" not in card
    case = case_in(calls_of(server, "notes")[-1])
    assert "crane driver" in case and "bergen" in case and "north" not in case


def test_not_found_shows_the_nearest_rules(site):
    card = site.person().ask(NOTHING)
    assert card.startswith("Not found") and "clause" in card and "Send to the owner" in card


def test_with_the_model_down_the_rules_are_still_shown(starting, server):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        with starting(endpoint={"base_url": dead}) as site:
            ann = site.person()
            assert ann.get("/health").json() == {"status": "ok", "model": "failing"}
            card = ann.ask(VISITORS)
            assert "not answering" in card and "Visitors shall sign in" in card
            reply = ann.chat(VISITORS)
            assert reply.json()["sqa"]["status"] == "failed" and dead not in card + reply.text
    with starting() as site:
        ann, server.chat = site.person(), lambda body: error(500, "out of memory")
        assert "Visitors shall sign in" in ann.ask(VISITORS)
        assert "out of memory" in ann.read("/owner")
        server.chat = model()
        assert ann.ask(VISITORS).startswith("Yes") and "out of memory" not in ann.read("/owner")


def test_a_full_queue_says_so_and_a_restart_answers_what_was_taken(starting, server):
    release = Event()
    server.chat = lambda body: (release.wait(30), error(500, "late"))[-1]
    with starting(endpoint={"concurrency": 1}, queue=1) as site:
        ann, bob = site.person(), site.person()
        taken = [ann.send_question(VISITORS), ann.send_question(HOME)]
        assert "1 question ahead" in until(lambda: server.calls and ann.read(f"/turns/{taken[1]}"))
        refused = bob.post("/ask", data={"message": "Is it full?"})
        assert refused.status_code == 503 and "queue is full" in refused.text
        assert ">Is it full?</textarea>" in refused.text
        assert "queue is full" in bob.chat(VISITORS).json()["error"]["message"]
        cookies = ann.cookies
    server.chat = model()
    with starting() as site:
        ann = site.person()
        ann.cookies = cookies
        assert [ann.card(turn)[:3] for turn in taken] == ["Yes", "Yes"]
    release.set()


def test_people_who_ask_at_once_get_their_own_answers(site, docs):
    names = [f"valve{letter * 4}" for letter in "abcdefghijkl"]
    rules = (f"{n}. Operators shall close {name} at night." for n, name in enumerate(names, 1))
    site.write(docs / "valves.md", "# Valves\n\n" + "\n\n".join(rules))
    with ThreadPoolExecutor(len(names)) as pool:
        found = pool.map(lambda name: site.person().ask(f"Must operators close {name}?"), names)
    for name, card in zip(names, found, strict=True):
        assert [each for each in names if each in card] == [name]


def test_text_stays_text(site, docs, server):
    attack = "<img src=x onerror=alert(1)>"
    site.write(
        docs / "<b>x.txt", f"Forklift keys {attack} shall be returned ![a](http://e.test/a)."
    )
    ann = site.person()
    ann.do("/me", role=attack, site=attack)
    ann.ask(f"Must forklift keys be returned? {attack}")
    ann.do(f"/turns/{ann.turn}/feedback", action="wrong", comment=f"=1+1 {attack}")
    own = "/", "/me", "/history", f"/c/{ann.turn}", f"/source/{ann.turn}/0"
    for address in (*own, "/owner", f"/owner/review/{ann.turn}", "/owner/documents"):
        page = ann.get(address)
        assert "<img src=x" not in page.text and "<b>" not in page.text and "&lt;" in page.text
        assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "\"'=1+1" in ann.get("/owner/log.csv").text
    said = ann.chat("Must forklift keys be returned?").json()["choices"][0]["message"]["content"]
    assert r"\<img" in said and r"!\[a\](http\://e.test/a)" in said


@pytest.mark.parametrize(
    ("message", "said"), [("  ", "Type a question"), ("why " * 300, "up to 1,000 characters")]
)
def test_a_bad_question_gets_a_message(site, message, said):
    page = site.person().post("/ask", data={"message": message})
    assert page.status_code == 400 and said in text_of(page)


def test_every_quote_is_marked_whole_in_its_own_clause():
    document = read_document(ROOT / "sqa_prompts/datasets/rulebook.md")
    passages, segments = document.passages, read_segments(document.passages, Lexicon.load())
    for provision in by_provision(segments):
        citation = cite_segments(provision, segments, document=document)
        marks = cards.locate(citation, passages)
        marked = [passages[n].text[a:b] for n in sorted(marks) for a, b in marks[n]]
        assert " ".join(marked).split() == citation.quote.replace("…", "").split()
        assert provision[-1].number in marks


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("2.5 t", "25 t"),
        ("-5 °C", "5 °C"),
        ("$50", "€50"),
        ("< 3", "> 3"),
        ("1/2", "1 2"),
        (".5", "5"),
    ],
)
def test_questions_with_other_amounts_are_not_the_same(one, other):
    assert wording_of(f"Is {one} allowed?") != wording_of(f"Is {other} allowed?")


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.from_regex(r"[a-zæø]{1,8}('t)?|\d{1,3}", fullmatch=True), min_size=1))
def test_case_spacing_and_punctuation_do_not_make_another_question(words):
    loose = "  ".join(words).upper().replace("'", "’")
    assert wording_of(" ".join(words) + "?") == wording_of(f" {loose} ?!")
