"""The example jobs work with a real site's addresses put in, and the manual's examples are jobs."""

import re

import pytest

from mirrorbot.job import load_job
from tests.net.servers import PROXY_PASSWORD, tinyproxy
from tests.support import ROOT, crawl, page, redirect

MANUAL = "".join((ROOT / "docs" / name).read_text("utf-8") for name in ("logins.md", "network.md"))


def example(name, site):
    return (ROOT / "jobs" / name).read_text("utf-8").replace("https://example.org", site.url("")) + "output: out\n"


def test_the_login_job(site):
    form = page("<form method=post><input name=username><input type=password name=password></form>")
    entered = redirect("/members/", headers={"Set-Cookie": "id=1"})
    site["/login"] = lambda hit: entered if hit.form == {"username": "ann", "password": "0123"} else form
    site["/members/"] = lambda hit: page("Sign out") if hit.headers["Cookie"] else redirect("/login")
    run = crawl(example("login.yaml", site), env={"PASSWORD": "0123"})
    assert run.status == 0 and run.names(site) == ["members/index.html"], run.text


def test_the_proxy_job(site):
    site.page("/")
    with tinyproxy() as (address, _):
        job = example("proxy.yaml", site).replace("proxy.example.org:3128", address)
        run = crawl(job, env={"PROXY_PASSWORD": PROXY_PASSWORD})
    assert run.status == 0 and all(hit.headers["Via"] for hit in site.hits), run.text


@pytest.mark.parametrize("text", re.findall(r"(?s)```yaml\n(.*?)```", MANUAL))
def test_the_manuals_examples_are_jobs(text, tmp_path, monkeypatch):
    for name in ("PASSWORD", "PROXY_PASSWORD", "TOKEN"):
        monkeypatch.setenv(name, "secret")
    (tmp_path / "cookies.txt").write_text("example.org\tFALSE\t/\tFALSE\t0\tid\t1\n")
    (tmp_path / "job.yaml").write_text(text)
    assert load_job(str(tmp_path / "job.yaml"), {"start": "https://example.org/"}).start
