"""A real `sqa serve` on loopback, with a scripted model and an embedder that compares spelling."""

import html
import re
import shutil
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest

from sqa_prompts import EndpointSpec
from sqa_prompts.serve import app, library
from sqa_prompts.serve.sign_in import SignIn
from tests.answers.conftest import embedded, no_real_account, scripted, server
from tests.answers.reader import Reader, case_in, rules_in

__all__ = ["embedded", "no_real_account", "scripted", "server"]

RULES = Path(__file__).with_name("rules")
VISITORS = "Do visitors have to sign in at the gatehouse?"
BONUS = "Must the zephyr bonus pool be capped?"
NOTHING = "Where can I park my kayak?"
PROXY = {"trusted_proxies": ["127.0.0.1"], "owners": ["olga"], "groups_from": "X-Groups"}


def nearest_rule(body):
    """The rule that shares the most long words with the question, if it shares two."""
    asked = set(re.findall(r"\w{4,}", case_in(body).rpartition("Question: ")[2].lower()))
    shared = {t: len(asked & set(re.findall(r"\w+", t.lower()))) for t in rules_in(body).values()}
    best = max(shared, key=shared.get, default="")
    return best if shared.get(best, 0) >= 2 else "no such rule"


def model(**steps):
    """A model that names the nearest rule, and says so when none is near."""
    covered = lambda body: "No" if nearest_rule(body) == "no such rule" else "Yes"  # noqa: E731
    return Reader(**{"cites": nearest_rule, "covered": covered} | steps)


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)
    return found


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page.text)).split())


class Person(httpx.Client):
    """Uses the pages as a browser without scripts would."""

    def send_question(self, message, conversation=""):
        sent = self.post("/ask", data={"message": message, "conversation": conversation})
        assert sent.status_code == 200, text_of(sent)
        return sent.history[0].headers["location"].rpartition("#t-")[2]

    def card(self, turn):
        while stage := re.search(r'data-stage="(\w+)"', (page := self.get(f"/turns/{turn}")).text):
            self.get(f"/turns/{turn}", params={"after": stage[1]})
        return text_of(page)

    def ask(self, message, conversation=""):
        """Return the text of the finished card. The turn's id is kept in `turn`."""
        self.turn = self.send_question(message, conversation)
        return self.card(self.turn)

    def read(self, address, **params):
        page = self.get(address, params=params or None)
        assert page.status_code == 200, text_of(page)
        return text_of(page)

    def do(self, address, **data):
        page = self.post(address, data=data)
        assert page.status_code == 200, text_of(page)
        return text_of(page)

    def chat(self, question, **more):
        body = {"messages": [{"role": "user", "content": question}], **more}
        return self.post("/v1/chat/completions", json=body)

    def correct(self, turn, text, rule=None, **fields):
        """Write an answer on the review page, and tick the rule that has these words."""
        page = self.get(f"/owner/review/{turn}").text
        options = re.findall(r'name="rule" value="(\w+)".*?class="quote">(.*?)<', page, re.S)
        ticked = [key for key, quote in options if rule and rule in quote][:1]
        assert ticked or not rule
        data = {"text": text, "rule": ticked, **fields}
        return self.post(f"/owner/review/{turn}/correct", data=data)


class Running:
    def __init__(self, site, url, stack):
        self.site, self.url, self._stack = site, url, stack

    def person(self, name=None, groups="", **headers):
        headers |= {"X-Forwarded-User": name, "X-Groups": groups} if name else {}
        client = Person(base_url=self.url, headers=headers, follow_redirects=True, verify=False)
        return self._stack.enter_context(client)

    def program(self, name, groups=""):
        """A client with a new API key."""
        page = self.owner.do("/owner/keys", name=name, groups=groups)
        return self.person(Authorization=f"Bearer {re.search(r'sqa-[^ ]+', page)[0]}")

    def document(self, name):
        documents = lambda: self.site.library.shelf.documents.values()  # noqa: E731
        return until(lambda: next((d for d in documents() if d.name == name and d.facts), None))

    def page_of(self, name):
        return f"/owner/documents/{self.document(name).id}"

    def write(self, path, text):
        """Save a watched file, and wait until it has been read."""
        before = self.site.library.shelf.documents.values()
        known = {each.version for each in before if each.name == path.name}
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        until(lambda: self.document(path.name).version not in known)


@contextmanager
def running(docs, data, spec, sign_in=None, **options):
    with app.listen("127.0.0.1", 0) as listener, ExitStack() as stack:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        signing = SignIn(**sign_in, public_url=url) if sign_in else SignIn()
        signing.require_safe("127.0.0.1")
        site = app.open_site(docs, data, spec, sign_in=signing, **{"meaning": False} | options)
        server = app.server_for(site)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            site.desk.started.result(300)
            yield Running(site, url, stack)
        finally:
            server.should_exit = True
            thread.join(30)


@pytest.fixture
def docs(tmp_path):
    return shutil.copytree(RULES, tmp_path / "rules")


@pytest.fixture
def starting(docs, tmp_path, server, embedded, monkeypatch):
    """Returns a context manager. Each use opens the same data folder."""
    monkeypatch.setattr(library, "RERANKER", False)
    monkeypatch.setattr(library, "POLL_SECONDS", 0.02)
    server.chat = model()

    def start(sign_in=None, endpoint=None, **options):
        spec = EndpointSpec(**{"base_url": server.url, "retries": 0} | (endpoint or {}))
        return running([docs], tmp_path / "data", spec, sign_in, **options)

    return start


@pytest.fixture
def site(starting):
    """Without sign-in."""
    with starting() as started:
        yield started


@pytest.fixture
def company(starting):
    """Behind a proxy. Olga is the owner, and only the group hr may see pay.md."""
    with starting(PROXY) as started:
        started.owner = started.person("olga")
        started.owner.do(started.page_of("pay.md"), readers="HR")
        yield started
