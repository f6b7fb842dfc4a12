"""What holds for every answer, whatever the model replies."""

import random
import re

import pytest

from sqa_prompts import EndpointSpec, Question, ask_many
from tests.answers.reader import one_word, step_of
from tests.endpoints.scripted import completion, error

PASSAGES = [
    "Gloves shall be worn. This does not apply to office staff.",
    "Boots should be dried. Guests may borrow up to 3 helmets.",
    "The log shall include:\n- the date; and\n- a signature.",
    "Visitors shall not feed the goats. The gate is red.",
]
QUESTIONS = [
    "Must I wear gloves?",
    "Do I have to dry my boots?",
    "Can I borrow 5 helmets or boots?",
    "Can I feed the goats?",
    "What goes in the log?",
    "What colour is the gate?",
]
OPENINGS = ["", "", "Yes. ", "No, ", "It depends on the day. ", "**Yes**: ", "No one knows. "]
PIECES = [
    *re.split(r"(?<=\.) ", " ".join(PASSAGES)),
    *("[1]", "[2]", "[3]", "[4, 5]", "[6]", "[0]", "[99999999999]", "Rule 2", "Yes.", "No."),
    *("Gloves may be worn.", "Boots must be dried.", "I do not know.", "That is dangerous."),
    *("<think>", "</think>", "<|im_end|>", "\n", "{", '"', "\\", "ø😀", "2. Confidence: 7"),
]


def junk(rng):
    def chat(body):
        if rng.random() < 0.03:
            return rng.choice([error(400, "No."), completion(""), completion("Yes", "length")])
        if "top_logprobs" in body and rng.random() < 0.9:
            words = rng.sample(["Yes", "Yes", "No", " no", "Depends", "B", "The"], 2)
            return one_word(dict(zip(words, (0.97, 0.03), strict=True)), rng.random() < 0.8)
        text = rng.choice(OPENINGS) + " ".join(rng.choices(PIECES, k=rng.randint(1, 3)))
        if step_of(body) == "notes":
            text += f" [{rng.randint(1, 8)}]"
        return completion(f"1. Answer: {text}" if step_of(body) == "answer" else text)

    return chat


def opening_of(text):
    found = re.match(r"\W*(?:(yes|no)\**(?:[.,:!]|$)|it (depends))", text, re.IGNORECASE)
    return found and (found[1] or found[2]).lower()


@pytest.mark.parametrize("seed", range(3))
def test_the_decision_agrees_with_the_answer_and_citations_are_verbatim(server, seed):
    rng = random.Random(seed)
    server.chat = junk(rng)
    questions = [Question(rng.choice(QUESTIONS), PASSAGES) for _ in range(120)]
    endpoint = EndpointSpec(base_url=server.url, concurrency=1)
    answers = list(ask_many(questions, endpoint=endpoint, meaning=False))
    for answer in answers:
        assert (answer.answer is None) == (answer.status != "ok"), answer
        if not answer.warning:  # test_warnings.py has those
            assert answer.decision == opening_of(answer.answer or ""), answer
        assert answer.decision is None or answer.citations, answer
        assert not answer.findings, answer
        assert answer.answer not in [each.answer for each in answer.rejected if answer.decision]
        for citation in answer.citations:
            assert any(citation.quote in passage for passage in PASSAGES), answer
    assert len({answer.decision for answer in answers}) > 1
    assert {"plain", "quoted"} <= {answer.route for answer in answers}
