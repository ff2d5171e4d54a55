"""A public site cannot lead the crawl into the private network. All the servers here are on loopback."""

import asyncio
import socket

import pytest

from mirrorbot.job import Job
from mirrorbot.net.clients import Clients
from mirrorbot.net.fetch import Refused
from mirrorbot.net.network import Network
from tests.support import Site, crawl, page, redirect

PUBLIC = "http://public.test"


def test_links_and_redirects_to_private_addresses_are_refused(site):
    """`site` plays a proxy that answers for the public site, and records whatever else is asked of it."""
    with Site("127.0.0.2") as private, Site("127.0.0.3") as named:
        pictures = ["/plain", "/disguised", private.url("/a.png"), named.url("/a.png")]
        site[f"{PUBLIC}/"] = page("".join(f"<img src={url}>" for url in pictures))
        site[f"{PUBLIC}/plain"] = redirect(private.url("/b.png"))
        site[f"{PUBLIC}/disguised"] = redirect(f"http://public.test@{private.host}/c.png")
        job = {"start": f"{PUBLIC}/", "network": {"proxy": site.host}, "scope": {"extra_hosts": ["127.0.0.3"]}}
        run = crawl(job)
    assert run.status == 0 and "3  a private address" in run.text, run.text
    assert not [target for target in site.targets if private.host in target] and named.url("/a.png") in site.targets


def test_a_name_is_judged_by_the_address_that_it_resolves_to(site, monkeypatch):
    async def status_of(host):
        clients = Clients(Network(Job(start=(f"{PUBLIC}/",)).changed({"scope.extra_hosts": ["named.test"]})))
        try:
            return (await clients.through(None).get(f"http://{host}:{site.port}/")).status
        finally:
            await clients.close()

    loopback = socket.getaddrinfo("127.0.0.1", site.port, type=socket.SOCK_STREAM)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **options: loopback)
    with pytest.raises(Refused):
        asyncio.run(status_of("inside.test"))
    assert site.hits == []
    assert asyncio.run(status_of("named.test")) == 404
