import json

import pytest

from mirrorbot.render.messages import Call
from mirrorbot.render.permits import change_refusal, is_needed


def graphql(text):
    return json.dumps({"query": text, "variables": {}})


@pytest.mark.parametrize(
    ("method", "path", "body", "without_login", "with_login"),
    [
        ("GET", "/api/items", "", True, True),
        ("GET", "/api/logout", "", True, False),
        ("GET", "/api/items/7/delete", "", True, False),
        ("POST", "/graphql", graphql("\n  query Items { items }"), True, True),
        ("POST", "/graphql", graphql("{\n items }"), True, True),
        ("POST", "/graphql", graphql("mutation { like(id: 1) }"), False, False),
        ("POST", "/graphql", graphql("fragment F on T { id }\nmutation Like($id: ID) { like }"), False, False),
        ("POST", "/api/search", '{"q": "mutation rates"}', True, True),
        ("POST", "/rpc/getItems", "{}", True, True),
        ("POST", "/api/listings", "{}", True, False),
        ("POST", "/api/items", '{"name": "new"}', True, False),
        ("PUT", "/api/search", "{}", False, False),
        ("DELETE", "/api/items/7", "", False, False),
    ],
)
def test_only_reading_is_let_through(method, path, body, without_login, with_login):
    call = Call(f"https://example.org{path}", "Fetch", method, {}, body.encode())
    allowed = [change_refusal(call, avoids_actions=avoids) is None for avoids in (False, True)]
    assert allowed == [without_login, with_login]


@pytest.mark.parametrize(
    ("url", "purpose", "method", "expected"),
    [
        ("https://example.org/a.js", "Script", "GET", True),
        ("https://example.org/api", "XHR", "POST", True),
        ("https://example.org/form", "Document", "POST", False),
        ("https://example.org/beacon", "Ping", "POST", False),
        ("https://example.org/film.mp4", "Media", "GET", False),
        ("https://example.org/socket.io/?EIO=4&transport=polling", "XHR", "GET", False),
        ("file:///notes.txt", "Fetch", "GET", False),
    ],
)
def test_what_cannot_change_the_page_is_not_sent(url, purpose, method, expected):
    assert is_needed(Call(url, purpose, method, {})) is expected
