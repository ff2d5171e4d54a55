import os
import subprocess
import sys

import pytest
from scrapy.settings import Settings

from mirrorbot.engine.job_settings import reconcile
from mirrorbot.errors import JobError
from mirrorbot.job import load_job
from tests.many.projects import crawl_in, new_project, rows_in, saved
from tests.many.test_batch import add_site, folder_with_list
from tests.support import Reply, crawl, links, page, scratch_folder
from tests.support.commands import environment


def test_the_user_s_components_and_settings_keep_working(site):
    site.page("/", links("/barred.html", "/busy.html"))
    site.pages("/barred.html")
    site["/busy.html"] = Reply("Later", status=500)
    site.robots("User-agent: *\nDisallow: /barred")
    code = """
        from mirrorbot.middlewares.headers import HeadersMiddleware

        class Tag:
            def process_request(self, request):
                request.headers["X-Tag"] = "tagged"

        class OwnHeaders(HeadersMiddleware):
            def process_request(self, request):
                super().process_request(request)
                request.headers["X-Own"] = "own"

        class Broken:
            def close_spider(self):
                raise RuntimeError("the user's own fault")

        class Addon:
            def update_settings(self, settings):
                settings.set("FEEDS", {"addon.jsonl": {"format": "jsonlines"}}, "addon")

        class Mine(MirrorSpider):
            name = "mine"
            custom_settings = {"USER_AGENT": "theirs/1", "ROBOTSTXT_OBEY": False, "ITEM_PIPELINES": {Broken: 1}}
    """
    settings = """
        ADDONS = {"theirs.spiders.mine.Addon": 1}
        DOWNLOAD_DELAY = 0.3
        DOWNLOAD_DELAY_JITTER = 0
        DOWNLOADER_MIDDLEWARES = {
            "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
            "mirrorbot.middlewares.headers.HeadersMiddleware": None,
            "theirs.spiders.mine.OwnHeaders": 500,
        }
    """
    job = "{settings: {DOWNLOADER_MIDDLEWARES: {theirs.spiders.mine.Tag: 540}}}"
    run = crawl_in(new_project(code, settings), start=site.url("/"), job=job)
    assert run.text.splitlines()[-1].startswith("1 URL failed"), run.text
    assert sorted(site.targets) == ["/", "/barred.html", "/busy.html"]
    assert [site.hits[-1].headers[name] for name in ("User-Agent", "X-Tag", "X-Own")] == ["theirs/1", "tagged", "own"]
    assert site.hits[-1].time - site.hits[0].time > 0.4
    assert len(rows_in(run.folder / "addon.jsonl")) == 2 and saved(run, "barred.html")


def test_the_feed_has_a_row_for_each_file(site):
    site.page("/", links("/index.html", "/missing") + '<img src="/a.png">')
    site["/index.html"] = site.routes["/"]
    site.image("/a.png")
    run = crawl({"start": site.url("/")}, "-o", "items.jsonl")
    assert "Warning" not in run.text
    crawl({"start": site.url("/")}, "-o", "items.jsonl", folder=run.folder)
    rows = rows_in(run.folder / "items.jsonl")
    assert sorted((row["type"], row["state"]) for row in rows) == [
        (mime, state) for mime in ("image/png", "text/html") for state in ("new", "unchanged")
    ]
    assert all((run.output / row["path"]).is_file() for row in rows)


def test_scrapy_s_cache_serves_a_second_copy(site):
    large = os.urandom(12 << 20)
    site.page("/", links("/large.bin", "/?a=1&b=2", "/?b=2&a=1"))
    site["/large.bin"] = Reply(large, "application/octet-stream")
    site.routes |= {query: page(query) for query in ("/?a=1&b=2", "/?b=2&a=1")}
    cache = ("-s", "HTTPCACHE_ENABLED=1", "-s", f"HTTPCACHE_DIR={scratch_folder()}")
    crawl({"start": site.url("/")}, *cache)
    site.forget()
    run = crawl({"start": site.url("/")}, *cache)
    assert run.status == 0 and site.targets == ["/large.bin"], run.text
    assert run.file(site.url("/large.bin")).read_bytes() == large
    assert len({path.read_text() for path in run.output.glob("127.*/index-*.html")}) == 2


@pytest.mark.parametrize("key", ["start", "batch"])
def test_closespider_is_a_limit_that_a_rerun_continues_from(site, key):
    folder = folder_with_list(add_site(site, "a", pages=40))
    job = {key: site.url("/a/") if key == "start" else "sites.txt", "network": {"connections": 1}}
    first = crawl(job, "-s", "CLOSESPIDER_PAGECOUNT=5", folder=folder)
    assert first.status == 0 and "Run the job again to continue" in first.text, first.text
    assert len(site.targets) < 30
    assert crawl(job, folder=folder).status == 0
    assert len(set(site.targets)) == 41 and len(site.hits_for("/a/")) == 1


def test_a_script_runs_two_mirrors_in_one_process(site, tmp_path):
    site.pages("/a/", "/b/")
    script = f"""
from pathlib import Path
from scrapy.crawler import CrawlerProcess
from mirrorbot.spiders import MirrorSpider
process = CrawlerProcess()
process.crawl(MirrorSpider, start=["{site.url("/a/")}"], output=Path("a"))
process.crawl(MirrorSpider, job={{"start": "{site.url("/b/")}", "output": "b", "limits": {{"depth": 0}}}})
process.start()
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment(), capture_output=True, text=True, check=True
    )
    assert done.stderr.count("Done.") == 2 and "Traceback" not in done.stderr, done.stderr


@pytest.mark.parametrize(
    ("setting", "problem"),
    [
        ("DOWNLOAD_DELAY: slow", "settings.DOWNLOAD_DELAY: expected a number"),
        ("HTTPCACHE_ENABLED: perhaps", "expected true or false"),
        ("LOG_LEVEL: loud", "expected DEBUG, INFO"),
        ("LOG_FILE: /no/such/folder/log", "cannot write to /no/such/folder/log"),
        ("ITEM_PIPELINES: {no.such.Pipeline: 1}", "cannot load no.such.Pipeline"),
        ("ITEM_PIPELINES: [a, b]", "expected a map"),
        ("FEEDS: {items.csv: csv}", "expected a map of files"),
    ],
)
def test_a_wrong_setting_is_named(setting, problem):
    with pytest.raises(JobError, match=problem):
        reconcile(load_job(f"{{start: example.org, settings: {{{setting}}}}}"), Settings())


def test_the_job_outranks_the_settings_that_mean_the_same():
    job = reconcile(
        load_job("{start: example.org, limits: {depth: 5}}"), Settings({"DEPTH_LIMIT": 1, "RETRY_TIMES": 7})
    )
    assert (job.limits.depth, job.network.retries) == (5, 7)
