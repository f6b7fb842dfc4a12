import os
from contextlib import ExitStack

import pytest

from sqa_prompts import EndpointSpec, open_endpoint
from tests.endpoints.scripted import Scripted


@pytest.fixture(autouse=True)
def no_real_account(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "AZURE_")):
            monkeypatch.delenv(name)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("sqa_prompts.endpoints.connection.FIRST_BACKOFF", 0.001)
    with Scripted() as scripted:
        yield scripted
        scripted.shutdown()


@pytest.fixture
def connect(server):
    """Open an endpoint on the scripted server."""
    with ExitStack() as stack:
        yield lambda **spec: stack.enter_context(
            open_endpoint(EndpointSpec(**{"base_url": server.url} | spec))
        )
