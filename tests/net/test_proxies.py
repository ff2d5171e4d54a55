"""Everything goes through the proxy, or nowhere."""

import pytest

from tests.net.servers import PROXY_PASSWORD, certified, microsocks, tinyproxy
from tests.session.leaks import DEBUG, assert_nowhere
from tests.support import Site, closed_port, crawl

PROXIES = {"http": tinyproxy, "socks5": microsocks}


@pytest.fixture
def sites():
    tls, ca = certified("127.0.0.1")
    with Site() as plain, Site(tls=tls) as secure:
        for site in (plain, secure):
            site.page("/", "<img src=/a.png>")
            site.image("/a.png")
        yield plain, secure, {"start": [plain.url(), secure.url()], "network": {"verify_tls": ca, "retries": 0}}


def through(proxy, job):
    return job | {"network": job["network"] | {"proxy": proxy}}


@pytest.mark.parametrize("scheme", PROXIES)
def test_http_and_https_go_through_a_proxy_with_credentials(scheme, sites):
    plain, secure, job = sites
    with PROXIES[scheme]() as (address, log):
        refused = crawl(through(f"{scheme}://ann:not-the-password@{address}", job), *DEBUG)
        assert refused.status == 1 and plain.hits + secure.hits == [], refused.text
        assert "not-the-password" not in refused.text
        assert "See network.proxy" in refused.text
        run = crawl(through(f"{scheme}://ann:{PROXY_PASSWORD}@{address}", job), *DEBUG, env={"no_proxy": "*"})
    assert run.status == 0 and len(run.saved) == 4, run.text
    assert plain.host in log.read_text() and secure.host in log.read_text()
    assert scheme == "socks5" or [hit.target for hit in plain.hits if hit.headers["Via"]] == [
        "/robots.txt",
        "/",
        "/a.png",
    ]
    assert not any(hit.headers["Proxy-Authorization"] for hit in plain.hits + secure.hits)
    assert_nowhere(run, PROXY_PASSWORD)


@pytest.mark.parametrize("scheme", ["", "socks5://"])
def test_a_dead_proxy_is_not_gone_round(scheme, sites):
    plain, secure, job = sites
    run = crawl(through(f"{scheme}127.0.0.1:{closed_port()}", job))
    assert run.status == 1 and "connect" in run.text and "network.proxy" in run.text, run.text
    assert plain.hits + secure.hits == []


def test_the_environment_chooses_by_scheme_and_host(site):
    with tinyproxy() as (address, _), Site("127.0.0.2") as named, Site("127.0.1.3") as in_range:
        site.page("/", f"<img src={named.url('/a.png')}><img src={in_range.url('/a.png')}>")
        for other in (named, in_range):
            other.image("/a.png")
        variables = {"HTTP_PROXY": f"ann:{PROXY_PASSWORD}@{address}", "no_proxy": f"{named.host}, 127.0.1.0/24"}
        run = crawl({"start": site.url()}, *DEBUG, env=variables)
    assert run.status == 0 and len(run.saved) == 3, run.text
    assert [{bool(hit.headers["Via"]) for hit in one.hits} for one in (site, named, in_range)] == [
        {True},
        {False},
        {False},
    ]
    assert_nowhere(run, PROXY_PASSWORD)


def test_a_variable_that_is_no_proxy_stops_the_run(site):
    run = crawl({"start": site.url()}, env={"all_proxy": "gopher://ann:s3cret@127.0.0.1:1"})
    assert run.status == 1 and "all_proxy is not a proxy" in run.text and "s3cret" not in run.text
    assert site.hits == []
