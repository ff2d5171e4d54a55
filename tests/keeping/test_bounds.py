"""Past a stated limit one URL fails with a reason, and the crawl goes on."""

import csv
import itertools
import re
import time
import zlib

import pytest

from mirrorbot.job.batch import MAX_BATCH_BYTES
from mirrorbot.job.cookie_file import MAX_COOKIE_BYTES
from mirrorbot.job.text_files import MAX_JOB_BYTES
from mirrorbot.job.yaml_nodes import MAX_DEPTH, MAX_VALUES
from mirrorbot.links.sitemaps import MOST_BYTES, MOST_ENTRIES
from mirrorbot.net.codings import MOST_CODINGS
from mirrorbot.policy import bounds
from mirrorbot.policy.bounds import GIB, KIB, MIB
from tests.keeping.runs import Runs
from tests.support import ROOT, Reply, Site, links, page, redirect

BINARY = "application/octet-stream"
LONG_URL = "/long?" + "x" * bounds.MAX_URL_LENGTH
REASONS = {
    "/huge.html": "larger than the limit of 64 MiB",
    "/endless.html": "larger than the limit of 64 MiB",
    "/bomb.bin": "unpacks to over 200 times",
    "/layers.bin": "compressed more than 3 times",
    f"/hop?{bounds.MAX_REDIRECTS}": "redirects more than 20 times",
    f"/frame?{bounds.MAX_NESTING + 1}": "more than 32 frames",
    f"/import.css?{bounds.MAX_NESTING + 1}": "more than 32 frames",
    "/long-header": "headers are past the limit",
    "/many-headers": "headers are past the limit",
    "/drip.bin": "less than 100 bytes a second",
    "/radio": "live stream",
    "/later": "answers 503",
    LONG_URL: "longer than 16,384",
}


def bomb(hit):
    packer = zlib.compressobj(wbits=31)
    first, later = (packer.compress(bytes(4 * MIB)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return Reply(itertools.chain([first], itertools.repeat(later)), BINARY, headers={"Content-Encoding": "gzip"})


def drip(hit):
    return Reply((time.sleep(0.2) or b"x" for _ in itertools.count()), BINARY)


def endless_series(hit):
    path, _, number = hit.target.partition("?")
    onward = f"{path}?{int(number or 0) + 1}"
    return {
        "/hop": redirect(onward),
        "/frame": Reply(page(f'<iframe src="{onward}"></iframe>')),
        "/import.css": Reply(f'@import "{onward}";', "text/css"),
    }.get(path, Reply(status=404))


@pytest.fixture(scope="module")
def rows():
    with Site() as site:
        site.fallback = endless_series
        site["/huge.html"] = Reply(iter([b"<p>"]), headers={"Content-Length": bounds.MAX_DOCUMENT_SIZE + 1})
        site["/endless.html"] = lambda hit: Reply(itertools.repeat(b"<p>" + b"x" * MIB))
        site["/bomb.bin"], site["/drip.bin"] = bomb, drip
        site["/layers.bin"] = Reply(b"x", BINARY, headers={"Content-Encoding": "gzip, gzip, gzip, gzip"})
        site["/long-header"] = Reply(headers={"X-Long": "x" * (bounds.MAX_HEADER_SIZE + 1)})
        site["/many-headers"] = Reply(headers={"X-Many": ["x"] * (bounds.MAX_HEADERS + 1)})
        site["/radio"] = lambda hit: Reply(itertools.repeat(b"data: x\n\n"), "text/event-stream")
        site["/later"] = Reply(status=503, headers={"Retry-After": int(bounds.MAX_RETRY_AFTER) + 1})
        site.pages("/fine.html")
        site.page("/", links(*site.routes, "/hop?0", "/frame?0", "/import.css?0", LONG_URL))
        run = Runs(site)(1, network={"timeout": "2s", "retries": 1}, scope={"avoid_traps": False})
        with (run.output / "_mirrorbot/urls.csv").open(encoding="utf-8-sig", newline="") as table:
            return {row["url"].removeprefix(site.url("")): row for row in csv.DictReader(table)}


@pytest.mark.parametrize("target", REASONS, ids=lambda target: target[:20])
def test_the_url_is_given_up_with_a_reason(rows, target):
    assert REASONS[target] in rows[target]["reason"] and not rows[target]["file"]


def test_the_rest_is_copied(rows):
    assert rows["/fine.html"]["file"] and rows[f"/frame?{bounds.MAX_NESTING}"]["file"]


def test_a_page_that_trickles_on_for_ever_is_given_up(site):
    site["/"] = lambda hit: Reply(time.sleep(0.02) or b"<p>More" * 20 for _ in itertools.count())
    assert "is still coming after 5 s" in Runs(site)(1, network={"timeout": "0.5s"}).text


def test_the_manual_states_the_limits_that_the_code_has():
    values = {name: value for name, value in vars(bounds).items() if name.isupper() and name[1:] != "IB"}
    stated = {
        "A document": [f"{values.pop('MAX_DOCUMENT_SIZE') // MIB} MiB"],
        "Decompression": [f"{values.pop('MAX_DECOMPRESSION_RATIO')} times", f"{values.pop('RATIO_FLOOR') // MIB} MiB"],
        "Layers of compression": [f"{MOST_CODINGS}"],
        "Redirects": [f"{values.pop('MAX_REDIRECTS')}"],
        "A URL": [f"{values.pop('MAX_URL_LENGTH'):,} characters"],
        "Frames and imports": [f"{values.pop('MAX_NESTING')}"],
        "Headers": [f"{values.pop('MAX_HEADERS')} lines", f"{values.pop('MAX_HEADER_SIZE') // KIB} KiB"],
        "A slow body": [f"{values.pop('MIN_TRANSFER_RATE')} bytes a second"],
        "A body of no declared length": [
            f"{values.pop('MAX_UNSIZED_SIZE') // GIB} GiB",
            f"{values.pop('MAX_UNSIZED_TIMEOUTS')} times",
            f"{values.pop('MAX_UNSIZED_DOCUMENT_TIMEOUTS')} times",
        ],
        "`Retry-After`": [f"{values.pop('MAX_RETRY_AFTER') / 60:.0f} minutes"],
        "robots.txt": [f"{values.pop('MAX_ROBOTS_SIZE') // MIB} MiB"],
        "Sitemaps": [f"{values.pop('MAX_SITEMAPS'):,}"],
        "One sitemap": [f"{min(MOST_BYTES, bounds.MAX_DOCUMENT_SIZE) // MIB} MiB", f"{MOST_ENTRIES:,} entries"],
        "A job file": [f"{MAX_JOB_BYTES // 10**6} MB", f"{MAX_DEPTH} levels", f"{MAX_VALUES:,} values"],
        "A batch list": [f"{MAX_BATCH_BYTES // 10**6} MB"],
        "A cookie file": [f"{MAX_COOKIE_BYTES // 10**6} MB"],
    }
    assert values == {}, "these limits need a row"
    section = (ROOT / "docs/updating.md").read_text("utf-8").partition("## Stated limits")[2]
    table = dict(re.findall(r"^\| (.+?) \| (.*\d.*?) \| .+ \|$", section, re.MULTILINE))
    assert table.keys() == stated.keys()
    for subject, figures in stated.items():
        assert all(re.search(rf"(?<![\d,]){figure}\b", table[subject]) for figure in figures), subject
