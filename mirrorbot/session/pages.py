"""What a page says about the session: its forms, its log-out link, and whether it only asks for a login."""

import re
from functools import cached_property
from urllib.parse import unquote

import turbohtml

from mirrorbot.links import Syntax, decode, join
from mirrorbot.links.charsets import Source
from mirrorbot.policy.actions import LOGS_OUT, action_of
from mirrorbot.policy.urls import path_and_query
from mirrorbot.session.forms import HtmlForm, forms_in

_LOG_IN = (
    r"log[ _-]?(?:in|on)|sign[ _-]?(?:in|on)|anmeld(?:en|ung)|einloggen|connexion|se connecter|iniciar[ -]sesi[oó]n|"
    r"entrar|accedi|inloggen|logga in|zaloguj|вход|войти|ログイン|登录|登入|로그인"
)
_LOGIN_WORDS = re.compile(rf"(?i)(?<![a-z])(?:{_LOG_IN}|session (?:has )?(?:expired|timed out))(?![a-z])")
_LOGIN_NAME = rf"(?:(?:wp|user|account|member|service|do)[_-]?)?(?:{_LOG_IN}|sso|auth|authorize|authenticate)"
_LOGIN_PATH = re.compile(rf"(?i)[/:](?:{_LOGIN_NAME}(?:[_-]?(?:form|page))?|sessions?/new)(?:\.\w+)?/?(?:;.*)?$")
_LOGIN_QUERY = re.compile(rf"(?i)(?:^|&)(?:page|action|do|mode|view|title|route|r)=(?:\w+[:/])?{_LOGIN_NAME}(?:&|$)")
_REFUSAL = re.compile(
    r"(?i)\b(?:invalid|incorrect|wrong|bad|unknown) (?:\w+ ){0,3}?(?:user|password|login|credentials)|"
    r"\b(?:log ?in|sign[ -]?in|authentication) (?:has )?failed|\baccess denied|\bpassword (?:is )?(?:incorrect|wrong)"
)
_PASSWORD_FIELD = re.compile(rb"""type\s*=\s*["']?password""")
_PROSE = "//body//text()[not(ancestor::form or ancestor::a or ancestor::script or ancestor::style)]"
# Characters of prose, which is the text outside forms and links.
A_NOTICE = 200
AN_ARTICLE = 1500


def is_login_url(url: str) -> bool:
    path, query = map(unquote, path_and_query(url))
    return bool(_LOGIN_PATH.search(path) or _LOGIN_QUERY.search(query))


class Page:
    """Most pages are settled by a look at their bytes, and are never parsed."""

    def __init__(self, url: str, body: bytes, content_type: str) -> None:
        self.url = url
        self._body = body
        self._content_type = content_type

    @cached_property
    def forms(self) -> list[HtmlForm]:
        if b"<form" not in self._folded:
            return []
        charset = Source(self._body, self.url, Syntax.HTML, self._content_type).query_charset
        return forms_in(self._markup, self._document, self.url, self._base, charset)

    @cached_property
    def has_login_form(self) -> bool:
        """A form with more password fields than one registers a user or changes a password."""
        return bool(_PASSWORD_FIELD.search(self._folded)) and any(form.passwords == 1 for form in self.forms)

    @cached_property
    def log_out(self) -> str | None:
        """The words of the link or button that logs out, if there is one."""
        ways = self._document.select("a[href], form[action]")
        targets = ((join(self._base, way.attr("href") or way.attr("action") or ""), way.text.strip()) for way in ways)
        return next((text for url, text in targets if url and action_of(url, text) is LOGS_OUT), None)

    @property
    def calls_for_login(self) -> bool:
        """Whether its title, its main heading or all that it says is about logging in."""
        headings = " ".join(heading.text for heading in self._document.select("title, h1"))
        is_notice = len(self._prose) <= A_NOTICE and _LOGIN_WORDS.search(self._prose)
        return not self.is_article and bool(is_notice or _LOGIN_WORDS.search(headings))

    @property
    def is_bare(self) -> bool:
        """Whether there is next to nothing but forms."""
        return not self._prose and len(self._document.select("a[href]")) <= 2

    @property
    def is_article(self) -> bool:
        return len(self._prose) >= AN_ARTICLE

    @property
    def refuses_login(self) -> bool:
        return len(self._prose) <= A_NOTICE and bool(_REFUSAL.search(self._prose))

    @property
    def refresh_target(self) -> str | None:
        meta = self._document.select_one('meta[http-equiv="refresh" i]')
        found = re.search(r"""(?i)url\s*=\s*["']?([^"']+)""", (meta and meta.attr("content")) or "")
        return join(self._base, found[1]) if found else None

    @property
    def links(self) -> list[str]:
        ways = self._document.select("a[href], frame[src], iframe[src]")
        return list(filter(None, (join(self._base, way.attr("href") or way.attr("src") or "") for way in ways)))

    def says(self, text: str) -> bool:
        """Whether `text` is in the source, or in what the page shows."""
        return text in self._markup or " ".join(text.split()) in " ".join(self._document.text.split())

    @cached_property
    def _folded(self) -> bytes:
        is_utf16 = b"\0" in self._body[:4]
        return (self._markup.encode(errors="replace") if is_utf16 else self._body).lower()

    @cached_property
    def _markup(self) -> str:
        return decode(self._body, self._content_type, self.url)

    @cached_property
    def _document(self) -> turbohtml.Document:
        return turbohtml.parse(self._markup)

    @cached_property
    def _base(self) -> str:
        base = self._document.select_one("base[href]")
        return join(self.url, (base and base.attr("href")) or "") or self.url

    @cached_property
    def _prose(self) -> str:
        return " ".join(" ".join(map(str, self._document.xpath_iter(_PROSE))).split())
