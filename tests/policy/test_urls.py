import pytest

from mirrorbot.policy.urls import authority_of, host_of, is_public_suffix, origin_of, registered_domain


@pytest.mark.parametrize(
    ("url", "origin", "authority", "host"),
    [
        ("http://a/", "http://a", "a", "a"),
        ("https://a.org:8443/x?u=http://b.org/", "https://a.org:8443", "a.org:8443", "a.org"),
        ("http://[::1]:8080/a:b", "http://[::1]:8080", "[::1]:8080", "::1"),
        ("http://[2001:db8::1]/", "http://[2001:db8::1]", "[2001:db8::1]", "2001:db8::1"),
    ],
)
def test_parts(url, origin, authority, host):
    assert (origin_of(url), authority_of(url), host_of(url)) == (origin, authority, host)


@pytest.mark.parametrize(
    ("host", "domain"),
    [
        ("www.example.org", "example.org"),
        ("www.example.org.", "example.org"),
        ("x.a.co.uk", "a.co.uk"),
        ("me.github.io", "me.github.io"),
        ("wiki.corp.internal", "corp.internal"),
        ("localhost", "localhost"),
        ("127.0.0.1", "127.0.0.1"),
        ("::1", "::1"),
        ("co.uk", "co.uk"),
    ],
)
def test_registered_domain(host, domain):
    assert registered_domain(host) == domain


def test_public_suffixes():
    hosts = ["org", ".co.uk", "github.io", "internal", "a.co.uk", "me.github.io", "corp.internal", "10.0.0.1", "::1"]
    assert list(filter(is_public_suffix, hosts)) == hosts[:4]
