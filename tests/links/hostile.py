"""Time hostile shapes at two sizes: python -m tests.links.hostile [SMALL_MB LARGE_MB]. Fails if one is not linear."""

import sys
import time

from mirrorbot.links import Style, Syntax, localize, scan
from tests.links.documents import OWN, URL, place_of

# An opening, a piece that is repeated with ~ as its number, and an ending.
SHAPES = {
    Syntax.HTML: [
        *(("", piece, "") for piece in ("<", "<a ", "<!--", "<a href='", "</", "<svg>", "<noscript>", "<script>")),
        *(("", piece, "") for piece in ('<a href="/~">x', "<img src=~>", "<base href=~>", "<p style=--a:url(~)>")),
        ("<a ", "a~:href=/~ ", ">"),
        ("<p ", "onclick=a ", ">"),
        ("<p ", "data-~=/a.png ", ">"),
        ('<a href="', "&amp;", '">'),
        ('<img srcset="', "a (,", '">'),
        ('<img srcset="', "a~, ", '">'),
        ('<meta http-equiv=refresh content="', "0 ", '">'),
        ("<script>", "<!--<script>", ""),
        ("<svg>", "<g></x>", ""),
        ('<iframe srcdoc="', "<iframe srcdoc=&quot;", '">'),
        ("<script type=text/html>", "src=", ""),
        ('<script type=importmap>{"imports":{"' + "é" * 100_000 + '":[', '"/~",', ""),
    ],
    Syntax.SVG: [("", piece, "") for piece in ("<!DOCTYPE [", "<![CDATA[", "<script>", "<?xml-stylesheet ")],
    Syntax.CSS: [("", piece, "") for piece in ("url(", "/*", "'\\", "image-set(", "@import ", "a(", "\\", "url(~)")],
    Syntax.SCRIPT: [
        *(("", piece, "") for piece in ("`${", "/*", "/[", "if)/", "a/", '"a.png",', "import './~';", "/**/ ")),
        ('"', '\\"\\\n', "\n"),
        ('a="a.png ', "src=", '"'),
        ("a='", '<a href="/~/" <a  ', "'"),
        ("fetch(", " ", ")"),
        *(('var a =\n[\n [ "', piece, "") for piece in ('", "a', '", "a~", "b~" ]', "var NAVTREEINDEX = [")),
        ("var indexSectionsWithContent = {", '\n 1: "a"', "var indexSectionNames = {"),
    ],
    Syntax.MANIFEST: [("", piece, "") for piece in ("{", '"\\', '{"src":')],
    Syntax.FEED: [("<rss>", piece, "") for piece in ("<link>", "<link><!--", "<link>/~</link>")],
}


def seconds(syntax, shape, megabytes):
    opening, piece, ending = shape
    copies = int(megabytes * 1e6) // len(piece.replace("~", "123456"))
    middle = "".join(piece.replace("~", f"{n:06}") for n in range(copies)) if "~" in piece else piece * copies
    body = (opening + middle + ending).encode()
    start = time.process_time()
    result = scan(body, URL, syntax, texts=True)
    localize(body, result, OWN, [place_of(url) for url in result.urls], Style(remove_scripts=True))
    return time.process_time() - start


def main():
    small, large = map(float, sys.argv[1:] or (1, 10))
    steep = 0
    for syntax, shapes in SHAPES.items():
        for shape in shapes:
            times = seconds(syntax, shape, small), seconds(syntax, shape, large)
            steep += times[1] > 3 * large / small * max(times[0], 0.01)
            print(f"{times[0]:6.2f} s {times[1]:6.2f} s  {syntax} {shape[0][:30]!r} {shape[1]!r}", flush=True)
    sys.exit(f"{steep} shapes take more than linear time" if steep else 0)


if __name__ == "__main__":
    main()
