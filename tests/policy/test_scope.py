import pytest

from mirrorbot.job import load_job
from mirrorbot.links.kinds import Kind
from mirrorbot.policy.scope import Scope

START = "https://example.org/docs/"


def scope_of(keys="", start=START):
    return Scope(load_job(f"start: {start}\n{keys}"))


def key_of(scope, url, kind=Kind.PAGE, depth=1):
    refusal = scope.refusal(url, kind, depth)
    return refusal and refusal.key


@pytest.mark.parametrize(
    ("options", "url", "inside"),
    [
        ("", "https://example.org/docs/a/b.html", True),
        ("", "http://www.example.org/docs/", True),
        ("", "https://example.org/docs", True),
        ("", "https://example.org/%64ocs/a", True),
        ("", "https://example.org/docs%2F..%2Fa", False),
        ("", "https://example.org/docs2/", False),
        ("", "https://example.org/?next=/docs/", False),
        ("", "https://example.org:8443/docs/", False),
        ("", "https://example.org.evil.org/docs/", False),
        ("merge_www: false", "https://www.example.org/docs/", False),
        ("within: host", "https://example.org/blog", True),
        ("within: host", "https://a.example.org/docs/", False),
        ("within: domain", "https://a.b.example.org:81/", True),
        ("within: domain", "https://notexample.org/", False),
        ("within: anywhere", "https://other.org/", True),
        ("within: listed, extra_hosts: [a.org]", "https://example.org/docs/a", False),
        ("within: listed, extra_hosts: [a.org]", "https://www.a.org:81/", True),
        ("extra_hosts: ['*.cdn.org']", "https://x.cdn.org/", True),
        ("extra_hosts: ['a.org:81']", "https://a.org:82/", False),
        ("extra_prefixes: ['http://a.org/~me/v']", "https://www.a.org/%7Eme/v2/", True),
        ("extra_prefixes: ['http://a.org']", "https://a.org.uk/", False),
    ],
)
def test_contains(options, url, inside):
    scope = scope_of(f"scope: {{{options}}}")
    assert scope.contains(url) is inside
    assert key_of(scope, url) == (None if inside else "scope.within")


@pytest.mark.parametrize(
    ("start", "within", "url", "inside"),
    [
        ("www.matuschek.net/photo/", "folder", "www.matuschek.net/photo/pics.html", True),
        ("www.matuschek.net/photo/", "folder", "www.matuschek.net/papers", False),
        ("www.matuschek.net/photo", "folder", "www.matuschek.net/papers", True),
        ("www.apache.org/", "domain", "jakarta.apache.org/", True),
        ("www.sourceforge.net/", "host", "sourceforge.net/", True),
        ("a.co.uk/", "domain", "b.co.uk/", False),
    ],
)
def test_jobos_examples(start, within, url, inside):
    assert scope_of(f"scope: {{within: {within}}}", start).contains(f"https://{url}") is inside


@pytest.mark.parametrize("from_start", [True, False])
@pytest.mark.parametrize(
    ("hops", "inside", "outside"),
    [
        ("a.org/3 a.org/3/", "a.org/3/x", "a.org/2/"),
        ("a.org/3 a.org/3/en/index.html", "a.org/3/x", "a.org/2/"),
        ("a.org/3 b.org/3 b.org/3/", "b.org/3/x a.org/3/x", "a.org/2/ b.org/2/"),
        ("a.org/ a.org/en/", "a.org/de/", "b.org/"),
        ("a.org/ b.org/ b.org/en/", "a.org/x b.org/de/", "c.org/"),
        ("a.org/docs/ a.org/docs/v3/index.html", "a.org/docs/v2/", "a.org/x"),
        ("a.org/docs/ a.org/docs", "a.org/docs/x", "a.org/x"),
        ("a.org/docs/ b.org/docs/v3/", "b.org/docs/v2/", "b.org/x"),
        ("a.org/docs/ docs.a.org/", "docs.a.org/x", "a.org/x"),
        ("a.org/latest/ a.org/v3/", "a.org/v3/x a.org/latest/x", "a.org/v2/"),
        ("a.org/docs/ a.org/manual", "a.org/manual/x", "a.org/x"),
        ("a.org/docs/gone/ a.org/", "a.org/", "a.org/x"),
        ("a.org/ hub.org/me/project/", "hub.org/me/project/x", "hub.org/other/"),
        ("a.org/docs/a.html a.org/login?next=a", "a.org/docs/b.html", "a.org/x"),
        ("a.org/3 sso.org/login a.org/3/", "a.org/3/x", "sso.org/x a.org/2/"),
    ],
)
def test_start_redirects(hops, inside, outside, from_start):
    hops = [f"https://{hop}" for hop in hops.split()]
    scope = scope_of(start=hops[0])
    for _ in range(2):
        for number, hop in enumerate(hops[1:]):
            scope.start_redirected(hops[0 if from_start else number], hop)
    assert all(scope.contains(f"https://{url}") for url in inside.split())
    assert not any(scope.contains(f"https://{url}") for url in outside.split())


def test_starts_are_exempt():
    scope = scope_of(
        "scope: {within: listed, extra_hosts: [a.org]}\nlimits: {folder_depth: 0}\nrules: {follow: [deny: '*']}"
    )
    assert key_of(scope, START) is None
    assert scope.follows_links_of(START)


@pytest.mark.parametrize("kind", [Kind.REQUISITE, Kind.FRAME, Kind.GUESS])
@pytest.mark.parametrize(
    ("mode", "cost", "keys"),
    [
        ("anywhere", 0, [None, None, None]),
        ("in_scope", 0, ["scope.requisites", None, None]),
        ("as_links", 1, ["scope.requisites", "limits.depth", "limits.folder_depth"]),
    ],
)
def test_requisite_modes(mode, cost, keys, kind):
    scope = scope_of(f"scope: {{requisites: {mode}}}\nlimits: {{depth: 1, folder_depth: 1}}")
    urls = ["https://cdn.org/a.png", START + "a.png", START + "img/a.png"]
    assert [key_of(scope, url, kind, depth=2) for url in urls] == keys
    assert (scope.cost(kind), scope.cost(Kind.PAGE)) == (cost, 1)


def test_attachments_come_from_anywhere_and_lead_nowhere():
    scope = scope_of("scope: {attachments: ['*.pdf']}\nlimits: {depth: 1}")
    url = "https://other.org/A.PDF?dl=1"
    assert (key_of(scope, url), key_of(scope, url, depth=2)) == (None, "limits.depth")
    assert not scope.follows_links_of(url)


@pytest.mark.parametrize(("limit", "key"), [(1, "limits.folder_depth"), (2, None)])
def test_blue_crabs_folder_depth(limit, key):
    scope = scope_of(f"limits: {{folder_depth: {limit}}}", "https://www.limitpointstore.com/")
    assert key_of(scope, "https://www.limitpointstore.com/BlueCrab/Images/BlueCrab.jpg?a=/b/") == key


def test_sperowiders_includes_and_excludes():
    folder = "http://www.domain.org/path/to/"
    rules = f"rules: {{follow: [deny: '*.zip', allow: '{folder}*', deny: '*']}}"
    scope = scope_of("scope: {within: anywhere}\n" + rules, folder + "start.html")
    assert scope.refusal(folder + "a.html", Kind.PAGE, 1) is None
    assert scope.refusal(folder + "a.zip", Kind.PAGE, 1) == ("rules.follow", "denied by rule 1 (deny: *.zip)")
    assert scope.refusal("http://www.domain.org/a.html", Kind.PAGE, 1).detail == "denied by rule 3 (deny: *)"


def test_traps_spare_pictures_and_can_be_allowed():
    url = START + "a/a/a/a/a/b"
    assert key_of(scope_of(), url) == key_of(scope_of(), url + ".css", Kind.REQUISITE) == "scope.avoid_traps"
    assert key_of(scope_of(), url + ".jpg", Kind.REQUISITE) is None
    trusting = scope_of("scope: {avoid_traps: false}")
    assert key_of(trusting, url) is None
    assert trusting.endless_links(START + "2900/12", [START + "2901/01"], b"") == {}


def test_overlong_url():
    assert key_of(scope_of(), START + "a" * 16_000) is None
    assert key_of(scope_of(), START + "a" * 17_000) == ""


def test_revisit():
    scope = scope_of("scope: {revisit: ['*/counter.cgi']}")
    assert scope.revisits(START + "counter.cgi")
    assert not scope.revisits(START)
