"""Decisions only: nothing here opens a connection."""

import pytest

from mirrorbot.job import load_job
from mirrorbot.policy.addresses import AddressGuard, is_private

PUBLIC, PRIVATE = "93.184.216.34", "10.0.0.5"


def guard_of(keys="", start="https://example.org/"):
    return AddressGuard(load_job(f"start: '{start}'\n{keys}"))


@pytest.mark.parametrize(
    "address",
    [
        *("10.1.2.3", "172.16.0.1", "192.168.0.1", "127.0.0.2", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::", "::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1", "::ffff:10.0.0.1", "::ffff:6440:1", "::a00:1"),
        *("64:ff9b::7f00:1", "64:ff9b:1::1", "2002:c0a8:1::"),
    ],
)
def test_private(address):
    assert is_private(address)


@pytest.mark.parametrize(
    "address",
    [PUBLIC, "172.32.0.1", "2606:2800::1", f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}", "2002:5db8:1::", "a.org"],
)
def test_not_private(address):
    assert not is_private(address)


@pytest.mark.parametrize(
    ("keys", "allowed"),
    [
        ("", False),
        ("scope: {within: anywhere, extra_hosts: ['*', 're:.']}", False),
        ("scope: {extra_hosts: ['*.corp.test']}", True),
        ("scope: {extra_hosts: ['wiki.corp.test:81']}", True),
        ("scope: {extra_prefixes: ['http://wiki.corp.test:81/a']}", True),
        ("session: {auth: [{host: 'wiki.corp.test:81', user: a, password: b}]}", True),
        ("session: {forms: [{action: '*', fields: {a: b}, page: 'http://wiki.corp.test/login'}]}", True),
    ],
)
def test_a_public_crawl_reaches_only_named_private_hosts(keys, allowed):
    guard = guard_of(keys)
    assert guard.allows("example.org", PUBLIC)
    assert guard.allows("cdn.org", PUBLIC)
    assert guard.allows("wiki.corp.test", PRIVATE) is allowed


def test_a_start_that_proves_private_allows_all():
    guard = guard_of()
    assert not guard.allows("other.test", PRIVATE)
    assert guard.allows("example.org", PRIVATE)
    assert guard.allows("other.test", PRIVATE)


@pytest.mark.parametrize("start", ["http://localhost:81/", "http://127.0.0.1/", "http://[::1]:81/"])
def test_a_literal_start_is_known_at_once(start):
    assert guard_of(start=start).allows("other.test", PRIVATE)


def test_a_start_that_turns_private_is_refused():
    guard = guard_of()
    assert guard.allows("example.org", PUBLIC)
    assert not guard.allows("example.org.", PRIVATE)
    assert not guard.allows("other.test", PRIVATE)


def test_behind_a_proxy_only_the_name_is_judged():
    hosts = ["example.org", "wiki.corp.test", PUBLIC, PRIVATE, "[::1]", "localhost", "a.localhost."]
    assert [host for host in hosts if guard_of().allows(host, None)] == hosts[:3]
