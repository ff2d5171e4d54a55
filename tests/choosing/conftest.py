import pytest

from tests.choosing.web import Web


@pytest.fixture
def web():
    with Web() as web:
        yield web
