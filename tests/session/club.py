"""A members' site whose sessions can be made to expire."""

import secrets
import threading
from http.cookies import SimpleCookie
from urllib.parse import quote

from tests.support import Reply, Site, links, page, redirect

PASSWORD = "c0rrect horse&é"
LOG_OUT = '<a href="/logout">Sign out</a>'


class Club(Site):
    """Every page but those in `public` is for members. As in PHP, each stranger is given a session too.

    `turns_away` is what a stranger gets: redirect, form, a status, or less. `lifetime` counts a session's pages.
    """

    def __init__(self, pages=6, *, turns_away="redirect", lifetime=None, login="/login", **options):
        super().__init__(**options)
        self.turns_away, self.lifetime, self.login = turns_away, lifetime, login
        self.members = [f"/p{number}.html" for number in range(pages)]
        self.public, self.forbidden = set(), set()
        self.extra = LOG_OUT  # on each page that a member sees
        self.tokens, self.left = {}, {}  # by session
        self.logins = 0
        self._books = threading.Lock()
        self.fallback = self._answer
        self["/robots.txt"] = Reply(status=404)

    def job(self, form=None, **keys):
        entry = {"action": "/session", "fields": {"user": "ann", "pass": PASSWORD}, "page": self.url(self.login)}
        entry = {key: value for key, value in (entry | (form or {})).items() if value is not None}
        return {"start": self.url("/"), "session": {"forms": [entry]}} | keys

    def admit(self, session):
        self.left[session] = self.lifetime or float("inf")

    def form(self, session):
        token = self.tokens[session] = secrets.token_hex(12)
        return (
            f'<form method=post action="/session"><input type=hidden name=csrf value="{token}">'
            "<input name=user><input type=password name=pass><button>Go</button></form>"
        )

    def _answer(self, hit):
        cookie = SimpleCookie(hit.headers["Cookie"] or "").get("id")
        session = cookie.value if cookie else None
        with self._books:
            is_known = session in self.tokens or session in self.left
            session = session if is_known else secrets.token_hex(12)
            reply = self._route(hit, session)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        if not is_known:
            reply.headers.setdefault("Set-Cookie", f"id={session}; Path=/; HttpOnly")
        return reply

    def _route(self, hit, session):
        if hit.path == "/session":
            return self._log_in(hit, session)
        if hit.path == self.login:
            return page(self.form(session), title="Welcome")
        if hit.path == "/logout":
            self.left.pop(session, None)
            return redirect("/")
        if self.left.get(session, 0) > 0 and hit.path not in self.forbidden:
            self.left[session] -= 1
            onward = links(*self.members, *self.forbidden) if hit.path == "/" else ""
            return page(f"<p>Members' {hit.path}</p>{onward}{self.extra}")
        if not self.left.get(session):
            self.left.pop(session, None)
        if hit.path in self.public or self.turns_away == "less":
            return page(f"<p>Strangers' {hit.path}</p>{links(self.login)}")
        if self.turns_away == "redirect":
            return redirect(f"{self.login}?next={quote(hit.path)}")
        return page(self.form(session)) if self.turns_away == "form" else Reply("No", status=self.turns_away)

    def _log_in(self, hit, session):
        self.logins += 1
        if hit.form != {"csrf": self.tokens.get(session), "user": "ann", "pass": PASSWORD}:
            return page("<p>Das war nichts.</p>" + self.form(session))
        self.admit(session := secrets.token_hex(12))
        return redirect("/", headers={"Set-Cookie": f"id={session}; Path=/; HttpOnly"})

    def assert_copied(self, run):
        assert run.status == 0, run.text
        for path in ["/", *self.members]:
            assert f"Members' {path}" in run.file(self.url(path)).read_text()
        assert not self.hits_for("/logout")
