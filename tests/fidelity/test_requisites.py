"""Whatever a page needs is copied, and the page looks the same from disk."""

import base64
import hashlib
from pathlib import Path

import pytest

from tests.fidelity.appearance import Case, assert_same_look, missing_pictures, serve_cases
from tests.support import Reply, links, png
from tests.support.browser import broken_images, style
from tests.support.machine import unavailable

SHEET = '<link rel="stylesheet" href="~/s.css">'
SIGNED = "b { background: url(/integrity/a.png) }"
DIGEST = base64.b64encode(hashlib.sha384(SIGNED.encode()).digest()).decode()
SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="40" height="20">'
FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSansMono-Bold.ttf")

CASES = {
    "srcset": Case(
        '<img sizes="16px" srcset="~/c_fit,w_16/a.png 16w,~/b.png?s=1,2 32w,\n~/c.png 64w">',
        "c_fit,w_16/a.png b.png?s=1,2 c.png",
    ),
    "picture": Case(
        '<picture><source media="print" srcset="~/a.png"><source srcset="~/b.png, ~/c.png 2x">'
        '<img src="~/d.png"></picture>',
        "a.png b.png c.png d.png",
    ),
    "script-under-base": Case(
        '<script src="show.js"></script>',
        "app/a.png",
        head='<base href="~/app/">',
        files={"app/show.js": "document.write('<img src=\"a.png\">')"},
    ),
    "query-for-a-script": Case(
        '<iframe src="~/view.html?a&amp;b=/c"></iframe>',
        "",
        files={"view.html?a&b=/c": '<script src="view.js"></script>', "view.js": "document.write(location.search)"},
    ),
    "lazy": Case(
        '<img data-original="~/a.png"><img data-lazy-src="~/b.png"><img data-srcset="~/c.png 1x, ~/d.png 2x"><script>'
        "for (const i of document.images) i.srcset = Object.values(i.dataset)[0]</script>",
        "a.png b.png c.png d.png",
    ),
    "noscript": Case('<noscript><img src="~/a.png"></noscript><img src="~/b.png">', "a.png b.png"),
    "template": Case(
        '<template id="t"><img src="~/a.png"></template><script>document.body.append(t.content)</script>', "a.png"
    ),
    "embedded": Case(
        '<input type="IMAGE" src="~/a.png"><object data="~/b.png"></object><embed src="~/c.png">', "a.png b.png c.png"
    ),
    "media": Case(
        '<video poster="~/a.png" preload="none" width="16"><source src="~/film.webm"><track src="~/words.vtt"></video>',
        "a.png",
        files={"film.webm": "moving pictures", "words.vtt": "WEBVTT"},
    ),
    "backgrounds": Case('<table background="~/a.png"><tr><td>one<td background="~/b.png">two</table>', "a.png b.png"),
    "icons": Case(
        '<img src="~/a.png">',
        "a.png icon.png touch.png early.png",
        '<link rel="shortcut icon" href="~/icon.png"><link rel="apple-touch-icon" href="~/touch.png">'
        '<link rel="preload" as="image" href="~/early.png">',
    ),
    "manifest": Case(
        "App",
        "app.png",
        '<link rel="manifest" href="~/app.webmanifest">',
        {"app.webmanifest": '{"icons": [{"src": "~/app.png"}]}'},
    ),
    "frames": Case(
        '<iframe src="~/f.html?outer"></iframe>',
        "a.png",
        files={"f.html?outer": '<iframe src="~/f.html?inner"></iframe>', "f.html?inner": '<img src="~/a.png">'},
    ),
    "srcdoc": Case(
        "<iframe srcdoc=\"&lt;img src='~/a.png?x=1&amp;amp;y=2'&gt;<p style='background:url(~/b.png)'>text\"></iframe>",
        "a.png?x=1&y=2 b.png",
    ),
    "imports": Case(
        "<b></b>",
        "a.png",
        SHEET,
        {
            "s.css": "@import'ORIGIN~/one/s.css?v=3' layer(base);",
            "one/s.css?v=3": '@IMPORT url("two/s.css") supports(display: grid);',
            "one/two/s.css": "b { background: url(../../a.png) }",
        },
    ),
    "css-syntax": Case(
        '<b id="a"></b><b id="b"></b><b id="c"></b><b id="d"></b>',
        "a(1).png b.png it's.png d%20e.png",
        SHEET,
        {
            "s.css": r"#a { background: url(~/a\(1\).png) } #b { background: Url(  '~/\62 .png'  ) }"
            r"""#c { background: url("~/it's.png") } i { content: 'url(/never.png) /*' } /* " url(/never.png) */"""
            r"#d { background: url(~/d\ e.png), url(data:,) }"
        },
    ),
    "image-set": Case(
        '<b id="a"></b><b id="b"></b>',
        "a.png b.png c.png",
        "<style>#a { background: -webkit-image-set(url(~/a.png) 1x) }"
        "#b { background: image-set('~/b.png' type('image/png') 1x, '~/c.png' 3x) }</style>",
    ),
    "style-attribute": Case(
        "<b style='background:url(&#39;~/a.png?x&amp;y&#39;)'></b><b style=background:url(~/b.png)></b>",
        "a.png?x&y b.png",
    ),
    "integrity": Case(
        "<b></b>",
        "a.png",
        f'<link crossorigin rel="stylesheet" integrity="sha384-{DIGEST}" href="~/s.css">',
        {"s.css": SIGNED},
    ),
    "crossorigin": Case(
        '<img crossorigin="anonymous" src="~/a.png"><script crossorigin src="~/s.js"></script>',
        "a.png",
        files={"s.js": "document.write('ran')"},
    ),
    "content-policy": Case(
        '<img src="~/a.png">',
        "a.png",
        '<meta content="default-src ORIGIN \'unsafe-inline\'" http-equiv="content-security-policy">',
    ),
    "base": Case(
        '<img src="a.png"><b style="background: url(b.png)"></b>', "far/a.png far/b.png", '<base href="ORIGIN~/far/">'
    ),
    "inline-svg": Case(
        f'{SVG}<title/><image xlink:href="~/a.png"/><image x="20" href="~/b.png"/></svg>', "a.png b.png"
    ),
    "svg-file": Case(
        '<embed src="~/art/d.svg">',
        "a.png",
        files={"art/d.svg": f'<?xml version="1.0"?>{SVG}<image href="~/a.png"/></svg>'},
    ),
    "sandbox": Case('<iframe sandbox src="~/f.html"></iframe>', "a.png", files={"f.html": '<img src="~/a.png">'}),
    "custom-property": Case(
        '<b style="--picture: url(~/a.png)"></b>',
        "a.png",
        '<link rel="stylesheet" href="~/css/deep/s.css">',
        {"css/deep/s.css": "b { background: var(--picture) }"},
    ),
    "script-literal": Case(
        '<img id="i"><script src="~/js/s.js"></script>', "a.png", files={"js/s.js": 'i.src = "~/a.png"'}
    ),
}


def serve(site, other):
    serve_cases(site, CASES)
    site.routes["/"] += links("/elsewhere.html", "/font.html", "/strict.xhtml", "/mislabelled.html")
    site.page(
        "/elsewhere.html", f'<b></b><img src="//{other.host}/a.png">', SHEET.replace("~", other.url("/@ui/kit@2"))
    )
    other["/@ui/kit@2/s.css"] = Reply("b { color: #010203; background: url(/b.png) }", "text/css")
    other.image("/a.png", "/b.png")
    site.page("/font.html", "Letters", SHEET.replace("~", "/type"))
    site["/type/s.css"] = Reply("@font-face{font-family:Own;src:url(own?v=2#x)}body{font-family:Own}", "text/css")
    site["/type/own?v=2"] = Reply(FONT.read_bytes() if FONT.exists() else b"", "font/ttf")
    site["/strict.xhtml"] = Reply(
        '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><script/></head>'
        '<body><img src="/x.png?a&amp;b"/></body></html>',
        "application/xhtml+xml",
    )
    site.image("/x.png?a&b")
    # PHP calls whatever it sends HTML unless it is told otherwise. Pages in quirks mode accept that even for styles.
    site["/mislabelled.html"] = "<link rel=stylesheet href=/css.php><img src=/img.php><script src=/js.php></script>"
    for name, body in ("css", b"body { color: red }"), ("img", png()), ("js", "document.write('Grüße')".encode()):
        site[f"/{name}.php"] = Reply(body, "text/html; charset=UTF-8")


@pytest.mark.parametrize("name", CASES)
def test_every_picture_is_saved(copy, name):
    assert missing_pictures(copy, name, CASES[name]) == []


@pytest.mark.parametrize("name", CASES)
def test_the_copy_looks_like_the_original(origin, copy, chromium, name):
    url = origin.url(f"/{name}/page.html")
    assert_same_look(chromium, url, copy.file(url))


def test_comments_and_strings_in_css_are_not_links(origin, copy):
    assert "/never.png" not in origin.targets
    assert copy.file(origin.url("/css-syntax/s.css")).read_text().count("url(/never.png)") == 2


def test_film_and_subtitles_are_saved(copy):
    assert {b"moving pictures", b"WEBVTT"} <= set(copy.tree().values())


def test_requisites_come_from_another_host(origin, other, copy, browser):
    tab = browser.open(copy.file(origin.url("/elsewhere.html")))
    assert style(tab, "b", "color") == "rgb(1, 2, 3)"
    assert copy.file(other.url("/b.png")).read_bytes() == png("/b.png")
    assert broken_images(tab) == browser.online_requests == browser.failed == []


def test_a_web_font_loads(origin, copy, browser):
    if not FONT.exists():
        unavailable("the DejaVu fonts are not installed")
    tab = browser.open(copy.file(origin.url("/font.html")))
    assert tab.evaluate("document.fonts.ready.then(fonts => [...fonts].map(font => font.status))") == ["loaded"]
    assert browser.online_requests == []


def test_requisites_that_their_server_calls_html_still_work(origin, copy, chromium):
    url = origin.url("/mislabelled.html")
    assert_same_look(chromium, url, copy.file(url))


def test_xhtml_stays_well_formed(origin, copy, browser):
    tab = browser.open(copy.follow(origin.url(), "/strict.xhtml"))
    assert tab.locator("parsererror").count() == 0
    assert tab.evaluate("document.images[0].naturalWidth") == 16
    assert browser.online_requests == []
