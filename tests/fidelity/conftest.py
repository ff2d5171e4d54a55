"""Each module defines `serve(site, other)`, which fills its sites. One crawl of them then serves all its tests."""

from dataclasses import replace

import pytest

from tests.support import Site, crawl, scratch_folder


@pytest.fixture(scope="module")
def other():
    """A second host."""
    with Site("127.0.0.2") as site:
        yield site


@pytest.fixture(scope="module")
def origin(request, other):
    with Site() as site:
        request.module.serve(site, other)
        yield site


@pytest.fixture(scope="module")
def copy(origin):
    """The origin's mirror under default settings, moved to a folder whose name needs escaping in a URL."""
    run = crawl({"start": origin.url("/")})
    assert run.status == 0, run.text
    return replace(run, output=run.output.rename(scratch_folder() / "moved é #1 100%"))


@pytest.fixture(scope="module")
def asked(origin, copy):
    """The targets that the crawl asked the origin for. Tests that use it never browse the origin."""
    return origin.targets
