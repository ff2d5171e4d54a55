import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirrorbot.policy.identity import Identity, hide_sessions, session_params, with_session

SITE = "https://example.org"
HEX = "0123456789abcdef" * 2
DEFAULT = Identity(["default"])


@pytest.mark.parametrize(
    ("url", "identity"),
    [
        ("/a?utm_source=x", "/a"),
        ("/a?b=2&utm_medium=&a=%7e+1&fbclid=Z", "/a?b=2&a=%7e+1"),
        ("/a?phpsessid=1&p=2", "/a?p=2"),
        ("/a?PHPSESSID=1;topic=2.0", "/a?topic=2.0"),
        ("/a.jsp;jsessionid=AB.node1?p=2", "/a.jsp?p=2"),
        ("/a;v=1;JSESSIONID=AB/b", "/a;v=1/b"),
        (f"/topic.php?t=1&sid={HEX}", "/topic.php?t=1"),
        ("/post/?replytocom=7", "/post/"),
        ("/pub/?C=N;O=D", "/pub/"),
        ("/pub/?C=M&O=A", "/pub/"),
    ],
)
def test_default_drops(url, identity):
    assert DEFAULT.of(SITE + url) == SITE + identity


@pytest.mark.parametrize(
    "url",
    [
        *("/a", "/a?", "/a?&&b", "/a?b=2&a=1", "/a;v=1", "/a?sid=12", f"/a?sid={HEX}0", "/a?sessionid=4", "/a?ref=v2"),
        *("/pub/?C=N;O=D;page=2", "/list.php?C=N&O=D", "/map?utm_zone=33&utm_x=5", "/a?q=utm_source=x", "/a?my_ga=1"),
        "/a?PHPSESSID=1;wap2",
    ],
)
def test_default_leaves_the_very_same_object(url):
    url = SITE + url
    assert DEFAULT.of(url) is url


@pytest.mark.parametrize(
    ("patterns", "query", "kept"),
    [
        (["sort"], "Sort=up&sorted=1&sort", "sorted=1"),
        (["*id"], "a=valid&uid=2", "a=valid"),
        (["view=print"], "view=print&view=full", "view=full"),
        (["f[*]"], "f%5Bcolour%5D=red&p=1", "p=1"),
        (["re:^x\\d$"], "x1=a&x12=b", "x12=b"),
        (["filter"], "filter=a;b&p=1", "p=1"),
        (["default", "sort"], "sort=1&gclid=2&default=3", "default=3"),
        ([], "utm_source=x", "utm_source=x"),
    ],
)
def test_patterns(patterns, query, kept):
    assert Identity(patterns).of(f"{SITE}/?{query}") == f"{SITE}/?{kept}"


@settings(derandomize=True, database=None)
@given(st.lists(st.one_of(st.just("gclid=1"), st.text("ab=%20+;/?", min_size=1, max_size=6)), min_size=1))
def test_other_parameters_keep_their_order_and_spelling(pairs):
    kept = "&".join(pair for pair in pairs if pair != "gclid=1")
    assert DEFAULT.of(f"{SITE}/?z&{'&'.join(pairs)}") == f"{SITE}/?z" + (kept and f"&{kept}")


def test_session_params():
    url = f"{SITE}/a;jsessionid=J.1?utm_source=x&PHPSESSID=p&sid={HEX}"
    assert session_params(url) == {"jsessionid": "J.1", "PHPSESSID": "p", "sid": HEX}
    assert session_params(f"{SITE}/a?sid=12&xPHPSESSID=1") == {}


@pytest.mark.parametrize(
    ("url", "params", "result"),
    [
        ("/a", {"PHPSESSID": "new"}, "/a?PHPSESSID=new"),
        ("/a?p=1", {"PHPSESSID": "new"}, "/a?p=1&PHPSESSID=new"),
        ("/a?PHPSESSID=old&p=1", {"PHPSESSID": "new"}, "/a?PHPSESSID=new&p=1"),
        ("/a?p=1", {"jsessionid": "new"}, "/a;jsessionid=new?p=1"),
        ("/a;JSESSIONID=old?p=1", {"jsessionid": "new"}, "/a;JSESSIONID=new?p=1"),
        ("/story?sid=12", {"sid": HEX}, "/story?sid=12"),
    ],
)
def test_with_session(url, params, result):
    assert with_session(SITE + url, params) == SITE + result


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("GET /a;jsessionid=AB.1?p=2 failed", "GET /a;jsessionid=***?p=2 failed"),
        (f"<{SITE}/?sid={HEX}&sid=12>", f"<{SITE}/?sid=***&sid=12>"),
        ("?next=%2Fa%3FPHPSESSID%3Da%2Cb%26p%3D1", "?next=%2Fa%3FPHPSESSID%3D***%26p%3D1"),
        ("Cookie: PHPSESSID=abc; theme=dark", "Cookie: PHPSESSID=***; theme=dark"),
    ],
)
def test_hide_sessions(text, hidden):
    assert hide_sessions(text) == hidden


def test_a_csrf_token_stays_out_of_the_catalog():
    url = "https://example.org/post.php?action=trash&_wpnonce=4f2a9c&post=7"
    assert Identity(["default"]).of(url) == "https://example.org/post.php?action=trash&post=7"
