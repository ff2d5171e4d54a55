"""Scan a document with the scanner for its syntax."""

from collections.abc import Mapping

from mirrorbot.links.charsets import Source, characters
from mirrorbot.links.css import scan_css
from mirrorbot.links.doxygen import scan_doxygen
from mirrorbot.links.feeds import scan_feed
from mirrorbot.links.kinds import Kind, Syntax
from mirrorbot.links.manifests import scan_manifest
from mirrorbot.links.markup import Markup
from mirrorbot.links.packing import Packer, Scan
from mirrorbot.links.scripts import Script
from mirrorbot.links.spots import Spots
from mirrorbot.links.urls import resolve
from mirrorbot.links.visible_text import is_script_shell, texts_and_labels

_MARKUP = (Syntax.HTML, Syntax.XHTML, Syntax.SVG)
_FEW_LINKS = 3


def scan(
    body: bytes,
    url: str,
    syntax: Syntax,
    content_type: str = "",
    *,
    page_url: str | None = None,
    texts: bool = False,
    import_map: Mapping[str, str] | None = None,
    base: str = "",
) -> Scan:
    """Find the references in a document. `page_url`, `import_map` and `base` are of the page that loaded a script."""
    source = Source(body, url, syntax, content_type)
    packer = Packer(url, source, import_map or {})
    anchors = []
    if syntax in _MARKUP:
        markup = Markup(source.text, xml=syntax is not Syntax.HTML, anchors=texts)
        markup.spots.add(source.declare_html(markup.declarations) if syntax is Syntax.HTML else source.declare_xml())
        result = packer.pack(markup.spots)
        if markup.base and markup.base[0]:
            result.base = resolve(url, characters(markup.base[0], source.charset), source.query_charset) or ""
        anchors = [(packer.url_number(anchor.spot), anchor) for anchor in markup.anchors]
        if markup.has_scripts and syntax is not Syntax.SVG and result.kinds.count(Kind.PAGE) < _FEW_LINKS:
            result.script_shell = is_script_shell(markup, source)
    else:
        result = packer.pack(_find(source, url, syntax, page_url or "", base))
    if texts:
        result.texts, result.labels = texts_and_labels(len(result.urls), anchors, source)
    return result


def _find(source: Source, url: str, syntax: Syntax, page_url: str, base: str) -> Spots:
    if syntax is Syntax.CSS:
        return Spots(source.declare_css(), scan_css(source.text))
    if syntax is Syntax.FEED:
        return Spots(source.declare_xml(), scan_feed(source.text))
    if syntax is Syntax.MANIFEST:
        return Spots(scan_manifest(source.text))
    script = Script(source.text, base or page_url, has_base=bool(base))
    spots = Spots(script.spots(), scan_doxygen(source.text, url))
    if script.depends_on_charset:
        source.declare_script()
    return spots
