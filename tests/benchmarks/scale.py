"""Time a page and memory as a site grows, and what a trusted sitemap spares.

`python -m tests.benchmarks.scale [PAGES...]`
"""

import random
import sys

from tests.benchmarks.measure import nginx, scratch
from tests.benchmarks.usage import usage_of
from tests.support import links, page

SITEMAP_PAGES = 10_000
BRANCHES = 10


def target_of(number):
    return f"/{number // 500}/{number}.html" if number else "/index.html"


def generate(site, pages):
    """Pages of about 3 kB. Each links to its children in a tree, to ten that all pages link to, and to ten more."""
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(5000)]
    (site / "site.css").write_text("body { margin: 2em }")
    for number in range(pages):
        children = range(BRANCHES * number + 1, min(BRANCHES * (number + 1) + 1, pages))
        onward = [*range(10), *children, *(chance.randrange(pages) for _ in range(10))]
        body = links(*map(target_of, onward)) + f"<p>{' '.join(chance.choices(words, k=300))}</p>"
        path = site / target_of(number)[1:]
        path.parent.mkdir(exist_ok=True)
        path.write_text(page(body, '<link rel="stylesheet" href="/site.css">', title=f"Page {number}"))


def time_site(pages):
    with scratch() as site, scratch() as folder, nginx(site) as server:
        generate(site, pages)
        for run in ("first copy", "update"):
            usage = usage_of({"start": server.url}, folder)
            assert server.take_log()[0] == pages + 1
            each = f"{usage.seconds / pages * 1e3:.2f} ms and {usage.cpu_seconds / pages * 1e3:.2f} ms of CPU a page"
            print(f"{pages:7,} pages, {run:10} {usage}; {each}", flush=True)


def count_trusting_requests():
    with scratch() as site, scratch() as folder, nginx(site) as server:
        generate(site, SITEMAP_PAGES)
        origin = server.url.removesuffix("/index.html")
        entries = (
            f"<url><loc>{origin}{target_of(number)}</loc><lastmod>2020-01-01</lastmod></url>"
            for number in range(SITEMAP_PAGES)
        )
        (site / "sitemap.xml").write_text(f"<urlset>{''.join(entries)}</urlset>")
        for run in ("first copy", "update"):
            usage = usage_of({"start": server.url, "update": {"trust_sitemap": True}}, folder)
            requests = server.take_log()[1].total()
            print(f"{SITEMAP_PAGES:7,} pages, {run:10} {usage}; {requests:,} requests with trust_sitemap", flush=True)


if __name__ == "__main__":
    count_trusting_requests()
    for pages in sys.argv[1:] or (20_000, 200_000):
        time_site(int(pages))
