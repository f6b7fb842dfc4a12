"""Rules for the answer, against a model that first thinks, calls a tool, or goes on from a prefill.

The model is scripted: it wants one text, token for token as the tokenizer would write it.
"""

import json
import re
from importlib.resources import files

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tests.conftest import MODEL
from tests.rcd import guards, tiny
from vllm_rcd import TransformersProcessor
from vllm_rcd.guarding import rules as limits
from vllm_rcd.guarding.guard import steer
from vllm_rcd.guarding.rules import read_rules
from vllm_rcd.guarding.turns import Turns
from vllm_rcd.kernels.gpu import guard_table as table

MOVE = {"from": [" must"], "to": " should"}
OPENS = read_rules(
    guards.as_json(
        {"in": ["start"], "say": ["No"], "next": "said"}, MOVE | {"in": ["said"]}, scope="answer"
    )
)
MOVES = read_rules(
    guards.as_json(
        {"in": ["start"], "on": ["\n"], "next": "far"}, MOVE | {"in": ["start"]}, scope="answer"
    )
)
DRIFTED, KEPT = "Yes, you must", "No, you should"
TOOLS = '{"name": "find", "parameters": {"type": "object"}}'
MARKS = [
    "<think>", "</think>", "<mm:think>", "</mm:think>", "<seed:think>", "</seed:think>", "[THINK]",
    "[/THINK]", "<|channel>", "<channel|>", "<|channel|>", "<|message|>", "<|end|>", "<|start|>",
    "<|START_THINKING|>", "<|END_THINKING|>", "<|START_RESPONSE|>", "<think:a1>", "</think:a1>",
    "<tool_call>", "[TOOL_CALLS]", "<|python_tag|>", "<|tool_call|>", "<|tool_call>",
    "<｜tool▁calls▁begin｜>", "<seed:tool_call>", "<|START_ACTION|>",
]  # fmt: skip
THOUGHTS = [
    "<think>I must.</think>",
    "<think>\nI must.\n</think>\n\n",
    "<think>I must. </think> ",
    "<think>I must.</think><response>",
    "<think>\nI must.\n</think>\n<answer>\n",
    "<thinking>I must.</thinking>\n",
    "<mm:think>I must.</mm:think>",
    "<seed:think>I must.</seed:think>\n",
    "<|channel>thought\nI must.<channel|>",
    "<response>",
    "",
]
THOUGHTS_WITH_TOKENS = [
    "[THINK]I must.[/THINK]",
    "<|channel|>analysis<|message|>I must.<|end|><|start|>assistant<|channel|>final<|message|>",
    "<|channel|>final<|message|>",
    "<|START_THINKING|>I must.<|END_THINKING|><|START_RESPONSE|>",
    "<think:a1>I must.</think:a1>",
]


class Model:
    def __init__(self, tokenizer, **options):
        self.tokenizer, self.turns = tokenizer, Turns(tokenizer, **options)

    def encode(self, text):
        return self.tokenizer.encode(text, add_special_tokens=False)

    def prompt(self, begun="", question="Must I?"):
        chat = [{"role": "user", "content": question}]
        text = self.tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        return self.encode(text + begun)

    def write(self, before, answer=DRIFTED, prompt=None, rules=OPENS, guard=None):
        """Return what the model gets to write of `before` and then `answer`."""
        prompt, output = prompt or self.prompt(), []
        follower = self.turns.follower(rules, prompt)
        if guard:
            guard.admit(0, follower)
        for wanted in self.encode(before) + self.encode(answer):
            row = np.full(len(self.tokenizer), -20, np.float32)
            row[self.encode("No")[0]], row[wanted] = 0, 5
            if guard:
                row = guards.guarded(guard, torch.tensor(row)[None], 1, [(0, prompt, output, [])])
            else:
                steer(row, follower, follower.cursor(prompt, output))
            output.append(int(row.argmax()))
        return self.turns.vocabulary.spell(output).decode()


@pytest.fixture(scope="module")
def plain():
    """It has no token for any mark, and joins ">" to what follows, as Granite 3.3 does."""
    return Model(AutoTokenizer.from_pretrained(MODEL))


@pytest.fixture(scope="module")
def marked():
    tokenizer = tiny.byte_level_tokenizer(259)
    tokenizer.add_tokens([" must", " should", "Yes", "No", ", you", "parameters", "\n\n", *MARKS])
    return Model(tokenizer)


@pytest.mark.model
@pytest.mark.parametrize("thought", THOUGHTS)
def test_thinking_in_plain_text_is_left_alone_and_the_answer_is_guarded(plain, thought):
    assert plain.write(thought) == thought + KEPT
    assert plain.write(thought, rules=MOVES) == thought + "Yes, you should"


@pytest.mark.parametrize("thought", THOUGHTS + THOUGHTS_WITH_TOKENS)
def test_thinking_between_special_tokens(marked, thought):
    assert marked.write(thought) == thought + KEPT
    assert marked.write(thought, rules=MOVES) == thought + "Yes, you should"


@pytest.mark.model
def test_the_answer_cannot_begin_inside_the_token_that_ends_the_thinking(plain):
    joined = next(t for t in plain.turns.vocabulary.spellings if re.fullmatch(rb'>[".,]', t))
    thought = f"<think>Hm.</think{joined.decode()}"
    assert re.match(r"<think>Hm.</think>\s*No", plain.write(thought, "Yes, it is so"))


@pytest.mark.parametrize(
    ("begun", "rest"),
    [
        ("<think>\n", "I must.\n</think>\n\n"),
        ("<think>" + "I must, since " * 40, "I must.</think>"),
        ("<|channel>thought\n", "I must.<channel|>"),
        ("<think>\n\n</think>\n\n", ""),
        ("<|channel>thought\n<channel|>", ""),
        ("<think>I must.</think>", "\n\n"),
        ("<think>I must.</think><response>", ""),
    ],
)
def test_thinking_that_the_prompt_opens_or_turns_off(marked, begun, rest):
    prompt = marked.prompt(begun)
    assert marked.write(rest, prompt=prompt) == rest + KEPT
    assert marked.write(rest, prompt=prompt, rules=MOVES) == rest + "Yes, you should"


@pytest.mark.parametrize("mark", ["<think>\n", "</think>\n"])
def test_a_template_with_a_mark_after_its_header(mark):
    tokenizer = tiny.byte_level_tokenizer()
    tokenizer.chat_template += mark
    model = Model(tokenizer)
    header = model.prompt()[: -len(model.encode(mark))]
    assert model.write("", " so", header + model.encode("<think></think>Well,")) == " so"


def test_a_new_line_after_the_header_leads_to_thinking_or_to_the_answer():
    tokenizer = tiny.byte_level_tokenizer(259)
    tokenizer.add_tokens(["Yes", "No", " must", " should"])
    tokenizer.chat_template = tiny.TEMPLATE.removesuffix("\n")
    for before in ("\n<think>I must.</think>\n", "\n"):
        assert Model(tokenizer).write(before) == before + KEPT


def test_marks_in_the_question_or_in_an_earlier_turn_do_not_count(marked):
    assert marked.write("", prompt=marked.prompt(question="What is <think>")) == KEPT
    after_a_call = marked.prompt("[TOOL_CALLS]find</s>[RESULT]Doors[/RESULT]")
    assert marked.write("", prompt=after_a_call) == KEPT
    assert marked.write("", prompt=marked.encode("Q: Must I?\nA:")) == KEPT


@pytest.mark.parametrize("begun", ["Well,", "1. ", "So:\n", "<think>Hm</think>\nWell", "Hm. " * 99])
def test_a_prefilled_reply_goes_on_with_no_opening_and_keeps_the_force(marked, begun):
    assert marked.write("", prompt=marked.prompt(begun)) == "Yes, you should"


@pytest.mark.parametrize("rules", [OPENS, MOVES])
@pytest.mark.parametrize("thought", ["", "<think>Hm.</think>\n\n"])
@pytest.mark.parametrize("opening", [*MARKS[-8:], "<function=find>", "<tool_calls>"])
def test_a_tool_call_is_left_alone(marked, rules, thought, opening):
    call = opening + '{"query": "you must"}'
    assert marked.write(thought, call, marked.prompt(question=TOOLS), rules) == thought + call


@pytest.mark.parametrize(
    ("question", "may_call"),
    [
        ("Must tools be kept within the parameters of their function?", False),
        ("{'name': 'find', 'parameters': {}}", True),
        ("declaration:find{parameters:{}}", True),
        ("Put calls in <tool_call> tags.", True),
    ],
)
def test_a_call_is_a_way_out_only_if_the_prompt_has_tools(marked, question, may_call):
    text = marked.write("<think>Hm</think>", "<tool_call>", marked.prompt(question=question))
    assert text == "<think>Hm</think>" + ("<tool_call>" if may_call else "No")


def test_a_call_on_a_channel_is_left_alone(marked):
    call = '<|channel|>commentary to=functions.find<|message|>{"query": "you must"}'
    assert marked.write("", call) == call


@pytest.mark.model
@pytest.mark.parametrize(
    "call",
    [
        '<tool_call>\n{"name": "find", "arguments": {"query": "you must"}}',
        '{"name": "find", "parameters": {"query": "you must"}}',
        '[{"name": "find", "arguments": {"query": "you must"}}]',
        '```json\n{"name": "find", "arguments": {"query": "you must"}}',
        'functools[{"query": "you must"}]',
        '[find(query="doors")]',
        'No, let me look.\n<tool_call>{"query": "you must"}',
    ],
)
def test_a_call_in_plain_text_is_left_alone_if_the_prompt_has_tools(plain, call):
    assert plain.write("", call, plain.prompt(question=TOOLS)) == call


@pytest.mark.model
def test_a_bracket_is_no_way_around_the_guard(plain):
    assert plain.write("", "[1] Yes").startswith("No")
    assert plain.write("", "[1] You must", plain.prompt(question=TOOLS)) == "[1] You should"


def test_the_engines_own_marks(marked):
    opening, closing = marked.encode("(hm"), marked.encode("hm)")
    model = Model(marked.tokenizer, thinking=[(opening, closing)])
    assert model.write("(hm I must hm)\n\n") == "(hm I must hm)\n\n" + KEPT
    assert marked.write("(hm").startswith("No")


@pytest.mark.parametrize("forced", ["</think>\n", "... Enough.</think>\n", "Hm.\nNow</think>"])
def test_the_answer_starts_again_after_thinking_that_was_never_opened(marked, forced):
    """vLLM's thinking budget can overrule the guard, and close a tag of the system prompt."""
    prompt, output = marked.prompt(), marked.encode(forced)
    follower = marked.turns.follower(OPENS, prompt)
    allowed = [follower.program.script[at] for at in follower.cursor(prompt, output).saying]
    assert marked.encode("No")[0] in allowed and marked.encode("Yes")[0] not in allowed
    assert marked.turns.follower(MOVES, prompt).cursor(prompt, output).state == limits.START


def test_the_kernel_does_the_same(marked):
    guard = guards.open_guard("kernels", marked.turns.vocabulary, 1)
    thought, thinking = " must</think>\n\n", marked.prompt("<think>So,")
    assert marked.write(thought, prompt=thinking, guard=guard) == thought + KEPT
    assert marked.write("", "Yes must", marked.prompt("So"), guard=guard) == "Yes should"
    call, tools = "<tool_call> must", marked.prompt(question=TOOLS)
    assert marked.write("", call, tools, guard=guard) == call


def test_the_largest_rules_fit_the_table_with_the_most_marks():
    tokenizer = tiny.byte_level_tokenizer(259)
    names = [f"{number}{'x' * 36}>" for number in range(20)]
    tokenizer.add_tokens([lead + name for lead in ("</think", "<tool") for name in names] + MARKS)
    tokenizer.add_tokens(["parameters"])
    long = [tokenizer.encode(letter * 60) for letter in "abc"]
    turns = Turns(tokenizer, thinking=[long[:2], long[::2]])
    said = {"say": ["~" * 86] * 160, "next": "a"}
    moves = [{"from": [f" {n:~>19}" for n in range(2)], "to": "~"} for _ in range(238)]
    rules = [said, *moves, {"on": [f"{n:~>49}"[1:] for n in range(112)], "next": "a"}]
    read = read_rules(guards.as_json(*rules, scope="answer"))
    follower = turns.follower(read, tokenizer.encode(TOOLS))
    assert len(table.pack(follower)) <= table.WIDTH
    assert len(follower.program.say_starts) <= limits.ALTERNATIVES
    assert len(follower.program.clauses) <= limits.RULES


def test_transformers_reads_each_prompt_of_a_padded_batch(marked, tmp_path):
    tokenizer = marked.tokenizer
    network = AutoModelForCausalLM.from_pretrained(tiny.save_model(tmp_path, tokenizer=tokenizer))
    prompts = {"input_ids": [marked.prompt(begun) for begun in ("", "Well then,", "<think>So")]}
    batch = tokenizer.pad(prompts, padding_side="left", return_tensors="pt")
    guard = guards.as_json({"in": ["start"], "say": ["No"], "next": "said"}, scope="answer")
    step = TransformersProcessor(network, tokenizer).for_batch(
        [{"rcd_guard": guard}] * 3, attention_mask=batch.attention_mask
    )
    scores = torch.zeros(3, len(tokenizer))
    scores[:, marked.encode("Yes")], scores[:, marked.encode("No")] = 5, 1
    assert tokenizer.batch_decode(step(batch.input_ids, scores).argmax(1)[:, None]) == [
        "No", "Yes", "Yes"
    ]  # fmt: skip


@pytest.mark.parametrize("has_config", [True, False])
def test_mistrals_tekken_tokenizer(tmp_path, has_config):
    """Mistral's own file, cut to its first tokens so that it loads quickly."""
    pytest.importorskip("mistral_common")
    tekken = json.loads((files("mistral_common") / "data/tekken_240911.json").read_bytes())
    tekken["vocab"] = tekken["vocab"][:17_000]
    tekken["config"] |= {"default_vocab_size": 18_000, "num_vocab_tokens": 17_000}
    folder = tmp_path / "mistral"
    folder.mkdir()
    (folder / "tekken.json").write_text(json.dumps(tekken))
    (folder / ("config.json" if has_config else "params.json")).write_text(
        '{"model_type": "mistral"}'
    )
    model = Model(AutoTokenizer.from_pretrained(folder))
    assert (type(model.tokenizer).__name__ == "MistralCommonBackend") == has_config
    begin, end = model.tokenizer.convert_tokens_to_ids(["[INST]", "[/INST]"])
    prompt = [1, begin, *model.encode("Must I?"), end]
    assert model.write("", prompt=prompt) == KEPT
    assert model.write("", prompt=prompt + model.encode("Well,")) == "Yes, you should"
    call = model.tokenizer.convert_tokens_to_ids("[TOOL_CALLS]")
    prompt = [1, model.tokenizer.convert_tokens_to_ids("[AVAILABLE_TOOLS]"), *prompt[1:]]
    assert not (follower := model.turns.follower(OPENS, prompt)).cursor(prompt, [call]).saying
    assert call in [follower.program.script[at] for at in follower.cursor(prompt, []).saying]
