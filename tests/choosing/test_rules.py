"""The follow, download and save lists."""

import gzip
import itertools
import time

import pytest

from tests.choosing.web import HOME, images, saved
from tests.support import Reply, links, page, redirect

GIGABYTE = 10**9


def binary(size, **options):
    return Reply(bytes(size), "application/octet-stream", **options)


def test_follow_rules_deny_before_the_request(web):
    denied = ["/A.ZIP?dl=1", "/cgi-bin/run", "/caf%C3%A9/menu", "/gallery/", "http://ads.test/page"]
    web["/detour"] = redirect("/b.zip")
    web.hub("/a.html", "/keep.zip", "/detour", "http://other.test/keep.zip", *denied)
    web.page("/start.zip", links("/a.html") + images("/gallery/a.png", "http://ads.test/b.png"))
    web.image("/gallery/a.png")
    follow = [
        {"allow": "*/keep.zip"},
        {"deny": ["*.zip", "re:/cgi-bin/", "/café/*"]},
        {"deny": {"url": "/gallery/*", "kind": "page"}},
        {"deny": {"host": "ads.*"}},
    ]
    run = web.copy("/start.zip", rules={"follow": follow})
    assert web.asked == ["/a.html", "/detour", "/gallery/a.png", "/keep.zip", "/start.zip"]
    assert run.href(f"{HOME}/a.html", "/A.ZIP?dl=1") == f"{HOME}/A.ZIP?dl=1"


def test_download_rules_drop_a_file_with_its_links_and_save_rules_keep_the_links(web):
    now = time.time()
    web["/old"] = Reply(page(links("/behind-old")), modified=now - 8 * 86400)
    web["/new"] = Reply(page(), modified=now - 6 * 86400)
    web["/draft"] = Reply(page("A CAFÉ draft" + links("/behind-draft")).encode("latin-1"), "text/html; charset=latin-1")
    web["/notes.txt"] = Reply("error 42", "text/plain")
    web["/notes.bin"] = Reply("error 42", "application/octet-stream")
    web["/film"] = Reply(b"film", "Video/MP4; codecs=avc1")
    web["/packed.bin"] = Reply(gzip.compress(bytes(5000)), "application/x-data", headers={"Content-Encoding": "gzip"})
    web["/4999.bin"], web["/5000.bin"] = binary(4999), binary(5000)
    web.hub("/menu", "/behind-menu")
    targets = [url.removeprefix(HOME) for url in web.routes if "behind" not in url]
    web["/"] = Reply(page(links(*targets)), modified=0)
    download = [{"older_than": "7d"}, {"text": ["café draft", r"re:error \d+"]}, {"type": "video/*"}]
    rules = {
        "download": [{"deny": condition} for condition in (*download, {"size_at_least": "5kB"})],
        "save": [{"deny": "/menu"}],
    }
    run = web.copy(rules=rules)
    kept = ["/4999.bin", "/behind-menu.html", "/index.html", "/new.html", "/notes.bin"]
    assert saved(run) == kept
    assert web.asked == sorted(["/", "/behind-menu", *targets])
    assert run.href(f"{HOME}/", "/menu") == f"{HOME}/menu"
    assert saved(web.copy(rules=rules, folder=run.folder)) == kept


@pytest.mark.parametrize(("avoids", "expected"), [(True, ["/"]), (False, ["/", "/logout"])])
def test_avoid_actions_can_be_turned_off(web, avoids, expected):
    web.hub("/", "/logout")
    web.copy(network={"headers": {"X-Token": "abc123"}}, session={"avoid_actions": avoids})
    assert web.asked == expected


def test_a_denied_gigabyte_is_cut_off(web):
    def huge(content_type, headers):
        return lambda hit: Reply(itertools.repeat(bytes(10**5), GIGABYTE // 10**5), content_type, headers=headers)

    web["/declared"] = huge("application/zip", {"Content-Length": GIGABYTE})
    web["/typed"] = huge("video/mp4", {})
    web["/measured"] = huge("application/zip", {})
    web.hub("/", "/declared", "/typed", "/measured")
    run = web.copy(rules={"download": [{"deny": {"type": "video/*"}}, {"deny": {"size_at_least": "1MB"}}]})
    assert saved(run) == ["/index.html"] and len(web.asked) == 4
    # The sockets' buffers take a few megabytes before the server can notice.
    assert max(hit.sent for hit in web.hits) < GIGABYTE / 20
    assert sum(file.stat().st_size for file in run.output.rglob("*")) < 10**6


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("measure", ["/small.bin"]),
        ("allow", ["/large.bin", "/named.bin", "/small.bin"]),
        ("deny", []),
        ("skip", ["/large.bin", "/small.bin"]),
    ],
)
def test_the_four_answers_to_an_unknown_size(web, answer, expected):
    for name, size in (("/small.bin", 10), ("/large.bin", 9000), ("/named.bin", 10)):
        web[name] = Reply([bytes(size)], "application/octet-stream")
    web["/declared.bin"] = binary(10)
    web.hub("/", "/small.bin", "/large.bin", "/named.bin", "/declared.bin")
    run = web.copy(
        rules={"download": [{"deny": {"size_at_least": 5000}}, {"deny": "*/named.*"}], "unknown_size": answer}
    )
    assert saved(run) == ["/declared.bin", "/index.html", *expected]
