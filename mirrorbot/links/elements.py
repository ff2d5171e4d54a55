"""Which attributes of which elements hold references."""

import re
from collections.abc import Iterator

from mirrorbot.links.assets import names_asset, names_page
from mirrorbot.links.css import scan_css
from mirrorbot.links.escaping import PERCENT, REFRESH, SRCSET, Unescaped
from mirrorbot.links.kinds import Kind
from mirrorbot.links.scripts import Script
from mirrorbot.links.spots import BLANKS, NEEDS_SERVER, Form, Spot, changed, edit, repeated, url_spot
from mirrorbot.links.tags import SPACE, Tag
from mirrorbot.links.urls import URL_LIKE, without_breaks

_URL_ATTRIBUTES = {
    (element, attribute): kind
    for kind, attribute, elements in (
        (Kind.PAGE, "href", "a area"),
        (Kind.REQUISITE, "src", "img image script video audio source track input bgsound"),
        (
            Kind.REQUISITE,
            "href",
            "image use feimage script pattern lineargradient radialgradient filter textpath mpath",
        ),
        (Kind.REQUISITE, "poster", "video"),
        (Kind.REQUISITE, "background", "body table thead tbody tfoot tr td th col colgroup marquee"),
        (Kind.FRAME, "src", "iframe frame embed"),
        (Kind.FRAME, "data", "object"),
        (Kind.MENTION, "action", "form"),
        (Kind.MENTION, "formaction", "button input"),
        (Kind.MENTION, "cite", "blockquote q ins del"),
        (Kind.MENTION, "longdesc", "img iframe frame"),
    )
    for element in elements.split()
}
_SRCSETS = ("srcset", "imagesrcset")
_OLD_LAZY = ("lazy-src", "lazysrc", "lazy_src", "_src", "original")  # from before data attributes
_CSS_ATTRIBUTES = (
    "style",
    "fill",
    "stroke",
    "filter",
    "mask",
    "clip-path",
    "cursor",
    "marker-start",
    "marker-mid",
    "marker-end",
)

# Patterns for the names of the attributes that this module reads, so that the scanner can pass over other tags.
READ_ALWAYS = "|".join(
    sorted({name for _, name in _URL_ATTRIBUTES} | {*_SRCSETS, *_OLD_LAZY, "srcdoc", "value", r"\w+:href", "on[a-z]+"})
)
READ_IF_CALLING = "|".join(_CSS_ATTRIBUTES)  # only if the value holds a parenthesis

_LOADED_RELATIONS = {"stylesheet", "manifest", "preload", "modulepreload", "apple-touch-startup-image"}
_PAGE_RELATIONS = {
    *("next", "prev", "previous", "first", "last", "up", "start", "top", "home", "index", "contents", "toc", "chapter"),
    *("section", "subsection", "appendix", "glossary", "help", "author", "copyright", "license", "search", "alternate"),
    *("prefetch", "prerender"),
}
_UNFETCHED_RELATIONS = {"preconnect", "dns-prefetch"}
_URL_PROPERTY = re.compile(
    r"(?:og|twitter):(?:url|(?:image|video|audio)(?::(?:url|secure_url|src))?)|msapplication-(?:tileimage|config)"
)
_LAZY = re.compile(r"data-(?:[\w-]*-)?(?:src|original|lazy|lazyload|bg|background|poster|image|img|thumb|echo|url)")
_STATIC_PAGE = re.compile(r"[^?#]*\.html?", re.IGNORECASE)
_GUESSED = Kind.GUESS, Form.OPTIONAL
_LAZY_ELEMENTS = ("img", "source", "video", "audio", "script", "iframe")
_REFRESH = re.compile(
    r"""\s*+[\d.]++(?=[\s;,])\s*+[;,]?\s*+(?:url\s*+=\s*+)?(?:'([^']*+)|"([^"]*+)|([\s\S]*+))""", re.IGNORECASE
)
_CANDIDATE = re.compile(rf"[{SPACE},]*+([^{SPACE}]*+)(?:(?<=,)|" + repeated("[^,(]++", r"\([^)]*+\)?") + ")")


def scan_tag(tag: Tag, element: str) -> Iterator[Spot]:
    """The spots in a start tag. `element` is its name without an XML prefix."""
    loaded: Spot | None = None
    for name in tag.attributes:
        if name.startswith("on") and name.isalpha():
            yield from tag.removal(name, Form.SCRIPTING)
        if (value := tag.value(name)) is None:
            continue
        plain_name = "href" if name == "xlink:href" else name
        if (element, plain_name) in _URL_ATTRIBUTES and _is_script_url(value.text):
            yield from tag.removal(name, Form.SCRIPTING)
        for spot in value.lift(_scan_value(tag, element, plain_name, value.text)):
            if spot[3].kind in (Kind.REQUISITE, Kind.FRAME) and name not in (*_CSS_ATTRIBUTES, "poster"):
                loaded = loaded or spot
            yield spot
    if element == "iframe" and "sandbox" in tag.attributes:
        yield from _open_sandbox(tag)
    if loaded:
        for name in ("integrity", "crossorigin"):
            yield from changed(tag.removal(name), form=Form.IF_LOCAL, text=loaded[3].text, kind=loaded[3].kind)
        if element in ("use", "track"):
            yield NEEDS_SERVER
    elif element in ("video", "audio", "img"):
        # Its sources are other elements, and from disk a request for CORS can only fail.
        yield from tag.removal("crossorigin")


def _open_sandbox(tag: Tag) -> Iterator[Spot]:
    """A frame with no origin may load no file. Giving it one is harmless only if it runs no scripts."""
    permissions = re.findall("allow-[a-z-]+", tag.keyword("sandbox"))
    if "allow-same-origin" in permissions:
        return
    if "allow-scripts" in permissions:
        yield NEEDS_SERVER
    else:
        yield edit(*tag.attributes["sandbox"].span(), f'sandbox="{" ".join([*permissions, "allow-same-origin"])}"')


def removal_of(tag: Tag, element: str) -> Form | None:
    """When an empty element has to go altogether."""
    if element == "meta" and tag.keyword("http-equiv").startswith("content-security-policy"):
        return Form.EDIT
    if element == "link" and (tag.keyword("as") in ("script", "worker") or "modulepreload" in tag.keyword("rel")):
        return Form.SCRIPTING
    return None


def _scan_value(tag: Tag, element: str, name: str, text: str) -> Iterator[Spot]:
    kind = _link_kind(tag) if (element, name) == ("link", "href") else _URL_ATTRIBUTES.get((element, name))
    if kind is not None:
        if _is_script_url(text):
            start = text.index(":") + 1
            code = Unescaped(text[start:], start, PERCENT)
            yield from code.lift(Script(code.text).spots())
        elif (element, name) != ("input", "src") or tag.keyword("type") == "image":
            # A form that a static page answers, by script, is the only kind that can work in a copy.
            static_form = element == "form" and tag.keyword("method") != "post" and _STATIC_PAGE.fullmatch(text)
            form = Form.ONLINE if kind is Kind.MENTION and not static_form else Form.URL
            yield from url_spot(text, kind, form, own_page=element in ("a", "area"))
    elif name in _SRCSETS:
        if element in ("img", "image", "source", "link"):
            yield from _scan_srcset(text, Kind.REQUISITE, Form.URL)
        elif "-" in element:
            yield from _scan_srcset(text, *_GUESSED)
    elif "-" in element and name in ("src", "poster") and names_asset(text):  # a custom element, such as <amp-img>
        yield from url_spot(text, *_GUESSED)
    elif name in _CSS_ATTRIBUTES:
        yield from scan_css(text, in_page=True)
    elif ((element, name) == ("option", "value") or name == "data-href") and names_page(text):
        yield from url_spot(text, Kind.PAGE)  # a jump menu, or a row that a script makes clickable
    elif name.startswith("data-") or name in _OLD_LAZY:
        yield from _scan_data(element, name, text)
    elif name.startswith("on") and name.isalpha():
        yield from Script(text).spots()
    elif (element, name) == ("meta", "content"):
        yield from _scan_meta(tag, text)
    elif (element, name) == ("param", "value") and tag.keyword("name") in ("movie", "src", "url", "filename", "data"):
        yield from url_spot(text, Kind.REQUISITE)


def _is_script_url(text: str) -> bool:
    return without_breaks(text.lstrip(BLANKS))[:11].lower() == "javascript:"


def _link_kind(tag: Tag) -> Kind | None:
    relations = set(tag.keyword("rel").split())
    if relations & _LOADED_RELATIONS or any("icon" in relation for relation in relations):
        return Kind.REQUISITE
    if relations & _UNFETCHED_RELATIONS:
        return None
    if "prefetch" in relations and (tag.keyword("as") not in ("", "document") or names_asset(tag.keyword("href"))):
        return Kind.REQUISITE
    for_programs = re.search("json|oembed|opensearch", tag.keyword("type"))
    return Kind.PAGE if relations & _PAGE_RELATIONS and not for_programs else Kind.MENTION


def _scan_srcset(text: str, kind: Kind, form: Form) -> Iterator[Spot]:
    for found in _CANDIDATE.finditer(text):
        yield from url_spot(found[1].rstrip(","), kind, form, shift=found.start(1), escapes=SRCSET)


def _scan_meta(tag: Tag, text: str) -> Iterator[Spot]:
    if tag.keyword("http-equiv") == "refresh":
        if (found := _REFRESH.match(text)) and (group := found.lastindex):
            yield from url_spot(
                found[group], Kind.PAGE, shift=found.start(group), escapes=REFRESH if group == 1 else ""
            )
    elif _URL_PROPERTY.fullmatch(tag.keyword("property") or tag.keyword("name")):
        yield from url_spot(text, Kind.MENTION, Form.ONLINE)


def _scan_data(element: str, name: str, text: str) -> Iterator[Spot]:
    """A data attribute means whatever a script makes of it, so only what is customary or plain counts."""
    url = text.strip(BLANKS)
    if url.startswith(("{", "[")):
        yield from Script(text).spots()
    elif re.search(r"[{}<>]", url) or not re.search(r"[./?]", url):
        return
    elif name.endswith(("srcset", "bgset")):
        yield from _scan_srcset(text, *((Kind.REQUISITE, Form.URL) if element in _LAZY_ELEMENTS else _GUESSED))
    elif "url(" in url:
        yield from scan_css(text, *_GUESSED)
    elif _LAZY.fullmatch(name) and element in _LAZY_ELEMENTS and not name.endswith("url"):
        yield from url_spot(text, Kind.FRAME if element == "iframe" else Kind.REQUISITE)
    elif names_asset(url):
        if "/" in url or element == "img" or _LAZY.fullmatch(name):
            yield from url_spot(text, *_GUESSED)
    elif _LAZY.fullmatch(name) and not name.endswith("url") and element not in ("a", "button") and URL_LIKE.match(url):
        yield from url_spot(text, *_GUESSED)
