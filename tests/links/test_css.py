import pytest

from mirrorbot.links import Syntax
from tests.links.documents import found, localized


@pytest.mark.parametrize(
    ("css", "urls"),
    [
        ("@import'/a';@IMPORT /**/ \"/b\" screen;@import url(/c) supports(content: '/no');", "/a /b /c"),
        ("\ufeff@import '/a';", "/a"),
        ("a{b:URL( '/a' ),url(\n/b\n),\\75rl(/c)}", "/a /b /c"),
        (r"a{b:url(/a\)\ b),url('/c\2e png'),url('/d" + "\\\ne')}", "/a)%20b /c.png /de"),
        ("a{b:image-set('/a' type('image/png') 1x, url(/b) 2x);c:-webkit-image-set('/c' 1x)}", "/a /b /c"),
        ("@font-face{src:url(/a.eot?#iefix) format('eot'),local('/no'),url(/b.svg#f)}", "/a.eot? /b.svg"),
        ("a{--picture:url(/a)}", "/a"),
        ("a{b:url(/a", "/a"),
        ("/* url(/no) */a{content:'url(/no)';b:myurl(/no),url(/n o),url(),url(#id),url(data:,x)}", ""),
        ("@namespace svg url(http://www.w3.org/2000/svg);@document url(/no){a{b:url(/a)}}", "/a"),
    ],
)
def test_references(css, urls):
    assert found(css, Syntax.CSS) == urls.split()


def test_a_new_url_is_escaped_for_css():
    assert localized("a{b:url(/a\\(1\\)#x),url('/it\\'s')}", Syntax.CSS) == "a{b:url(../a\\(1\\)#x),url('../it\\'s')}"


@pytest.mark.parametrize(
    ("head", "url"),
    [
        ('<link rel=stylesheet href="/a/b/s.css"><link rel=stylesheet href="//f.test/s">', "../../../site.test/i.png"),
        ('<link rel=stylesheet href="/s.css"><style>p{background:var(--bg)}</style>', "../i.png"),
        ("", "../i.png"),
    ],
)
def test_a_custom_property_is_written_for_the_sheet_that_uses_it(head, url):
    assert localized(f'{head}<p style="color:red; --bg: url(/i.png)">').endswith(f'--bg: url({url})">')
