"""Real things to test against: a scriptable web site, the real commands, and Chromium.

    def test_images_are_copied(site):
        site.page("/", '<img src="/a.png">')
        site.image("/a.png")
        run = crawl({"start": site.url("/")})
        assert run.status == 0, run.text
        assert run.file(site.url("/a.png")).read_bytes() == png("/a.png")

The `site` and `browser` fixtures are in conftest.py. A module-scoped fixture uses `with Site() as site`.
"""

from tests.support.builders import links, page, png
from tests.support.commands import ROOT, Run, Running, crawl, mirrorbot, scrapy, start_crawl, start_mirrorbot
from tests.support.exchange import Hit, Reply, in_turn, redirect
from tests.support.machine import closed_port, program, scratch_folder, wait_until
from tests.support.site import Site

__all__ = [
    "ROOT",
    "Hit",
    "Reply",
    "Run",
    "Running",
    "Site",
    "closed_port",
    "crawl",
    "in_turn",
    "links",
    "mirrorbot",
    "page",
    "png",
    "program",
    "redirect",
    "scrapy",
    "scratch_folder",
    "start_crawl",
    "start_mirrorbot",
    "wait_until",
]
