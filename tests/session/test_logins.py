"""Logging in with a form, and what becomes of a login that fails."""

import pytest

from tests.session.club import PASSWORD, Club
from tests.session.leaks import DEBUG, assert_nowhere
from tests.support import Site, crawl, links, page, redirect

FORM = "<form method=post action={}><input name=user><input type=password name=pass></form>"


def test_the_login_comes_first_and_leaves_no_trace():
    with Club() as club:
        run = crawl(club.job({"expect": "Sign out"}), *DEBUG)
    club.assert_copied(run)
    assert club.targets[:2] == ["/login", "/session"] and club.logins == 1
    assert run.names(club) == ["index.html", *(path[1:] for path in club.members)]
    assert "session.avoid_actions" in run.text
    assert_nowhere(run, PASSWORD, *club.left)


@pytest.mark.parametrize("way_in", ["redirect", "form", "link"])
def test_a_form_is_sent_wherever_it_turns_up_and_is_remembered(way_in):
    with Club(turns_away="less" if way_in == "link" else way_in, login="/gate") as club:
        job = club.job({"page": None})
        run = crawl(job)
        club.assert_copied(run)
        assert club.logins == 1
        if way_in == "link":
            club.forget()
            club.assert_copied(crawl(job, folder=run.folder))
            assert club.targets[:2] == ["/gate", "/session"] and club.logins == 2


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"fields": {"user": "ann", "pass": "a wrong one"}}, "the form came back"),
        ({"fields": {"name": "ann", "pass": PASSWORD}, "page": None}, "no field named name: its fields are csrf, user"),
        ({"expect": "Hello Ann"}, 'does not contain "Hello Ann"'),
        ({"action": "/signin"}, "/session (fields: csrf, user, pass)"),
        ({"action": "/signin", "page": None}, "/session (fields: csrf, user, pass)"),
    ],
)
def test_a_failed_login_stops_the_run(form, message):
    with Club() as club:
        run = crawl(club.job(form))
    assert run.status == 1 and "The login failed" in run.text and message in run.text, run.text
    assert club.logins <= 1 and run.saved == []


def test_a_login_form_on_every_page_is_sent_once(site):
    box = FORM.format("/session")
    pages = [f"/{number}.html" for number in range(12)]
    site.page("/", links(*pages) + box)
    for path in pages:
        site.page(path, f"<p>Story {path}</p>{box}")
    site["/session"] = page("Hello Ann")
    run = crawl({"start": site.url(), "session": {"forms": [{"action": "/session", "fields": {"pass": PASSWORD}}]}})
    assert run.status == 0 and len(site.hits_for("/session")) == 1, run.text
    assert all("Story" in run.file(site.url(path)).read_text() for path in pages)


def test_a_login_in_two_steps(site):
    site.page("/login", "<form method=post action=/who><input name=user></form>")
    site["/who"] = page("<form method=post action=/what><input type=password name=pass></form>")
    site["/what"] = page('<meta http-equiv=refresh content="2; url=/home">Thank you')
    site.page("/home", "Hello Ann")
    site.page("/")
    forms = [
        {"action": "/who", "fields": {"user": "ann"}, "page": site.url("/login")},
        {"action": "/what", "fields": {"pass": PASSWORD}, "expect": "Hello Ann"},
    ]
    run = crawl({"start": site.url(), "session": {"forms": forms}})
    assert run.status == 0 and run.names(site) == ["home.html", "index.html"], run.text
    assert site.targets == ["/login", "/who", "/what", "/home", "/"]


def test_a_login_at_another_host_that_the_job_names(site):
    with Site("127.0.0.2") as provider:
        site["/"] = lambda hit: page("Members") if hit.headers["Cookie"] else redirect(provider.url("/idp"))
        provider.page("/idp", FORM.format("/check"))
        provider["/check"] = redirect(site.url("/back?ticket=ST-123456"))
        site["/back?ticket=ST-123456"] = redirect("/", headers={"Set-Cookie": "id=1"})
        form = {"action": provider.url("/check"), "fields": {"pass": PASSWORD}}
        run = crawl({"start": site.url(), "session": {"forms": [form]}}, *DEBUG)
    assert run.status == 0 and run.saved == [run.file(site.url()).relative_to(run.output).as_posix()], run.text
    assert "Members" in run.file(site.url()).read_text()
    assert_nowhere(run, PASSWORD, "ST-123456")


def test_a_password_goes_to_no_other_host(site):
    with Site("127.0.0.2") as other:
        site.page("/", "<p>News</p>" + FORM.format(other.url("/session")))
        job = {"start": site.url(), "session": {"forms": [{"action": "*/session", "fields": {"pass": PASSWORD}}]}}
        unsent = crawl(job)
        site.page("/", FORM.format("/session"))
        site["/session"] = redirect(other.url("/session"), 307)
        passed_on = crawl(job, folder=unsent.folder)
    assert other.targets == []
    assert unsent.status == 1 and "no page had a form" in unsent.text
    assert passed_on.status == 1 and "sends the form on to another site" in passed_on.text
