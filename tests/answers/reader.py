"""A scripted model that plays each step of `sqa ask`: `server.chat = Reader(decision="No")`."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

from tests.endpoints.scripted import completion

# Words of the last turn of each step's prompt, as in sqa_prompts/answers/reading.j2.
_STEPS = {
    "covered": "Do the rules give the information",
    "decision": "So what is the answer to",
    "confirm": "Someone answers",
    "condition": "Tell the asker which missing fact",
    "danger": "Would obeying this rule",
}
_NOTES = "You answer questions from numbered rules."
_RULE = re.compile(r"^\[(\d+)\] (?:\([^)]*not binding\) )?(.*?)(?=\n\[|\n\n)", re.M | re.S)


@dataclass
class Reader:
    """By default it names the first rule, is sure of a Yes, and restates the rule as its answer.

    A step's setting is the model's text, or a whole response from `scripted` such as `error(...)`.
    For a one-word step it may also be the probabilities, such as `{"Yes": 0.6, "No": 0.4}`.
    A list gives its items in turn, and then repeats the last. A function is called with the
    request's body, and returns any of these.
    """

    cites: Any = None  # words of the rule to name in the notes, or a tuple of them for several
    notes: Any = None  # in place of notes that name those rules
    covered: Any = "Yes"
    decision: Any = "Yes"
    confirm: Any = None  # by default it stands by its decision
    choice: Any = "A"  # or "B", for a question that asks which
    condition: Any = "It depends on who is asking."
    danger: Any = "No"
    follow_up: Any = "Complete"  # or the whole question
    same: Any = "Different"  # whether an approved answer's question is this one
    answer: Any = None  # without its label; by default, the passages of the prompt
    logprobs: bool = True  # whether the server gives those that are asked for
    steps: list[str] = field(default_factory=list)  # as they were called

    def __call__(self, body):
        step = step_of(body)
        self.steps.append(step)
        said = self._setting(step, body)
        if said is None:
            said = getattr(self, f"_usual_{step}")(body)
        if not isinstance(said, str | dict):
            return said
        if step == "answer":
            return completion(f"1. Answer: {said}\n2. Confidence: 90")
        if step in ("notes", "condition", "follow_up"):
            return completion(said)
        return one_word(said, self.logprobs and "top_logprobs" in body)

    def _setting(self, name, body):
        value = getattr(self, name)
        if isinstance(value, list):
            value = value.pop(0) if value[1:] else value[0]
        return value(body) if callable(value) else value

    def _usual_notes(self, body):
        rules, cites = rules_in(body), self._setting("cites", body) or ""
        wanted = [cites] if isinstance(cites, str) else cites
        numbers = [next((n for n in rules if words in rules[n]), None) for words in wanted]
        if None in numbers:
            return "The rules do not say."
        return " ".join(f"That is laid down in [{number}]." for number in numbers)

    def _usual_confirm(self, body):
        return "No" if 'answers "Yes"' in body["messages"][-1]["content"] else "Yes"

    def _usual_answer(self, body):
        quoted = re.search(r'Passage: "(.*)"\n\nQuestion', body["messages"][0]["content"], re.S)
        return " ".join(quoted[1].replace('", "', " ").split()) if quoted else "I do not know."


def one_word(said, logprobs=True):
    """A response that is cut off after one token, as a server gives it for `max_tokens` of 1."""
    weights = {said: 0.99} if isinstance(said, str) else said
    likeliest = [{"token": word, "logprob": math.log(p)} for word, p in weights.items()]
    first = max(likeliest, key=lambda each: each["logprob"])
    content = {"content": [first | {"top_logprobs": likeliest}]} if logprobs else None
    return completion(first["token"], "length", logprobs=content)


def step_of(body):
    """Return the name of the setting of `Reader` that answers this request."""
    first, last = body["messages"][0]["content"], body["messages"][-1]["content"]
    for step, words in _STEPS.items():
        if words in last:
            return step
    if first.startswith("Someone is asking about rules."):
        return "follow_up"
    if first.startswith("Compare two questions"):
        return "same"
    if first.startswith("Label each question."):
        return "choice"
    return "notes" if first.startswith(_NOTES) else "answer"


def calls_of(server, step):
    """Return the bodies of the requests that `server` got for one step."""
    return [call.body for call in server.calls if step_of(call.body) == step]


def case_in(body):
    """Return the turn that holds the rules and the question, in a request of any step."""
    turns = [each["content"] for each in body["messages"] if each["role"] == "user"]
    return next((each for each in reversed(turns) if "Question: " in each), turns[-1])


def rules_in(body):
    """Return the rules that the model was shown, by number."""
    return {int(number): text for number, text in _RULE.findall(case_in(body))}
