"""Faults that servers are known for, each played by a scripted one."""

import pytest

from sqa_prompts import InputError, Method, Request, constraint_for, parse_response
from tests.endpoints.scripted import ANSWER, CHAT, completion, error, models

METHOD = Method.parse("M((-),(R_Ans,R_Conf))")
PLAIN = Request(CHAT)
PROBED = error(400, 'vllm-rcd-probe {"version": "0.1.0", "stores": ["rules"]} (parameter=x)')

TOO_LONG = [
    *(
        (400, {"object": "error", "message": message, "code": 400}, {})  # SGLang
        for message in (
            "The input (9000 tokens) is longer than the model's context length (4096 tokens).",
            "Input length (9000 tokens) exceeds the maximum allowed length (4090 tokens).",
        )
    ),
    *(
        (400, {"error": message}, {})  # LM Studio
        for message in (
            "Trying to keep the first 9000 tokens when context the overflows.",
            "Tokens to keep from the initial prompt is greater than the context length",
            "Cannot truncate prompt with n_keep (9000) >= n_ctx (4096)",
        )
    ),
    (400, [{"error": {"message": "The input token count (9000) exceeds the maximum"}}], {}),
]


def refusing(**refusals):
    return lambda body: next((refusals[name] for name in refusals if name in body), completion())


def test_a_reasoning_model_is_learnt_from_its_errors_once(server, connect):
    server.chat = refusing(
        max_tokens=error(
            400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        ),
        temperature=error(400, "Unsupported value: only the default (1).", param="temperature"),
    )
    endpoint = connect()
    for _ in range(2):
        reply = endpoint.complete(Request(CHAT, max_tokens=50, seed=1))
        assert (reply.status, reply.sent) == ("ok", {"seed": 1, "max_completion_tokens": 50})
        assert any("refused temperature" in note for note in reply.notes)
    assert len(server.calls) == 4
    assert server.calls[-1].body == {"model": "only", "messages": CHAT, **reply.sent}


def test_calls_in_flight_all_recover_from_the_same_refusal(server, connect):
    server.chat = refusing(temperature=error(400, "temperature is not supported"))
    replies = connect().stream((number, PLAIN) for number in range(40))
    assert [reply.status for _, reply in replies] == ["ok"] * 40


def test_a_name_alone_changes_nothing(server, connect):
    server.chat = refusing(max_completion_tokens=error(400, "unknown field max_completion_tokens"))
    reply = connect(model="o3-mini").complete(Request(CHAT, max_tokens=50))
    assert (reply.sent, reply.notes) == ({"temperature": 0, "max_tokens": 50}, ())


def test_a_value_out_of_range_is_not_quietly_dropped(server, connect):
    server.chat = refusing(temperature=error(400, "temperature above maximum", param="temperature"))
    reply = connect().complete(Request(CHAT, temperature=9))
    assert reply.status == "failed" and "above maximum" in reply.error


@pytest.mark.parametrize(
    ("field", "refusal"),
    [
        ("logprobs", error(403, "You are not allowed to request logprobs from this model")),
        ("response_format", error(400, "Unrecognized request argument supplied: response_format")),
        (
            "seed",
            (422, {"detail": [{"type": "extra_forbidden", "loc": ["body", "seed"]}]}, {}),
        ),
    ],
)
def test_an_optional_field_falls_back_and_says_so(server, connect, caplog, field, refusal):
    server.chat = refusing(**{field: refusal})
    request = Request(CHAT, seed=1, logprobs=True, constraint=constraint_for(METHOD))
    reply = connect().complete(request)
    assert reply.status == "ok"
    assert set(reply.sent) == {"temperature", "seed", "logprobs", "response_format"} - {field}
    assert f"refused {field}" in reply.notes[0] and f"refused {field}" in caplog.text


@pytest.mark.parametrize(
    ("owner", "field", "message"),
    [
        ("vllm", "chat_template_kwargs", "chat_template is not supported for Mistral tokenizers."),
        ("library", "reasoning_effort", 'invalid think value: "none"'),
    ],
)
def test_a_switch_for_thinking_that_is_refused_is_left_out(server, connect, owner, field, message):
    server.routes["/v1/models"] = models("only", owner=owner)
    server.chat = refusing(**{field: error(400, message)})
    reply = connect().complete(Request(CHAT, thinking=False))
    assert reply.status == "ok" and field in server.calls[0].body and field not in reply.sent


def test_null_logprobs_are_noted(connect):
    reply = connect().complete(Request(CHAT, logprobs=True))
    assert (reply.logprobs, reply.notes) == (None, ("the endpoint returned no logprobs",))


def test_a_constraint_that_was_ignored_is_noted(server, connect):
    server.in_turn(completion("Gloves, I think."))
    reply = connect(engine="vllm").complete(Request(CHAT, constraint=constraint_for(METHOD)))
    assert reply.notes == ("the response does not keep the constrained format",)


@pytest.mark.parametrize(
    ("status", "answer"),
    [
        ("cut_off", completion("", "length")),
        ("cut_off", completion(None, "length", reasoning_content=ANSWER)),
        ("cut_off", completion("1. Answer: You shall", "length")),
        ("failed", completion(None, reasoning=ANSWER)),
        ("failed", completion(f"<think>{ANSWER}")),
        ("failed", completion("1. Answer: Y", "abort")),
        ("failed", (200, {"choices": []}, {})),
        ("filtered", completion(None, "content_filter")),
        ("filtered", completion(None, refusal="I cannot help with a kill line.")),
        ("filtered", error(400, "The response was filtered.", code="content_filter")),
        ("too_long", error(400, "This model's maximum context length is 2048 tokens.")),
        ("too_long", error(400, "Too much.", code="context_length_exceeded")),
        ("too_long", error(500, "the request exceeds the available context size")),
        *(("too_long", answer) for answer in TOO_LONG),
        ("filtered", completion("1. Answer: Gloves", "RECITATION")),
        ("filtered", completion(None, "content_filter: RECITATION")),
        ("filtered", completion("1. Answer: Gloves", "PROHIBITED_CONTENT")),
        ("filtered", completion("1. Answer: Gloves", "refusal")),
        ("cut_off", completion("1. Answer: Gloves", "MAX_TOKENS")),
        ("failed", completion("1. Answer: Gloves", "OTHER")),
        ("too_long", (413, "<html>Too large</html>", {})),
        ("too_long", (200, {"error": {"code": 400, "message": "prompt is too long"}}, {})),
    ],
)
def test_a_bad_end_is_named_without_a_retry_and_the_run_goes_on(server, connect, status, answer):
    server.in_turn(answer)
    (_, first), (_, second) = connect(concurrency=1).stream([(1, PLAIN), (2, PLAIN)])
    assert (first.status, second.status, len(server.calls)) == (status, "ok", 2)
    assert first.error


@pytest.mark.parametrize(
    "answer",
    [
        completion(f"<think>Answer: no\nConfidence: 1</think>{ANSWER}"),
        completion(f"Answer: no\nConfidence: 1\n</think>\n{ANSWER}"),
        completion(ANSWER, reasoning_content="Answer: no"),
        completion([{"type": "thinking", "thinking": "no"}, {"type": "text", "text": ANSWER}]),
    ],
)
def test_thinking_is_never_the_answer(server, connect, answer):
    server.in_turn(answer)
    response = parse_response(connect().complete(PLAIN).text, METHOD)
    assert (response.answer, response.confidence) == ("Gloves shall be worn.", 90)


def test_each_repeat_is_its_own_call(server, connect):
    server.in_turn(completion("one"), completion("two"))
    replies = connect().stream([(1, PLAIN), (2, PLAIN)])
    assert {reply.text for _, reply in replies} == {"one", "two"}


@pytest.mark.parametrize(
    "answer", [completion(), error(400, "Unrecognized request argument supplied: vllm_xargs")]
)
def test_a_store_is_refused_where_the_plugin_is_absent(server, connect, answer):
    server.chat = lambda body: answer
    with pytest.raises(InputError, match="does not have the rcd plugin"):
        connect().complete(Request(CHAT, store="rules"))
    assert [call.body["vllm_xargs"] for call in server.calls] == [{"rcd_probe": 1}]


def test_a_store_is_never_dropped_to_get_an_answer(server, connect):
    server.in_turn(PROBED, error(400, "vllm_xargs is not supported"))
    with pytest.raises(InputError, match="refused the plugin's settings"):
        connect().complete(Request(CHAT, store="rules"))


@pytest.mark.parametrize(
    ("finish", "status"),
    [(None, "failed"), ("", "failed"), ("repetition", "failed"), ("stop", "ok"), ("eos", "ok")],
)
def test_only_a_finished_response_is_ok(server, connect, finish, status):
    server.chat = lambda body: completion(finish=finish)
    assert connect().complete(Request(CHAT)).status == status


def test_a_reply_records_the_model_that_the_server_names(server, connect):
    status, body, headers = completion()
    server.in_turn((status, body | {"model": "m-0613", "system_fingerprint": None}, headers))
    assert connect().complete(Request(CHAT)).served_by == {"model": "m-0613"}
