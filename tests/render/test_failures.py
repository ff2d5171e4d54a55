"""Pages that hang, browsers that die or are missing, and runs that are cut short."""

import os
import signal
import subprocess
import threading

import pytest

from tests.render.app import data, scripted
from tests.support import ROOT, crawl, links, program, scratch_folder, start_crawl, wait_until
from tests.support.mirror import Mirror

pytestmark = pytest.mark.skipif(os.name != "posix", reason="these tests read the process table with ps")


def processes():
    """For each live process, its parent."""
    table = subprocess.check_output([program("ps"), "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = map(str.split, table.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def descendants(pid):
    """The generations below a process: its children, theirs, and so on."""
    parents, generations = processes(), [{pid}]
    while children := {child for child, parent in parents.items() if parent in generations[-1]}:
        generations.append(children)
    return generations[1:]


def slow_page(site):
    site["/"] = scripted("say(await (await fetch('/api')).json())")
    site["/api"] = data("Built", delay=100)
    return {"start": site.url("/"), "render": True}


def test_a_page_that_hangs_falls_back_unless_there_is_a_better_copy(site):
    site.page("/", links("/old.html"))
    site["/old.html"] = scripted("say('Bu' + 'ilt')")
    job = {"start": site.url("/"), "render": True}
    first = crawl(job)

    site.page("/", links("/old.html", "/new.html"))
    site["/old.html"] = site["/new.html"] = scripted("while (true);", "<h1>Plain</h1>")
    run = crawl(job | {"settings": {"MIRRORBOT_RENDER_TIMEOUT": 1}}, folder=first.folder)
    assert "<p>Built</p>" in run.file(site.url("/old.html")).read_text()
    assert f"it hung the browser, so the earlier copy stays (render): {site.url('/old.html')}" in run.text
    assert "<h1>Plain</h1><script" in run.file(site.url("/new.html")).read_text()
    assert f"it hung the browser, so its plain HTML was saved (render): {site.url('/new.html')}" in run.text


def test_a_request_that_never_ends_costs_a_bounded_time(site):
    job = slow_page(site)
    site["/"] = scripted("say('Bu' + 'ilt'); fetch('/api')")
    run = start_crawl(job | {"settings": {"MIRRORBOT_RENDER_TIMEOUT": 4}}).wait(60)
    assert "<p>Built</p>" in run.file(site.url("/")).read_text()
    assert f"its scripts did not get {site.url('/api')}" in run.text


@pytest.mark.parametrize("generation", [0, 1], ids=["driver", "browser"])
def test_a_browser_that_dies_is_replaced(site, generation):
    with start_crawl(slow_page(site)) as running:
        wait_until(lambda: site.hits_for("/api"), 60)
        site["/api"] = data("Built")
        for pid in descendants(running.process.pid)[generation]:
            os.kill(pid, signal.SIGKILL)
        run = running.wait(60)
    assert run.status == 0 and "<p>Built</p>" in run.file(site.url("/")).read_text()


def test_no_browser_outlives_a_run_and_the_next_run_resumes(site):
    job, folder = slow_page(site), scratch_folder()
    for number in (signal.SIGINT, signal.SIGKILL):
        site.forget()
        with start_crawl(job, folder=folder) as running:
            wait_until(lambda: site.hits_for("/api"), 60)
            family = set().union(*descendants(running.process.pid))
            running.signal(number)
            run = running.wait(15)
        assert len(family) > 2 and not run.saved
        wait_until(lambda family=family: not family & processes().keys())
    site["/api"] = data("Built")
    assert "<p>Built</p>" in crawl(job, folder=folder).file(site.url("/")).read_text()


def test_without_playwright_only_render_is_refused(site):
    folder = scratch_folder()
    (folder / "sitecustomize.py").write_text("import sys\nsys.modules['playwright'] = None\n")
    env = {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)])}
    job = slow_page(site)
    run = crawl(job, env=env)
    assert run.status != 0 and "-m pip install playwright" in run.text and not site.hits
    run = crawl(job | {"render": False}, env=env)
    assert run.status == 0 and "set render: true" in run.text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "-m playwright install chromium"),
        ({"MIRRORBOT_BROWSER": "/no/such/chrome"}, "MIRRORBOT_BROWSER names /no/such/chrome"),
        ({"MIRRORBOT_RENDER_TIMEOUT": "soon"}, "MIRRORBOT_RENDER_TIMEOUT takes"),
    ],
)
def test_a_missing_browser_or_a_bad_setting_is_explained(site, settings, message):
    nothing = str(scratch_folder())
    run = crawl(slow_page(site) | {"settings": settings}, env={"PATH": nothing, "PLAYWRIGHT_BROWSERS_PATH": nothing})
    assert run.status != 0 and message in run.text


def test_the_sites_of_a_batch_share_one_browser(site):
    folder, may_answer = scratch_folder(), threading.Event()
    site["/a/"] = site["/b/"] = scripted("say(await (await fetch('api')).json())")
    site["/a/api"] = site["/b/api"] = lambda hit: may_answer.wait(60) and data("Built")
    (folder / "sites.txt").write_text(f"a|{site.url('/a/')}\nb|{site.url('/b/')}\n")
    with start_crawl({"batch": "sites.txt", "render": True}, folder=folder) as running:
        wait_until(lambda: site.hits_for("/a/api") and site.hits_for("/b/api"), 60)
        browsers = descendants(running.process.pid)[1]
        may_answer.set()
        run = running.wait()
    assert len(browsers) == 1 and not browsers & processes().keys()
    for name in "ab":
        assert "<p>Built</p>" in Mirror(run.output / name).file(site.url(f"/{name}/")).read_text()
