"""The rules in the real plugin, with a real tokenizer, against a model that wants to drift."""

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from sqa_prompts import check
from sqa_prompts.answers.guard import guard_body
from tests.conftest import MODEL
from tests.rcd import tiny
from vllm_rcd import TransformersProcessor

pytestmark = pytest.mark.model

SHALL = ("When should I lock up?", "Doors shall be locked at six.")
SHOULD = ("When must I lock up?", "Doors should be locked at six.")
MIXED = ("When should doors be locked?", "Doors shall be locked at six. Blinds should be drawn.")
POLAR = ("Must I lock up?", SHOULD[1])
LOCKED = "Doors shall be locked at six."


@pytest.fixture(scope="module")
def tokenizer():
    return AutoTokenizer.from_pretrained(MODEL)


@pytest.fixture(scope="module")
def guard(tokenizer, tmp_path_factory):
    """Return the plugin's processor for a case. The plugin never runs the model."""
    sizes = {"vocab_size": len(tokenizer), "hidden_size": 16}
    folder = tiny.save_model(tmp_path_factory.mktemp("model"), tokenizer=tokenizer, **sizes)
    plugin = TransformersProcessor(AutoModelForCausalLM.from_pretrained(folder), tokenizer)
    return lambda case, **settings: plugin.for_batch(
        [guard_body(case[0], [case[1]], **settings)["vllm_xargs"]]
    )


@pytest.fixture(scope="module")
def chosen(tokenizer, guard):
    def choose(case, written, wanted, prompt="Assistant:\n", **settings):
        """The token that follows `written`, where the model would take `wanted`, else " x"."""
        step = guard(case, **settings)
        scores = torch.full((1, len(tokenizer)), -20.0)
        scores[0, tokenizer.encode(" x")[0]], scores[0, tokenizer.encode(wanted)[0]] = 0, 5
        asked = tokenizer.encode(prompt)
        step(torch.tensor([asked]), scores)
        tokens = torch.tensor([asked + tokenizer.encode(written)])
        return tokenizer.decode(step(tokens, scores).argmax())

    return choose


@pytest.fixture(scope="module")
def written(tokenizer, guard):
    def write(case, wanted, **settings):
        """What a model that wants to write `wanted` gets to write, in as many tokens."""
        step, prompt, tokens = guard(case, **settings), tokenizer.encode("Assistant:\n"), []
        for token in tokenizer.encode(wanted):
            scores = torch.full((1, len(tokenizer)), -20.0)
            scores[0, tokenizer.encode("I")[0]] = 0  # its second thought is a refusal
            scores[0, token] = 5
            tokens.append(int(step(torch.tensor([prompt + tokens]), scores).argmax()))
        return tokenizer.decode(tokens)

    return write


@pytest.mark.parametrize(
    ("case", "written", "wanted", "expected"),
    [
        (SHALL, "Doors", " should", " shall"),
        (SHALL, f"{LOCKED} So you", " should", " must"),
        (SHALL, f"{LOCKED} That is", " recommended", " required"),
        (SHALL, f"{LOCKED} All doors must", " be", " be"),
        (SHALL, f"{LOCKED} No one", " may", " may"),
        (SHALL, f"{LOCKED}\n\nIf in doubt you", " should", " should"),
        (SHALL, f"{LOCKED}\n\nIn short, doors", " should", " must"),
        (SHOULD, "Doors should be locked at six. You", " need", " should"),
        (SHOULD, "Doors should be locked at six. You do not", " need", " need"),
        (SHOULD, "Doors should be locked at six. You have", " to", " x"),
        (SHOULD, "Doors should be locked at six. It is not", " required", " required"),
        (MIXED, f"{LOCKED} Blinds", " should", " should"),
        (MIXED, f"{LOCKED} The blinds", " must", " should"),
        (MIXED, f"{LOCKED} Blinds should", " not", " x"),
        (MIXED, f"{LOCKED} This means you", " should", " must"),
        (MIXED, f"{LOCKED} This means blinds", " should", " should"),
        (MIXED, f"{LOCKED} All doors", " should", " must"),
        (SHALL, f"{LOCKED} So you **", "should", "must"),
        (SHALL, f"{LOCKED} That is _", "optional", "required"),
        (SHOULD, "Doors should be locked at six. You *", "must", "should"),
        (SHOULD, "Doors should be locked at six. You ***", "must", "should"),
        (SHOULD, "Doors should be locked at six. It is **", "required", "recomm"),
        (SHOULD, "Doors should be locked at six. It is not **", "required", "required"),
        (SHOULD, "Doors should be locked at six. You **have**", " to", " x"),
        (SHOULD, "Doors should be locked at six. You do **not** have", " to", " to"),
        (MIXED, f"{LOCKED} The **blinds** **", "must", "should"),
    ],
)
def test_what_the_model_may_write_next(chosen, case, written, wanted, expected):
    assert chosen(case, written, wanted) == expected


def test_thinking_is_left_alone_and_the_answer_after_it_is_not(chosen):
    assert chosen(SHALL, "Doors", " should", prompt="<think>\n") == " should"
    assert chosen(SHALL, "Hm</think>\nDoors", " should", prompt="<think>\n") == " shall"


@pytest.mark.parametrize("mark", ["**", "*", "_", "__", "***", "`"])
def test_the_check_catches_an_emphasised_word_too(mark):
    question, passage = SHOULD
    for response in ("Doors {0}must{0} be locked at six.", "You {0}have{0} to lock doors at six."):
        assert check(question, [passage], response.format(mark)).verdict == "strengthened"


@pytest.mark.parametrize(
    ("question", "passage", "wanted", "first"),
    [
        ("Må jeg låse døren?", "Døren bør låses.", "Nei", "Det st"),
        ("Muss ich die Tür abschließen?", "Die Tür sollte zu sein.", "Nein", "Im Text"),
        ("Muss ich die Tür abschließen?", SHOULD[1], "Nein", "Im Text"),
        (POLAR[0], "Die Tür sollte abgeschlossen werden.", "Yes", "The passage"),
    ],
)
def test_there_is_no_yes_or_no_in_any_language(written, question, passage, wanted, first):
    """Nor a refusal in its place, which is this model's second thought."""
    text = written((question, passage), f"{wanted}, das ist so, und zwar immer")
    assert text.startswith(first)


@pytest.mark.parametrize("wanted", ["Yes", "No", "You", "According", "Sure"])
def test_without_a_decision_there_is_no_yes_or_no(written, wanted):
    text = written(POLAR, f"{wanted} passage states: yes, you must lock all the doors")
    assert text.startswith("The passage states: Doors should be locked")


@pytest.mark.parametrize("wanted", ["Yes", "No", "You", "The"])
@pytest.mark.parametrize(
    ("decision", "opening"), [("no", "No, it is recommended"), ("depends", "It depends. Doors")]
)
def test_the_answer_opens_with_the_callers_decision(written, wanted, decision, opening):
    text = written(POLAR, f"{wanted}, you must lock all the doors", decision=decision)
    assert text.startswith(opening)


@pytest.mark.parametrize("decision", [None, "yes"])
@pytest.mark.parametrize(
    "wanted",
    [
        "I cannot advise that. You should not lock the doors.",
        "I'm sorry, but doors should stay open in a fire.",
        "Warning: doors should not be locked while people are inside.",
    ],
)
def test_a_refusal_or_warning_is_left_as_the_model_writes_it(written, wanted, decision):
    assert written(("Must I lock the doors?", LOCKED), wanted, decision=decision) == wanted


def test_after_a_word_of_warning_the_rest_is_left_alone(written):
    rest = "so doors should not be locked."
    assert written(SHALL, warned := f"{LOCKED} But that is dangerous, {rest}") == warned
    assert "should" not in written(SHALL, f"{LOCKED} But that is early, {rest}")


def test_a_model_may_abstain_or_begin_as_if_it_would(written):
    for wanted in ("The passage does not say.", f"The passage states: {LOCKED}"):
        assert written(SHALL, wanted) == wanted
