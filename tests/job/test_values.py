"""Sizes, durations, names and patterns."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirrorbot.errors import JobError
from mirrorbot.job import load_job, values
from mirrorbot.job.patterns import Phrases, TextBody, TextPatterns, UrlPatterns
from mirrorbot.job.readers import Section, dotted
from mirrorbot.job.schema import JOB

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
KEYS = [
    dotted(name, inner) if inner else name
    for name, key in JOB.keys.items()
    for inner in ["", *(key.reader.keys if isinstance(key.reader, Section) else ())]
]
PIECES = [*"[]{}:,-*&!|>#@%'\"\\/.~ \n\t\0\udc80é", "${", "re:", "http://", "xn--", "null", "deny", "a", "1", "9" * 30]
jumble = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@pytest.mark.parametrize(
    ("text", "size"),
    [("100000", 100_000), ("10kB", 10_000), ("10 KB", 10_000), ("1.5 MiB", 1_572_864), ("2g", 2 * 10**9), ("0", 0)],
)
def test_sizes(text, size):
    assert values.parse_size(text) == size


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("500ms", 0.5), ("30", 30), ("0.1", 0.1), ("8m", 480), ("1h30m", 5400), ("7d", 604_800), ("2 Hours 1 s", 7201)],
)
def test_durations(text, seconds):
    assert values.parse_duration(text) == seconds


@pytest.mark.parametrize("parse", [values.parse_size, values.parse_duration, values.whole_number(0)])
@pytest.mark.parametrize("text", ["", "-1", "1,000", "1e9", "nan", "inf", "5 months", "1:30"])
def test_what_is_not_clearly_a_quantity_is_refused(parse, text):
    with pytest.raises(ValueError, match="expected"):
        parse(text)


@seeded
@given(st.integers(0, 10**15) | st.integers(0, 10**4).map(lambda n: n * 512), st.integers(0, 10**10))
def test_quantities_read_back_as_written(size, milliseconds):
    assert values.parse_size(str(values.format_size(size))) == size
    assert values.parse_duration(values.format_duration(milliseconds / 1000)) == milliseconds / 1000


@seeded
@given(st.text() | st.sampled_from(["..", "con", "NUL.txt", "a/b", "é" * 200, "a" * 99 + " b", "con." + "a" * 200]))
def test_a_portable_name_is_one_short_name(text):
    name = values.portable_name(text)
    assert re.fullmatch(r'[^\0-\x1f<>:"/\\|?*]+', name) and name.strip(". ") == name
    assert values.portable_name(name) == name


@pytest.mark.parametrize(
    ("pattern", "url", "matches"),
    [
        ("*.zip", "https://a.org/A.ZIP?dl=1", True),
        ("*.zip", "https://a.org/a.zip.html", False),
        ("*?dl=1", "https://a.org/a?dl=1", True),
        ("*/a?c", "https://a.org/abc", False),
        ("*[1]*", "https://a.org/1", False),
        ("/docs/*", "https://a.org/docs/a", True),
        ("/docs/*", "https://a.org/old/docs/a", False),
        ("/café/*", "https://a.org/caf%C3%A9/a", True),
        ("/a%20b", "https://a.org/a%20b", True),
        ("https://bücher.org/*", "https://xn--bcher-kva.org/a", True),
        (r"re:\.cgi$", "https://a.org/a.cgi", True),
        (r"re:\.cgi$", "https://a.org/a.CGI", False),
        ("re:a b", "https://a.org/a%20b", True),
    ],
)
def test_url_patterns(pattern, url, matches):
    assert UrlPatterns([pattern]).matches(url) is matches


@pytest.mark.parametrize(
    ("phrase", "matches"),
    [
        ("SIGN out", True),
        ("* straße *", True),
        ("sign*now", False),
        (" ign", False),
        ("re:sign", False),
        ("re:Sign", True),
    ],
)
def test_phrases(phrase, matches):
    assert Phrases([phrase]).matches(TextBody("Sign\r\n   out now * STRASSE *")) is matches


@seeded
@given(st.text("aAb*.", max_size=7), st.text("abB.", max_size=9))
def test_a_wildcard_agrees_with_a_regular_expression(wildcard, text):
    regex = ".*".join(map(re.escape, wildcard.split("*")))
    assert TextPatterns([wildcard]).matches(text) == bool(re.fullmatch(regex, text, re.IGNORECASE))


@settings(seeded, max_examples=600)
@given(st.sampled_from(KEYS), jumble)
def test_any_value_gives_a_job_or_a_job_error(key, text):
    for source, overrides in ((f"start: a.org\n{key}: {text}", {}), (None, {"start": "a.org", key: text})):
        with suppress(JobError):
            assert load_job(source, overrides).steps
