"""Forms that are no logins, and sessions and secrets that travel in URLs."""

import secrets

import pytest

from tests.session.club import PASSWORD
from tests.session.leaks import DEBUG, assert_nowhere
from tests.support import Reply, crawl, links, page, redirect

TOKEN = "9f8e7d6c5b4a39281706"


def test_results_are_crawled_in_each_run(site):
    search = f"<form action=/find><input name=q><input type=hidden name=t value={TOKEN}></form>"
    order = "<form method=post action=/order enctype=multipart/form-data><input name=n></form>"
    site["/docs/"] = Reply(
        f"{links('b.html')}{search}{order}<form method=post action=/wipe></form>".encode(), "text/html; charset=cp1251"
    )
    site.page("/docs/b.html", search)
    site.pages("/docs/cat.html", "/docs/dog.html", "/docs/thanks.html")
    site[f"/find?q=%EA%EE%F2&t={TOKEN}"] = page(links("/docs/cat.html", f"/find?t={TOKEN}&page=2"))
    site[f"/find?q=dog&t={TOKEN}"] = page(links("/docs/dog.html"))
    site["/order"] = redirect("/docs/thanks.html", 303)
    forms = [{"action": "/find", "fields": {"q": query}} for query in ("кот", "dog")]
    forms += [{"action": site.url("/order"), "fields": {"n": "2"}}, {"action": "/absent"}]
    job = {"start": site.url("/docs/"), "session": {"forms": forms}, "update": {"prune": True}}
    first = crawl(job, *DEBUG)
    saved = first.names(site)
    site.forget()
    second = crawl(job, folder=first.folder)
    assert (first.status, second.status) == (0, 0), first.text + second.text
    assert saved[:5] == ["docs/b.html", "docs/cat.html", "docs/dog.html", "docs/index.html", "docs/thanks.html"]
    assert len(saved) == 7 and second.names(site) == saved
    assert site.hits_for("/docs/")[0].status == 304
    assert [hit.path for hit in site.hits if hit.path in ("/find", "/order", "/wipe")] == ["/find", "/find", "/order"]
    assert b'name="n"\r\n\r\n2\r\n' in site.hits_for("/order")[0].body
    assert "had a form for entry 4 of session.forms" in second.text
    assert TOKEN not in first.text + str(saved) + (first.output / "_mirrorbot/urls.csv").read_text()


@pytest.mark.parametrize("mark", ["?PHPSESSID=", ";jsessionid=", "?visit="])
def test_a_session_in_urls_is_renewed_and_kept_nowhere(site, mark):
    left, pages = {}, [f"/p{number}" for number in range(8)]

    def answer(hit):
        if hit.path == "/enter" and hit.form == {"user": "ann", "word": PASSWORD}:
            left[session := secrets.token_hex(16)] = 6
            return redirect(f"/{mark}{session}")
        path, _, session = hit.target.partition(mark)
        if not left.get(session):
            return redirect("/login")
        left[session] -= 1
        return page(f"Members' {path}" + links(*(f"{path}{mark}{session}" for path in [*pages, "/logout"])))

    site.fallback = answer
    site.robots("")
    site.page("/login", "<form action=/enter><input name=user><input type=password name=word></form>")
    form = {"action": "/enter", "fields": {"user": "ann", "word": PASSWORD}, "page": site.url("/login")}
    scope = {"ignore_params": ["default", "visit"]}
    job = {"start": site.url(), "session": {"forms": [form], "cookies": False}, "scope": scope}
    run = crawl(job | {"network": {"connections": 1}}, *DEBUG)
    assert run.status == 0 and len(left) > 1, run.text
    assert run.names(site) == ["index.html", *(f"{path[1:]}.html" for path in pages)]
    assert all(b"Members" in run.tree()[name] for name in run.saved)
    assert_nowhere(run, PASSWORD, *left)
