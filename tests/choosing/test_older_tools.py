"""The worked examples of the older tools' manuals, run from those tools' own job files."""

import time

import pytest

from tests.choosing.web import HOME, images, saved
from tests.job.older_jobs import itsucks, jobo, sperowider, sperowider_filter, sperowider_target, tags
from tests.support import Reply, links, page, scrapy, scratch_folder


def run_jobo(web, start, *parts):
    return web.run("jobo.xml", start, files={"jobo.xml": jobo(*parts)})


def download_rules(*rules):
    return tags(DownloadRuleSet="".join(f"<DownloadRule {rule}/>" for rule in rules))


def test_jobo_leaves_out_zips_large_files_and_thumbnails(web):
    files = {
        "/small.zip": Reply(bytes(10), "application/zip"),
        "/100000.pdf": Reply(bytes(100_000), "application/pdf"),
        "/99999.pdf": Reply(bytes(99_999), "application/pdf"),
        "/10000.png": Reply(bytes(10_000), "image/png"),
        "/10001.png": Reply(bytes(10_001), "image/png"),
        "/unsized.png": Reply([bytes(10)], "image/png"),
        "/long.html": page(" " * 200_000),
        "/old.txt": Reply("old", "text/plain", modified=time.time() - 90_000),
    }
    for target, reply in files.items():
        web[target] = reply
    web.hub("/", *files)
    rules = download_rules(
        'allow="true" mimeType="text/html"',
        'allow="false" mimeType="application/zip"',
        'allow="false" mimeType="*/*" minSize="100000"',
        'allow="false" mimeType="image/*" maxSize="10000"',
    )
    run = run_jobo(web, HOME, tags(MaxDocumentAge=86400), rules)
    assert saved(run) == ["/10001.png", "/99999.pdf", "/index.html", "/long.html", "/unsized.png"]


def test_jobo_ignores_gifs_jpegs_cgi_and_asp(web):
    web.hub("/", "/a.gif", "/a.jpg", "/a.jpeg", "/cgi-bin/a", "/a.cgi", "/a?b", "/a.asp", "/a.gif.html", "/a.aspx")
    patterns = [r"\.gif$", r"\.jpg$", r"\.jpeg$", "cgi-bin", r"\.cgi$", r"\?", r"\.asp$"]
    rules = "".join(f'<RegExpRule allow="false" pattern="{pattern}"/>' for pattern in patterns)
    folder = scratch_folder()
    (folder / "jobo.xml").write_text(jobo(tags(Proxy=web.host, AgentName="JoBo", Colour="red"), tags(URLCheck=rules)))
    run = scrapy("crawl", "mirror", "-a", "job=jobo.xml", "-a", f"start={HOME}/", folder=folder)
    assert (run.status, web.asked) == (0, ["/", "/a.aspx", "/a.gif.html"]), run.text
    assert {hit.headers["User-Agent"] for hit in web.hits} == {"JoBo"}
    assert "<Colour>" in run.text


BELOW = ["/photo/index.html", "/photo/pics.html"]
BESIDE = ["/", "/papers"]
WWW, JAVA, ELSEWHERE = "http://www.site.test/photo/a", "http://java.site.test/", "http://www2.other.test/a"


@pytest.mark.parametrize(
    ("start", "robot", "expected"),
    [
        ("/photo/", tags(AllowedUrl="http://www2.other.test"), [*BELOW, *BESIDE, ELSEWHERE]),
        ("/photo/", tags(AllowWholeHost="false", FlexibleHostCheck="true"), [*BELOW, WWW]),
        ("/photo", tags(AllowWholeHost="false"), [*BELOW, *BESIDE]),
        ("/photo/", tags(AllowWholeDomain="true"), [*BELOW, *BESIDE, WWW, JAVA]),
    ],
    ids=["whole host", "below the start", "no slash makes a file", "whole domain"],
)
def test_jobos_photo_site(web, start, robot, expected):
    web.hub(start, *BELOW, *BESIDE, WWW, JAVA, ELSEWHERE)
    run_jobo(web, HOME + start, robot)
    assert web.asked == sorted([start, *expected])


def test_jobos_form_handlers(web):
    login = '<form action="/test.cgi" method="post"><input name="user"><input type="password" name="pass"></form>'
    web.page("/", login + '<form action="/search"><input name="q"></form>')
    web.pages("/test.cgi", "/search?q=jobo")
    handlers = f"""
    <FormHandler url="{HOME}/test.cgi">
      <FormField name="user" value="me"/><FormField name="pass" value="0123"/>
    </FormHandler>
    <FormHandler url="{HOME}/search"><FormField name="q" value="jobo"/></FormHandler>"""
    run_jobo(web, HOME, "", handlers)
    assert [hit.form for hit in web.hits_for("/test.cgi")] == [{"user": "me", "pass": "0123"}]
    assert "/search?q=jobo" in web.asked


@pytest.mark.parametrize(
    ("target", "expected"),
    [((), ["/path/to/a.html", "/path/to/deep/b.html"]), (("--target", "regex"), ["/path/c.html", "/path/to/a.html"])],
    ids=["simple", "regex"],
)
def test_sperowider_needs_an_include_and_no_exclude(web, target, expected):
    start = f"{HOME}/path/to/start.html"
    web.hub(start, "/path/to/a.html", "/path/to/deep/b.html", "/path/to/a.zip", "/path/c.html", "http://other.test/")
    config = sperowider(
        sperowider_target(start, sperowider_filter("Simple", [f"{HOME}/path/to/*"], ["*.zip"]), command='limit="0"'),
        sperowider_target(start, sperowider_filter("Regex", [r".*\.html", "other"], [".*/deep/.*"]), name="regex"),
    )
    run = web.run("config.xml", *target, files={"config.xml": config})
    assert saved(run) == web.asked == [*expected, "/path/to/start.html"]


LEVELS = [["/index.html"], ["/site1.html", "/background.png"], ["/site2.html", "/yellow.png"], ["/site3.html"]]


@pytest.mark.parametrize("depth", [0, 1, 2, 3, -1])
def test_itsucks_depth_table(web, depth):
    web.page("/index.html", links("site1.html") + images("background.png"))
    web.page("/site1.html", links("site2.html") + images("yellow.png"))
    web.hub("/site2.html", "/site3.html")
    web.image("/background.png", "/yellow.png")
    run = web.run("job.suck", files={"job.suck": itsucks(f"{HOME}/index.html", depth=depth)})
    assert saved(run) == sorted(name for level in LEVELS[: depth + 1 or None] for name in level)


def test_itsucks_host_and_save_filters(web):
    pictures = [f"http://{host}/a.jpg" for host in ("images.site.test", "www.site.test", "site.test.other.test")]
    web.image(*pictures, "/b.JPG", "/c.png")
    web.hub("/", "/more.html")
    web.page("/more.html", images(*pictures, "/b.JPG", "/c.png"))
    run = web.run("job.suck", files={"job.suck": itsucks(HOME, hosts=[".*site.test"], saved=[".*jpg$"])})
    assert saved(run) == ["/b.JPG", "images.site.test/a.jpg", "www.site.test/a.jpg"]


def test_itsucks_prefix_filter(web):
    web.hub("/", "/section1/a.html", "/section2/a.html")
    web.run("job.suck", files={"job.suck": itsucks(HOME, prefix=f"{HOME}/section1/")})
    assert web.asked == ["/", "/section1/a.html"]


def test_blue_crabs_folder_depth_index_secondary_domain_and_dynamic_url(web):
    dynamic, secondary = "/registered_users.iform?name=john%20doe", "http://registration.site.test/"
    web.image("/BlueCrab/Images/BlueCrab.jpg", "/BlueCrab/Icon.jpg")
    web.hub("http://www.site.test/", *web.routes, HOME + dynamic, secondary)
    files = {"index_name": "Index.html", "dynamic_extension": ".html"}
    run = web.copy("http://www.site.test/", scope={"within": "domain"}, limits={"folder_depth": 1}, files=files)
    assert "/BlueCrab/Icon.jpg" in web.asked and "/BlueCrab/Images/BlueCrab.jpg" not in web.asked
    assert run.href("http://www.site.test/Index.html", secondary) == "../registration.site.test/Index.html"
    assert run.follow("http://www.site.test/Index.html", HOME + dynamic).suffix == ".html"
