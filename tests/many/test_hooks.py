import pytest

from tests.many.projects import crawl_in, new_project, rows_in, saved
from tests.support import Reply, links, page

STEPS = "download,localize,index"


def test_every_hook_works_in_a_new_project_with_no_settings_changed(site):
    targets = [f"/{number}.html" for number in range(12)]
    site.page("/", links(*targets, "/private.html", "/barred.html") + "<p>BANNER</p>")
    site.pages(*targets, "/hidden.html", "/barred.html")
    site.robots("User-agent: *\nDisallow: /barred")
    project = new_project("""
        class Mine(MirrorSpider):
            name = "mine"

            def __init__(self, site, **arguments):
                super().__init__(**arguments)
                self.site = site

            def configure(self, job):
                return job.changed({"start": self.site})

            def should_follow(self, link):
                return "private" not in link.url + link.text

            def extra_links(self, response):
                yield "hidden.html"

            async def parse_page(self, response):
                return [{"title": response.css("title::text").get(), "tag": self.tag}]

            def transform(self, document):
                return document.text.replace("BANNER", document.url)

            def file_path(self, resource, default):
                return "../../moved" if resource.url.endswith("/3.html") else None
    """)
    run = crawl_in(project, "-o", "items.jsonl", site=site.url("/"), tag="t", output="<name>", steps=STEPS)
    assert run.status == 0 and "Warning" not in run.text, run.text
    run.output = project / site.host.replace(":", "_")
    assert sorted(site.targets) == sorted(["/", *targets, "/hidden.html"])
    assert site.hits[-1].time - site.hits[0].time < 8, "the template's delay of a second is not taken as a choice"
    assert site.hits[-1].headers["User-Agent"].startswith("mirrorbot/")
    assert b"BANNER" not in saved(run, "index.html") and b'href="../moved.html"' in saved(run, "index.html")
    index = b"".join(path.read_bytes() for path in run.output.glob("_mirrorbot/search/*.js"))
    assert b"Some text" in index and b"banner" not in index.lower()
    rows = rows_in(project / "items.jsonl")
    assert sorted(row["title"] for row in rows) == sorted(site.targets) and {row["tag"] for row in rows} == {"t"}


def test_a_subclass_s_own_requests_behave_as_in_any_spider_or_join_the_mirror(site):
    site.page("/", "Home")
    site.pages("/joined.html", "/from-start.html")
    site["/api"] = Reply('{"answer": 42}', "application/json")
    site["/api?first"] = Reply("{}", "application/json")
    site["/search"] = lambda hit: page(hit.body.decode(), title="/search")
    project = new_project(f"""
        class Mine(MirrorSpider):
            name = "mine"
            job = {{"network": {{"retries": 0}}}}
            start_urls = ["{site.url("/")}"]
            file_items = True

            def login(self):
                return Request("{site.url("/login")}", cookies={{"member": "yes"}})

            async def start(self):
                yield Request("{site.url("/api?first")}", self.parse_api)
                yield Request("{site.url("/from-start.html")}")

            def parse_page(self, response):
                yield {{"parsed": response.css("title::text").get()}}
                yield response.follow("/joined.html")
                yield response.follow("/api", self.parse_api, meta=response.meta)
                yield response.follow("/missing", self.parse_api, errback=self.note_error)
                yield response.follow("/search", method="POST", body="q=1")

            def parse_api(self, response):
                yield response.json()

            def note_error(self, failure):
                yield {{"error": failure.value.response.status}}
    """)
    run = crawl_in(project, "-o", "items.jsonl")
    assert run.status == 0 and "Traceback" not in run.text, run.text
    rows = rows_in(project / "items.jsonl")
    assert rows.count({"answer": 42}) == rows.count({"error": 404}) == 1
    assert {row["parsed"] for row in rows if "parsed" in row} == {"/", "/joined.html", "/from-start.html", "/search"}
    assert sum("sha256" in row for row in rows) == 4 and b"q=1" in saved(run, "search*")
    assert site.hits_for("/api?first")[0].headers["Cookie"] == "member=yes"
    assert site.hits_for("/api")[0].headers["Referer"].startswith(site.url("/"))


def test_hooks_run_for_each_site_of_a_batch_and_items_pass_the_pipelines_once(site):
    site.pages("/a/", "/b/")
    project = new_project("""
        class Stamp:
            def open_spider(self):
                print("pipeline opened")

            def process_item(self, item):
                return item | {"stamps": item.get("stamps", 0) + 1}

        class Mine(MirrorSpider):
            name = "mine"
            custom_settings = {"ITEM_PIPELINES": {Stamp: 1}}

            def configure(self, job):
                self.seen = []
                return job.changed({"batch": "sites.txt"})

            async def login(self):
                await Request(self.job.start[0] + "login")

            def parse_page(self, response):
                self.seen.append(response.url)
                yield {"site": self.job.output.name}

            def closed(self, reason):
                print("closed with", len(self.seen), self.crawler.stats.get_value("response_received_count"))
    """)
    (project / "sites.txt").write_text(f"a|{site.url('/a/')}\nb|{site.url('/b/')}")
    run = crawl_in(project, "-o", "items.jsonl")
    assert run.status == 0, run.text
    assert sorted(site.targets) == ["/a/", "/a/login", "/b/", "/b/login"]
    assert sorted((row["site"], row["stamps"]) for row in rows_in(project / "items.jsonl")) == [("a", 1), ("b", 1)]
    assert run.text.count("pipeline opened") == run.text.count("closed with") == 1 and "closed with 2 6" in run.text


@pytest.mark.parametrize(
    ("hook", "last_line"),
    [
        ("def should_follow(self, link): open('/no/such/file')", "Mine.should_follow failed on http"),
        ("def transform(self, document): return 3", "expected text, bytes, the document or None, not int"),
        ("def parse_page(self, response): yield 1 / 0", "The spider's own code raised 2 errors"),
    ],
)
def test_a_fault_in_a_hook_fails_the_run_and_a_rerun_completes_the_copy(site, hook, last_line):
    site.page("/", links("/next.html"))
    site.pages("/next.html")
    project = new_project(f"class Mine(MirrorSpider):\n    name = 'mine'\n    {hook}\n")
    run = crawl_in(project, start=site.url("/"))
    assert run.status == 1 and last_line in run.text.splitlines()[-1], run.text
    assert "mine.py" in run.text or "transform" in hook

    spider = project / "theirs/spiders/mine.py"
    spider.write_text(spider.read_text().replace(hook, ""))
    again = crawl_in(project, start=site.url("/"))
    assert again.status == 0 and b'href="next.html"' in saved(again, "index.html"), again.text


@pytest.mark.parametrize(
    ("hook", "arguments", "problem"),
    [
        ("def configure(self, job): job.changed({})", {}, "Mine.configure must return a job"),
        ("async def should_follow(self, link): ...", {}, "Mine.should_follow cannot be async"),
        ("", {"outptu": "x"}, "did you mean output?"),
    ],
)
def test_a_mistake_gets_a_short_error_before_any_request(site, hook, arguments, problem):
    project = new_project(f"class Mine(MirrorSpider):\n    name = 'mine'\n    {hook}\n")
    run = crawl_in(project, start=site.url("/"), **arguments)
    assert run.status == 1 and problem in run.text and "Traceback" not in run.text, run.text
    assert not site.hits
