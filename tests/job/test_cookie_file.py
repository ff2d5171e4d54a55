"""Exported cookies."""

from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import Request

import pytest

from mirrorbot.job.cookie_file import read_cookie_file
from tests.job.loading import START, load, refusal

CLEAN = (
    "# Netscape HTTP Cookie File\n"
    ".example.org\tTRUE\t/\tFALSE\t0\tsession\tabc\n"
    "#HttpOnly_example.org\tFALSE\t/private\tTRUE\t9999999999\ttoken\ta=b c\n"
    "example.org\tFALSE\t/\tFALSE\t1\texpired\tx\n"
)


def header(saved, url):
    """The Cookie header that the file's cookies give a request."""
    Path("cookies.txt").write_bytes(saved if isinstance(saved, bytes) else saved.encode())
    jar, request = CookieJar(), Request(url)
    for cookie in read_cookie_file(Path("cookies.txt")):
        jar.set_cookie(cookie)
    jar.add_cookie_header(request)
    return request.get_header("Cookie")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.partition("\n")[2],
        CLEAN.replace("\t", "    "),
        CLEAN.replace("TRUE", "true").replace("example", "Example").replace("9\t", "9.25\t"),
        "My cookies\ndomain\tflag\tpath\tsecure\texpiry\tname\tvalue\n" + CLEAN.replace("\t0", "\tSession"),
        CLEAN.replace(".org", ".org:8443"),
    ],
    ids=["clean", "bom", "utf-16", "crlf", "no first line", "pasted", "case and fractions", "titles", "wget's ports"],
)
def test_a_file_as_people_save_it(saved):
    assert header(saved, "https://example.org/private/") == "token=a=b c; session=abc"
    assert header(saved, "http://www.example.org/private/") == "session=abc"


@pytest.mark.parametrize("domain", ["bücher.example", "https://xn--bcher-kva.example/"])
def test_a_domain_as_people_write_it(domain):
    assert header(f"{domain}\tFALSE\t/\tFALSE\t0\ta\tb", "https://xn--bcher-kva.example/") == "a=b"


def test_an_empty_value_whose_tab_was_stripped():
    assert header("example.org\tFALSE\t/\tFALSE\t0\tflag", "https://example.org/") == "flag="


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        ("# Netscape HTTP Cookie File\n", "holds no cookies"),
        ('[{"name": "a", "value": "hunter2"}]', "these cookies are JSON"),
        ("SQLite format 3\0", "a browser's own database"),
        (CLEAN + "session=hunter2", "line 5: expected domain"),
        ("example.org\tFALSE\t/\tFALSE\tsoon\ta\thunter2", "line 1: the expiry"),
    ],
)
def test_a_wrong_file_is_explained_without_its_values(saved, expected):
    message = refusal(header, saved, "https://example.org/")
    assert message.startswith("cookies.txt") and expected in message and "hunter2" not in message


def test_a_folder_is_no_cookie_file():
    assert "is a folder or a pipe" in refusal(load, START + "session.cookie_file: .")


def test_a_wrong_file_is_refused_with_its_job():
    Path("cookies.txt").write_text("session=abc")
    assert "cookies.txt, line 1: expected domain" in refusal(load, START + "session.cookie_file: cookies.txt")
