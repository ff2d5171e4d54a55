"""What a batch remembers between runs: how far its round has come.

A round gives every site one whole turn. A rerun continues an unfinished round and leaves its finished sites alone.
After a finished round it begins the next, so that one dead site cannot keep the others from being updated.
"""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from mirrorbot.batch.results import SiteResult
from mirrorbot.job import Job, Network, Session
from mirrorbot.job.batch import BatchSite
from mirrorbot.outcome import Status
from mirrorbot.store import database


class _Heading(Struct):
    policy: str


class Ledger:
    """A heading and then a line for each change, so that a kill loses at most the line being written."""

    def __init__(self, path: Path) -> None:
        """Holds a lock until `close`. Raises one of STORAGE_ERRORS."""
        path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = database.lock(path.with_suffix(".lock"))
        self._path = path
        self._policy = ""
        self.results: dict[str, SiteResult] = {}
        with suppress(FileNotFoundError, DecodeError), path.open("rb") as file:
            self._policy = json.decode(file.readline(), type=_Heading).policy
            for line in file:
                result = json.decode(line, type=SiteResult)
                self.results[result.id] = result

    def open_round(self, sites: Sequence[BatchSite], job: Job, spider_name: str) -> list[BatchSite]:
        """Returns the sites that are yet to have their turn."""
        policy = _policy_of(job, spider_name)
        is_unfinished = any(result.status is None for result in self.results.values())
        resumes = is_unfinished and policy == self._policy and job.update.state != "fresh"
        earlier, self.results = self.results, {}
        for site in sites:
            result = earlier.get(site.id)
            if result is None or result.url != site.url:
                result = SiteResult(site.id, site.url)
            elif not (resumes and result.status == Status.DONE and self._is_there(result)):
                result = replace(result, status=None, headline="Waits for its turn.", job=result.job if resumes else "")
            self.results[site.id] = result
        staged = self._path.with_suffix(".new")
        staged.write_bytes(json.Encoder().encode_lines([_Heading(policy), *self.results.values()]))
        staged.replace(self._path)
        return [site for site in sites if self.results[site.id].status is None]

    def note(self, result: SiteResult) -> None:
        self.results[result.id] = result
        with self._path.open("ab") as file:
            file.write(json.encode(result) + b"\n")

    def close(self) -> None:
        self._lock.close()

    def _is_there(self, result: SiteResult) -> bool:
        return bool(result.node) or (self._path.parent.parent / result.id).is_dir()


def _policy_of(job: Job, spider_name: str) -> str:
    """A digest of what decides a site's copy. How fast it is fetched, and who is told, are no part of that."""
    network = Network(robots=job.network.robots)
    session = Session(forms=job.session.forms, auth=job.session.auth, avoid_actions=job.session.avoid_actions)
    terms = replace(job, batch=None, output=Path(), network=network, session=session, notify=None, nice=0, settings={})
    return sha256(repr((terms, spider_name)).encode()).hexdigest()[:16]
