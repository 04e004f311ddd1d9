"""A link to a page of an earlier release still leads somewhere."""

from tests.released import surface


def test_every_released_page_keeps_its_address(site):
    pages = [page for _, _, pages in surface.promised("pages") for page in pages]
    assert "notebooks/09_alignment.html" in pages
    assert [page for page in pages if not (site / page).is_file()] == []
