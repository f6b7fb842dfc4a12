"""Each job in a real browser, at phone and desktop widths, by pointer and by keyboard alone.

With SCREENSHOTS=DIR, a picture of each page is saved there.
"""

import io
import os
import shutil
from pathlib import Path
from threading import Event

import pytest

from tests.serve.conftest import BONUS, NOTHING, RULES, VISITORS, model

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="needs Chromium"),
    pytest.mark.xdist_group("browser"),
]
sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


class User:
    def __init__(self, page, device, by_keyboard):
        self.page, self.device, self.by_keyboard = page, device, by_keyboard

    def reach(self, element):
        """Press Tab until the element has the focus."""
        element.wait_for()
        handle = element.element_handle()
        for _ in range(80):
            if handle.evaluate("each => each === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"the keyboard cannot reach {element}")

    def use(self, role, name):
        element = self.page.get_by_role(role, name=name).last
        if not self.by_keyboard:
            return element.click()
        self.reach(element)
        if role in ("checkbox", "radio"):
            return self.page.keyboard.press("Space")
        with self.page.expect_navigation():
            return self.page.keyboard.press("Enter")

    def fill(self, label, text):
        field = self.page.get_by_label(label).first
        if not self.by_keyboard:
            return field.fill(text)
        self.reach(field)
        return self.page.keyboard.insert_text(text)

    def ask(self, question, label="Your question"):
        self.fill(label, question)
        with self.page.expect_navigation():
            self.page.keyboard.press("Enter")

    def upload(self, label, name, content):
        field = self.page.get_by_label(label, exact=True)
        if self.by_keyboard:
            self.reach(field)
        field.set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})

    def sees(self, text, name=None):
        """With a name, also audit the page."""
        expect(self.page.locator("main")).to_contain_text(text, timeout=30_000)
        if not name:
            return
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{self.device}-{name}.png"))
        axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
        found = axe.run(self.page).response["violations"]
        assert not [
            (name, each["id"], each["nodes"][0]["html"])
            for each in found
            if each["impact"] in ("serious", "critical")
        ]


# The other two pairings run with -m slow.
@pytest.fixture(
    params=[
        ("phone", False, "light"),
        ("desktop", True, "light"),
        pytest.param(("phone-dark", True, "dark"), marks=pytest.mark.slow),
        pytest.param(("desktop-dark", False, "dark"), marks=pytest.mark.slow),
    ],
    ids=lambda each: f"{each[0]}-{'keyboard' if each[1] else 'pointer'}",
)
def user(request, browser, site):
    """Its pages may fetch nothing from elsewhere, and log no error."""
    device, by_keyboard, colours = request.param
    size = {"width": 375, "height": 740} if "phone" in device else {"width": 1280, "height": 800}
    context = browser.new_context(viewport=size, color_scheme=colours, base_url=site.url)
    page, trouble = context.new_page(), []
    page.on("request", lambda each: each.url.startswith(site.url) or trouble.append(each.url))
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    page.goto("/")
    yield User(page, device, by_keyboard)
    context.close()
    assert not trouble


def printed_rules():
    canvas = pytest.importorskip("reportlab.pdfgen.canvas").Canvas(saved := io.BytesIO())
    canvas.drawString(72, 760, "1.1 The crane log shall be kept in the cab.")
    canvas.drawString(72, 200, "1.2 Hooks shall be inspected before each lift.")
    canvas.save()
    return saved.getvalue()


def test_an_employees_jobs(user, server):
    page, release = user.page, Event()
    user.sees("Harbour Works Staff Handbook", "home")
    user.use("link", "Set your role and site")
    user.sees("Your role and site", "profile")
    user.fill("Role", "Crane driver")
    user.use("button", "Save")
    user.sees("Answers are for Crane driver")

    server.chat = model(decision=lambda body: release.wait(60) and "Yes")
    user.ask(VISITORS)
    user.sees("Visitors shall sign in", "progress")
    expect(page.locator(".verdict")).to_have_count(0)
    release.set()
    user.sees("It is required.", "answer")
    user.use("link", "2025 edition")
    user.sees("Gloves shall be worn", "source")
    expect(page.locator("mark")).to_be_in_viewport()
    user.use("link", "Back")

    user.use("button", "Wrong")
    user.fill("What is wrong with it?", "Not at night")
    user.use("button", "Send")
    user.sees("You wrote: “Not at night”")

    whole = "Can staff work from home?"
    server.chat = model(follow_up=whole, decision="Depends", condition="It depends on your job.")
    user.ask("and staff, work from home?", "Ask a follow-up")
    user.sees("It depends on your job.", "depends")
    server.chat = model(follow_up=f"I drive a crane. {whole}", decision="No")
    user.ask("I drive a crane", "How is that in your case?")
    user.sees("Read as: I drive a crane.")
    expect(page.locator(".verdict").last).to_have_text("No")
    expect(page.locator(".verdict").last).to_be_in_viewport()

    user.use("link", "Rulebook")
    user.ask(NOTHING)
    user.sees("These are the nearest.", "not-found")
    user.use("button", "Send to the owner")
    user.sees("Sent to the rules' owner")
    user.use("link", "History")
    user.sees(VISITORS, "history")


def test_the_owners_jobs(user, site):
    page, ann = user.page, site.person()
    for question in (BONUS, NOTHING, NOTHING, VISITORS):
        ann.ask(question)
    ann.do(f"/turns/{ann.turn}/feedback", action="wrong", comment="What about drivers?")
    user.use("link", "Manage")
    user.sees("Marked wrong", "queue")
    user.use("link", VISITORS)
    user.sees("What about drivers?", "review")
    user.fill("Your answer", "Visitors shall sign in, and that includes drivers.")
    user.use("checkbox", "Visitors shall sign in")
    user.use("button", "Save and reply")
    assert "includes drivers" in ann.read(f"/c/{ann.turn}")
    user.use("link", "Approved")
    user.sees("includes drivers", "approved")

    user.use("link", "Quality")
    user.use("link", "Spot-check more answers")
    user.sees(BONUS, "spot-check")
    user.use("button", "Right")
    user.use("link", "Go to the threshold")
    user.use("button", "Recalibrate")
    user.sees("2 spot checks cannot promise", "quality")
    expect(page.locator(".chart circle")).to_have_count(2)
    with page.expect_download() as download:
        page.get_by_role("link", name="The log").press("Enter")
    assert VISITORS in Path(download.value.path()).read_text("utf-8-sig")

    user.use("link", "Documents")
    user.sees("1 rule changed force", "documents")
    user.use("link", "Pay Review Procedure")
    text = (RULES / "pay.md").read_text().replace("shall not", "should not").replace("12", "9")
    user.upload("New file", "pay-new.md", text.encode())
    user.use("button", "Replace")
    user.sees("Force changed: 1", "changes")
    user.fill("Who may see it", "hr")
    user.use("button", "Save settings")
    assert "percent" not in ann.ask(BONUS)
    user.use("button", "Retire this document")
    user.sees("No answer uses it")

    user.use("link", "Documents")
    user.upload("Files", "cranes.pdf", printed_rules())
    user.use("button", "Add")
    user.sees("In force")
    user.use("link", "People")
    user.fill("Program", "Open WebUI")
    user.use("button", "Make a key")
    user.sees("Copy this key now", "people")

    user.use("link", "Rulebook")
    user.ask("Must hooks be inspected before each lift?")
    user.use("link", "clause 1.2")
    user.sees("Page 1", "source-pdf")
    expect(page.locator("rect#quote")).to_be_in_viewport()
    sheet, mark = (page.locator(each).bounding_box() for each in (".sheet img", "rect#quote"))
    assert 0.73 < (mark["y"] - sheet["y"]) / sheet["height"] < 0.77
