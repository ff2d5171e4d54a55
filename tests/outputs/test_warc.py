"""WARC files, read back by another library than the one that wrote them."""

import gzip
import random
import threading
from typing import NamedTuple

import pytest
from fastwarc.warc import ArchiveIterator

from mirrorbot.job import load_job
from mirrorbot.outputs.redaction import Redaction, without_sessions
from mirrorbot.outputs.warc import Exchange, WarcFile
from tests.support import Reply, Site, crawl, in_turn, links, page, redirect, start_crawl, wait_until

LARGE = random.Random(1).randbytes(9 << 20)
SESSION = "0123456789abcdef0123456789abcdef"


class Record(NamedTuple):
    fields: dict
    head: bytes
    body: bytes


def warcs(output):
    return sorted(output.glob("_mirrorbot/warc/*.warc.gz"))


def records(*files):
    """Every record, once its digests have been confirmed."""
    found = []
    for file in files:
        assert gzip.decompress(file.read_bytes()).startswith(b"WARC/1.1\r\nWARC-Type: warcinfo\r\n")
        with file.open("rb") as stream:
            for record in ArchiveIterator(stream, parse_http=False):
                assert record.verify_block_digest()
                head, _, body = record.reader.read().partition(b"\r\n\r\n")
                found.append(Record(dict(record.headers.astuples()), head, body))
        with file.open("rb") as stream:
            responses = (record for record in ArchiveIterator(stream) if record.headers["WARC-Type"] == "response")
            assert all(record.verify_payload_digest() for record in responses)
    return found


def by_url(found, kind="response"):
    return {record.fields["WARC-Target-URI"]: record for record in found if record.fields["WARC-Type"] == kind}


@pytest.fixture(scope="module")
def origin():
    with Site() as site:
        targets = ["/packed", "/large.bin", "/old", "/missing", "/long-error", "/flaky", f"/a?PHPSESSID={SESSION}"]
        headers = {"Set-Cookie": "visitor=cookie-value", "X-Auth-Token": "token-value", "X-Echo": "header-value"}
        site["/"] = Reply(page(links(*targets)), headers=headers)
        site["/packed"] = Reply(iter([gzip.compress(b"<p>Unpacked</p>")]), headers={"Content-Encoding": "gzip"})
        site["/large.bin"] = Reply(LARGE, "application/octet-stream")
        site["/old"] = redirect("/caf\xc3\xa9", 301)
        site["/long-error"] = Reply(b"x" * 3_000_000, status=404)
        site["/flaky"] = in_turn(Reply("Busy", status=500), Reply("<p>Calm</p>"))
        site.pages("/caf%C3%A9", f"/a?PHPSESSID={SESSION}")
        yield site


@pytest.fixture(scope="module")
def recorded(origin):
    start = origin.url().replace("://", "://me:basic-value@")
    run = crawl({"start": start, "files": {"warc": True}, "network": {"headers": {"X-Team": "header-value"}}})
    assert run.status == 0, run.text
    assert len(warcs(run.output)) == 1
    return records(*warcs(run.output))


def test_every_exchange_is_a_response_and_its_request(origin, recorded):
    responses, requests = recorded[1::2], recorded[2::2]
    assert len(responses) == len(requests) == len(origin.hits)
    for response, request in zip(responses, requests, strict=True):
        assert request.fields["WARC-Concurrent-To"] == response.fields["WARC-Record-ID"]
    assert by_url(recorded, "request")[origin.url("/old")].head.startswith(b"GET /old HTTP/1.1\r\nHost: 127.0.0.1:")
    assert by_url(recorded)[origin.url("/missing")].head.startswith(b"HTTP/1.1 404 Not Found\r\n")
    assert b"Location: /caf\xc3\xa9" in by_url(recorded)[origin.url("/old")].head


def test_headers_agree_with_the_recorded_body(origin, recorded):
    packed, large, cut = (by_url(recorded)[origin.url(path)] for path in ("/packed", "/large.bin", "/long-error"))
    assert packed.body == b"<p>Unpacked</p>" and b"Encoding" not in packed.head
    assert large.body == LARGE and "WARC-Truncated" not in large.fields
    assert cut.fields["WARC-Truncated"] == "length"
    for record in by_url(recorded).values():
        assert record.head.endswith(b"\r\nContent-Length: %d" % len(record.body))


def test_secrets_stay_out(origin, recorded):
    assert "cookie-value" in origin.hits_for("/old")[0].headers["Cookie"]
    everything = repr([record for record in recorded if len(record.body) < 100_000])
    for secret in ("cookie-value", "token-value", "header-value", "basic-value", SESSION, "X-Team", "Authorization"):
        assert secret not in everything
    assert origin.url("/a?PHPSESSID=***") in by_url(recorded)


def test_a_login_leaves_no_trace(site):
    form = '<form method="post" action="/login"><input name="user"><input type="password" name="pass"></form>'
    site["/login"] = lambda hit: (
        Reply(page(f"Welcome <input value='{hit.form['pass']}'>"), headers={"Set-Cookie": "id=cookie-value"})
        if hit.method == "POST"
        else page(form)
    )
    site.pages("/")
    login = {"action": site.url("/login"), "page": site.url("/login"), "fields": {"user": "marie", "pass": "hunter2"}}
    run = crawl({"start": site.url(), "files": {"warc": True}, "session": {"forms": [login]}})
    assert run.status == 0, run.text
    everything = repr(records(*warcs(run.output)))
    assert "POST /login" in everything and "Welcome" in everything
    assert [secret for secret in ("marie", "hunter2", "cookie-value") if secret in everything] == []


def test_a_short_secret_is_hidden_only_as_a_whole_value():
    redaction = Redaction(load_job(None, {"start": "https://me:docs@example.org/"}))
    assert redaction.text("/docs/?pw=docs&q=docstring") == "/docs/?pw=***&q=docstring"
    assert redaction.echo(b'<input value="docs"> Read the docs') == b'<input value="***"> Read the docs'


def test_a_page_that_only_speaks_of_sessions_is_kept_as_it_is():
    manual = b'<a href="/php">PHP</a> adds ?PHPSESSID=0123456789abcdef to links.'
    assert without_sessions(manual, "https://example.org/") == manual


def test_turning_it_on_records_all_and_an_update_records_what_changed(site):
    site.page("/", links("/a"))
    site.pages("/a")
    job = {"start": site.url(), "files": {"warc": True}}
    run = crawl({"start": site.url()})
    assert warcs(run.output) == []
    crawl(job, folder=run.folder)
    site.page("/a", "Changed")
    crawl(job, folder=run.folder)
    whole, update = map(records, warcs(run.output))
    assert {site.url("/"), site.url("/a")} <= set(by_url(whole))
    assert list(by_url(update, "revisit")) == [site.url("/")] and b"Changed" in by_url(update)[site.url("/a")].body


def test_a_kill_and_a_resume_leave_a_whole_record(site):
    targets, release = [f"/{number}" for number in range(30)], threading.Event()
    site.page("/", links(*targets))
    site.pages(*targets)
    site["/20"] = lambda hit: release.wait(60) and "<p>Late</p>"
    job = {"start": site.url(), "files": {"warc": True}, "network": {"connections": 1}}
    with start_crawl(job) as killed:
        wait_until(lambda: site.hits_for("/20"))
    release.set()
    assert crawl(job, folder=killed.folder).status == 0
    assert set(map(site.url, targets)) <= set(by_url(records(*warcs(killed.output))))


def test_the_next_run_cuts_off_a_record_that_was_half_written(tmp_path):
    def exchange(name):
        return Exchange(f"http://example.org/{name}", f"GET /{name} HTTP/1.1", [], "HTTP/1.1 200 OK", [], b"Text")

    (tmp_path / ".mirrorbot").mkdir()
    killed, resumed = WarcFile(tmp_path, {}), WarcFile(tmp_path, {})
    killed.add(exchange("first"))
    with warcs(tmp_path)[0].open("ab") as file:
        file.write(gzip.compress(b"WARC/1.1\r\n")[:15])
    resumed.add(exchange("second"))
    resumed.close()
    killed.close()
    assert list(by_url(records(*warcs(tmp_path)))) == ["http://example.org/first", "http://example.org/second"]
