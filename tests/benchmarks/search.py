"""Time the index step, queries in Chromium, and the report.

python -m tests.benchmarks.search SITE_FOLDER [QUERY...]    # a folder of HTML files, such as a manual
python -m tests.benchmarks.search --report URLS             # a made-up catalog with 100 links a URL
"""

import random
import statistics
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from mirrorbot.links import Syntax, scan
from mirrorbot.outcome import Outcome, Status
from mirrorbot.store.records import LINK_BITS, SavedFile, State
from tests.outputs.filling import HOST, START, filling
from tests.support.browser import Browser, launch

QUERIES = ["s", "co", "the", "string", "read file", "thread pool", "list of all the values", "get", "class method"]
TIME_A_QUERY = """async (query) => {
    const began = performance.now();
    const box = document.getElementById("query");
    box.value = query;
    box.dispatchEvent(new Event("input"));
    const results = document.getElementById("results");
    await new Promise((resolve) => new MutationObserver(resolve).observe(results, { attributeFilter: ["aria-busy"] }));
    results.getBoundingClientRect();
    return performance.now() - began;
}"""


@contextmanager
def timed(label):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{label}: {time.perf_counter() - wall:.3f} s ({time.process_time() - cpu:.3f} s of CPU)")


def time_query(chromium, root, query):
    with closing(Browser(chromium)) as browser:
        tab = browser.open(root / "_mirrorbot/search.html")
        tab.wait_for_selector("#results[aria-busy=false]", state="attached")
        return tab.evaluate(TIME_A_QUERY, query)


def measure_search(root, site, queries):
    with filling(root) as filler:
        for path in sorted(site.rglob("*.html")):
            name, body = path.relative_to(site).as_posix(), path.read_bytes()
            links = {url.partition("#")[0] for url in scan(body, START + name, Syntax.HTML).urls}
            filler.file(name, body, links=links)
        with timed(f"index {filler.catalog.files.count():,} pages"):
            from mirrorbot.outputs.search import build_index

            build_index(filler.mirror)
        with timed("index again, nothing changed"):
            build_index(filler.mirror)
        filler.file(name, body + b"<p>One more line.")
        with timed("index again, one page changed"):
            build_index(filler.mirror)
    times = {}
    with launch() as chromium:
        for query in queries:
            times[query] = min(time_query(chromium, root, query) for _ in range(3))
            print(f"  {query!r}: {times[query]:.0f} ms")
    median, most = statistics.median(times.values()), max(times.values())
    print(f"query in a fresh page, best of 3: median {median:.0f} ms, most {most:.0f} ms")


def measure_report(root, urls):
    chance = random.Random(1)
    with filling(root, pass_number=2) as filler:
        for number in range(1, urls + 1):
            name = f"section-{number % 97}/page-{number}.html"
            state = chance.choices([State.UNCHANGED, State.CHANGED, State.REFUSED, State.BROKEN], [80, 5, 14, 1])[0]
            filler.visit(
                name, state, walked=True, detail={State.BROKEN: "404", State.REFUSED: "too deep"}.get(state, "")
            )
            if state in (State.UNCHANGED, State.CHANGED):
                file = SavedFile(
                    filler.id(name), f"{HOST}/{name}", "text/html", Syntax.HTML, number, b"", None, None, 0
                )
                filler.catalog.files.put(file)
                filler.catalog.put_links(file.id, [to << LINK_BITS for to in chance.choices(range(urls), k=125)], "")
        filler.mirror.commit()
        with timed(f"report on {urls:,} URLs"):
            from mirrorbot.outputs.report import write_report

            write_report(filler.mirror, Outcome(Status.DONE, "Done."))
    with launch() as chromium:
        tab = Browser(chromium).open(root / "_mirrorbot/report.html")
        print(f"open the report: {tab.evaluate('performance.getEntriesByType(`navigation`)[0].duration'):.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        match sys.argv[1:]:
            case ["--report", urls]:
                measure_report(Path(folder), int(urls))
            case [site, *queries] if Path(site).is_dir():
                measure_search(Path(folder), Path(site), queries or QUERIES)
            case _:
                sys.exit(__doc__)
