"""When a crawl stops, and that its copy is usable then."""

import threading

import pytest

from tests.choosing.web import HOME, saved
from tests.support import Reply, links, page, redirect

CHAPTERS = [f"/{number}.html" for number in range(12)]


def assert_usable(run):
    """Each link of the start page opens a saved file, or else the live site."""
    assert (run.output / "index.html").is_file()
    for target in CHAPTERS:
        assert run.href(f"{HOME}/", target) == (target[1:] if target in saved(run) else HOME + target)


def test_depth_is_the_shortest_way_even_when_a_longer_one_answers_first(web):
    long_way_walked = threading.Event()

    def slow(hit):
        long_way_walked.wait(30)
        return Reply(page(links("/meet")), delay=0.3)

    def meet(hit):
        long_way_walked.set()
        return page(links("/moved"))

    web["/slow"], web["/meet"], web["/moved"] = slow, meet, redirect("/last")
    web.hub("/", "/slow", "/quick")
    web.hub("/quick", "/quicker")
    web.hub("/quicker", "/meet")
    web.hub("/last", "/too-deep")
    web.copy(limits={"depth": 3})
    assert web.asked == ["/", "/last", "/meet", "/moved", "/quick", "/quicker", "/slow"]


def test_urls_admits_that_many_and_finishes_them(web):
    web.hub("/", *CHAPTERS)
    run = web.copy(limits={"urls": 5})
    assert web.asked == ["/", *CHAPTERS[:4]] and len(run.saved) == 5
    assert "limits.urls" in run.text
    assert_usable(run)


def test_files_counts_for_each_run(web):
    web.hub("/", *CHAPTERS)
    run = web.copy(limits={"files": 5})
    assert len(run.saved) == 5 and "limits.files" in run.text
    assert_usable(run)
    run = web.copy(limits={"files": 5}, folder=run.folder)
    assert len(run.saved) == len(web.asked) == 10
    assert_usable(run)


def test_size_is_not_exceeded(web):
    for target in CHAPTERS:
        web[target] = page(target.ljust(10_000))
    web.hub("/", *CHAPTERS)
    run = web.copy(limits={"size": "35kB"})
    assert len(run.saved) == 4 and "limits.size" in run.text
    assert_usable(run)


@pytest.fixture
def stalled():
    """A route that does not answer while the test lasts."""
    ended = threading.Event()
    yield lambda hit: ended.wait(100) and page()
    ended.set()


def test_time_ends_a_run_that_waits_for_a_reply(web, stalled):
    web[CHAPTERS[-1]] = stalled
    web.hub("/", *CHAPTERS)
    run = web.copy(limits={"time": "2s"}, network={"timeout": "10m"})
    assert CHAPTERS[-1] not in saved(run) and "limits.time" in run.text
    assert_usable(run)


def test_discovery_time_finishes_the_queue_and_admits_no_more(web):
    web["/slow"] = Reply(page(links("/late")), delay=2)
    web.hub("/", "/slow")
    run = web.copy(limits={"discovery_time": "2s"})
    assert web.asked == ["/", "/slow"] and saved(run) == ["/index.html", "/slow.html"]
    assert run.href(f"{HOME}/slow.html", "/late") == f"{HOME}/late"
