import csv

import pytest

from mirrorbot.outcome import Outcome, Status
from mirrorbot.outputs.report import write_report
from mirrorbot.outputs.report.sections import MOST_HOLDERS, MOST_ROWS
from mirrorbot.store.records import State
from tests.outputs.filling import HOST, START, filling
from tests.support import Reply, Site, crawl, links, mirrorbot, redirect

HOSTILE = "</script><img src=x onerror=\"document.title='run'\"><!--"


@pytest.fixture(scope="module")
def updated():
    """A site, and the run that updated its mirror."""
    with Site() as site:
        usual = ("/edited", "/old", "/dead", "/moved-away", "/big.bin", "/a.zip")
        site.page("/", links(*usual, "/dropped"))
        site.page("/edited", "Before")
        site.pages("/dropped", "/target")
        site["/old"], site["/moved-away"] = redirect("/target"), redirect("/void")
        site["/big.bin"] = Reply(b"x" * 50_000, "application/octet-stream")
        job = {"start": site.url(), "steps": ["download", "localize", "index"], "update": {"prune": True}}
        job["rules"] = {"follow": [{"deny": "*.zip"}]}
        first = crawl(job)
        site.page("/", links(*usual, "/added"))
        site.page("/edited", "Afterwards " + links("/dead"))
        site.pages("/added")
        run = crawl(job, folder=first.folder)
        assert run.status == 0, run.text
        yield site, run


def rows(tab, section):
    """The words of each row of a section."""
    return [text.split() for text in tab.locator(f"#{section} .list > li").all_inner_texts()]


def table_of(root):
    with (root / "_mirrorbot/urls.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["url"]: row for row in csv.DictReader(file)}


def test_the_report_tells_what_a_crawl_met(updated, browser):
    site, run = updated
    tab = browser.open(run.output / "_mirrorbot/report.html")
    assert tab.locator("#totals b").all_inner_texts()[:2] == ["4", "5"]
    assert tab.locator("#chart > span").all_inner_texts() == [
        "application/octet-stream",
        "1 file",
        "text/html",
        "4 files",
    ]
    assert rows(tab, "broken") == [
        f"/dead 404 Not Found linked from 2 pages {site.url()} /edited".split(),
        f"/void 404 Not Found linked from {site.url()}".split(),
    ]
    assert (tab.inner_text("#skipped code"), rows(tab, "skipped")) == ("rules.follow", [["/a.zip"]])
    assert [row[0] for row in rows(tab, "changes")] == ["/added", site.url(), "/edited", "/dropped"]
    assert [(row[0], row[-1]) for row in rows(tab, "redirects")] == [("/moved-away", "/void"), ("/old", "/target")]
    assert rows(tab, "largest")[0] == ["/big.bin", "50.0", "kB"]
    assert len(browser.requests) == 1 and not browser.errors
    for label, title in [
        ("Search", f"Search {site.host}"),
        ("Report", f"Report on {site.host}"),
        ("Open the copy", "/"),
    ]:
        with tab.expect_navigation():
            tab.click(f"nav a:text('{label}')")
        assert tab.title() == title


def test_the_table_has_every_url(updated):
    site, run = updated
    table = {url.removeprefix(site.url("/")): row for url, row in table_of(run.output).items()}
    assert {name: row["result"] for name, row in table.items()} == {
        **dict.fromkeys(["", "edited"], "changed"),
        **dict.fromkeys(["big.bin", "target"], "unchanged"),
        **dict.fromkeys(["dead", "void"], "broken"),
        **dict.fromkeys(["old", "moved-away"], "redirected"),
        "added": "new",
        "a.zip": "skipped",
        "dropped": "gone",
    }
    assert (table["old"]["redirects_to"], table["dead"]["found_on"]) == (site.url("/target"), site.url())
    assert (run.output / table["big.bin"]["file"]).stat().st_size == int(table["big.bin"]["size"])


def test_the_search_follows_the_update(updated):
    _, run = updated
    assert "1. /edited" in mirrorbot("search", run.output, "afterwards").text
    assert mirrorbot("search", run.output, "dropped").status == 1


def test_a_page_under_two_names_is_no_redirect(tmp_path, browser):
    with filling(tmp_path) as filler:
        filler.file("", "x")
        filler.redirect("index.html", "", is_twin=True)
        write_report(filler.mirror, Outcome(Status.DONE, "Done."))
    assert table_of(tmp_path)[f"{START}index.html"]["result"] == "duplicate"
    assert rows(browser.open(tmp_path / "_mirrorbot/report.html"), "redirects") == []


def test_hostile_text_stays_text(tmp_path, browser):
    with filling(tmp_path) as filler:
        filler.file("a%20b%E2%80%AE%", "x", HOSTILE, path=f"{HOST}/a #%41&'.html")
        filler.visit(HOSTILE + "x" * 300, State.BROKEN, detail=HOSTILE)
        filler.visit("javascript://%0Aalert(1)", State.REFUSED, detail=HOSTILE, key=HOSTILE)
        write_report(filler.mirror, Outcome(Status.FAILED, f"{HOSTILE} Open {tmp_path}/index.html", str(tmp_path)))
    tab = browser.open(tmp_path / "_mirrorbot/report.html")
    for selector in ("#verdict", "#chart", "#broken a", "#broken .row .badge", "#skipped summary"):
        assert HOSTILE.lower() in tab.text_content(selector).lower()
    assert str(tmp_path) not in tab.content()
    assert (tab.locator("img, #skipped a").count(), tab.title(), browser.errors) == (0, f"Report on {HOST}", [])
    tab.set_viewport_size({"width": 320, "height": 600})
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320
    with tab.expect_navigation():
        tab.click("#largest a")
    assert tab.inner_text("body") == "x"


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1"])
def test_no_cell_is_a_formula(tmp_path, text):
    with filling(tmp_path) as filler:
        filler.file("file", "x", text, path="=é.txt")
        filler.visit("broken", State.BROKEN, detail=text)
        write_report(filler.mirror, Outcome(Status.DONE, "Done."))
    broken, file = table_of(tmp_path).values()
    assert (broken["reason"], file["type"], file["file"]) == (f"'{text}", f"'{text}", "'=é.txt")


def test_long_lists_are_drawn_in_steps_filtered_and_whole_in_the_table(tmp_path, browser):
    with filling(tmp_path) as filler:
        for number in range(MOST_ROWS + 5):
            filler.visit(f"far/{number:04}", State.REFUSED, key="limits.depth", detail="too deep")
        for number in range(MOST_HOLDERS + 2):
            filler.file(f"{number}.html", "x", links=["dead", "dead"])
        filler.visit("dead", State.BROKEN)
        write_report(filler.mirror, Outcome(Status.DONE, "Done."))
    tab = browser.open(tmp_path / "_mirrorbot/report.html")
    tab.click(f"#broken summary:text('{MOST_HOLDERS + 2} pages')")
    tab.wait_for_selector("#broken li:text('and 2 more')")
    tab.click("#skipped summary")
    tab.click("#skipped button")
    assert len(rows(tab, "skipped")) == 210
    assert "urls.csv has all" in tab.inner_text("#skipped")
    tab.fill("#filter", "FAR/0777")
    assert (rows(tab, "skipped"), rows(tab, "largest")) == ([["/far/0777"]], [])
    assert f"{START}far/{MOST_ROWS + 4}" in table_of(tmp_path)
