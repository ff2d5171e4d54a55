"""A file on disk has no Content-Type, yet its text must read as it did online."""

import codecs

import pytest

from tests.support import Reply, links
from tests.support.browser import broken_images, style
from tests.support.mirror import title

PRAGMA = '<meta http-equiv="Content-Type" content="text/html; charset={}">'

# name: (text, its encoding, the header's charset, what comes before the text)
PAGES = {
    "header-greek": ("Καλημέρα", "iso-8859-7", "iso-8859-7", ""),
    "header-japanese": ("表示ソフト", "shift_jis", '"Shift_JIS"', "<!doctype html>"),
    "header-utf8": ("naïve — 雲", "utf-8", "UTF-8", "<!doctype html><html><head></head>"),
    "header-latin1-is-1252": ("“5 €”", "cp1252", "iso-8859-1", ""),
    "header-over-meta": ("Облако", "cp1251", "windows-1251", '<meta charset="utf-8">'),
    "header-over-pragma": ("Żółć", "utf-8", "utf-8", PRAGMA.format("iso-8859-2")),
    "meta-alone": ("구름", "euc-kr", None, PRAGMA.format("euc-kr")),
    "meta-too-late": ("Þoka", "utf-8", "utf-8", f'<!--{"-x" * 900}--><p></p><meta charset="utf-8">'),
    "bom-over-header": ("Wölkchen", "utf-8", "iso-8859-1", "\ufeff"),
    "utf16-big-endian": ("雲 ☁", "utf-16-be", None, "\ufeff"),
    "utf16-without-bom": ("Nuée", "utf-16-le", "utf-16le", ""),
    "stateful": ("七実の雲", "iso-2022-jp", "iso-2022-jp", ""),
}


def serve(site, other):
    site.page("/", links(*(f"/in/{name}.html" for name in PAGES), "/legacy.html", "/styled.html"))
    for name, (text, encoding, charset, opening) in PAGES.items():
        markup = f'{opening}<h1>{text}</h1><img src="/{name}.png">'
        site[f"/in/{name}.html"] = Reply(
            markup.encode(encoding), f"text/html; charset={charset}" if charset else "text/html"
        )
        site.image(f"/{name}.png")
    site["/legacy.html"] = Reply(('<meta charset="gbk">' + links("/云.html", "/find?w=云")).encode("gbk"), "text/html")
    site.pages("/%E4%BA%91.html", "/find?w=%D4%C6")
    sheets = "".join(f'<link rel="stylesheet" href="/{name}.css">' for name in ("header", "bom"))
    site.page("/styled.html", "<i></i><b></b>", sheets)
    site["/header.css"] = Reply('i { font-family: "Тест" }'.encode("cp1251"), "text/css; charset=windows-1251")
    site["/bom.css"] = Reply(codecs.BOM_UTF8 + 'b { background: url("/é.png") }'.encode(), "text/css")
    site.image("/%C3%A9.png")


@pytest.mark.parametrize("name", PAGES)
def test_text_is_decoded_and_links_are_found(origin, copy, browser, name):
    tab = browser.open(copy.file(origin.url(f"/in/{name}.html")))
    assert tab.inner_text("body").strip() == PAGES[name][0]
    assert broken_images(tab) == browser.online_requests == []


def test_adding_a_declaration_keeps_standards_mode(origin, copy, browser):
    tab = browser.open(copy.file(origin.url("/in/header-japanese.html")))
    assert tab.evaluate("document.compatMode") == "CSS1Compat"


def test_a_path_is_sent_as_utf8_and_a_query_in_the_pages_charset(origin, copy):
    url = origin.url("/legacy.html")
    assert title(copy.follow(url, "/云.html")) == "/%E4%BA%91.html"
    assert title(copy.follow(url, "/find?w=云")) == "/find?w=%D4%C6"


def test_style_sheets_keep_their_charsets(origin, copy, browser):
    tab = browser.open(copy.file(origin.url("/styled.html")))
    assert style(tab, "i", "font-family") == "Тест"
    assert copy.file(origin.url("/é.png")).as_uri() in style(tab, "b", "background-image")
