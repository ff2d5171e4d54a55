"""One dispatch, from its job to each site's outcome."""

import asyncio
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from time import monotonic

from aiohttp import BasicAuth, ClientError, ClientSession, ClientTimeout
from yarl import URL

from mirrorbot.batch.ledger import Ledger
from mirrorbot.batch.results import SiteResult, summarize
from mirrorbot.batch.site_list import sites_in_reply, unreachable
from mirrorbot.dispatch.dispatcher import Dispatcher
from mirrorbot.dispatch.node import Node
from mirrorbot.dispatch.plan import Plan
from mirrorbot.errors import JobError, MirrorError
from mirrorbot.job import Job
from mirrorbot.job.batch import MAX_BATCH_BYTES, BatchSite, read_batch_file
from mirrorbot.outcome import Outcome, Status
from mirrorbot.outputs.mail import mail_outcome
from mirrorbot.store.database import STORAGE_ERRORS, explain
from mirrorbot.store.names import STATE_FOLDER
from mirrorbot.wording import counted, printable

LEDGER = f"{STATE_FOLDER}/dispatch.jsonl"
LONGEST_SILENCE = 15.0  # Scrapyd stands still while it lists a new egg's spiders.


async def dispatch(plan: Plan, addresses: Sequence[str], project: str, spider: str, patience: float) -> Outcome:
    job, began = plan.job, monotonic()
    timeout = ClientTimeout(sock_connect=patience, sock_read=max(patience, LONGEST_SILENCE))
    async with ClientSession(timeout=timeout, trust_env=True) as session:
        nodes = {node.name: node for node in (Node(address, project, spider, session) for address in addresses)}
        listed = await _read_list(job, session)
        stopped_by: MirrorError | None = None
        try:
            with closing(Ledger(job.output / LEDGER)) as ledger:
                sites = ledger.open_round(listed, job, spider)
                _say(f"Sending {len(sites):,} of {counted(len(listed), 'site')} to {counted(len(nodes), 'node')}.")
                try:
                    await Dispatcher(plan, list(nodes.values()), ledger, patience, _say).run(sites)
                except asyncio.CancelledError:
                    _say("Interrupted. The nodes' jobs are cancelled, and their copies will resume.")
                except MirrorError as error:
                    stopped_by = error
        except STORAGE_ERRORS as error:
            raise explain(error, job.output) from None
    results = list(ledger.results.values())
    outcome = summarize(results, monotonic() - began, str(job.output))
    if stopped_by:
        outcome.status = Status.BAD_JOB if isinstance(stopped_by, JobError) else Status.FAILED
        outcome.headline = str(stopped_by)
    outcome.lines[:0] = _table(results)
    if job.notify:
        # With no files counted, the mail does not say that they are on this machine.
        told = Outcome(outcome.status, outcome.headline, outcome.output, outcome.lines)
        await asyncio.to_thread(mail_outcome, job, told)
    return outcome


async def _read_list(job: Job, session: ClientSession) -> list[BatchSite]:
    assert job.batch
    if "://" not in job.batch:
        return read_batch_file(Path(job.batch))
    url = URL(job.batch)
    logins = (login for login in job.session.auth if login.host in (url.host, url.host_port_subcomponent))
    auth = next((BasicAuth(login.user, login.password.value, "utf-8") for login in logins), None)
    body = b""
    try:
        async with session.get(url, auth=auth, headers={"User-Agent": job.network.user_agent}) as reply:
            while len(body) <= MAX_BATCH_BYTES and (chunk := await reply.content.read(1 << 20)):
                body += chunk
    except (ClientError, TimeoutError) as error:
        raise unreachable(job.batch, str(error) or "it does not answer") from None
    return sites_in_reply(job.batch, reply.status, body)


def _table(results: Sequence[SiteResult]) -> list[str]:
    width = max(len(result.id) for result in results)
    return [
        f"{result.id:<{width}}  {result.verdict:<11}  {counted(result.files, 'file'):>12}  "
        f"{result.node}  {result.output}".rstrip()
        for result in results
    ]


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr)
