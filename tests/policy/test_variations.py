"""Endless queries that only the pages' content gives away."""

import pytest

from mirrorbot.policy.variations import Variations

SITE = "https://example.org/"
NOFOLLOW = b'<META content="noindex, nofollow" name=robots>'


def pages_walked(content, more_links=()):
    """How far a chain of 1,000 pages is followed. {} stands for a page's number."""
    variations = Variations()
    for number in range(1, 1000):
        links = [f"{SITE}list?page={number + 1}", *(SITE + link.format(number) for link in more_links)]
        body = content.format(number) + "".join(f'<a href="{link}">More</a>' for link in links)
        if links[0] in variations.among(f"{SITE}list?page={number}", links, body.encode()):
            return number
    return 1000


def test_a_chain_of_pages_that_say_the_same_ends():
    assert pages_walked("No results", ["about"]) == 201


@pytest.mark.parametrize(
    ("content", "links"),
    [("Item {}", []), ('<img src="picture?n={}">', []), ("Files", ["get?id={}"]), ("Files", ["list?item={}"])],
)
def test_a_chain_whose_text_pictures_or_other_links_differ_is_real(content, links):
    assert pages_walked(content, links) == 1000


@pytest.mark.parametrize(
    ("home", "body", "is_trap"),
    [(b"<p>Welcome", NOFOLLOW, True), (b"<p>Welcome", b"<p>Log", False), (NOFOLLOW, NOFOLLOW, False)],
    ids=["nofollow", "an ordinary page", "the whole site says nofollow"],
)
def test_the_filters_of_a_nofollow_page(home, body, is_trap):
    filters = [f"{SITE}?title=Log&offset=50&hide=users", f"{SITE}?title=Log&offset=50&hide=bots&days=7"]
    others = [f"{SITE}?title=Log&offset=100&hide=bots", f"{SITE}?title=Cloud&action=view", f"{SITE}file?a=1&b=2&c=3"]
    variations = Variations()
    variations.among(SITE, others, home)
    refused = variations.among(f"{SITE}?title=Log&offset=50&hide=bots", filters + others, body)
    assert set(refused) == set(filters if is_trap else [])
