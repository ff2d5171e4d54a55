"""A session that ends in the middle of a crawl."""

import pytest

from tests.session.club import Club
from tests.session.leaks import DEBUG, assert_nowhere
from tests.support import crawl, scrapy, scratch_folder

SPIDER = """
from scrapy import FormRequest, Request
from mirrorbot.spiders import MirrorSpider

class Member(MirrorSpider):
    name = "member"

    async def login(self):
        token = (await Request({url!r} + "login")).css("[name=csrf]::attr(value)").get()
        await FormRequest({url!r} + "session", formdata={{"csrf": token, "user": "ann", "pass": "c0rrect horse&é"}})
"""


@pytest.mark.parametrize("turns_away", ["redirect", "form", "less", 401, 403])
def test_one_login_serves_all_the_requests_under_way(turns_away):
    with Club(70, turns_away=turns_away, lifetime=50, delay=0.01) as club:
        run = crawl(club.job(network={"connections": 16}))
    club.assert_copied(run)
    assert 2 <= club.logins <= 3


def test_even_the_shortest_session_gets_through():
    with Club(5, lifetime=2) as club:
        club.assert_copied(crawl(club.job()))


def test_pages_that_the_account_may_not_see_cost_no_login():
    with Club() as club:
        club.forbidden = {f"/staff{number}.html" for number in range(8)}
        run = crawl(club.job())
    club.assert_copied(run)
    assert club.logins == 1 and len(run.saved) == 7
    assert "8  it asks for a login even when logged in" in run.text


def test_a_login_page_never_replaces_a_saved_page():
    with Club(turns_away="form") as club:
        first = crawl(club.job())
        before = {name: first.tree()[name] for name in first.saved}
        club.lifetime = 3
        club.admit = lambda session, admit=club.admit: admit(session) if club.logins == 2 else None
        second = crawl(club.job(), folder=first.folder)
    assert second.status == 1 and "The login failed" in second.text, second.text
    assert {name: second.tree()[name] for name in second.saved} == before


def test_pages_that_are_hidden_from_strangers_are_not_pruned():
    with Club(turns_away=404, validators=False) as club:
        job = club.job(update={"prune": True}, network={"connections": 1})
        first = crawl(job)
        club.lifetime = 5
        club.assert_copied(crawl(job, folder=first.folder))


def test_a_subclass_logs_in_again():
    with Club(20, lifetime=15) as club:
        folder = scratch_folder()
        (folder / "member.py").write_text(SPIDER.format(url=club.url()), "utf-8")
        run = scrapy("runspider", "member.py", "-a", f"start={club.url()}", "-a", "output=out", folder=folder)
    club.assert_copied(run)
    assert club.logins >= 2


@pytest.mark.parametrize("turns_away", ["redirect", "form"])
def test_a_cookie_file_works_until_its_session_expires(turns_away):
    folder = scratch_folder()
    (folder / "cookies.txt").write_text("#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tid\tfrom-the-browser\n")
    with Club(turns_away=turns_away) as club:
        job = {"start": club.url(), "session": {"cookie_file": "cookies.txt"}, "network": {"connections": 1}}
        never_valid = crawl(job, folder=folder)
        assert never_valid.status == 1 and "expired" in never_valid.text and not never_valid.saved, never_valid.text
        club.left["from-the-browser"] = 4
        expiring = crawl(job, folder=folder)
        assert expiring.status == 1 and "has expired" in expiring.text, expiring.text
        assert all(b"Members" in expiring.tree()[name] for name in expiring.saved)
        club.admit("from-the-browser")
        run = crawl(job, *DEBUG, folder=folder)
    club.assert_copied(run)
    assert_nowhere(run, "from-the-browser")
