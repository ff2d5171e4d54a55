"""Find the references in a script: module imports, and literals that clearly name a file."""

import re
from collections.abc import Iterator

from mirrorbot.links.assets import (
    CODE,
    DATA_FILE,
    embedded_assets,
    embedded_pages,
    may_hold_guess,
    names_asset,
    names_page,
)
from mirrorbot.links.escaping import STRING, Unescaped
from mirrorbot.links.kinds import Kind
from mirrorbot.links.lexer import Lexer, Literal
from mirrorbot.links.spots import NEEDS_SERVER, Form, Spot, changed, url_spot
from mirrorbot.links.urls import URL_LIKE

# These look at the end of the code before a literal.
_IMPORT = re.compile(r"(?<![\w$.])(?:(?P<static>from|import)|import\s*\()$")
_NEW_URL = re.compile(r"\bnew\s+URL\s*\($")
_IMPORT_SCRIPTS = re.compile(r"""\bimportScripts\s*\((?:\s*["'][^"']*["']\s*,)*$""")
_FETCH = re.compile(r"\b(?:fetch|getJSON)\s*\($")
_NAVIGATION = re.compile(r"(?:\blocation(?:\.href)?\s*=|(?:\blocation\.(?:assign|replace)|\bwindow\.open)\s*\()$")
_LOADING = re.compile(r"""(?i)(?:src|href|url|script|style|sheet|css|js|load|worker)\w*["']?\s*[=:(,]\s*\[?$""")
_MENU_ENTRY = re.compile(r"""[{,]\s*["']?(?:url|href|link)["']?\s*:$""")
_AFTER_FOLDER = re.compile(r"(?i)(?:path|root|base|dir|folder|url)\s*\+$")
_STARTS_VALUE = re.compile(r"(?:[(,\[:?]|(?<![=!<>+])=|=>|\|\||&&|(?<![\w$.])return)$")
_INSPECTING = re.compile(
    r"(?:\.(?:(?:last)?[iI]ndexOf|includes|(?:starts|ends)With|replace(?:All)?|split|match|search|test|has|concat|join)"
    r"|require\w*|\bdefine|\bRegExp)\s*\(\s*\[?$|(?<!return)[\w$)\]]\[$"
)
_NAME = re.compile(r"""\w[\w./-]*+(?=["']|\Z)""")
# These look at the code after it.
_GAP = r"(?>\s|/\*[^*]{0,200}\*/|//[^\n]{0,200}\n)*+"
_ENDS_VALUE = re.compile(
    rf"{_GAP}(?:[,;)\]}}]|\Z|(?P<colon>:)|(?P<plus>\+))|[ \t]*+(?://[^\n]{{0,200}})?\r?\n\s*+(?!in\b)[\w$]"
)
_ENDS_ARGUMENT = re.compile(rf"{_GAP}[,)]")
_OPTIONS = re.compile(r"\s*+,\s*+\{")  # which may name another method than GET
_OWN_URL = re.compile(r"\s*,\s*import\.meta\.url\s*[,)]")

# Each starts with plain text, which the regex engine finds many times faster than one of several choices.
_REQUESTS = [
    re.compile(r"fetch(?:(?<![\w$.]fetch)|(?<=window\.fetch))\s*+\(\s*+[^)]"),
    re.compile(r"""\.open\(\s*+["'](?i:get|post)["']"""),
    re.compile(r"\$\.(?:ajax|get|getJSON)\("),
    re.compile(r"new\s++(?:Shared)?Worker\s*+\("),
]


class Script:
    """`page_url` is given for a script in a file of its own, whose literals resolve against the page that runs it.

    It is "" if that page is not known. With `has_base` it comes from <base>, which a site's pages tend to share.
    """

    def __init__(self, text: str, page_url: str | None = None, *, has_base: bool = False) -> None:
        self._text = text
        self._page_url = page_url
        self._has_base = has_base
        # A step that asks "are you sure?" first is not one for a crawler to take.
        self._navigates = page_url is None and "confirm(" not in text
        self._is_module = False
        self.depends_on_charset = False  # known once `spots` is exhausted

    def spots(self) -> Iterator[Spot]:
        lexer = Lexer(self._text)
        for literal in lexer.literals():
            raw = self._text[literal.start : literal.end]
            if literal.before.endswith(("(", "=", "from", "import")) or may_hold_guess(raw):
                value = Unescaped(raw, literal.start, STRING)
                yield from value.lift(self._read(value.text, literal))
        code = lexer.code()
        self.depends_on_charset = not (self._is_module or code.isascii())
        if any(request.search(code) for request in _REQUESTS):
            yield NEEDS_SERVER

    def _read(self, value: str, literal: Literal) -> Iterator[Spot]:
        before, after = literal.before[-32:], literal.end + 1
        if found := _IMPORT.search(before):
            if found["static"] or _ENDS_ARGUMENT.match(self._text, after):
                self._is_module |= bool(found["static"])
                yield NEEDS_SERVER
                yield from url_spot(value, Kind.REQUISITE, Form.MODULE if URL_LIKE.match(value) else Form.BARE)
        elif _NEW_URL.search(before) and self._text[after : after + 20].lstrip().startswith(","):
            if _OWN_URL.match(self._text, after):
                if not value.endswith(("/", ".")):
                    yield from url_spot(value, Kind.REQUISITE)
            elif names_asset(value) or DATA_FILE.fullmatch(value):  # Its base is most often the site's root.
                yield from self._guess(value, literal, rewrite=False)
        elif "importScripts" in literal.before and _IMPORT_SCRIPTS.search(literal.before):
            if _ENDS_ARGUMENT.match(self._text, after):
                yield from url_spot(value, Kind.REQUISITE)
        elif _FETCH.search(before) and DATA_FILE.fullmatch(value):
            if _ENDS_ARGUMENT.match(self._text, after) and not _OPTIONS.match(self._text, after):
                yield from self._guess(value, literal, rewrite=True)
        elif self._navigates and _NAVIGATION.search(before):
            if (ending := _ENDS_VALUE.match(self._text, after)) and not ending["plus"]:
                yield from url_spot(value, Kind.PAGE)
        elif may_hold_guess(value):
            yield from self._read_value(value, literal)
            yield from _beside_script(value, before)

    def _read_value(self, value: str, literal: Literal) -> Iterator[Spot]:
        """A literal counts if it is a value of its own: not a key, a comparison's side or the end of a longer URL."""
        before = literal.before[-32:]
        ending = _ENDS_VALUE.match(self._text, literal.end + 1)
        if not ending or (ending["colon"] and not before.endswith("?")):
            return
        starts_value = _STARTS_VALUE.search(before[-8:]) and not _INSPECTING.search(before)
        if _MENU_ENTRY.search(before) and names_page(value):
            # Routers compare such values with the address, so they stay as they are.
            if self._page_url and not ending["plus"]:
                yield from self._guess(value, literal, Kind.PAGE, rewrite=False)
        elif not names_asset(value):
            if starts_value or before.endswith(("+", "+=")):
                for url in embedded_assets(value):
                    yield from url.lift(self._guess(url.text, literal, rewrite=True))
                for url in embedded_pages(value):
                    yield from url.lift(self._link(url.text, literal))
        # A name such as "Node.js" is a file only where it is being loaded.
        elif starts_value and ("/" in value or not re.search(rf"\.(?:{CODE})\b", value) or _LOADING.search(before)):
            yield from self._guess(value, literal, rewrite=not ending["plus"])

    def _link(self, url: str, literal: Literal) -> Iterator[Spot]:
        if self._page_url:
            yield from self._guess(url, literal, Kind.PAGE, rewrite=True)
        elif self._navigates:
            yield from url_spot(url, Kind.PAGE)

    def _guess(self, url: str, literal: Literal, kind: Kind = Kind.GUESS, *, rewrite: bool) -> Iterator[Spot]:
        spots = url_spot(url, kind, Form.OPTIONAL if rewrite else Form.FIXED)
        if self._page_url is None:
            return spots
        # A relative literal means another file on every page, and the mirror keeps those files where they were.
        if rewrite and (self._has_base or "?" in url or re.match(r"(?i)/|https?:", url)):
            return changed(spots, bases=(self._page_url,), form=Form.SHARED, escapes=self._text[literal.end])
        return changed(spots, bases=(self._page_url,), form=Form.FIXED)


def _beside_script(value: str, before: str) -> Iterator[Spot]:
    """A name that is added to a folder. Scripts that come with pictures are told the way to their own."""
    if _AFTER_FOLDER.search(before) and (name := _NAME.match(value)) and names_asset(name[0]):
        yield from url_spot(name[0], Kind.GUESS, Form.FIXED)
