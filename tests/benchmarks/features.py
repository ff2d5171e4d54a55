"""What each feature costs on a site: `python -m tests.benchmarks.features [FOLDER...]`.

A FOLDER holds a static site with an index.html. With none, three awkward sites are generated.
"""

import json
import sys
import time
from pathlib import Path

from tests.benchmarks.measure import MIRRORBOT, SCRAPY, measure, nginx, scratch
from tests.many.scrapyd import Scrapyd
from tests.support import links, page

SUBCLASS = """
from mirrorbot.spiders import MirrorSpider

class Titles(MirrorSpider):
    name = "titles"

    def parse_page(self, response):
        yield {"title": response.css("title::text").get()}
"""
HUNDRED_RULES = {"follow": [{"deny": f"*/part-{number}/*.tmp"} for number in range(100)]}


def one_page(folder):
    (folder / "index.html").write_text(page("<p>Some text.</p>"))


def page_of_20_mb(folder):
    rows = (
        f'<p id="p{n}">Row {n} of many, with <a href="/{n % 50}.html#p{n}">a link</a> in it.' for n in range(250_000)
    )
    (folder / "index.html").write_text(page("\n".join(rows)))
    for number in range(50):
        (folder / f"{number}.html").write_text(page("<p>Some text.</p>"))


def folder_of_50_000_files(folder):
    names = [f"file-{number}.txt" for number in range(50_000)]
    (folder / "index.html").write_text(page(links(*names)))
    for name in names:
        (folder / name).write_text(name)


def job(url, output, **keys):
    return json.dumps({"start": url, "output": output, "scope": {"requisites": "in_scope"}} | keys)


def seconds_on_scrapyd(url, output):
    """From scheduling the job to hearing that it has finished."""
    with Scrapyd() as node:
        node.deploy()
        began = time.monotonic()
        node.log_when_finished(node.schedule(job=job(url, str(output))))
        return time.monotonic() - began


def commands(url):
    def run(output="copy", **keys):
        return [*MIRRORBOT, "run", job(url, output, **keys)]

    return {
        "scrapy crawl": [*SCRAPY, "crawl", "mirror", "-a", f"job={job(url, 'crawled')}"],
        "mirrorbot run": run(),
        "a subclass with parse_page": [*SCRAPY, "runspider", "titles.py", "-a", f"job={job(url, 'sub')}", "-o", "t.jl"],
        "100 rules": run("ruled", rules=HUNDRED_RULES),
        "logged in": run("private", network={"headers": {"Authorization": "Bearer token"}}),
        "with a WARC": run("recorded", files={"warc": True}),
        "update": run(),
        "update and prune": run(update={"prune": True}),
        "stop after 50 files": run("resumed", limits={"files": 50}),
        "resume": run("resumed"),
        "download alone": run("raw", steps=["download"]),
        "localize alone": run("raw", steps=["localize"]),
        "localize again": run("raw", steps=["localize"]),
        "index": run(steps=["index"]),
        "index again": run(steps=["index"]),
        "archive": run(steps=["archive"]),
        "verify": [*MIRRORBOT, "verify", "copy"],
        "why": [*MIRRORBOT, "why", "copy", url],
        "search": [*MIRRORBOT, "search", "copy", "text"],
    }


def time_features(name, site):
    print(name)
    with nginx(site) as server, scratch() as folder:
        (folder / "titles.py").write_text(SUBCLASS)
        for feature, command in commands(server.url).items():
            seconds, megabytes = measure(*command, folder=folder)
            print(f"  {feature:28} {seconds:6.2f} s {megabytes:5.0f} MB {server.take_log()[0]:7,} URLs", flush=True)
        seconds = seconds_on_scrapyd(server.url, folder / "deployed")
        print(f"  {'Scrapyd':28} {seconds:6.2f} s {server.take_log()[0]:16,} URLs", flush=True)


def main():
    for site in sys.argv[1:]:
        time_features(site, Path(site))
    for generate in () if sys.argv[1:] else (one_page, page_of_20_mb, folder_of_50_000_files):
        with scratch() as site:
            generate(site)
            time_features(generate.__name__.replace("_", " "), site)


if __name__ == "__main__":
    main()
