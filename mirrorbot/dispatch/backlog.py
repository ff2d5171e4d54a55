"""Which sites a node gets next. Pure bookkeeping."""

from collections import defaultdict, deque
from collections.abc import Iterable
from math import ceil

from mirrorbot.job.batch import BatchSite
from mirrorbot.policy.urls import authority_of


class Backlog:
    def __init__(self, most_in_a_job: int, *, keeps_hosts_together: bool) -> None:
        self._most_in_a_job = most_in_a_job
        self._keeps_hosts_together = keeps_hosts_together
        # By the node that holds their earlier copies, or "" for none.
        self._groups: defaultdict[str, deque[list[BatchSite]]] = defaultdict(deque)

    def __len__(self) -> int:
        return sum(map(len, self._groups.values()))

    def add(self, sites: Iterable[tuple[BatchSite, str]]) -> None:
        """Each site comes with the node that it is to stay on, if any."""
        groups: dict[str, list[BatchSite]] = {}
        for site, node in sites:
            key = authority_of(site.url) if self._keeps_hosts_together else site.id
            if key not in groups:
                self._groups[node].append(groups.setdefault(key, []))
            groups[key].append(site)

    def release(self, node: str) -> None:
        """Let any node have the sites that waited for this one."""
        self._groups[""] += self._groups.pop(node, ())

    def take(self, node: str, jobs_at_once: int) -> list[BatchSite]:
        """Jobs grow smaller as the backlog does, so that the nodes end together."""
        size = min(ceil(len(self) / jobs_at_once), self._most_in_a_job)
        sites: list[BatchSite] = []
        for groups in (self._groups[node], self._groups[""]):
            while groups and len(sites) < size:
                sites += groups.popleft()
        return sites
