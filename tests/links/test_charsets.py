import codecs

import pytest

from mirrorbot.links import Syntax, decode, syntax_of
from tests.links.documents import URL, found, localized_bytes
from tests.support import png


def served(text, charset, syntax=Syntax.HTML, label=None):
    return localized_bytes(text.encode(charset), syntax, content_type=f"text/x; charset={label or charset}")


@pytest.mark.parametrize("charset", ["utf-8", "koi8-r", "shift_jis", "gbk", "utf-16le", "utf-16be", "iso-2022-jp"])
@pytest.mark.parametrize("opening", ["", "<!doctype html><meta charset=latin1>", f"<!--{'x' * 2000}--><!doctype html>"])
def test_a_page_reads_the_same_without_its_header(charset, opening):
    text = decode(served(f'{opening}<a href="/a">Чай</a>', charset), "", URL)
    assert text.endswith('<a href="../a">Чай</a>')
    assert "latin1" not in text
    assert "doctype" not in text.partition("<meta")[2]


@pytest.mark.parametrize(
    ("syntax", "charset", "before", "after"),
    [
        (Syntax.HTML, "utf-8", "<meta charset=UTF8>é", "<meta charset=UTF8>é"),
        (Syntax.HTML, "koi8-r", "<html><head>я", '<html><head><meta charset="koi8-r">я'),
        (Syntax.CSS, "koi8-r", "a{}", "a{}"),
        (Syntax.CSS, "koi8-r", '@charset "utf-8";я{}', '@charset "koi8-r";я{}'),
        (Syntax.SVG, "utf-8", "<svg>я</svg>", "<svg>я</svg>"),
        (Syntax.SVG, "koi8-r", "<svg>я</svg>", '<?xml version="1.0" encoding="koi8-r"?><svg>я</svg>'),
        (Syntax.FEED, "utf-8", "<?xml version='1.0' encoding='big5'?>", "<?xml version='1.0' encoding=\"utf-8\"?>"),
        (Syntax.SCRIPT, "utf-8", "a = 1 // ©", "a = 1 // ©"),
        (Syntax.SCRIPT, "utf-8", "a = 'я'", "\ufeffa = 'я'"),
    ],
)
def test_a_declaration_is_added_only_where_it_is_needed(syntax, charset, before, after):
    assert served(before, charset, syntax) == after.encode(charset)


def test_hebrew_stays_in_logical_order():
    assert served("<p>תה", "iso-8859-8", label="ISO-8859-8-I").startswith(b'<meta charset="iso-8859-8-i">')


def test_a_script_that_is_served_as_html_gets_no_tag():
    assert served("a = 1", "koi8-r") == b"a = 1"
    assert served("a = 'я'", "koi8-r") == codecs.BOM_UTF8 + "a = 'я'".encode()


def test_bytes_that_are_invalid_in_the_charset_stay():
    assert localized_bytes(b'<meta charset=utf-8>\xff<a href="/a">') == b'<meta charset=utf-8>\xff<a href="../a">'


@pytest.mark.parametrize("content_type", ["", "text/html; charset=utf-8"])
@pytest.mark.parametrize("page", ["<img src=/a><meta", "<img src=/a>".ljust(1019) + "<META name=a>"], ids=len)
def test_a_meta_tag_may_be_cut_off_by_the_end_of_the_page_or_of_the_prescan(page, content_type):
    assert found(page, content_type=content_type) == ["/a"]
    assert decode(page.encode(), content_type, URL).rstrip() == page


def test_a_path_is_utf8_and_a_query_is_in_the_documents_charset():
    page = '<meta charset="big5"><a href="/茶?茶&#9731;">'.encode("big5")
    assert found(page) == ["/%E8%8C%B6?%AF%F9%26%239731%3B"]


def test_a_second_byte_is_no_backslash():
    sheet = '@charset "Shift_JIS";a{content:"表";b:url(/表)}'.encode("shift_jis")
    assert found(sheet, Syntax.CSS) == ["/%E8%A1%A8"]


@pytest.mark.parametrize(
    ("mime", "path", "head", "syntax"),
    [
        ("text/html", "/a.css", b"<p>Not found", Syntax.HTML),
        ("text/html", "/a.css?v=1", b"p{}", Syntax.CSS),
        ("text/html", "/style.php", b"/* theme */ body, a:hover { color: red }", Syntax.CSS),
        ("text/html", "/config.php", b"var config = {colour: 'red'}", Syntax.HTML),
        ("", "/theme", b"@import 'a';", Syntax.CSS),
        ("text/html", "/picture.php", png(), None),
        ("text/plain", "/a.js", b"", Syntax.SCRIPT),
        ("text/plain", "/a.html", b"<html>", None),
        ("application/x-javascript", "/a", b"", Syntax.SCRIPT),
        ("application/json", "/manifest.json", b"{", Syntax.MANIFEST),
        ("application/json", "/a.json", b"{", None),
        ("", "/a", b"\xef\xbb\xbf <!DOCTYPE HTML>", Syntax.HTML),
        ("text/xml", "/a", b"<?xml version='1.0'?><!-- <html> --><svg>", Syntax.SVG),
        ("application/xml", "/a", b"<rss>", Syntax.FEED),
    ],
)
def test_syntax_of(mime, path, head, syntax):
    assert syntax_of(mime, f"http://site.test{path}", head) is syntax
