"""The page at a mirror's root."""

import pytest

from mirrorbot.outputs.entry import write_entry_pages
from mirrorbot.store.memory import Profile
from tests.outputs.filling import START, filling
from tests.support.mirror import local_file, parse


@pytest.fixture
def site(tmp_path):
    with filling(tmp_path) as site:
        yield site


def entry_links(site, *starts, **profile):
    site.catalog.remember(Profile(start=tuple(START + start for start in starts), **profile))
    write_entry_pages(site.mirror)
    page = parse(site.mirror.root / "index.html")
    return bool(page.css("meta[http-equiv=refresh]")), page.css("a::attr(href)").getall()


def test_one_start_opens_at_once_wherever_it_redirects(site):
    site.redirect("", "en/")
    site.file("en/", "<p>Home</p>", path="site.test/100% é#/index.html")
    forwards, [address] = entry_links(site, "")
    assert forwards and local_file(site.mirror.root / "index.html", address).read_text() == "<p>Home</p>"


def test_several_starts_are_listed_as_text(site):
    site.file("a.html", "<p>A</p>")
    site.file("b?<b>", "<p>B</p>", path="site.test/b'.html")
    assert entry_links(site, "a.html", "b?<b>") == (False, ["./site.test/a.html", "./site.test/b%27.html"])
    assert parse(site.mirror.root / "index.html").css("a::text").getall() == [f"{START}a.html", f"{START}b?<b>"]


def test_a_start_that_is_no_page_is_offered_and_not_downloaded_unasked(site):
    site.file("data.zip", "PK", "application/zip")
    assert entry_links(site, "data.zip") == (False, ["./site.test/data.zip"])


def test_without_its_start_page_a_copy_lists_its_files(site):
    site.file("a.jpg", "A", "image/jpeg")
    site.file("b.jpg", "B", "image/jpeg")
    assert entry_links(site, "") == (False, ["./site.test/a.jpg", "./site.test/b.jpg"])


def test_an_empty_copy_has_none(site):
    write_entry_pages(site.mirror)
    assert not (site.mirror.root / "index.html").exists()


def test_the_users_own_page_stays(site):
    site.file("", "<p>Home</p>")
    (site.mirror.root / "index.html").write_text('<a href="mine">Mine</a>')
    assert entry_links(site, "") == (False, ["mine"])


def test_in_the_site_layout_the_root_leads_to_a_start_in_a_folder(site):
    site.file("docs/", "<p>Home</p>", path="docs/index.html")
    assert entry_links(site, "docs/", layout="site") == (True, ["docs/"])
