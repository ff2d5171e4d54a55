import contextlib

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support import Site  # noqa: E402
from tests.support.browser import Browser, launch  # noqa: E402


@pytest.fixture
def site():
    """An empty Site on 127.0.0.1."""
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def chromium():
    """Playwright's browser object, started once a module.

    Playwright keeps an event loop running in the main thread, so a longer life would break asyncio.run elsewhere.
    """
    with launch() as chromium:
        yield chromium


@pytest.fixture
def browser(chromium):
    """A Browser with no cookies and an empty record of requests."""
    with contextlib.closing(Browser(chromium)) as browser:
        yield browser
