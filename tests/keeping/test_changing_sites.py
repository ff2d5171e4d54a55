"""However a site changes, an update with prune shows what a new copy shows. SEEDS=50 makes a long test."""

import os
import random

import pytest

from tests.keeping.runs import Runs
from tests.support import Reply, links, page, png, redirect
from tests.support.mirror import local_file, parse

NAMES = ["a", "A", "a.html", "a/", "a/index.html", "b.pdf", "c?n=1"]
TARGETS = [f"/{folder}/{name}" for folder in ("p", "P", "q", "r", "s", "t") for name in NAMES]


def any_reply(target, chance):
    late = chance.random() * 0.02
    # Few enough versions that twins come about, and part again.
    version = f"{target.removesuffix('index.html').removesuffix('.html')} {chance.randrange(2)}"
    if (luck := chance.random()) < 0.12:
        return Reply(status=404, delay=late)
    if target.endswith(".pdf") or (luck < 0.2 and "." not in target):
        return Reply(png(version), "image/png", delay=late)
    later = TARGETS[TARGETS.index(target) + 1 :]
    if luck < 0.35 and later and "." not in target:
        return redirect(chance.choice(later[:3]), 301)
    return Reply(page(links(*random.Random(version).sample(TARGETS, 3)), title=version), delay=late)


def what_a_visitor_sees(start):
    """For each link that can be reached by clicking, its online address or what it opens."""
    seen, opened, unread = {}, {start}, [start]
    while unread:
        for link in parse(source := unread.pop()).css("a"):
            text, address = link.css("::text").get(), link.attrib["href"]
            file = None if address.startswith("http") else local_file(source, address)
            is_page = file and file.read_bytes().startswith(b"<")
            shown = parse(file).css("title::text").get() if is_page else file.read_bytes() if file else address
            assert seen.setdefault(text, shown) == shown
            if is_page and file not in opened:
                opened.add(file)
                unread.append(file)
    return seen


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "2"))))
def test_an_update_shows_what_a_new_copy_shows(site, seed):
    chance, runs = random.Random(seed), Runs(site, update={"prune": True})
    for edition in range(3):
        site.page("/", links(*chance.sample(TARGETS, 20)))
        changed = chance.sample(TARGETS, 20) if edition else TARGETS
        site.routes |= {target: any_reply(target, chance) for target in changed}
        runs()
    new = Runs(site)
    new()
    updated = what_a_visitor_sees(runs.path("index.html"))
    for target, shown in what_a_visitor_sees(new.path("index.html")).items():
        is_kept = site.routes[target].status == 301 and shown == site.url(target)  # It has moved to nothing.
        assert is_kept or updated[target] == shown, target
    stamps = runs.stamps()
    runs()
    assert runs.downloads == [] and runs.stamps() == stamps
