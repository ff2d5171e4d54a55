"""Keeping a tab's cookies, which its scripts read and write, in step with the crawl's, which are the ones sent."""

from collections.abc import Iterable
from http.cookiejar import Cookie
from typing import Any

from mirrorbot.policy.urls import host_of, registered_domain
from mirrorbot.render.messages import Call, Reply


class TabCookies:
    def __init__(self, jar: Iterable[Cookie], page_url: str) -> None:
        self._page_host = host_of(page_url)
        site = registered_domain(self._page_host)
        self._initial = [cookie for cookie in jar if f".{self._host(cookie)}".endswith(f".{site}")]
        self._known = {(cookie.name, cookie.value or "") for cookie in self._initial}

    def initial(self) -> list[dict[str, Any]]:
        """Each is for the DevTools command Network.setCookie."""
        return [
            {
                "name": cookie.name,
                "value": cookie.value or "",
                "url": f"{'https' if cookie.secure else 'http'}://{self._host(cookie)}/",
                "path": cookie.path,
                "secure": cookie.secure,
                "httpOnly": any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "HTTPOnly", "Httponly"))),
            }
            | ({"domain": cookie.domain} if cookie.domain_specified else {})
            for cookie in self._initial
        ]

    def take_new(self, call: Call) -> dict[str, str]:
        """The cookies of a request that the crawl does not have, because a script made them."""
        new = {_pair(text) for text in call.headers.get("cookie", "").split(";") if "=" in text} - self._known
        self._known |= new
        return dict(new)

    def note(self, reply: Reply) -> None:
        """Call with each reply whose cookies the crawl has taken itself."""
        self._known.update(
            _pair(line.decode("latin-1").partition(";")[0]) for line in reply.headers.getlist("Set-Cookie")
        )

    def _host(self, cookie: Cookie) -> str:
        # Python's jar adds ".local" to a host that has no dot, such as localhost.
        return self._page_host if cookie.domain == f"{self._page_host}.local" else cookie.domain.removeprefix(".")


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    return name.strip(), value.strip()
