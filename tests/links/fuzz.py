"""Fuzz a scanner with atheris: python -m tests.links.fuzz html|xhtml|css|script|manifest|feed -max_total_time=60"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["mirrorbot"]):
    from mirrorbot.links import Style, Syntax, localize, scan

from tests.links.documents import OWN, URL, place_of

CHARSETS = ["", "utf-8", "shift_jis", "gb18030", "koi8-r", "utf-16le", "iso-2022-jp"]
STYLES = [Style(), Style(remove_scripts=True), Style(site=True, base_url="https://new.test/old/")]


def check(syntax, data):
    """The first byte chooses the charset. No input may raise, yield a bad URL, or change when it holds nothing."""
    charset, body = CHARSETS[data[0] % len(CHARSETS)] if data else "", data[1:]
    result = scan(body, URL, syntax, f"text/x; charset={charset}", texts=len(body) % 2 == 0)
    assert len(result.kinds) == len(result.urls)
    assert all(url.startswith(("http://", "https://")) and url.isascii() and "#" not in url for url in result.urls)
    "".join([*result.texts, *result.labels, *result.import_map, result.slots]).encode()
    for style in STYLES:
        for targets in [place_of(url) for url in result.urls], [None] * len(result.urls):
            copy = localize(body, result, OWN, targets, style)
            assert copy == body or result.slots or result.convert_before or result.convert_after


def main():
    """The regex engine hides its branches from the fuzzer, so the examples in the tests serve as its seeds."""
    syntax = Syntax(sys.argv[1])
    tests = sorted(Path(__file__).parent.glob("test_*.py"))
    lines = [line.strip() for test in tests for line in test.read_bytes().splitlines()]
    with tempfile.TemporaryDirectory() as corpus:
        for number, line in enumerate(lines):
            Path(corpus, str(number)).write_bytes(b"\0" + line.lstrip(b"(\"'"))
        atheris.Setup([sys.argv[0], corpus, "-timeout=5", *sys.argv[2:]], lambda data: check(syntax, data))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
