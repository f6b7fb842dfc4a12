"""The owner's queue, approved answers, the threshold and the exports."""

import csv
import io
import json
import re

import pytest

import sqa_prompts as sqa
from sqa_prompts.serve import site as site_module
from tests.answers.reader import case_in
from tests.serve.conftest import BONUS, NOTHING, VISITORS, model, text_of

CAP = "Do workers with long hair have to wear a cap?"


def test_the_queue_has_flagged_unsure_and_unanswered_with_the_most_asked_first(site, server):
    ann = site.person()
    ann.ask(BONUS)
    ann.ask(VISITORS)
    ann.do(f"/turns/{ann.turn}/feedback", action="wrong", comment="Not at night")
    flagged, server.chat = ann.turn, model(decision={"Yes": 0.5, "No": 0.5})
    for question in (CAP, NOTHING, CAP.lower(), NOTHING, "where can i park my kayak"):
        ann.ask(question)
    queue = ann.read("/owner")
    assert re.findall(r"(\d) asked .*?(Not found|Unsure|Marked wrong)", queue) == [
        ("3", "Not found"),
        ("2", "Unsure"),
        ("1", "Marked wrong"),
    ]
    assert "Not at night" in ann.read(f"/owner/review/{flagged}")
    assert "kayak" not in ann.do(f"/owner/review/{ann.turn}/dismiss")


def test_a_sent_question_gets_the_owners_reply(company, docs):
    ann = company.person("ann")
    ann.ask(NOTHING)
    assert "Sent to the rules' owner" in ann.do(f"/turns/{ann.turn}/feedback", action="send")
    assert "Waiting for a reply" in company.owner.read("/owner")
    assert "Nothing is waiting" in company.owner.correct(ann.turn, "By the slipway.").text
    assert "owner has replied" in ann.read("/")
    assert "Approved by the owner By the slipway." in ann.read(f"/c/{ann.turn}")
    assert "owner has replied" not in ann.read("/")
    assert "By the slipway." in company.person("bob").ask(NOTHING)
    company.write(docs / "boats.md", "A kayak shall park in the shed.")
    assert "slipway" not in company.person("bob").ask(NOTHING)


def test_a_correction_is_given_until_its_source_changes(site, server, docs):
    ann, bob, driver = site.person(), site.person(), site.person()
    ann.ask(VISITORS)
    right = "Visitors shall sign in, also at night."
    site.person().correct(ann.turn, right, "Visitors shall", decision="yes")
    assert right in ann.read(f"/c/{ann.turn}")
    calls = len(server.calls)
    card = bob.ask(VISITORS.upper().rstrip("?"))
    assert card.startswith(f"Yes Approved by the owner {right} The rule Required")
    given = bob.chat(VISITORS).json()["sqa"]
    assert (given["route"], given["answer"]) == ("approved", f"Yes. {right}")
    assert len(server.calls) == calls
    driver.do("/me", role="driver")
    assert "Approved" not in driver.ask(VISITORS)

    site.write(docs / "other.md", "Doors shall be shut.")
    assert "Approved" in bob.ask(VISITORS)
    file = docs / "handbook-2025.md"
    site.write(file, file.read_text().replace("20 days", "10 days"))
    assert "Approved" not in bob.ask(VISITORS)
    assert "1 approved answer is no longer given" in bob.read("/owner")
    assert right in bob.read(f"/owner/review/{ann.turn}")


def test_an_approval_ends_with_a_new_edition_or_when_it_is_withdrawn(site, docs):
    ann, driver = site.person(), site.person()
    driver.do("/me", role="driver")
    for question in (BONUS, VISITORS):
        ann.ask(question)
        ann.do(f"/owner/review/{ann.turn}/approve", everyone="true")
        card = driver.ask(question)
        assert "Approved" in card and "older edition" not in card
    text = (docs / "handbook-2025.md").read_text().replace("2025 Edition", "2026 Edition")
    site.write(docs / "handbook-2026.md", text)
    assert "Approved" not in ann.ask(VISITORS) and "Approved" in ann.ask(BONUS)
    ann.do("/owner/approved/withdraw", approval=1)
    assert "Approved" not in ann.ask(BONUS)


def test_the_owner_is_asked_about_a_correction_that_changes_the_force(site):
    ann = site.person()
    ann.ask(VISITORS)
    weak = ann.turn, "Visitors should sign in at the gatehouse.", "Visitors shall"
    page = ann.correct(*weak)
    assert page.status_code == 409 and weak[1] in text_of(page)
    assert ann.correct(ann.turn, "No. Never.", decision="yes").status_code == 400
    assert "Approved" not in ann.ask(VISITORS)
    ann.correct(*weak, anyway="true")
    assert ann.chat(VISITORS).json()["sqa"]["verdict"] == "weakened"


def spot_check(owner, is_right):
    while found := re.search(
        r'action="(/owner/check/\w+)"', (page := owner.get("/owner/check")).text
    ):
        owner.post(found[1], data={"right": is_right(text_of(page))}, follow_redirects=False)


def test_the_threshold_comes_from_drawn_answers_and_holds_back_the_rest(
    starting, server, monkeypatch
):
    """The model is wrong whenever it is less sure."""
    monkeypatch.setattr(site_module, "QUESTIONS", site_module.PROGRAM_QUESTIONS)
    sure, doubtful = {"Yes": 0.999, "No": 0.001}, {"Yes": 0.93, "No": 0.07}
    server.chat = model(decision=lambda body: doubtful if "night" in case_in(body) else sure)
    with starting(endpoint={"model": "SmolLM3-3B"}) as site:
        owner = site.person()
        at_night = "At night, do visitors have to sign in at gatehouse {}?"
        for question in (
            *(f"Do visitors have to sign in at gatehouse {n}?" for n in range(14)),
            *map(at_night.format, range(8)),
        ):
            assert owner.chat(question).json()["sqa"]["decision"] == "yes"
        assert "0 spot checks cannot promise" in owner.do("/owner/recalibrate", risk=30)
        assert owner.read("/owner/check") == owner.read("/owner/check")
        spot_check(owner, lambda page: "At night" not in page)
        assert "Wrong in a spot check" in owner.read("/owner")
        assert "needs at least" in owner.do("/owner/recalibrate", risk=5)
        page = owner.do("/owner/recalibrate", risk=30)
        assert "14 of the 22 in its sample, 0 of them wrong" in page and "22 100% 22 8 36%" in page

        assert owner.chat(VISITORS).json()["sqa"]["accepted"] is True
        assert owner.ask(at_night.format(99)).startswith("Go by the rule")
        assert "held back Yes" in owner.read(f"/owner/review/{owner.turn}")
        assert owner.post(f"/owner/check/{owner.turn}", data={"right": True}).status_code == 404
        owner.do("/owner/threshold-off")
        assert owner.ask(at_night.format(98)).startswith("Yes")


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "jsonl"])
def test_reviewed_answers_are_a_dataset(site, server, tmp_path, suffix):
    ann = site.person()
    assert ann.get(f"/owner/dataset.{suffix}").status_code == 404
    ann.ask(VISITORS)
    ann.do(f"/owner/review/{ann.turn}/approve")
    ann.ask(BONUS)
    ann.correct(ann.turn, "At 12 percent of payroll.", "zephyr", decision="yes")
    (file := tmp_path / f"reviewed.{suffix}").write_bytes(
        ann.get(f"/owner/dataset.{suffix}").content
    )
    bonus, visitors = sqa.load_dataset(file)
    assert visitors.passages == ("1.1 Visitors shall sign in at the gatehouse.",)
    assert (visitors.canard, visitors.extra["decision"]) == (None, "yes")
    assert bonus.answer == "Yes. At 12 percent of payroll." and "It is" not in bonus.answer
    assert bonus.canard.startswith("Yes, it is required") and bonus.extra["reviewed"] is True
    if suffix == "jsonl":
        experiment = {"version": 1, "dataset": str(file), "ask": True, "meaning": False}
        experiment["endpoints"] = {"only": {"base_url": server.url}}
        (tmp_path / "run.yaml").write_text(json.dumps(experiment))
        sqa.run_experiment(sqa.load_experiment(tmp_path / "run.yaml"), tmp_path / "run")
        assert sqa.calibrate(tmp_path / "run").questions == 2


def test_the_log_says_who_was_told_what_and_a_person_can_be_deleted(company, tmp_path):
    ann, bob, owner = company.person("ann@example.com"), company.person("bob"), company.owner
    ann.do("/me", role="welder")
    private = "I have quinsy. Must gloves be worn in the workshop?"
    for question in (private, VISITORS):
        ann.ask(question)
        owner.do(f"/owner/review/{ann.turn}/approve", everyone="true")
    bob.ask(VISITORS)
    company.program("chat").chat(private, user="Ann@example.com")

    def log():
        return [
            *csv.DictReader(io.StringIO(owner.get("/owner/log.csv").content.decode("utf-8-sig")))
        ]

    told = [(r["person"], r["role"], r["outcome"], r["edition"], r["clause"]) for r in log()]
    assert told[1:3] == [
        ("ann@example.com", "welder", "answered", "2025 edition", "1.1"),
        ("bob", "", "approved", "2025 edition", "1.1"),
    ]
    assert "ann@example.com 3 questions" in owner.read("/owner/people", search="ANN").lower()
    assert "with 3 questions" in owner.do("/owner/people/delete", name="ann@example.com")
    assert [row["person"] for row in log()] == ["bob"] and "Approved" in bob.ask(VISITORS)
    kept = b"".join(path.read_bytes() for path in (tmp_path / "data").glob("serve.sqlite*"))
    assert not re.search(rb"(?i)quinsy|ann@example", kept)


def test_a_later_correction_reaches_the_sample_and_those_who_were_told(site):
    ann, driver, owner = site.person(), site.person(), site.person()
    driver.do("/me", role="driver")
    ann.ask(VISITORS)
    spot_check(owner, lambda page: True)
    owner.correct(ann.turn, "At the north gate.", everyone="true")
    assert "1 of them wrong" in owner.read("/owner/quality")
    assert "north gate" in driver.ask(VISITORS)
    page = owner.get(f"/owner/review/{ann.turn}").text
    assert 'name="everyone" value="true" checked' in page and "Approve this" not in page
    owner.correct(ann.turn, "At the south gate.", everyone="true")
    assert "south gate" in driver.read(f"/c/{driver.turn}")
