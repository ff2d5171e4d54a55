"""The keys that shape the saved files and the run itself."""

import os

import pytest

from tests.choosing.web import HOME, images, saved
from tests.support import Reply, links, mirrorbot, page, redirect, start_crawl, wait_until
from tests.support.mirror import local_file, parse, title

SCRIPTED = """<p onclick="go()" ONMOUSEOVER=go()>Text</p><script>document.write("written")</script>
<a href=" JavaScript:go()">Run</a><svg><script>go()</script></svg><noscript><img src="/plain.png"></noscript>"""


def test_names_and_scripts(web):
    web.page("/", links("/guide/", "/show.php?id=1", "/list?page=2") + SCRIPTED, '<script src="/app.js"></script>')
    web.pages("/guide/", "/show.php?id=1", "/list?page=2")
    web.image("/plain.png")
    run = web.copy(files={"index_name": "Start.htm", "dynamic_extension": ".htm", "remove_scripts": True})
    home = f"{HOME}/Start.htm"
    assert run.href(home, "/guide/") == "guide/Start.htm"
    assert "site.test/Start.htm" in (run.output / "index.html").read_text()
    for target in ("/show.php?id=1", "/list?page=2"):
        assert (title(run.follow(home, target)), run.follow(home, target).suffix) == (target, ".htm")
    text = run.file(home).read_text().lower()
    assert [word for word in ("<script", "<noscript", "onclick", "onmouseover", "javascript:") if word in text] == []
    assert local_file(run.file(home), parse(run.file(home)).css("img::attr(src)").get()).name == "plain.png"


def test_download_alone_leaves_files_as_served_and_localize_works_later_offline(web):
    home = page(links("/old", "/missing") + images("/a.png"), '<link rel="stylesheet" href="/a.css">')
    web["/"], web["/old"], web["/a.css"] = home, redirect("/new/"), Reply("p{background:url(/a.png)}", "text/css")
    web.page("/new/", links("/"))
    web.image("/a.png")
    run = web.copy(steps="download")
    assert run.file(f"{HOME}/").read_text() == home
    assert run.file(f"{HOME}/a.css").read_text() == "p{background:url(/a.png)}"
    web.forget()

    later = mirrorbot("run", "-o", "out", "--set", "steps=localize", folder=run.folder)
    assert later.status == 0, later.text
    assert (run.href(f"{HOME}/", "/old"), run.href(f"{HOME}/", "/missing")) == ("new/index.html", f"{HOME}/missing")
    assert "url(/a.png)" not in run.file(f"{HOME}/a.css").read_text()

    localized = [(run.output / name).read_bytes() for name in run.saved]
    web.copy(steps="localize", folder=run.folder)
    assert [(run.output / name).read_bytes() for name in run.saved] == localized
    assert web.hits == []


@pytest.mark.skipif(not hasattr(os, "getpriority"), reason="this system has no niceness")
def test_a_target_with_nice_and_scrapy_settings(site):
    niceness = []
    site["/"] = lambda hit: niceness.append(os.getpriority(os.PRIO_PROCESS, wait_until(lambda: pids)[0])) or page()
    settings = {"LOG_FILE": "run.log", "LOG_LEVEL": "DEBUG", "DEFAULT_REQUEST_HEADERS": {"Accept-Language": "fi"}}
    targets = {"usual": {}, "gentle": {"nice": 19, "settings": settings}}
    pids = []
    with start_crawl(
        {"start": site.url(), "targets": targets, "default_target": "usual"}, "-a", "target=gentle"
    ) as job:
        pids.append(job.process.pid)
        run = job.wait()
    assert (run.status, niceness) == (0, [19]), run.text
    assert site.hits_for("/")[0].headers["Accept-Language"] == "fi"
    assert "DEBUG" in (run.folder / "run.log").read_text() and "DEBUG" not in run.text
    assert len(saved(run)) == 1
