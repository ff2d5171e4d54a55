"""What someone who types `scrapy crawl mirror` sees, when it works and when it does not."""

import ssl

import pytest
import trustme

from tests.support import Reply, Site, closed_port, crawl, links, page, redirect, scrapy


def serve(site, other):
    chapters = [f"/chapter-{number}.html" for number in range(60)]
    site.page("/", links(*chapters))
    site.pages(*chapters)


def test_the_default_output_is_a_short_summary(copy):
    assert len(copy.text.splitlines()) < 20, copy.text
    assert "DEBUG" not in copy.text
    assert "61" in copy.text
    assert "index.html" in copy.text


def test_the_debug_log_is_there_on_request(origin):
    run = crawl({"start": origin.url()}, "-L", "DEBUG")
    assert run.status == 0
    assert any("DEBUG" in line and origin.url("/chapter-7.html") in line for line in run.text.splitlines())
    assert "'downloader/request_count': 62" in run.text


def test_a_start_needs_no_job_file(site):
    site.page("/docs/", links("a.html", "../outside.html"))
    site.pages("/docs/a.html", "/outside.html")
    run = scrapy("crawl", "mirror", "-a", f"start={site.url('/docs/')}")
    assert run.status == 0, run.text
    (run.output,) = (run.folder / "mirrors").iterdir()
    assert run.output.name.startswith("127.0.0.1")
    assert run.names(site) == ["docs/a.html", "docs/index.html"]


@pytest.mark.parametrize(
    ("mistake", "expected"),
    [
        ("network:\n  retires: 2", ["line 3", "network.retires", "did you mean", "retries"]),
        ("scope:\n  within: hots", ["line 3", "scope.within", "host"]),
        ("steps: [download\nnice: 3", ["line"]),
    ],
    ids=["key", "value", "syntax"],
)
def test_a_wrong_job_is_refused_before_any_request(site, mistake, expected):
    run = crawl(f"start: {site.url()}\n{mistake}\n")
    assert run.status == 1
    assert [part for part in ["job.yaml", *expected] if part not in run.text] == [], run.text
    assert len(run.text.splitlines()) < 10, run.text
    assert site.hits == []
    assert [path.name for path in run.folder.iterdir()] == ["job.yaml"]


def test_a_missing_job_file_is_named():
    run = scrapy("crawl", "mirror", "-a", "job=nowhere.yaml")
    assert run.status == 1
    assert "nowhere.yaml" in run.text


def test_a_start_disallowed_by_robots_txt_is_explained(site):
    site.robots("User-agent: *\nDisallow: /\n")
    site.pages("/")
    run = crawl({"start": site.url()})
    assert (run.status, site.targets) == (1, [])
    assert "robots.txt" in run.text and "network.robots" in run.text


def test_one_page_whose_links_robots_txt_disallows_is_explained(site):
    site.robots("User-agent: *\nDisallow: /wiki/\n")
    site.page("/", links("/wiki/a", "/wiki/b"))
    run = crawl({"start": site.url()})
    assert (run.status, run.names(site)) == (0, ["index.html"])
    assert "robots.txt" in run.text


def test_a_bot_challenge_is_explained(site):
    challenge = page("Enable JavaScript and cookies to continue", title="Just a moment...")
    site["/"] = Reply(challenge, status=403, headers={"Server": "cloudflare", "cf-mitigated": "challenge"})
    run = crawl({"start": site.url()})
    assert (run.status, run.saved) == (1, [])
    assert "challenge" in run.text.lower()


def test_a_redirect_out_of_scope_is_explained(site, other):
    site.page("/", links("/enter"))
    site["/enter"] = redirect(other.url("/home/"))
    run = crawl({"start": site.url()})
    assert (run.status, run.names(site)) == (0, ["index.html"])
    assert "scope" in run.text and other.address in run.text


def test_an_untrusted_certificate_is_explained():
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with Site(tls=context) as site:
        run = crawl({"start": site.url()})
    assert (run.status, site.hits) == (1, [])
    assert "certificate" in run.text and "verify_tls" in run.text


def test_a_server_that_is_down_is_explained():
    address = f"127.0.0.1:{closed_port()}"
    run = crawl({"start": f"http://{address}/", "network": {"retries": 1}})
    assert run.status == 1
    assert address in run.text and "connect" in run.text.lower()


def test_a_page_built_by_scripts_is_explained(site):
    site.page("/", '<div id="root"></div><script src="/app.js"></script>')
    site["/app.js"] = Reply("root.textContent = 'Hello'", "text/javascript")
    run = crawl({"start": site.url()})
    assert (run.status, run.names(site)) == (0, ["app.js", "index.html"])
    assert "render" in run.text
