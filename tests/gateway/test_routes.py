"""Requests with marked context, through `sqa gateway` to each kind of endpoint."""

import gzip
import json
import random
from itertools import pairwise

import httpx
import psutil
import pytest
from aiohttp import web

from sqa_prompts import Lexicon
from sqa_prompts.gateway.context import LONGEST_CONTEXT
from sqa_prompts.gateway.review import review
from tests.gateway import upstream as scripted
from tests.gateway.traffic import CALL, TOOL
from tests.gateway.upstream import DRIFTED, KEPT, NOTE, QUESTION, RULE, chunk, event, marked
from vllm_rcd.guarding.rules import read_rules

START = f'The relevant rule is: "{RULE}" [1] That is a requirement. Therefore,'


def failing(status, message="no"):
    async def reply(request):
        return web.json_response({"error": {"message": message}}, status=status)

    return reply


def outcome(answer):
    return answer.sqa["route"], answer.sqa["verdict"]


# With the plugin.


def test_the_plugin_gets_a_guard_in_the_one_call(upstream, chat, stream):
    upstream.replies, before = (
        [f"{START} you must wear them."],
        chat.count("guarded", route="guarded"),
    )
    answer = chat("plugin", stream=stream, vllm_xargs={"rcd_store": "s"}, seed=3)
    assert answer.text == f"{START} you must wear them."
    assert answer.sqa == {
        "route": "guarded",
        "verdict": "kept",
        "force": "obligation",
        "rule": RULE,
        "findings": [],
    }
    [call] = upstream.calls
    xargs = call.body["vllm_xargs"]
    assert read_rules(xargs["rcd_guard"]).in_answer and xargs["rcd_store"] == "s"
    assert (call.body["messages"], call.body["seed"]) == (marked(), 3)
    assert ("authorization", "Bearer plugin") in call.headers
    assert chat.count("guarded", route="guarded") == before + 1


def test_a_conclusion_that_drifts_is_left_out_with_no_second_call(upstream, chat, stream):
    upstream.replies = [f"\n{START} gloves are optional."]
    before = chat.count("drift", outcome="corrected")
    answer = chat("plugin", stream=stream)
    assert answer.text == f"\n{START}".removesuffix(" Therefore,") and len(upstream.calls) == 1
    assert outcome(answer) == ("guarded", "kept") and answer.sqa["shortened"]
    assert chat.count("drift", outcome="corrected") == before + 1


def test_a_conclusion_in_doubt_is_left_out_and_is_no_drift(upstream, chat, stream):
    upstream.replies = [f"{START} most painters like to have gloves on."]
    before = chat.count("drift", outcome="corrected")
    answer = chat("plugin", stream=stream)
    assert answer.text == START.removesuffix(" Therefore,")
    assert outcome(answer) == ("guarded", "kept") and answer.sqa["shortened"]
    assert chat.count("drift", outcome="corrected") == before


def test_a_conclusion_in_doubt_that_is_too_long_to_leave_out_has_no_note(upstream, chat, stream):
    upstream.replies = [reply := f"{START} painters have gloves on." + " It is on the left." * 40]
    answer = chat("plugin", stream=stream)
    assert answer.text == reply and "shortened" not in answer.sqa


@pytest.mark.parametrize(
    ("reply", "fields"),
    [
        (f"{START} gloves are optional." + " The shop is on the left." * 30, {}),
        (f"{START} gloves are optional.", {"logprobs": True}),
        (
            'The relevant rule is: "Visitors may use the canteen." [2] That is a permission, not a '
            f"requirement. Therefore, eat there. {DRIFTED}",
            {},
        ),
    ],
    ids=["long", "logprobs", "another rule"],
)
def test_any_other_drift_under_the_guard_is_marked(upstream, chat, stream, reply, fields):
    upstream.replies, before = [reply], chat.count("drift", outcome="marked")
    answer = chat("plugin", stream=stream, **fields)
    assert outcome(answer) == ("guarded", "weakened") and len(upstream.calls) == 1
    assert answer.text.startswith(f"{reply}\n\n{NOTE}") and answer.text.endswith(f"“{RULE}”")
    assert chat.count("drift", outcome="marked") == before + 1


def test_a_guard_that_was_ignored_is_not_claimed(upstream, chat, stream):
    upstream.replies = [KEPT, KEPT]
    assert outcome(chat("plugin", stream=stream)) == ("checked", "kept")
    upstream.probes.clear()
    chat("plugin")
    assert len(upstream.probes) == 1


def test_a_guard_that_was_refused_leaves_the_check(upstream, chat, stream):
    upstream.replies = [failing(400, "rcd_guard has version 1; this plugin reads 2"), KEPT]
    assert outcome(chat("plugin", stream=stream)) == ("checked", "kept")
    assert "vllm_xargs" not in upstream.calls[1].body


@pytest.mark.parametrize(
    "fields",
    [
        {"response_format": {"type": "json_object"}},
        {"structured_outputs": {"regex": ".*"}},
        {"use_beam_search": True},
        {"vllm_xargs": {"rcd_guard": "{}"}},
        {"messages": [{"role": "system", "content": "Reply in JSON."}, *marked()]},
    ],
    ids=str,
)
def test_what_cannot_be_guarded_is_sent_unchanged_and_checked(upstream, chat, fields):
    upstream.replies = [KEPT]
    assert outcome(chat("plugin", **fields)) == ("checked", "kept")
    assert upstream.calls[0].raw == chat.request("plugin", **fields).content


def test_a_bad_request_gets_its_error_and_spoils_nothing_for_others(upstream, chat):
    response = chat.http.send(chat.request("wrong", model="new"))
    assert (response.status_code, response.json()) == (401, {"error": "Unauthorized"})
    request = chat.request("plugin", model="new")
    request.headers["content-type"] = "text/plain"
    assert chat.http.send(request).json() == {"error": "only JSON is allowed"}
    upstream.replies = [START, START]
    assert [chat("plugin", model="new").sqa["route"] for _ in "12"] == ["guarded"] * 2
    assert len(upstream.probes) == 1


# Starting the reply.


@pytest.mark.parametrize("server", ["vllm", "sglang", "llamacpp"])
def test_the_reply_is_started_with_the_rule_that_the_model_chose(upstream, chat, stream, server):
    misquoted, rest = "Gloves should be worn in the paint shop", " you must wear them."
    echoes = server == "llamacpp"
    upstream.replies = [START.partition("Gloves")[0] * echoes + misquoted, START * echoes + rest]
    answer = chat(server, stream=stream, stream_options={"include_usage": True})
    assert (answer.text, *outcome(answer)) == (START + rest, "started", "kept")
    body = upstream.calls[1].body
    assert body["messages"] == [*marked(), {"role": "assistant", "content": START}]
    assert body["continue_final_message"] and not body["add_generation_prompt"]
    assert answer.usage["total_tokens"] == 2 * 29


def test_a_started_reply_that_drifts_is_continued_from_the_right_word(upstream, chat, stream):
    upstream.replies = [RULE, " yes, you should wear gloves there.", " wear them."]
    answer = chat("vllm", stream=stream)
    assert (answer.text, *outcome(answer)) == (
        f"{START} yes, you must wear them.",
        "retried",
        "kept",
    )
    mended = {"role": "assistant", "content": f"{START} yes, you must"}
    assert upstream.calls[2].body["messages"] == [*marked(), mended]


def test_a_start_is_delivered_when_the_model_adds_nothing(upstream, chat, stream):
    upstream.replies = [RULE, ""]
    assert chat("vllm", stream=stream).text == START.removesuffix(" Therefore,")


def test_a_quotation_that_is_not_in_the_context_starts_nothing(upstream, chat):
    upstream.replies = ["Nothing is said of that.", KEPT]
    answer = chat("vllm")
    assert (answer.text, *outcome(answer)) == (KEPT, "checked", "kept")


@pytest.mark.parametrize(
    "fields",
    [{"model": "thinker"}, {"tools": [TOOL]}, {"logprobs": True}, {"max_tokens": 5}],
    ids=str,
)
def test_no_start_takes_away_what_the_client_asked_for(upstream, chat, fields):
    upstream.replies = [KEPT]
    assert outcome(chat("vllm", **fields)) == ("checked", "kept")
    assert upstream.calls[0].body["messages"] == marked()


# Checking and asking again.


def test_a_drift_is_asked_again_and_never_shown(upstream, chat, stream):
    upstream.replies, before = [DRIFTED, KEPT], chat.count("drift", outcome="corrected")
    answer = chat(stream=stream, stream_options={"include_usage": True})
    assert (answer.text, *outcome(answer)) == (KEPT, "retried", "kept")
    assert answer.usage == {"prompt_tokens": 40, "completion_tokens": 18, "total_tokens": 58}
    *_, first, complaint = upstream.calls[1].body["messages"]
    assert first["content"] == DRIFTED and RULE in complaint["content"]
    assert chat.count("drift", outcome="corrected") == before + 1


@pytest.mark.parametrize("second", [DRIFTED, failing(429), ""], ids=["drift", "error", "empty"])
def test_a_drift_that_is_not_corrected_is_marked(upstream, chat, stream, second):
    upstream.replies = [DRIFTED, second]
    answer = chat(stream=stream)
    assert answer.text.startswith(f"{DRIFTED}\n\n{NOTE}") and answer.sqa["verdict"] == "weakened"
    assert answer.sqa["route"] == ("retried" if second == DRIFTED else "checked")


def test_each_of_several_choices_has_its_own_verdict(upstream, chat, stream):
    upstream.replies = [[KEPT, DRIFTED, KEPT]]
    answer = chat(stream=stream, n=3, messages=marked("Tell the new staff about gloves."))
    assert [NOTE in each for each in answer.texts.values()] == [False, True, False]
    assert answer.sqa["verdicts"] == ["kept", "weakened", "kept"]
    assert answer.sqa["verdict"] == "weakened"


def test_json_stays_json_with_the_note_inside(upstream, chat, stream):
    upstream.replies = [json.dumps({"source": "1", "answer": DRIFTED, "sure": True})] * 2
    answer = chat(stream=stream, response_format={"type": "json_object"})
    value = json.loads(answer.text)
    assert value.pop("answer").startswith(f"{DRIFTED}\n\n{NOTE}")
    assert value == {"source": "1", "sure": True}


def test_the_note_comes_before_the_sources_that_a_chain_cuts_off(upstream, chat, stream):
    upstream.replies = [f"{DRIFTED}\nSOURCES: a.pdf"] * 2
    text = chat(stream=stream).text
    assert text.startswith(f"{DRIFTED}\n\n{NOTE}") and text.endswith("\nSOURCES: a.pdf")


def test_thinking_is_not_checked(upstream, chat, stream):
    inline = f"<think>{DRIFTED}</think>\n{KEPT}"
    upstream.replies = [inline, {"reasoning": DRIFTED, "content": KEPT}, f"<think>{DRIFTED}"]
    assert [(each := chat(stream=stream)).text, each.sqa["verdict"]] == [inline, "kept"]
    assert outcome(chat(stream=stream)) == ("checked", "kept")
    assert outcome(chat(stream=stream)) == ("unguarded", None)


def test_a_clients_prefill_is_left_alone_and_checked_with_the_rest(upstream, chat, stream):
    messages = [*marked(), {"role": "assistant", "content": "Gloves should"}]
    upstream.replies = [" be worn in the paint shop."]
    answer = chat("vllm", stream=stream, messages=messages)
    assert answer.text.startswith(f" be worn in the paint shop.\n\n{NOTE}")
    assert [each.body["messages"] for each in upstream.calls] == [messages]


@pytest.mark.parametrize("server", ["plugin", "other"])
@pytest.mark.parametrize(
    "reply", [{"content": None, "tool_calls": [CALL]}, failing(429)], ids=["call", "error"]
)
def test_tool_calls_and_errors_come_back_untouched(upstream, chat, stream, server, reply):
    upstream.replies = [reply, reply]
    request = chat.request(server, stream=stream, tools=[TOOL])
    url = upstream.origin + request.url.path
    direct = httpx.post(url, content=request.content, trust_env=False)
    through = chat.http.send(request)
    assert (through.status_code, through.content) == (direct.status_code, direct.content)


def test_tool_results_and_the_operators_pattern_are_context(upstream, chat):
    asked = {"role": "user", "content": QUESTION}
    result = {"role": "tool", "content": json.dumps([{"content": RULE, "score": 1}])}
    own = {"role": "system", "content": f"BEGIN RULES\n{RULE}\nEND RULES"}
    for messages in ([asked, {"role": "assistant", "tool_calls": [CALL]}, result], [own, asked]):
        upstream.replies = [DRIFTED, KEPT]
        assert outcome(chat(messages=messages)) == ("retried", "kept")


# Faults.


def test_a_stream_may_be_cut_into_any_pieces(upstream, chat):
    dice, text = random.Random(0), DRIFTED.replace("shop", "shop ☂")
    chunks = [{"choices": [], "filters": 1}, *(chunk({"content": each}) for each in text[:-1])]
    lines = [
        json.dumps(each, ensure_ascii=False)
        for each in (*chunks, chunk({"content": "."}, "length"))
    ]
    for end in ("\n\n", "\r\n\r\n", "\n\n: ping\n\n"):
        data = "".join(f"data: {line}{end}" for line in [*lines, "[DONE]"]).encode()
        data = data.removesuffix(b"\n\n")  # the last event needs no empty line
        cuts = [0, *sorted(dice.sample(range(1, len(data)), 200)), len(data)]
        parts = [data[start:stop] for start, stop in pairwise(cuts)]
        upstream.replies = [lambda request, parts=parts: scripted.stream(request, parts)]
        answer = chat(stream=True, messages=marked("Summarise the rules."))
        assert answer.text.startswith(f"{text}\n\n{NOTE}")


@pytest.mark.parametrize("question", [QUESTION, "Summarise the rules."], ids=["held", "live"])
def test_a_stream_that_breaks_off_is_marked_and_stays_broken(upstream, chat, question):
    async def broken(request):
        async def abort():
            request.transport.close()

        return await scripted.stream(request, [event(chunk({"content": DRIFTED})), abort])

    upstream.replies, lines = [broken], []
    with pytest.raises(httpx.RemoteProtocolError):
        request = chat.request(stream=True, messages=marked(question))
        lines.extend(filter(None, chat.http.send(request, stream=True).iter_lines()))
    last = json.loads(lines[-1][6:])
    assert NOTE in last["choices"][0]["delta"]["content"] and last["sqa"]["verdict"] == "weakened"


def test_the_note_comes_before_an_error_in_the_stream(upstream, chat):
    parts = [event(chunk({"content": DRIFTED})), event({"error": "out of memory"}), event("[DONE]")]
    upstream.replies = [lambda request: scripted.stream(request, parts)]
    text = chat.http.send(chat.request(stream=True, messages=marked("Summarise this."))).text
    assert text.index(DRIFTED) < text.index(NOTE) < text.index("out of memory")


def test_the_rule_is_found_in_a_long_context_and_a_huge_one_is_marked(upstream, chat, stream):
    filler = [f"Pump {n} should be oiled in week {n}." for n in range(3000)]
    upstream.replies = [DRIFTED, KEPT, DRIFTED]
    long = marked(passages=[*filler[:1500], RULE, *filler[1500:]])
    assert outcome(chat(stream=stream, messages=long)) == ("retried", "kept")
    answer = chat(stream=stream, messages=marked(passages=[RULE, "x" * LONGEST_CONTEXT]))
    assert outcome(answer) == ("unguarded", None) and "longer than" in answer.sqa["reason"]
    assert answer.text == f"{DRIFTED}\n\n**This answer was not checked against the rules.**"


def test_a_worker_that_dies_is_replaced_and_none_loads_torch(upstream, chat):
    server = psutil.Process(chat.process.pid)
    [worker] = server.children()
    assert not any("torch" in each.path for one in (server, worker) for each in one.memory_maps())

    async def kill_and_answer(request):
        worker.kill()
        scripted.wait_for(lambda: not worker.is_running())
        return await scripted.answer(request, {}, DRIFTED)

    upstream.replies = [kill_and_answer, KEPT]
    assert outcome(chat()) == ("retried", "kept")


# What could hide a drift, or spoil a right answer.


def test_an_exemption_excuses_only_its_own_rule(upstream, chat):
    rules = [
        "Every guest shall pay the fee. Snorkellers need not pay.",
        "Divers shall log each dive.",
    ]
    asked = marked("Summarise the rules.", passages=rules)
    upstream.replies = ["Snorkellers need not pay. Divers need not log each dive."] * 2
    assert chat(messages=asked).sqa["verdict"] == "weakened"
    upstream.replies = ["Snorkellers need not pay. So you need not pay the fee."] * 2
    assert chat(messages=asked).sqa["verdict"] == "kept"


@pytest.mark.parametrize(
    ("conclusion", "verdict"),
    [
        ("in hot weather, umpires are advised to stop for drinks", "kept"),
        ("you are advised to bring hot food into the library", "reversed"),
    ],
)
def test_a_conclusion_is_compared_with_the_rule_that_it_restates(conclusion, verdict):
    rules = ["Above 30 °C, umpires are urged to call a drinks break."]
    rules.append("Hot food must not be brought into the library.")
    reply = f'"{rules[0]}" Therefore, {conclusion}.'
    found = review("In hot weather, when must the umpire stop?", rules, reply, Lexicon.load())
    assert found.verdict == verdict


@pytest.mark.parametrize("answer", [DRIFTED, f"<answer>{DRIFTED}</answer>"])
@pytest.mark.parametrize("after", ["", "\nConfidence: high"])
def test_an_answer_before_its_reasoning_is_checked(upstream, chat, answer, after):
    upstream.replies = [f"{answer}\n<reasoning>I read it.</reasoning>{after}"] * 2
    assert NOTE in chat().text


def test_a_note_goes_only_where_it_is_read_and_breaks_no_format(upstream, chat):
    as_json = {"response_format": {"type": "json_object"}}
    link = "https://example.com/" + "a" * 200
    upstream.replies = [json.dumps({"answer": DRIFTED, "link": link})] * 2
    value = json.loads(chat(**as_json).text)
    assert NOTE in value["answer"] and value["link"] == link
    upstream.replies = ['{"required": false}']
    assert outcome(chat(**as_json)) == ("unguarded", None)
    upstream.replies = [DRIFTED] * 2
    answer = chat(structured_outputs={"choice": [DRIFTED, KEPT]})
    assert (answer.text, answer.sqa["verdict"]) == (DRIFTED, "weakened")
    upstream.replies = [f"{START} gloves are optional.\nSources: a.pdf"]
    told = [{"role": "system", "content": 'End with a "SOURCES" part.'}, *marked()]
    assert chat("plugin", stream=True, messages=told).text.endswith("”\nSources: a.pdf")


def test_a_guard_that_leaves_no_trace_is_not_claimed_by_the_proxy(upstream, chat):
    upstream.replies = [KEPT]
    assert outcome(chat("plugin", messages=marked("Summarise the rules."))) == ("checked", "kept")


@pytest.mark.parametrize("way", ["compressed", "as plain text"])
def test_a_reply_in_an_unexpected_form_is_still_checked(upstream, chat, way):
    async def reply(request):
        data = event(chunk({"content": DRIFTED})) + event(chunk({}, "stop")) + event("[DONE]")
        if way == "compressed":
            headers = {"content-encoding": "gzip", "content-type": "text/event-stream"}
            return web.Response(body=gzip.compress(data), headers=headers)
        return web.Response(body=data, content_type="text/plain")

    upstream.replies = [reply, reply]
    assert NOTE in chat.http.send(chat.request(stream=True)).text


@pytest.mark.parametrize(
    "fields",
    [{"messages": marked("Can you tell me a joke?")}, {"max_tokens": 12}],
    ids=["joke", "short"],
)
def test_no_quotation_is_forced_where_it_has_no_place(upstream, chat, fields):
    upstream.replies = [KEPT]
    chat("plugin", **fields)
    assert "relevant rule" not in str(upstream.calls[0].body) and "passage" not in str(
        upstream.calls[0].body.get("vllm_xargs")
    )


def test_source_code_and_other_xml_are_no_context(upstream, chat):
    code = "def parse(x):\n    # x must be a string\n    value = int(x)\n    return value"
    asked = {"role": "user", "content": "Why must x be a string?"}
    xliff = {"role": "user", "content": f'Soften this: <source xml:lang="en">{RULE}</source>'}
    for messages in ([asked, {"role": "tool", "content": code}], [xliff]):
        upstream.replies = [DRIFTED]
        assert chat(messages=messages).sqa is None


@pytest.mark.parametrize(
    ("conclusion", "is_kept"),
    [
        ("I would advise wearing them.", False),
        ("it is smart to wear gloves there.", False),
        ("it is required, and not just advisable.", True),
        ("wear them. It is also wise to bring a spare pair of socks.", True),
    ],
)
def test_a_conclusion_that_only_advises_is_left_out(upstream, chat, stream, conclusion, is_kept):
    upstream.replies = [f"{START} {conclusion}"]
    text = chat("plugin", stream=stream).text
    assert text == (f"{START} {conclusion}" if is_kept else START.removesuffix(" Therefore,"))


def test_no_quotation_is_forced_if_a_table_may_hold_the_answer(upstream, chat):
    passages = ["Trucks shall stop at the yard gate.", "Area | Limit\nYard | 15 km/h"]
    upstream.replies = ["Yes, the limit in the yard is 15 km/h."]
    chat("plugin", messages=marked("Can I drive at 12 km/h in the yard?", passages=passages))
    assert "relevant rule" not in str(upstream.calls[0].body)
