import pytest

from sqa_prompts import EndpointSpec, ask
from tests.answers.reader import Reader
from tests.endpoints.conftest import no_real_account
from tests.endpoints.conftest import server as scripted
from tests.endpoints.scripted import completion, error
from tests.search.conftest import build, embedded, index, rules

__all__ = ["build", "embedded", "index", "no_real_account", "rules", "scripted", "server"]

PLUGIN = error(400, 'vllm-rcd-probe {"version": "0.1.0", "stores": [], "guard": 1}')


@pytest.fixture
def server(scripted):
    """One without the plugin: it takes `vllm_xargs` and ignores them."""
    scripted.probed = completion(".")
    scripted.chat = Reader()
    return scripted


@pytest.fixture
def asked(server):
    """Ask a question of a scripted model, with the word rules alone as the check."""

    def call(question, passages=(), model=None, **settings):
        server.chat = model or Reader()
        endpoint = EndpointSpec(base_url=server.url)
        return ask(question, passages, endpoint=endpoint, **{"meaning": False} | settings)

    return call


def assert_quoted(answer, *quotes):
    """The rule itself was given, with no Yes or No."""
    assert answer.answer == " ".join(f"“{quote}”" for quote in quotes)
    assert (answer.route, answer.status) == ("quoted", "ok")
    assert (answer.decision, answer.depends_on, answer.confidence) == (None, None, None)
