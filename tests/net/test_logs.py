"""Secrets that the job does not know of are kept out of the log by their place."""

import pytest

from mirrorbot.console.logs import scrubbed


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<GET http://a.test/?q=1&access_token=abc> x", "<GET http://a.test/?q=1&access_token=***> x"),
        ("via http://ann:p@ss@proxy.test:3128/", "via http://ann:***@proxy.test:3128/"),
        ("http://a.test/a;jsessionid=1F2E?b", "http://a.test/a;jsessionid=***?b"),
        ("http://a.test:81/@ann?page=2", "http://a.test:81/@ann?page=2"),
    ],
)
def test_scrubbed(text, shown):
    assert scrubbed(text) == shown
