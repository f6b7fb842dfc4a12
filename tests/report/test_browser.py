import shutil

import pytest

from tests.experiments.stage import PLAIN, VOCAB
from tests.report.conftest import MARKUP

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, folder, tmp_path):
    """The page alone in a folder. It may fetch nothing and log nothing."""
    address = shutil.copy(folder / "report.html", tmp_path / "alone.html").as_uri()
    page, trouble = browser.new_page(), []
    page.on("request", lambda request: request.url == address or trouble.append(request.url))
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    page.goto(address)
    yield page
    page.close()
    assert not trouble


def test_it_opens_with_the_finding(page):
    assert page.inner_text("h1") == f"{VOCAB} is clearly best on keyword."
    opening = page.inner_text(".finding")
    assert "95% interval" in opening and "Copying the passage" in opening
    assert "8 of 96 replies (8 cut off)" in opening
    assert "RQ1 to RQ4 are" in page.inner_text("#key")
    assert page.locator("header").bounding_box()["height"] < 500


def test_every_figure_is_drawn(page):
    widths = page.evaluate("[...document.images].map((image) => image.naturalWidth)")
    assert len(widths) == 8 and min(widths) > 500


def test_filters(page):
    def shown():
        rows = page.locator("article tbody tr").count()
        assert page.inner_text("#shown") == f"{rows} of 96 replies"
        return rows

    assert shown() == 96
    page.select_option("[name=arm]", label=PLAIN)
    assert shown() == 24
    page.select_option("[name=outcome]", "wrong")
    assert shown() == 12
    page.select_option("[name=verdict]", "weakened")
    assert shown() == page.locator(".said .fault").count() == 12
    page.select_option("[name=type]", label="WH (open)")
    assert shown() == 4
    page.fill("[name=words]", "VALVE 6")
    assert shown() == 2
    assert page.locator("article blockquote mark.obligation").all_inner_texts() == ["shall"]
    assert page.locator(".said mark.recommendation").all_inner_texts() == ["should"] * 2


def test_a_reply_that_was_not_scored_says_why(page):
    page.select_option("[name=outcome]", "unscored")
    assert [text[:8] for text in page.locator(".said small").all_inner_texts()] == ["cut off:"] * 8


def test_markup_stays_text(page):
    page.select_option("[name=group]", MARKUP)
    assert MARKUP in page.inner_text("article blockquote")
    assert page.locator(".said").first.inner_text().startswith(f"{MARKUP} It should.")
    assert page.locator(".said mark").first.inner_text() == "should"
    assert page.locator("#answers img").count() == 0


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
