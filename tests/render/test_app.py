"""An application is copied, clicks through from disk, and is kept current."""

from collections import Counter

import pytest

from tests.render.app import data, scripted, serve_app
from tests.support import Reply, crawl, links, page
from tests.support.browser import broken_images, style


@pytest.mark.parametrize("routes", ["shell", "404", "hash"])
def test_an_application_clicks_through_from_disk(site, browser, routes):
    serve_app(site, routes)
    run = crawl({"start": site.url("/"), "render": True})
    assert run.status == 0, run.text
    assert len([name for name in run.saved if name.endswith(".html")]) == 3
    assert f"{2 if routes == '404' else 1}  it answers 404 Not Found" in run.text
    assert set(Counter(site.targets).values()) == {1}

    tab = browser.open(run.file(site.url("/")))
    tab.click("text=wren")
    tab.wait_for_load_state()
    assert tab.inner_text("h1") == "Small and loud"
    assert style(tab, "h1", "color") == "rgb(0, 128, 0)"
    assert tab.locator("img").count() == 1 and not broken_images(tab)
    tab.click("text=song")
    assert tab.inner_text("h1") == "Song of the wren"
    tab.click("text=home")
    assert tab.url == run.file(site.url("/")).as_uri()
    assert not tab.locator("script").count() and not browser.online_requests and not browser.failed


def test_an_update_renders_again_and_keeps_what_it_cannot_better(site):
    site.page("/", links("/same", "/changes", "/loses-data", "/loses-code", "/not-rendered", "/manual.pdf"))
    site["/same"] = scripted("say(Math.random())", '<img src="/a.png">')
    for name in ("changes", "loses-data", "not-rendered"):
        site[f"/{name}"] = scripted(f"say(await (await fetch('/api/{name}')).json())")
        site[f"/api/{name}"] = data("first")
    site["/loses-code"] = page('<script src="/code.js"></script>')
    site["/code.js"] = Reply("document.write('Written')", "text/javascript")
    site["/manual.pdf"] = Reply(b"%PDF-1.4", "application/pdf")
    site.image("/a.png")
    job = {"start": site.url("/"), "render": ["/same", "/changes", "/loses-*", "*.pdf"], "network": {"retries": 0}}
    first = crawl(job)
    before = first.tree()
    assert "<script" in first.file(site.url("/not-rendered.html")).read_text()
    assert not site.hits_for("/api/not-rendered")

    site.forget()
    site["/api/changes"] = data("second")
    site["/api/loses-data"] = data("down for maintenance", status=503)
    del site.routes["/code.js"]
    second = crawl(job, folder=first.folder)
    changed = [name for name in second.saved if second.tree()[name] != before[name]]
    assert [name.partition("/")[2] for name in changed] == ["changes.html"]
    assert "<p>second</p>" in second.file(site.url("/changes.html")).read_text()
    assert second.status != 0
    assert f"did not get {site.url('/api/loses-data')}, so the earlier copy stays" in second.text
    assert "its scripts left it empty, so the earlier copy stays" in second.text
    assert [hit.status for target in ("/manual.pdf", "/a.png") for hit in site.hits_for(target)] == [304, 304]


def test_a_named_host_is_rendered_through_the_jobs_proxy(site):
    site["http://birds.example.org/"] = scripted("say(location.href + await (await fetch('/api')).json())")
    site["http://birds.example.org/api"] = data(" by proxy")
    run = crawl({"start": "http://birds.example.org/", "render": True, "network": {"proxy": site.host}})
    assert "<p>http://birds.example.org/ by proxy</p>" in run.file("http://birds.example.org/").read_text()
