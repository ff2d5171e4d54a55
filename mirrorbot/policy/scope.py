"""The verdict on a URL before it is requested."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from mirrorbot.job.patterns import TextPatterns, UrlPatterns
from mirrorbot.links.kinds import Kind
from mirrorbot.policy.areas import StartAreas
from mirrorbot.policy.bounds import MAX_URL_LENGTH
from mirrorbot.policy.calendars import calendar_steps
from mirrorbot.policy.downloads import names_a_download
from mirrorbot.policy.echoes import Echoes
from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.rules import Facts, RuleList
from mirrorbot.policy.traps import trap_in
from mirrorbot.policy.urls import authority_of, plain_spelling, registered_domain, without_port
from mirrorbot.policy.variations import Variations

if TYPE_CHECKING:
    from mirrorbot.job import Job

TOO_LONG = Refusal("", f"the URL is longer than {MAX_URL_LENGTH:,} characters")
OUTSIDE_FOLDER = Refusal("scope.within", "outside the start folder")
OTHER_HOST = Refusal("scope.within", "on another host")
OTHER_DOMAIN = Refusal("scope.within", "on another domain")
NOT_LISTED = Refusal("scope.within", "not in extra_prefixes or extra_hosts")
FOREIGN_REQUISITE = Refusal("scope.requisites", "a requisite outside the scope")


class Scope:
    def __init__(self, job: Job) -> None:
        self._options = job.scope
        self._limits = job.limits
        self._follow = RuleList("follow", job.rules.follow, job.rules.unknown_size)
        self._extra_hosts = TextPatterns(job.scope.extra_hosts)
        self._extra_prefixes = tuple(map(self._place_of, job.scope.extra_prefixes))
        self._attachments = UrlPatterns(job.scope.attachments)
        self._revisit = UrlPatterns(job.scope.revisit)
        self._echoes = Echoes()
        self._variations = Variations()
        self._this_year = time.gmtime().tm_year
        self._starts = StartAreas(job.start)
        self._index_starts()

    def start_redirected(self, start_url: str, destination: str) -> None:
        """Call for each hop in order, with the start URL or the hop before."""
        self._starts.redirected(start_url, destination)
        self._index_starts()

    def contains(self, url: str) -> bool:
        return self._outside(url) is None or url in self._starts.chains

    def refusal(self, url: str, kind: Kind, depth: int, redirected_from: Sequence[str] = ()) -> Refusal | None:
        """Why this URL is not to be requested. `depth` includes the cost of the link to it."""
        if len(url) > MAX_URL_LENGTH:
            return TOO_LONG
        if url in self._starts.chains:
            return None
        # Depth comes last: it is the one verdict that a shorter way to the URL can still change.
        return (
            self.refusal_by_place(url, kind, redirected_from)
            or self._by_traps(url, kind)
            or self._by_rules(url, kind)
            or self._by_depths(url, kind, depth)
        )

    def refusal_by_place(self, url: str, kind: Kind, redirected_from: Sequence[str] = ()) -> Refusal | None:
        # A download that the site hands on to a file store is the site's own, as a picture from there is.
        is_handed_on = bool(redirected_from) and any(map(names_a_download, (url, *redirected_from)))
        if (kind != Kind.PAGE or is_handed_on) and self._options.requisites == "anywhere":
            return None
        outside = self._outside(url)
        if outside is None or url in self._starts.chains or (self._attachments and self._attachments.matches(url)):
            return None
        return outside if kind == Kind.PAGE else FOREIGN_REQUISITE

    def endless_links(self, url: str, links: Collection[str], body: bytes) -> dict[str, Refusal]:
        """Those of a page's links to other pages that lead into a trap from here. From elsewhere they may be sound."""
        if not self._options.avoid_traps:
            return {}
        by_content = self._variations.among(url, links, body)
        return by_content | self._echoes.among(url, links) | calendar_steps(url, links, self._this_year)

    def cost(self, kind: Kind) -> int:
        """The clicks that a link of this kind costs."""
        return int(kind == Kind.PAGE or self._options.requisites == "as_links")

    def follows_links_of(self, url: str) -> bool:
        """False for the frames and attachments that come from outside the scope. Their requisites still load."""
        return self.contains(url)

    def revisits(self, url: str) -> bool:
        return bool(self._revisit) and self._revisit.matches(url)

    def _by_traps(self, url: str, kind: Kind) -> Refusal | None:
        # A picture leads nowhere, and picture stores have paths such as /a/a/a/a/.
        leads_on = kind == Kind.PAGE or kind == Kind.FRAME or url.endswith((".css", ".js"))
        return trap_in(url) if leads_on and self._options.avoid_traps else None

    def _by_rules(self, url: str, kind: Kind) -> Refusal | None:
        verdict = self._follow.judge(Facts(url, kind)) if self._follow else None
        return verdict if isinstance(verdict, Refusal) else None

    def _by_depths(self, url: str, kind: Kind, depth: int) -> Refusal | None:
        most_clicks, most_folders = self._limits.depth, self._limits.folder_depth
        if most_folders is not None and self.cost(kind) and url.partition("?")[0].count("/") - 3 > most_folders:
            return Refusal("limits.folder_depth", f"deeper than folder depth {most_folders}")
        if most_clicks is not None and self.cost(kind) and depth > most_clicks:
            return Refusal("limits.depth", f"beyond depth {most_clicks}")
        return None

    def _outside(self, url: str) -> Refusal | None:
        place = self._place_of(url)
        outside = self._outside_starts(place)
        if outside and (place.startswith(self._extra_prefixes) or self._is_extra_host(authority_of(url))):
            return None
        return outside

    def _outside_starts(self, place: str) -> Refusal | None:
        within = self._options.within
        if within == "anywhere":
            return None
        if within == "listed":
            return NOT_LISTED
        site = place.partition("/")[0]
        if within == "domain":
            return None if site in self._folders or _domain_of(site) in self._domains else OTHER_DOMAIN
        if site not in self._folders:
            return OTHER_HOST
        # With the added slash, /photo is in /photo/: servers redirect one to the other.
        if within == "host" or (place.partition("?")[0] + "/").startswith(self._folders[site]):
            return None
        return OUTSIDE_FOLDER

    def _is_extra_host(self, authority: str) -> bool:
        if not self._extra_hosts:
            return False
        names = {authority, without_port(authority)}
        if self._options.merge_www:
            names |= {name[4:] if name.startswith("www.") else "www." + name for name in names}
        return any(map(self._extra_hosts.matches, names))

    def _place_of(self, url: str) -> str:
        """The URL without what does not matter to the scope: its scheme, its spelling and perhaps "www."."""
        return self._site_of(plain_spelling(url.partition("://")[2]))

    def _site_of(self, authority: str) -> str:
        return authority.removeprefix("www.") if self._options.merge_www else authority

    def _index_starts(self) -> None:
        areas = [area for area in self._starts.all() if area.folder]
        folders: dict[str, set[str]] = {}
        for area in areas:
            site = self._site_of(area.authority)
            folders.setdefault(site, set()).add(site + area.folder)
        self._folders = {site: tuple(places) for site, places in folders.items()}
        self._domains = set(map(_domain_of, folders)) if self._options.within == "domain" else set()


def _domain_of(site: str) -> str:
    return registered_domain(without_port(site))
