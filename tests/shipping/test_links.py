from urllib.parse import unquote, urlsplit

import pytest

from tests.conftest import ROOT
from tests.shipping.pages import PAGES, name_of, read_anchors, read_links


def targets(page):
    for link in map(urlsplit, read_links(page)):
        if not link.scheme:
            path = (page.parent / unquote(link.path)).resolve() if link.path else page
            yield path, unquote(link.fragment)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_and_anchors_resolve(page):
    broken = [
        (path, anchor)
        for path, anchor in targets(page)
        if not (path.exists() and path.is_relative_to(ROOT))
        or (anchor and anchor not in read_anchors(path))
    ]
    assert not broken


def test_every_page_and_image_is_linked():
    linked = {path for page in PAGES for path, _ in targets(page) if path != page}
    assert {path for path in (ROOT / "docs").rglob("*") if path.is_file()} - linked == set()
