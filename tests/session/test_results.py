"""Forms that are no logins, and sessions and secrets that travel in URLs."""

import secrets

import pytest

from tests.many.projects import crawl_in, new_project, saved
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
    names = first.names(site)
    site.forget()
    second = crawl(job, folder=first.folder)
    assert (first.status, second.status) == (0, 0), first.text + second.text
    assert names[:5] == ["docs/b.html", "docs/cat.html", "docs/dog.html", "docs/index.html", "docs/thanks.html"]
    assert len(names) == 7 and second.names(site) == names
    assert site.hits_for("/docs/")[0].status == 304
    assert [hit.path for hit in site.hits if hit.path in ("/find", "/order", "/wipe")] == ["/find", "/find", "/order"]
    assert b'name="n"\r\n\r\n2\r\n' in site.hits_for("/order")[0].body
    assert "had a form for entry 4 of session.forms" in second.text
    assert TOKEN not in first.text + str(names) + (first.output / "_mirrorbot/urls.csv").read_text()


def keep_sessions_in_urls(site, mark, pages):
    """Returns how many requests each session has left."""
    left = {}

    def answer(hit):
        if hit.path == "/enter" and hit.form == {"user": "ann", "word": PASSWORD}:
            left[session := secrets.token_hex(16)] = 6
            return redirect(f"/{mark}{session}")
        path, _, session = hit.target.partition(mark)
        if not left.get(session):
            return redirect("/login")
        left[session] -= 1
        if path == "/a.css":
            return Reply(f"p {{ background: url(/p0{mark}{session}) }}", "text/css")
        onward = links(*(f"{path}{mark}{session}" for path in [*pages, "/logout"]))
        return page(f"Members' {path}{onward}", f'<link rel=stylesheet href="/a.css{mark}{session}">')

    site.fallback = answer
    site.robots("")
    site.page("/login", "<form action=/enter><input name=user><input type=password name=word></form>")
    return left


@pytest.mark.parametrize("mark", ["?PHPSESSID=", ";jsessionid=", "?visit="])
def test_a_session_in_urls_is_renewed_and_kept_nowhere(site, mark):
    pages = [f"/p{number}" for number in range(8)]
    left = keep_sessions_in_urls(site, mark, pages)
    form = {"action": "/enter", "fields": {"user": "ann", "word": PASSWORD}, "page": site.url("/login")}
    scope = {"ignore_params": ["default", "visit"]}
    job = {"start": site.url(), "session": {"forms": [form], "cookies": False}, "scope": scope}
    run = crawl(job | {"network": {"connections": 1}, "files": {"warc": True}}, *DEBUG)
    assert run.status == 0 and len(left) > 1, run.text
    assert run.names(site) == ["a.css", "index.html", *(f"{path[1:]}.html" for path in pages)]
    assert all(b"Members" in run.tree()[name] for name in run.saved if name.endswith(".html"))
    assert_nowhere(run, PASSWORD, *left)


def test_a_login_hook_may_begin_a_session_in_urls(site):
    left = keep_sessions_in_urls(site, "?PHPSESSID=", [f"/p{number}" for number in range(8)])
    project = new_project(f"""
        class Mine(MirrorSpider):
            name = "mine"

            async def login(self):
                await scrapy.FormRequest({site.url("/enter")!r}, formdata={ {"user": "ann", "word": PASSWORD}!r})
    """)
    run = crawl_in(project, start=site.url(), **{"network.connections": 1})
    assert run.status == 0 and len(left) > 1, run.text
    assert b"Members' /p7" in saved(run, "p7.html")
    assert_nowhere(run, *left)


@pytest.mark.parametrize(("cookie", "mark"), [("PHPSESSID", "?PHPSESSID="), ("JSESSIONID", ";jsessionid=")])
def test_a_cookie_files_session_is_taken_out_of_links(site, tmp_path, cookie, mark):
    session, theme = secrets.token_hex(16), "midnight-blue-wide"
    onward = links(*(f"{path}{mark}{session}" for path in ("/a", "/moved", "/gone", "/logout")), f"/a?theme={theme}")
    site.page("/", f'{onward}<input type=hidden name={cookie} value="{session}">')
    site.pages("/a", f"/a?theme={theme}", "/b", f"/b{mark}{session}")
    site["/moved"] = redirect(f"/b{mark}{session}")
    jar = {cookie: session, "theme": theme}
    (tmp_path / "jar").write_text("".join(f"127.0.0.1\tFALSE\t/\tFALSE\t0\t{n}\t{v}\n" for n, v in jar.items()))
    run = crawl({"start": site.url(), "session": {"cookie_file": str(tmp_path / "jar")}}, *DEBUG)
    assert run.status == 0 and len(run.names(site)) == 4, run.text
    assert_nowhere(run, session)
