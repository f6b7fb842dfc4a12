"""The rulebook as a model, through real clients."""

import json
from dataclasses import fields

import openai
import pytest

from sqa_prompts import Answer
from tests.answers.reader import calls_of, case_in
from tests.serve.conftest import NOTHING, VISITORS, model

ASKED = [{"role": "system", "content": "Be kind."}, {"role": "user", "content": VISITORS}]


@pytest.fixture
def client(site):
    return openai.OpenAI(base_url=f"{site.url}/v1", api_key="unused", max_retries=0)


def test_a_completion_has_the_answer_a_link_to_its_source_and_what_ask_prints(site, client):
    [listed] = client.models.list().data
    completion = client.chat.completions.create(model=listed.id, messages=ASKED, temperature=0.7)
    text = completion.choices[0].message.content
    assert text.startswith("Yes, it is required.") and "**Required** · [Harbour Works" in text
    assert list(completion.sqa) == [each.name for each in fields(Answer)]
    assert (completion.sqa["decision"], completion.sqa["force"]) == ("yes", "obligation")
    assert completion.sqa["citations"][0]["document"] == "handbook-2025.md"
    assert completion.usage.total_tokens > 0
    link = text.split("](")[1].partition(")")[0]
    source = site.person().get(link).text
    assert '<mark id="quote">1.1 Visitors shall' in source and VISITORS not in source


@pytest.mark.parametrize("options", [None, {"include_usage": True}])
def test_a_stream_gives_the_same_with_sqa_in_its_last_chunk(client, options):
    create = client.chat.completions.create
    chunks = [*create(model="any", messages=ASKED, stream=True, stream_options=options)]
    text = "".join(choice.delta.content or "" for each in chunks for choice in each.choices)
    whole = create(model="any", messages=ASKED)
    assert text.partition("](")[0] == whole.choices[0].message.content.partition("](")[0]
    assert chunks[-1].sqa == whole.sqa and bool(chunks[-1].usage) == bool(options)


def test_langchain_with_a_follow_up_and_a_role(site, server):
    chat = pytest.importorskip("langchain_openai").ChatOpenAI(
        base_url=f"{site.url}/v1",
        api_key="unused",
        model="rulebook",
        extra_body={"metadata": {"role": "welder"}},
    )
    said = [("human", "Do I have to wear gloves in the workshop?")]
    said += [chat.invoke(said), ("human", [{"type": "text", "text": "and a cap, with long hair?"}])]
    assert said[1].content.startswith("Yes")
    server.chat = model(follow_up="Do I have to wear a cap with long hair?", decision="No")
    text = "".join(chunk.content for chunk in chat.stream(said))
    assert text.startswith("Read as: Do I have to wear a cap with long hair?\n\nNo")
    assert "welder" in case_in(calls_of(server, "notes")[-1])


def test_not_found_lists_the_nearest_rules(site):
    reply = site.person().chat(NOTHING).json()
    assert reply["sqa"]["abstained"] and "\n> " in reply["choices"][0]["message"]["content"]


def test_a_request_for_a_title_is_no_question(site, server):
    history = f"<chat_history>\nUSER: {VISITORS}\nASSISTANT: Yes.\n</chat_history>"
    owner = site.person()
    reply = owner.chat(f"### Task:\nName this chat, as JSON.\n{history}" + " " * 2_000).json()
    assert json.loads(reply["choices"][0]["message"]["content"])["title"].startswith("Do visitors")
    assert "sqa" not in reply and not server.calls
    assert len(owner.get("/owner/log.csv").text.splitlines()) == 1


def test_a_bad_request_gets_a_400_that_names_the_cause(site):
    ann = site.person(**{"Content-Type": "application/json"})
    for body, said in [
        (b"{", "The body"),
        (b"[" * 50_000, "body"),
        (b"{}", "messages"),
        (b'{"messages": []}', "last message"),
        (b'{"messages": [{"role": "user", "content": 7}]}', "content"),
        (b'{"messages": [{"role": "user", "content": ""}]}', "Type a question"),
        (b'{"messages": [{"role": "user", "content": "Why?"}], "n": 2}', "n:"),
    ]:
        reply = ann.post("/v1/chat/completions", content=body)
        assert reply.status_code == 400 and said in reply.json()["error"]["message"], body[:60]
    broken = (
        b'{"messages": [{"role": "user", "content": "Why \\ud800 \\u0000?"}], "user": "\\ud800"}'
    )
    assert ann.post("/v1/chat/completions", content=broken).status_code in (200, 400)
