"""Sign-in, other web sites, limits, and documents that someone may not see."""

import re

import pytest
from limits import RateLimitItemPerMinute

from sqa_prompts import InputError
from sqa_prompts.serve import gate
from sqa_prompts.serve import site as site_module
from sqa_prompts.serve.app import make_app
from sqa_prompts.serve.sign_in import SignIn
from tests.serve import provider
from tests.serve.conftest import BONUS, NOTHING, PROXY, RULES, VISITORS, text_of, until

SECRET = re.compile(r"12 percent|Pay Review|pay\.md|disclose")
HTTPS = {"public_url": "https://rules.example.com"}


@pytest.mark.parametrize(
    ("host", "options", "said"),
    [
        ("0.0.0.0", {}, "needs sign-in"),
        ("::", {}, "needs sign-in"),
        ("", {}, "needs sign-in"),
        ("rules.example.com", {}, "needs sign-in"),
        ("127.0.0.1", HTTPS, "need --oidc-issuer or --trusted-proxy"),
        ("0.0.0.0", PROXY, "give --public-url"),
        ("0.0.0.0", PROXY | HTTPS | {"owners": []}, "give --owner"),
        ("0.0.0.0", PROXY | {"public_url": "http://rules.example.com"}, "https"),
        ("0.0.0.0", PROXY | {"public_url": "https://example.com/rules"}, "only a host"),
        ("0.0.0.0", PROXY | HTTPS | {"trusted_proxies": ["0.0.0.0/0"]}, "anyone be anyone"),
        ("0.0.0.0", PROXY | HTTPS | {"trusted_proxies": ["nginx"]}, "--trusted-proxy:"),
        (
            "0.0.0.0",
            HTTPS | {"owners": ["o"], "oidc_issuer": "https://id.example.com"},
            "client-id",
        ),
    ],
)
def test_unsafe_options_are_refused(host, options, said):
    with pytest.raises(InputError, match=said):
        SignIn(**options).require_safe(host)


def test_other_sites_and_proxies_cannot_reach_a_server_without_sign_in(site):
    for headers in (
        {"Host": "rebound.example.com"},
        {"Host": "localhost.example.com"},
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
        {"X-Forwarded-For": "192.0.2.1"},
    ):
        other = site.person(**headers)
        for reply in (other.get("/owner/log.csv"), other.post("/me"), other.chat(VISITORS)):
            assert reply.status_code == 403, headers
    linked = site.person(**{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert (linked.get("/").status_code, linked.post("/me").status_code) == (200, 403)
    assert site.person(Origin=site.url).post("/me").status_code == 200
    assert site.person(Host="a", Authorization="Bearer sqa-x").chat(VISITORS).status_code == 401


def test_every_route_needs_sign_in_and_every_owner_route_the_owner(company):
    nobody, ann = company.person(), company.person("ann")
    paths = make_app(company.site).openapi()["paths"]
    assert len(paths) > 30
    for path, methods in paths.items():
        for method in methods:
            address = re.sub(r"\{\w+\}", "1", path)
            assert nobody.request(method, address).status_code == (
                200 if path == "/health" else 401
            )
            if "owner" in path:
                assert ann.request(method, address).status_code == 403
    assert "Manage" not in ann.read("/")


def test_only_the_trusted_proxy_and_the_named_headers_count(starting):
    with starting(PROXY | {"trusted_proxies": ["127.0.0.2"]}) as site:
        forged = site.person("olga", **{"X-Forwarded-For": "127.0.0.2"})
        assert forged.get("/").status_code == 401
    with starting(PROXY | {"groups_from": None, "site_from": "X-Site"}) as site:
        ann = site.person("ann", "olga", **{"X-Site": "Oslo"})
        assert ann.get("/owner").status_code == 403
        assert "Answers are for cook · Oslo" in ann.do("/me", role="cook", site="Bergen")
        twice = [("X-Forwarded-User", "olga"), ("X-Forwarded-User", "ann")]
        assert site.person().get("/", headers=twice).status_code == 401


def test_a_closed_document_reaches_nobody_else(company, server):
    hana, ann, owner = company.person("hana", "staff, hr"), company.person("ann"), company.owner
    assert "12 percent" in hana.ask(BONUS)
    owner.do(f"/owner/review/{hana.turn}/approve", everyone="true")
    assert "Approved" in company.person("hugo", "hr").ask(BONUS)
    assert "12 percent" in owner.read(f"/owner/source/{hana.turn}/0")

    server.calls.clear()
    seen = [ann.ask(each) for each in (BONUS, "What does pay clause 4.1 say?", "zephir bonus?")]
    seen += [
        company.program("chat").chat(BONUS).text,
        ann.read("/"),
        ann.read("/me"),
        repr(server.calls),
    ]
    assert not SECRET.search(" ".join(seen)) and server.calls
    assert "Not found in 2 documents" in seen[3]
    assert not SECRET.search(owner.read(f"/owner/review/{ann.turn}", search="zephyr bonus pool"))
    for tail in ("", "/file", "/page/1"):
        assert ann.get(f"/source/{hana.turn}/0{tail}").status_code == 404


def test_a_reply_to_a_trusted_asker_is_not_given_to_others(company):
    hana = company.person("hana", "hr")
    hana.ask(NOTHING)
    company.owner.correct(hana.turn, "Beside the payroll safe.")
    assert "payroll safe" in company.person("hugo", "hr").ask(NOTHING)
    assert "payroll safe" not in company.person("ann").ask(NOTHING)


def test_closing_a_document_also_closes_earlier_answers_and_older_editions(company):
    ann = company.person("ann")
    ann.ask(VISITORS)
    company.owner.do(company.page_of("handbook-2025.md"), readers="hr")
    page = ann.read(f"/c/{ann.turn}")
    assert "Not shown" in page and "shall sign in" not in page
    assert ann.get(f"/source/{ann.turn}/0").status_code == 404
    assert ann.ask(VISITORS).startswith("Not found")


def test_a_new_edition_or_a_neighbour_of_a_closed_file_is_closed(company, docs):
    text, ann = (RULES / "pay.md").read_text(), company.person("ann")
    (docs / "pay.md").unlink()
    company.write(docs / "hr" / "bonus rules.md", text.replace("12 percent", "14 percent"))
    company.write(docs / "hr" / "exits.md", "# Exits\n\nThe zephyr bonus is lost on leaving.")
    company.write(docs / "open.md", "# Doors\n\nDoors shall be shut.")
    assert "zephyr bonus is" not in (card := ann.ask(BONUS)) and "percent" not in card
    assert "Doors shall be shut" in ann.ask("Must doors be shut?")


def test_a_key_has_its_groups_is_stored_as_a_hash_and_can_be_revoked(company, tmp_path):
    chat, payroll = company.program("chat"), company.program("payroll", "HR, olga")
    assert company.person("hana", "hr").chat(BONUS).status_code == 401
    assert "12 percent" in payroll.chat(BONUS).text and not SECRET.search(chat.chat(BONUS).text)
    assert payroll.get("/owner").status_code == 401
    key = chat.headers["authorization"].split()[1].encode()
    assert not any(key in path.read_bytes() for path in (tmp_path / "data").glob("serve.*"))
    program = re.search(r'value="(program:\w+)"', company.owner.get("/owner/people").text)[1]
    company.owner.do("/owner/keys/revoke", program=program)
    assert (chat.chat(BONUS).status_code, payroll.chat(BONUS).status_code) == (401, 200)


def test_sizes_and_rates_are_limited(site, monkeypatch):
    ann = site.person()
    monkeypatch.setattr(gate, "BODY_BYTES", 10_000)
    monkeypatch.setattr(gate, "UPLOAD_BYTES", 20_000)
    assert ann.chat("x" * 11_000).status_code == 413
    chunked = ann.post("/v1/chat/completions", content=iter([b" " * 6_000] * 2))
    assert chunked.status_code == 413
    sizes = [
        ann.post("/owner/uploads", files={"files": ("a.txt", b"a " * n)}) for n in (6_000, 11_000)
    ]
    assert [each.status_code for each in sizes] == [200, 413]
    monkeypatch.setattr(site_module, "QUESTIONS", RateLimitItemPerMinute(1, namespace="questions"))
    ann.ask(VISITORS)
    page = ann.post("/ask", data={"message": VISITORS})
    assert page.status_code == 429 and "questions a minute" in text_of(page)
    assert site.person().ask(VISITORS).startswith("Yes")


def test_openid_connect(starting, monkeypatch, request):
    monkeypatch.setenv("SQA_OIDC_SECRET", provider.SECRET)
    issuing = provider.Provider()
    request.addfinalizer(issuing.shutdown)
    options = {"oidc_issuer": issuing.issuer, "oidc_client_id": "rules", "site_from": "office"}
    with starting(options | {"owners": ["Olga@example.com", "editors"]}) as site:

        def sign_in(address, **claims):
            person = site.person()
            return person, person.post(person.get(address).url, json={"sub": "2"} | claims)

        olga, page = sign_in("/owner/people", sub="1", email="olga@example.com", office="Oslo")
        assert page.url.path == "/owner/people" and "Answers are for Oslo" in olga.read("/")
        assert sign_in("/owner", groups=["editors"])[1].status_code == 200
        unverified = sign_in("/owner", email="olga@example.com", email_verified=False)
        assert unverified[1].status_code == 403
        assert sign_in(f"{site.url}//127.0.0.2")[1].url.host == "127.0.0.1"
        for wrong in ({"aud": "other"}, {"iss": "other"}, {"nonce": "other"}, {"exp": 1}):
            assert sign_in("/", **wrong)[1].status_code == 401, wrong
        issuing.signing_key = provider.new_key()
        assert sign_in("/")[1].status_code == 401
        assert site.person().get("/auth/callback?code=c&state=s").status_code == 401
        assert olga.chat(VISITORS).status_code == 401

        copy = site.person()
        copy.cookies = dict(olga.cookies)
        assert copy.get("/me", follow_redirects=False).status_code == 200
        olga.do("/sign-out")
        assert copy.get("/me", follow_redirects=False).status_code == 303


@pytest.mark.parametrize("way", ["renamed", "empty at first", "uploaded", "swapped"])
def test_a_closed_text_stays_closed_however_it_comes_back(company, docs, way):
    text = (RULES / "pay.md").read_text()
    later = text.replace("Procedure", "Procedure 2026").replace("12 percent", "14 percent")
    if way == "renamed":
        (docs / "pay.md").unlink()
        until(lambda: "Removed" in company.owner.read("/owner/documents"))
        company.write(docs / "pay-2026.md", later)
    elif way == "empty at first":
        company.write(docs / "new.md", "")
        company.write(docs / "new.md", later)
    elif way == "uploaded":
        company.owner.post("/owner/uploads", files={"files": ("new.md", later)})
        company.owner.do(company.page_of("new.md"), edition="Second", shown=",")
    else:
        company.write(docs / "doors.md", "# Doors\n\nDoors shall be shut.")
        company.write(docs / "doors.md", text)
    assert "percent" not in company.person("ann").ask(BONUS)
    assert "percent" in company.person("hana", "hr").ask(BONUS)


def test_a_reply_to_someone_without_access_does_not_reach_those_with_it(company):
    ann = company.person("ann")
    ann.ask(BONUS)
    company.owner.correct(ann.turn, "Ask your manager.")
    assert "12 percent" in company.person("hana", "hr").ask(BONUS)
