"""What a chat completion says about how it ended and which model wrote it."""

import pytest

from sqa_prompts import Request
from tests.endpoints.scripted import CHAT, completion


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
