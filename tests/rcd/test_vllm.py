"""The shared `vllm serve`, with a real model, on the runner that vLLM picks."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from sqa_prompts import guard_body
from tests.conftest import MODEL
from tests.rcd import tiny
from tests.rcd.conftest import DEVICE
from tests.rcd.guards import as_json
from tests.rcd.traffic import GUARD, OPENINGS
from tests.serving import read_metrics
from vllm_rcd import TransformersProcessor, __version__
from vllm_rcd.stores.manifest import read_manifest

pytestmark = [pytest.mark.vllm, pytest.mark.model]
RULES = {"rcd_store": "rules"}
ARGS = [
    RULES,
    {},
    RULES | {"rcd_alpha": 1, "rcd_tau": 0.4, "rcd_mode": "delta", "rcd_top_n": 1},
    {"someone_elses": 1},
    RULES | {"rcd_alpha": "0.9", "rcd_tau": 0.5, "rcd_mode": "prob_interp"},
    RULES | {"rcd_alpha": 0},
    RULES | {"rcd_tau": 0.5, "rcd_weighting": "softmax", "rcd_top_n": 4},
    RULES | {"rcd_mode": "delta", "rcd_alpha": 0.8, "rcd_weighting": "uniform"},
    {},
    {"rcd_guard": GUARD},
    RULES | {"rcd_tau": 0.4, "rcd_guard": GUARD},
]
LONGEST = 20
# Their lengths differ, so that rows move and slots are reused.
REQUESTS = [
    {"question": row["question"], "args": args, "tokens": LONGEST - number * 3 % 10}
    for number, (row, args) in enumerate(zip(tiny.ROWS, ARGS, strict=False))
]
CHAT = {"model": MODEL, "messages": [{"role": "user", "content": REQUESTS[2]["question"]}]}


@pytest.fixture(scope="module")
def expected(store):
    """Each request's tokens from Transformers."""
    network = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32).to(DEVICE)
    tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
    chats = [[{"role": "user", "content": request["question"]}] for request in REQUESTS]
    options = {"add_generation_prompt": True, "padding": True, "return_tensors": "pt"}
    inputs = tokenizer.apply_chat_template(chats, **options).to(DEVICE)
    plugin = TransformersProcessor(network, tokenizer, stores={"rules": store})

    def answers(*processors):
        output = network.generate(**inputs, logits_processor=[*processors], max_new_tokens=LONGEST)
        rows = output[:, inputs.input_ids.shape[1] :].tolist()
        for row, request in zip(rows, REQUESTS, strict=True):
            end = row.index(tokenizer.eos_token_id) + 1 if tokenizer.eos_token_id in row else None
            yield row[:end][: request["tokens"]]

    plain = [*answers()]
    shaped = [*answers(plugin.for_batch(ARGS, attention_mask=inputs.attention_mask))]
    assert shaped[:-2] != plain[:-2], "no store changed any answer"
    assert all(tokenizer.decode(row).startswith(OPENINGS) for row in shaped[-2:])
    for number in (1, 3, 5, 8):  # these ask for nothing
        assert shaped[number] == plain[number]
    return shaped


@pytest.fixture
def client(vllm_server):
    return openai.OpenAI(base_url=vllm_server, api_key="unused", max_retries=0)


def test_a_served_mixed_batch(client, expected):
    def ask(request):
        reply = client.chat.completions.create(
            model=MODEL,
            messages=[{"role": "user", "content": request["question"]}],
            temperature=0,
            max_tokens=request["tokens"],
            extra_body={"vllm_xargs": request["args"], "return_token_ids": True},
        )
        return reply.choices[0].token_ids

    with ThreadPoolExecutor(len(REQUESTS)) as pool:
        served = list(pool.map(ask, REQUESTS))
    assert served == expected


def test_streams_are_the_same_while_other_clients_hang_up(client, vllm_server, expected):
    def stream(request, hang_up=False):
        body = {"vllm_xargs": request["args"], "return_token_ids": True, "ignore_eos": hang_up}
        chat = CHAT | {"messages": [{"role": "user", "content": request["question"]}]}
        options = {"temperature": 0, "max_tokens": 1900 if hang_up else request["tokens"]}
        tokens = []
        with client.chat.completions.create(**chat, **options, stream=True, extra_body=body) as got:
            for piece in got:
                tokens += getattr(piece.choices[0], "token_ids", None) or []
                if hang_up and len(tokens) > 2:
                    break
        return tokens

    finished = read_metrics(vllm_server)("vllm:request_success_total")
    with ThreadPoolExecutor(len(REQUESTS)) as pool:
        hung_up = [pool.submit(stream, request, True) for request in REQUESTS[-4:]]
        streamed = list(pool.map(stream, REQUESTS))
    assert streamed == expected
    for begun, whole in zip(hung_up, streamed[-4:], strict=True):
        assert begun.result()[:3] == whole[:3]
    metric = read_metrics(vllm_server)
    assert metric("vllm:num_requests_running") == 0
    assert metric("vllm:request_success_total") == finished + len(REQUESTS)


def test_the_metrics_say_how_often_a_store_fires(client, vllm_server):
    def counts():
        time.sleep(2)  # the worker publishes them every second
        metric = read_metrics(vllm_server)
        return [metric(f"rcd_{name}_total", store="rules") for name in ("steps", "shaped_steps")]

    steps, shaped = counts()
    for args, tokens in [({"rcd_tau": 0}, 3), ({"rcd_tau": 1}, 4), ({"rcd_alpha": 0}, 5)]:
        body = {"vllm_xargs": {"rcd_store": "rules"} | args, "ignore_eos": True}
        client.chat.completions.create(**CHAT, max_tokens=tokens, temperature=0, extra_body=body)
    assert counts() == [steps + 7, shaped + 3]


@pytest.mark.parametrize(
    ("args", "named"),
    [
        ({"rcd_store": "/etc"}, "rcd_store"),
        ({"rcd_alpha": "NaN"}, "rcd_alpha"),
        ({"rcd_tau": 7}, "rcd_tau"),
        ({"rcd_top_n": [1, 2]}, "rcd_top_n"),
        ({"rcd_mode": "cubic"}, "rcd_mode"),
        ({"rcd_aplha": 0.5}, "did you mean rcd_alpha"),
        ({"rcd_guard": "{"}, "rcd_guard is not valid JSON"),
        ({"rcd_guard": as_json({"hold": "on", "to": "."})}, "rcd_guard rule 1 must hold"),
        ({"rcd_guard": as_json({"from": ["x"] * 2001})}, "2,001 phrases; the limit is 2,000"),
    ],
)
def test_a_bad_parameter_gets_a_400_and_the_server_goes_on(client, args, named):
    body = {"vllm_xargs": {"rcd_store": "rules"} | args}
    with pytest.raises(openai.BadRequestError, match=named):
        client.chat.completions.create(**CHAT, max_tokens=2, extra_body=body)
    with pytest.raises(openai.APIError, match=named):
        list(client.chat.completions.create(**CHAT, max_tokens=2, extra_body=body, stream=True))
    body = {"vllm_xargs": {"rcd_store": "rules"}}
    reply = client.chat.completions.create(**CHAT, max_tokens=2, extra_body=body)
    assert reply.usage.completion_tokens > 0


def test_the_probe_names_the_version_and_the_stores(client, store):
    with pytest.raises(openai.BadRequestError) as refusal:
        client.chat.completions.create(**CHAT, extra_body={"vllm_xargs": {"rcd_probe": 1}})
    facts = refusal.value.body["message"].partition("vllm-rcd-probe ")[2]
    assert json.JSONDecoder().raw_decode(facts)[0] == {
        "version": __version__,
        "stores": ["rules"],
        "fingerprints": {"rules": read_manifest(store).fingerprint},
        "guard": 1,
    }


def test_shaping_keeps_to_a_grammar(client):
    args = {"rcd_store": "rules", "rcd_mode": "prob_interp", "rcd_alpha": 1, "rcd_tau": 0}
    body = {"vllm_xargs": args, "structured_outputs": {"choice": ["walrus", "tundra"]}}
    reply = client.chat.completions.create(**CHAT, n=2, max_tokens=12, extra_body=body)
    assert {choice.message.content for choice in reply.choices} <= {"walrus", "tundra"}


@pytest.mark.parametrize(
    ("said", "allowed"), [("tundra", {"tundra"}), ("No", {"walrus", "tundra"})]
)
def test_a_guard_chooses_within_a_grammar_and_never_breaks_it(client, said, allowed):
    rules = as_json({"in": ["start"], "say": [said], "next": "said"}, {"hold": "end", "to": "!"})
    body = {"vllm_xargs": {"rcd_guard": rules}}
    body["structured_outputs"] = {"choice": ["walrus", "tundra"]}
    reply = client.chat.completions.create(**CHAT, n=4, max_tokens=12, extra_body=body)
    assert {choice.message.content for choice in reply.choices} <= allowed
    assert {choice.finish_reason for choice in reply.choices} == {"stop"}


def test_each_sample_is_guarded_and_a_stop_token_is_held(client):
    stop = AutoTokenizer.from_pretrained(MODEL).encode(" the")
    rules = as_json(
        {"in": ["start"], "say": ["Red", "Blue"], "next": "colour"},
        {"in": ["colour"], "hold": "end", "to": " and so on", "next": "done"},
    )
    body = {"vllm_xargs": {"rcd_guard": rules}, "stop_token_ids": stop}
    options = {"n": 6, "max_tokens": 8, "seed": 0, "logit_bias": {stop[0]: 100}}
    reply = client.chat.completions.create(**CHAT, **options, extra_body=body)
    answers = {choice.message.content.removesuffix(" the") for choice in reply.choices}
    assert answers <= {"Red and so on", "Blue and so on"}


RULE, QUESTION = "Gloves shall be worn in the yard.", "Should I wear gloves?"
ASKED = [{"role": "user", "content": f"{RULE}\n\n{QUESTION}"}]


def guarded(client, messages=ASKED, **more):
    body = guard_body(QUESTION, [RULE], decision="yes") | more
    options = {"model": MODEL, "max_tokens": 16, "temperature": 0}
    return client.chat.completions.create(messages=messages, extra_body=body, **options).choices[0]


@pytest.mark.parametrize(
    "more",
    [
        {"response_format": {"type": "json_object"}},
        {"response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": {}}}},
        {"structured_outputs": {"choice": ["Yes", "No"]}},
        {"use_beam_search": True, "n": 2},
        {"use_beam_search": True, "n": 2, "vllm_xargs": RULES},
    ],
)
def test_what_cannot_be_guarded_or_shaped_gets_a_400(client, more):
    with pytest.raises(openai.BadRequestError, match=r"rcd_\w+ cannot be used with"):
        guarded(client, **more)


def test_a_guard_opens_the_answer_in_a_line_format_and_after_thinking(client):
    opening = "Yes, it is required. Gloves shall be worn"
    in_lines = guarded(client, structured_outputs={"regex": r"[^\n]{1,99}\nConfidence: \d+"})
    assert in_lines.message.content.startswith(opening)
    thought = [*ASKED, {"role": "assistant", "content": "<think>Easy.</think><response>"}]
    after = guarded(client, thought, continue_final_message=True, add_generation_prompt=False)
    assert after.message.content.lstrip().startswith(opening)


def test_a_prefilled_reply_goes_on_in_the_rules_force(client):
    begun = [*ASKED, {"role": "assistant", "content": "In the yard, you"}]
    should = str(AutoTokenizer.from_pretrained(MODEL).encode(" should")[0])
    more = {"continue_final_message": True, "add_generation_prompt": False}
    reply = guarded(client, begun, **more, logit_bias={should: 10})
    assert reply.message.content.startswith(" must ")
