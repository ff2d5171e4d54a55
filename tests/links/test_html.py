import pytest

from mirrorbot.links import Kind, Syntax, scan
from tests.links.documents import URL, found, found_kinds

REQUISITES = [
    '<img src="/x">',
    "<IMG/SRC=/x>",
    "<img alt='>' src = '/x' src=/second>",
    '<image src="/x">',
    '<input type="Image" src="/x">',
    '<script src="/x">"/ignored.png"</script>',
    '<video src="/x">',
    '<video poster="/x">',
    '<audio><source src="/x">',
    '<track src="/x">',
    '<body background="/x">',
    '<td background="/x">',
    '<param name="Movie" value="/x">',
    '<link rel="Alternate StyleSheet" href="/x">',
    '<link rel="shortcut icon" href="/x">',
    '<link rel="apple-touch-icon-precomposed" href="/x">',
    '<link rel="manifest" href="/x">',
    '<link rel="preload" as="font" href="/x">',
    '<link rel="preload" as="image" imagesrcset="/x 2x">',
    '<link rel="modulepreload" href="/x">',
    '<link rel="prefetch" as="script" href="/x">',
    '<img data-src="/x">',
    '<img data-lazy-src="/x">',
    '<img data-original="/x">',
    '<source data-srcset="/x 100w">',
    '<p style="background: url(&quot;/x&quot;)">',
    "<style>@import '/x';</style>",
    '<svg><image href="/x"/></svg>',
    '<svg><use xlink:href="/x#icon"/></svg>',
    '<svg><rect fill="url(/x#paint)"/></svg>',
    "<svg><style><![CDATA[a{fill:url(/x)}]]></style></svg>",
    '<svg><title/></svg><img src="/x">',
    '<noscript><img src="/x"></noscript>',
    '<noscript><textarea></noscript><img src="/x">',
    '<template><img src="/x"></template>',
    '<iframe srcdoc="&lt;img src=&quot;/x&quot;&gt;"></iframe>',
    '<script><!--<script></script><img src="/no">--></script><img src="/x">',
    '<!--><img src="/x">',
]
OTHERS = [
    (Kind.PAGE, '<a href="/x#part">'),
    (Kind.PAGE, '<area href="/x">'),
    (Kind.PAGE, '<svg><a xlink:href="/x">'),
    (Kind.PAGE, '<link rel="next" href="/x">'),
    (Kind.PAGE, '<link rel="alternate" type="application/rss+xml" href="/x">'),
    (Kind.PAGE, '<meta http-equiv="Refresh" content="0;URL=\'/x\'">'),
    (Kind.PAGE, '<meta http-equiv=refresh content="1.5, /x">'),
    (Kind.PAGE, "<b onclick=\"location.href='/x'\">"),
    (Kind.PAGE, "<a href=\"javascript:window.open('%2Fx')\">"),
    (Kind.FRAME, '<iframe src="/x"></iframe>'),
    (Kind.FRAME, '<iframe data-src="/x"></iframe>'),
    (Kind.FRAME, '<frameset><frame src="/x">'),
    (Kind.FRAME, '<object data="/x">'),
    (Kind.FRAME, '<embed src="/x">'),
    (Kind.MENTION, '<form action="/x">'),
    (Kind.MENTION, '<blockquote cite="/x">'),
    (Kind.MENTION, '<link rel="canonical" href="/x">'),
    (Kind.MENTION, '<link rel="alternate" type="application/json+oembed" href="/x">'),
    (Kind.MENTION, '<meta property="og:image" content="/x">'),
]
GUESSES = [
    '<div data-bg="/x.png">',
    '<div data-bg="url(/x.png)">',
    '<div data-zoom="/x.png">',
    '<div data-slide=\'{"image": "\\/x.png"}\'>',
    '<div data-src="/x.png">',
    '<img lazy-src="/x.png">',
    '<amp-img src="/x.png">',
    '<amp-img srcset="/x.png 2x">',
    '<script type="application/json">{"hero": "/x.png"}</script>',
    '<script type="text/x-template"><img src="/x.png"><img src="/{{name}}.png"></script>',
]
NO_REFERENCES = [
    '<!-- <img src="/x"> -->',
    '<svg><style><? <img src="/x">',
    '<textarea><img src="/x"></textarea>',
    '<title><img src="/x"></title>',
    '<iframe><img src="/x"></iframe>',
    '<plaintext></plaintext><img src="/x">',
    "<p title='<img src=\"/x\">'>",
    '<img src="/x"',
    '<p src="/x" href="/x">',
    '<input src="/x">',
    '<a href="#top"><a href=""><img src=""><img src>',
    '<a href="mailto:a@b.test"><a href="ftp://site.test/x"><a href="file:///x"><img src="data:,x">',
    '<a href="http://[">',
    '<link rel="preconnect" href="//cdn.test">',
    '<meta http-equiv="refresh" content="30">',
    '<img data-src="{{ image.url }}" data-version="1.2">',
    '<style type="text/less">a{b:url(/x)}</style>',
    "<b onclick=\"if (confirm('Delete?')) location.href='/x'\">",
]


@pytest.mark.parametrize(("kind", "markup"), [*((Kind.REQUISITE, markup) for markup in REQUISITES), *OTHERS])
def test_a_reference_is_found_with_its_kind(kind, markup):
    assert found_kinds(markup) == [("/x", kind)]


@pytest.mark.parametrize("markup", GUESSES)
def test_what_only_a_script_gives_meaning_is_a_guess(markup):
    assert found_kinds(markup) == [("/x.png", Kind.GUESS)]


@pytest.mark.parametrize("markup", NO_REFERENCES)
def test_text_that_is_no_reference(markup):
    assert found(markup) == []


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("a\\b", "/dir/a/b"),
        (" \n/lo\nng\t", "/long"),
        ("two words #x", "/dir/two%20words%20"),
        ("?q", "/dir/page.html?q"),
        ("/s?a&amp;b&copy=1&notes&reg", "/s?a&b&copy=1&notes%C2%AE"),
        ("&#x2F;caf&eacute;&#128;", "/caf%C3%A9%E2%82%AC"),
        ("//CDN.test:80", "http://cdn.test/"),
        ("http://me:secret@site.test/a@b", "/a@b"),
    ],
)
def test_urls_are_read_as_in_a_browser(written, url):
    assert found(f'<a href="{written}">') == [url]


def test_a_comma_parts_candidates_only_at_the_end_of_a_url():
    markup = '<img srcset="/w_1,h_1/a 1x,/b, data:image/png;base64,AA 3x,\n/c (x, y) 4x">'
    assert found(markup) == ["/w_1,h_1/a", "/b", "/c"]


def test_the_first_base_holds_for_all_links_and_for_what_loads_after_it():
    markup = '<img src="a"><a href="b"><base href="/x/"><base href="/y/"><img src="c"><a href="#top">'
    assert found(markup) == ["/dir/a", "/x/b", "/x/c", "/x/"]


def test_xml_has_prefixes_empty_elements_and_style_sheet_instructions():
    markup = (
        '<?xml-stylesheet href="a.css"?><!DOCTYPE svg [<!ENTITY e "<image href=\'no\'/>">]>'
        '<s:svg><s:script/><![CDATA[<image href="no"/>]]><s:image l:href="b.png"/></s:svg>'
    )
    assert found(markup, Syntax.SVG) == found(markup, Syntax.XHTML) == ["/dir/a.css", "/dir/b.png"]


def test_texts_and_labels():
    markup = (
        '<a href="1"><img alt="Logo"></a><a href="1"> Caf&eacute;<br><b>é</b></a><a href="1">Later</a>'
        '<a href="2" title="Close"></a><a href="3">Post</a><a href="3" data-method="DELETE">x</a><img src="4">'
    )
    result = scan(markup.encode(), URL, Syntax.HTML, texts=True)
    assert result.texts == ["Café é", "", "Post", ""]
    assert result.labels == ["Café é", "Close", "[delete] x", ""]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<script type="module" src="a.js"></script>', True),
        ("<script>fetch(address)</script>", True),
        ('<svg><use href="icons.svg#a"/></svg>', True),
        ('<i style="color: red; mask: url(a.svg)">', True),
        ('<iframe sandbox="allow-scripts" src="a.html"></iframe>', True),
        ('<script src="a.js"></script><script>// fetch(address)</script>', False),
        ('<svg><use href="#a" mask="url(#m)"/></svg><i style="mask: url(data:,)">', False),
    ],
)
def test_needs_server(markup, expected):
    assert scan(markup.encode(), URL, Syntax.HTML).needs_server is expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<title>App</title><div id="root"></div><script src="a.js"></script>', True),
        ('<noscript>Sorry.</noscript><p>Loading…<script src="a.js"></script>', True),
        ('<p>A short page.<script src="a.js"></script>', False),
        ('<div id="root"></div>', False),
    ],
)
def test_script_shell(markup, expected):
    assert scan(markup.encode(), URL, Syntax.HTML).script_shell is expected
