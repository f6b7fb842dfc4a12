import json
import re

from sqa_prompts import select_method
from sqa_prompts.datasets import load_dataset
from sqa_prompts.endpoints import EndpointSpec
from tests.experiments.stage import (
    PLAIN,
    VOCAB,
    completion,
    number_of,
    prompt_of,
    refusal,
    rows,
    sqa,
    write_rows,
)


def discerning(body):
    """Tells a canard only with both the passage and the vocabulary; else it merely wavers."""
    at, prompt = number_of(body), prompt_of(body)
    is_answer = bool(re.search('Possible answer: ".*should', prompt)) == bool(at % 2)
    knows = "Passage:" in prompt and "fixed meanings" in prompt
    if "Judgment" in prompt:
        return completion("yes" if is_answer or not knows else "no")
    wavering = (at % 3 - 1) * 5 * ("fixed meanings" in prompt)
    return completion(str(50 + is_answer * (30 * knows + wavering)))


def test_ranks_with_and_without_passages(stage, dataset, out):
    stage.script = discerning
    command = ["select", dataset, "--method", PLAIN, "--method", VOCAB, "--base-url", stage.url]
    status, printed, _ = sqa(*command, "--out", out, "--json")
    without, within = map(json.loads, printed.splitlines())
    assert (status, without["winner"], within["winner"]) == (0, None, VOCAB)
    assert [each["gap"]["value"] for each in within["candidates"]] == [30, 0]
    assert [each["judgment_gap"]["value"] for each in within["candidates"]] == [1, 0]
    prompts = [prompt_of(body) for body in stage.bodies]
    assert len(set(prompts)) == 2 * 12 * 8
    assert all(("Judgment" in prompt) != ("Confidence" in prompt) for prompt in prompts)

    text = sqa(*command, "--out", out).out
    assert "Without passages: no clear winner" in text
    assert f"With passages: {VOCAB} is clearly best." in text
    assert len(stage.bodies) == len(prompts)


def test_passage_priority_leaves_with_the_passage(stage, dataset):
    stage.script = discerning
    methods = ["M((-),(R_Ans))", "M((Pssg,S_PssgPrio),(R_Ans))"]
    without, within = select_method(
        load_dataset(dataset), methods, endpoint=EndpointSpec(base_url=stage.url)
    )
    assert [each.method for each in without.candidates] == ["M((-),(R_Ans))"]
    assert len(within.candidates) == 2


def test_an_unread_confidence_drops_its_pair_and_is_counted(stage, dataset):
    stage.script = lambda body: discerning(body) if number_of(body) else completion("Quite sure.")
    _, within = select_method(
        load_dataset(dataset), [VOCAB], endpoint=EndpointSpec(base_url=stage.url)
    )
    assert within.candidates[0].gap.n == 11
    assert within.candidates[0].statuses == {"ok": 44, "unparsed": 4}


def test_needs_canards_and_a_method(stage, dataset):
    assert "no method" in sqa("select", dataset, "--base-url", stage.url).err
    write_rows(dataset, [row | {"canard": None} for row in rows()])
    outcome = sqa("select", dataset, "--method", PLAIN, "--base-url", stage.url)
    assert outcome.status == 2 and "no row has a canard" in outcome.err
    assert "--column canard=NAME" in outcome.err


def test_a_sample_is_of_the_rows_that_have_canards(stage, dataset):
    stage.script = discerning
    write_rows(
        dataset, [row | {"canard": None} if at > 1 else row for at, row in enumerate(rows())]
    )
    outcome = sqa("select", dataset, "--method", PLAIN, "--rows", 2, "--base-url", stage.url)
    assert outcome.status == 0 and len(stage.bodies) == 2 * 8


def test_failed_calls_and_a_refused_constraint_exit_2(stage, dataset):
    command = ["select", dataset, "--method", PLAIN, "--rows", 1, "--base-url", stage.url]
    stage.script = lambda body: refusal(400, "no such thing")
    assert "8 of 8 calls failed" in sqa(*command).err
    no = refusal(400, "Unsupported parameter: 'structured_outputs'", param="structured_outputs")
    stage.script = lambda body: no if "structured_outputs" in body else discerning(body)
    outcome = sqa(*command, "--constrained")
    assert outcome.status == 2 and "does not take constrained" in outcome.err
