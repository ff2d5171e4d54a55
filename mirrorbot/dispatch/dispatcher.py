"""Keeping each node supplied with sites until every site has an outcome."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic
from uuid import uuid4

from msgspec import convert
from msgspec.structs import replace

from mirrorbot.batch.ledger import Ledger
from mirrorbot.batch.results import SiteResult
from mirrorbot.dispatch.backlog import Backlog
from mirrorbot.dispatch.node import Node, NodeError
from mirrorbot.dispatch.plan import Plan
from mirrorbot.errors import JobError, MirrorError
from mirrorbot.items import OutcomeItem
from mirrorbot.job.batch import BatchSite
from mirrorbot.outcome import Status
from mirrorbot.wording import counted

JOBS_FOR_A_NODE = 4  # Outcomes are read from the logs, of which Scrapyd keeps five by default.
POLL_EVERY = 0.5
MOST_TRIES = 3
_IS_LOCKED = "Another run is using"  # On a shared disk, a dead node's job may outlive it.


class Dispatcher:
    def __init__(
        self, plan: Plan, nodes: Sequence[Node], ledger: Ledger, patience: float, say: Callable[[str], None]
    ) -> None:
        """A node is given up after `patience` seconds without an answer."""
        self._plan = plan
        self._nodes = nodes
        self._ledger = ledger
        self._patience = patience
        self._say = say
        network = plan.job.network
        is_paced = bool(network.delay or network.connections)
        self._backlog = Backlog(network.parallel_sites, keeps_hosts_together=is_paced)
        self._jobs: defaultdict[str, dict[str, list[BatchSite]]] = defaultdict(dict)  # by node, then by id
        self._abandoned: defaultdict[str, list[str]] = defaultdict(list)
        self._dead: set[str] = set()
        self._tries: Counter[str] = Counter()
        self._left = 0

    async def run(self, sites: Sequence[BatchSite]) -> None:
        """Ends early, with sites unfinished, if it is cancelled or raises."""
        self._left = len(sites)
        self._adopt(sites)
        tenders = [asyncio.create_task(self._tend(node)) for node in self._nodes]
        try:
            for ended in (await asyncio.wait(tenders, return_when=asyncio.FIRST_COMPLETED))[0]:
                ended.result()
        finally:
            for tender in tenders:
                tender.cancel()
            await asyncio.wait(tenders)
            await asyncio.gather(*map(self._cancel_jobs, self._nodes))

    def _adopt(self, sites: Sequence[BatchSite]) -> None:
        """Take up the jobs that a killed dispatch left, and send each other site to where its copy is."""
        names, waiting = {node.name for node in self._nodes}, []
        for site in sites:
            earlier = self._ledger.results[site.id]
            if earlier.job and earlier.node in names:
                self._jobs[earlier.node].setdefault(earlier.job, []).append(site)
            else:
                waiting.append((site, earlier.node if earlier.node in names else ""))
        self._backlog.add(waiting)

    async def _tend(self, node: Node) -> None:
        answered_at: float | None = None
        while self._left:
            try:
                if answered_at is None or node.name in self._dead:
                    await self._take_on(node)
                await self._collect(node)
                await self._supply(node)
                answered_at = monotonic()
            except NodeError as error:
                if answered_at is None or monotonic() - answered_at > self._patience:
                    self._give_up(node, error)
            await asyncio.sleep(POLL_EVERY if self._left else 0)

    async def _take_on(self, node: Node) -> None:
        await node.check()
        while abandoned := self._abandoned[node.name]:
            await node.cancel(abandoned[-1])
            abandoned.pop()
        if node.name in self._dead:
            self._dead.remove(node.name)
            self._say(f"{node.name} is back.")

    def _give_up(self, node: Node, error: NodeError) -> None:
        self._backlog.release(node.name)
        jobs = self._jobs.pop(node.name, {})
        self._abandoned[node.name] += jobs
        self._backlog.add((site, "") for sites in jobs.values() for site in sites)
        if node.name not in self._dead:
            self._dead.add(node.name)
            self._say(f"Going on without {node.name}: {error}.")
        if len(self._dead) == len(self._nodes):
            raise MirrorError("No node is left to do the work. Dispatch again, to continue, once one is up.")

    async def _supply(self, node: Node) -> None:
        jobs = self._jobs[node.name]
        at_once = JOBS_FOR_A_NODE * (len(self._nodes) - len(self._dead))
        while len(jobs) < JOBS_FOR_A_NODE and (sites := self._backlog.take(node.name, at_once)):
            # Noted first: a job whose reply is lost may run all the same.
            jobs[job_id := uuid4().hex] = sites
            for site in sites:
                self._ledger.note(replace(self._ledger.results[site.id], node=node.name, job=job_id))
            await node.schedule(job_id, self._plan.arguments_for(sites, at_once))

    async def _collect(self, node: Node) -> None:
        jobs = self._jobs[node.name]
        for job_id in list(jobs):
            if not await node.is_at_work_on(job_id):
                outcome = await node.outcome_of(job_id)
                self._settle(node, job_id, jobs.pop(job_id), outcome)

    def _settle(self, node: Node, job_id: str, sites: list[BatchSite], outcome: OutcomeItem | None) -> None:
        if outcome and outcome.status == Status.BAD_JOB:
            for site in sites:
                self._ledger.note(replace(self._ledger.results[site.id], job=""))
            raise JobError(f"{node.name} refuses the job: {outcome.headline}")
        reported = {result.id: result for result in convert(outcome.sites if outcome else [], list[SiteResult])}
        again = []
        for site in sites:
            result = replace(reported.get(site.id, self._ledger.results[site.id]), url=site.url, node=node.name, job="")
            if result.headline.startswith(_IS_LOCKED):
                result = replace(result, status=None)
            elif result.status is None:
                self._tries[site.id] += 1
                if self._tries[site.id] >= MOST_TRIES:
                    log = f"{node.name}/{node.log_path(job_id)}"
                    result = replace(result, status=Status.FAILED, headline=f"Its job keeps ending early: see {log}")
            self._ledger.note(result)
            if result.status is None:
                again.append((site, node.name))
            else:
                self._left -= 1
                total = len(self._ledger.results)
                done = f"[{total - self._left:,}/{total:,}]"
                self._say(f"{done} {site.id}: {result.verdict}, {counted(result.files, 'file')}, on {node.name}")
        self._backlog.add(again)

    async def _cancel_jobs(self, node: Node) -> None:
        """They stay in the ledger, so that a rerun learns which of their sites were finished."""
        with suppress(NodeError):
            for job_id in self._jobs[node.name]:
                await node.cancel(job_id)
