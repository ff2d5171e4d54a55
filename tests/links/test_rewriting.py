import pytest
from parsel import Selector

from mirrorbot.links import Style, Syntax, redirect_page
from tests.links.documents import ORIGIN, localized


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('<A  HREF = "/dir/a.html#x" >', '<A  HREF = "a.html#x" >'),
        ("<a href=/>", "<a href=../index.html>"),
        ('<a href="//cdn.test/a">', '<a href="../../cdn.test/a">'),
        ('<a href="/dir/Talk:Tea">', '<a href="./Talk:Tea">'),
        ("<a href='/it&#39;s?a&amp;b'>", "<a href='../it&#39;s_a&amp;b'>"),
        ('<a href="gone?a&amp;b#x">', f'<a href="{ORIGIN}/dir/gone?a&amp;b#x">'),
        ('<img srcset="/a 1x, gone 2x">', f'<img srcset="../a 1x, {ORIGIN}/dir/gone 2x">'),
        (
            "<meta http-equiv=refresh content=\"0;url='/a'\">",
            "<meta http-equiv=refresh content=\"0;url='../a'\">",
        ),
        ("<iframe srcdoc='<img src=/a?b&amp;amp;c>'>", "<iframe srcdoc='<img src=../a_b&amp;amp;c>'>"),
        ('<link rel=canonical href="/a">', f'<link rel=canonical href="{ORIGIN}/a">'),
        ('<form action="/find">', f'<form action="{ORIGIN}/find">'),
        ('<form action="/find.html" method=POST>', f'<form action="{ORIGIN}/find.html" method=POST>'),
        ('<form action="/find.html">', '<form action="../find.html">'),
        ('<base href="/x/" target=_top><a href="a">', '<base target=_top><a href="../x/a">'),
        ('<script integrity="x" src="/a" crossorigin></script>', '<script src="../a"></script>'),
        ('<picture><source srcset="a"><img crossorigin>', '<picture><source srcset="a"><img>'),
        ('<video crossorigin><source src="a">', '<video><source src="a">'),
        ('<meta http-equiv="Content-Security-Policy" content="img-src x"><p>', "<p>"),
        ("<iframe sandbox=allow-forms></iframe>", '<iframe sandbox="allow-forms allow-same-origin"></iframe>'),
        (
            '<iframe srcdoc="<iframe sandbox>">',
            '<iframe srcdoc="<iframe sandbox=&quot;allow-same-origin&quot;>">',
        ),
    ],
)
def test_offline(before, after):
    assert localized(before) == after


@pytest.mark.parametrize(
    "markup",
    [
        '<a href="./a.html"><a href="../dir/b c.html"><a href="#x"><a href="">',
        '<script src="HTTP://cdn.test/gone.js" integrity="x" crossorigin></script>',
        '<div data-bg="/gone.png">',
        '<iframe sandbox="allow-scripts"></iframe>',
        '<script>a()</script><noscript>b</noscript><a onclick="c()" href="javascript:d()">',
    ],
)
def test_what_works_is_left_alone(markup):
    assert localized(markup) == markup


def test_the_fragment_of_a_redirect_replaces_the_links_own():
    assert localized('<a href="/old#a">', place=lambda url: "site.test/new.html#b") == '<a href="../new.html#b">'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('a<script src="/a.js"></script>b<SCRIPT>"/a.png"</SCRIPT >c<script>', "abc"),
        ('<a onclick="a()" href="/a" ONLOAD=b onload=c>', '<a href="../a">'),
        ('<a href=" Java\nScript:a()">x</a><form action="javascript&colon;b">', "<a>x</a><form>"),
        ('<noscript><img src="/a"></noscript>', '<img src="../a">'),
        ('<link rel=modulepreload href="a"><link rel=preload as=script href="b">', ""),
        ('<svg onload="a()"><script>b()</script><script href="c"/></svg>', "<svg></svg>"),
        ('<iframe srcdoc="a&lt;script>b()&lt;/script>"></iframe>', '<iframe srcdoc="a"></iframe>'),
        ("<<script></script>script>a()", "< script>a()"),
        ('<a href onclick="" ="javascript:a()">', '<a href / ="javascript:a()">'),
    ],
)
def test_remove_scripts(before, after):
    assert localized(before, style=Style(remove_scripts=True)) == after


def test_removing_scripts_keeps_xml_well_formed():
    markup = "<html><script/><script><![CDATA[a<b]]></script><noscript><p/></noscript></html>"
    assert localized(markup, Syntax.XHTML, style=Style(remove_scripts=True)) == "<html><p/></html>"


def published(text, base_url, syntax=Syntax.HTML):
    def place(url):
        return None if "gone" in url else url.removeprefix(f"{ORIGIN}/").removeprefix("http://").replace("?", "_")

    return localized(text, syntax, own="dir/page.html", place=place, style=Style(site=True, base_url=base_url))


@pytest.mark.parametrize(
    ("written", "at_the_root", "in_a_folder"),
    [
        ("/about/", "/about/", "/old/about/"),
        ("../about/#team", "../about/#team", "../about/#team"),
        ("list?2", "list_2", "list_2"),
        (f"{ORIGIN}/about/", "/about/", "https://new.test/old/about/"),
        ("//cdn.test/a.png", "/cdn.test/a.png", "https://new.test/old/cdn.test/a.png"),
        ("/gone", f"{ORIGIN}/gone", f"{ORIGIN}/gone"),
    ],
)
def test_links_keep_their_form_in_the_site_layout(written, at_the_root, in_a_folder):
    assert published(f'<a href="{written}">', None) == f'<a href="{at_the_root}">'
    assert published(f'<a href="{written}">', "https://new.test/old") == f'<a href="{in_a_folder}">'


@pytest.mark.parametrize(
    ("syntax", "template"),
    [
        (Syntax.HTML, '<link rel="canonical" href="{0}/a/"><meta property="og:url" content="{0}/a/">'),
        (Syntax.FEED, "<rss><item><link>{0}/a/</link><guid>http://site.test/a/</guid></item></rss>"),
        (Syntax.FEED, '<feed><link href="{0}/a/"/><logo><![CDATA[{0}/b.png]]></logo></feed>'),
        (Syntax.FEED, "<urlset><url><loc> {0}/a/ </loc></url></urlset>"),
        (Syntax.FEED, "<data><link>http://site.test/a/</link></data>"),
    ],
)
def test_absolute_urls_move_to_the_base_url_and_only_then(syntax, template):
    assert published(template.format(ORIGIN), "https://new.test/", syntax) == template.format("https://new.test")
    assert localized(template.format(ORIGIN), syntax) == template.format(ORIGIN)


def test_a_redirect_page_keeps_its_address_as_text():
    address = "../a\"><script>'&.html"
    page = Selector(redirect_page(address).decode())
    assert page.css("a::attr(href)").get() == page.css("a::text").get() == address
    assert len(page.css("script")) == 1
