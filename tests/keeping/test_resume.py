"""Runs that stop early, for whatever reason, add up to the copy that one whole run makes."""

import random
import shutil
import signal
import threading
from types import SimpleNamespace

import pytest

from tests.keeping.faults import MARK, start_with_fault
from tests.keeping.runs import Runs
from tests.keeping.tangle import ALL_STEPS, CRAWL, all_that_is_left, differences, folder_with, serve_tangle
from tests.support import Reply, Site, links, mirrorbot, scrapy, start_crawl, wait_until

LARGE = random.Random(1).randbytes(6 << 20)


@pytest.fixture(scope="module")
def whole():
    with Site() as site:
        serve_tangle(site, pages=20)
        job = {"start": site.url(), "steps": ALL_STEPS}
        run = scrapy(*CRAWL, folder=folder_with(job))
        assert run.status == 0, run.text
        yield SimpleNamespace(site=site, job=job, files=len(run.saved), left=all_that_is_left(run.folder))


def assert_resumes(folder, whole):
    run = scrapy(*CRAWL, folder=folder)
    assert run.status == 0, run.text
    assert differences(folder, whole.left) == []


@pytest.mark.parametrize(("fault", "number", "pattern"), [("SIGINT", 12, "staged"), ("SIGTERM", 1, r"/127")])
def test_an_interruption_leaves_a_browsable_copy(whole, fault, number, pattern):
    run = start_with_fault(fault, number, pattern, folder_with(whole.job | {"network": {"delay": "20ms"}})).wait()
    assert run.status == 1 and "Interrupted. Run the job again" in run.text
    assert 0 < len(run.saved) < whole.files and (run.output / "index.html").is_file()
    checked = mirrorbot("verify", "out", folder=run.folder)
    assert checked.status == 0, checked.text
    assert_resumes(run.folder, whole)


@pytest.mark.parametrize("pattern", [r"\.mirrorbot", "_mirrorbot/search"], ids=["start-up", "index"])
def test_an_interruption_outside_the_download_is_resumed_too(whole, pattern):
    run = start_with_fault("SIGINT", 1, pattern, folder_with(whole.job)).wait()
    assert run.status == 1 and "Interrupted" in run.text
    assert_resumes(run.folder, whole)


def test_the_second_interruption_exits_at_once(whole):
    with start_with_fault("SIGSTOP", 12, "staged", folder_with(whole.job)) as running:
        wait_until(lambda: MARK in running.text)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGCONT):
            running.signal(number)
        run = running.wait()
    assert run.status > 128 and not (run.output / "_mirrorbot").exists()
    assert_resumes(run.folder, whole)


@pytest.mark.parametrize(("number", "pattern"), [(15, "out/"), (1, "partial/"), (1, r"tar\.gz")])
def test_a_full_disk_ends_the_run_with_advice(whole, number, pattern):
    run = start_with_fault("ENOSPC", number, pattern, folder_with(whole.job)).wait()
    assert run.status == 1 and "is full. Free some space" in run.text
    assert_resumes(run.folder, whole)


def test_runs_under_a_limit_on_files_add_up(whole):
    folder, limit = folder_with(whole.job), whole.files // 3 + 1
    counts = [len(scrapy(*CRAWL, "-a", f"limits.files={limit}", folder=folder).saved) for _ in range(3)]
    assert counts == [limit, 2 * limit, whole.files]
    assert differences(folder, whole.left) == []


def test_a_run_under_a_limit_on_time_is_continued(whole):
    run = scrapy(*CRAWL, "-a", "limits.time=0.5s", "-a", "network.delay=50ms", folder=folder_with(whole.job))
    assert run.status == 0 and "Stopped at limits.time" in run.text
    assert_resumes(run.folder, whole)


def test_runs_under_a_limit_on_size_add_up_and_retry_what_failed(site):
    targets = [f"/{number}.txt" for number in range(4)]
    site.page("/", links("/late.txt", *targets))
    site.routes |= {target: Reply(target.ljust(1000), "text/plain", delay=0.1) for target in targets}
    site["/late.txt"] = Reply(status=500)
    runs = Runs(site, limits={"size": 2900}, network={"retries": 0, "connections": 1})
    assert len(runs(1).saved) == 3
    site["/late.txt"] = Reply("Late", "text/plain")
    assert len(runs().saved) == 6 and "/" not in site.targets


@pytest.fixture(scope="module")
def half_downloaded():
    """A run that was killed in the middle of a large file."""
    ended = threading.Event()

    def half():
        yield LARGE[: 4 << 20]
        ended.wait(60)

    with Site() as site:
        headers = {"Content-Length": len(LARGE), "ETag": '"first"'}
        site["/"] = Reply(half(), "application/octet-stream", headers=headers)
        with start_crawl({"start": site.url()}) as running:
            wait_until(lambda: any(path.stat().st_size > 3 << 20 for path in running.output.glob("*/partial/*")))
        ended.set()
        yield site, running.folder


@pytest.mark.parametrize(("etag", "status"), [('"first"', 206), ('"second"', 200)])
def test_a_large_download_continues_unless_the_file_has_changed(half_downloaded, etag, status):
    body = LARGE if status == 206 else LARGE[::-1]
    site, folder = half_downloaded
    site["/"] = Reply(body, "application/octet-stream", headers={"ETag": etag})
    runs = Runs(site)
    shutil.copytree(folder, runs.folder, dirs_exist_ok=True)
    runs()
    (hit,) = site.hits_for("/")
    assert (hit.status, hit.headers["If-Range"]) == (status, '"first"')
    assert runs.path("index").read_bytes() == body
