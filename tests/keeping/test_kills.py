"""A run that is killed in any step, and run again, leaves what an undisturbed run leaves.

KILLS=200 makes the long test.
"""

import os
import random
import shutil
import time
from collections import Counter

import pytest

from tests.keeping.faults import start_with_fault
from tests.keeping.tangle import ALL_STEPS, CRAWL, all_that_is_left, differences, folder_with, serve_tangle
from tests.support import scrapy, wait_until
from tests.support.commands import Running

KILLS = int(os.environ.get("KILLS", "6"))
# For each step, the paths that it changes, and about how many changes that makes at least.
STEPS = {
    "download": ("staged|partial", 60),
    "localize": (r"127.*\.html", 30),
    "index": ("_mirrorbot/search", 20),
    "archive": (r"tar\.gz", 4),
    "rename or prune": ("(?i)/(cup|tea|about|data)|9.html", 20),
    "open": (".mirrorbot", 4),
    "any moment": None,
}


def kill_once(step, folder, site, chance):
    """Returns whether the kill came before the run's end."""
    if STEPS[step]:
        pattern, changes = STEPS[step]
        return start_with_fault("SIGKILL", chance.randint(1, changes), pattern, folder).wait().status < 0
    asked = len(site.hits)
    with Running("scrapy", *CRAWL, folder=folder) as running:
        wait_until(lambda: len(site.hits) > asked or running.process.poll() is not None, 100)
        time.sleep(chance.random())
        return running.process.poll() is None


@pytest.mark.parametrize("edition", [1, 2], ids=["first copy", "update with prune"])
def test_kills_change_nothing_in_the_end(site, edition):
    before = folder_with({"start": site.url(), "steps": ALL_STEPS, "update": {"prune": True}})
    if edition > 1:
        serve_tangle(site)
        assert scrapy(*CRAWL, folder=before).status == 0
    serve_tangle(site, edition=edition)
    undisturbed = shutil.copytree(before, before / "../undisturbed" / before.name)
    assert scrapy(*CRAWL, folder=undisturbed).status == 0
    expected = all_that_is_left(undisturbed)

    chance, kills, repeats = random.Random(edition), Counter(), 0
    steps = list(STEPS)[3 * (edition - 1) :] + list(STEPS) * KILLS
    while kills.total() < KILLS // 2:
        folder = shutil.copytree(before, before / "../killed" / before.name)
        site.forget()
        for _ in range(3):
            if not kill_once(step := steps.pop(0), folder, site, chance):
                break
            kills[step] += 1
        run = scrapy(*CRAWL, folder=folder)
        assert run.status == 0, run.text
        assert differences(folder, expected) == []
        downloads = [hit.target for hit in site.hits if hit.status == 200]
        repeats += len(downloads) - len(set(downloads))
        shutil.rmtree(folder)
    print(f"{dict(kills)}: {repeats} downloads were repeated")


def test_a_kill_repeats_only_the_requests_of_its_last_moment(site):
    serve_tangle(site, pages=150)
    folder = folder_with({"start": site.url(), "network": {"delay": "20ms"}})
    with Running("scrapy", *CRAWL, folder=folder):
        wait_until(lambda: len(site.hits) > 250, 100)
    assert scrapy(*CRAWL, "-a", "network.delay=0", folder=folder).status == 0
    assert len(site.targets) - len(set(site.targets)) < 60
