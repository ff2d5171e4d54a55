"""The calls of Scrapyd's API that a dispatch makes."""

from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from aiohttp import ClientError, ClientSession
from msgspec import DecodeError, json
from yarl import URL

from mirrorbot.batch.results import outcome_in
from mirrorbot.errors import JobError
from mirrorbot.items import OutcomeItem


class NodeError(Exception):
    """The node does not answer, or refuses."""


class Node:
    def __init__(self, address: str, project: str, spider: str, session: ClientSession) -> None:
        url = URL()
        with suppress(ValueError):
            url = URL(address if "://" in address else f"http://{address}")
        if url.scheme not in ("http", "https") or not url.host:
            raise JobError("--node takes the URL of a Scrapyd server, such as http://crawler1:6800")
        self.name = str(url.with_user(None)).removesuffix("/")
        self._url = url
        self._project = project
        self._spider = spider
        self._session = session

    async def check(self) -> None:
        if self._spider not in await self._ask("GET", "listspiders.json", "spiders", {}):
            raise NodeError(f"its project {self._project} has no spider {self._spider}")

    async def schedule(self, job_id: str, arguments: Mapping[str, str]) -> None:
        # At another level the log would lack the outcome, or be too long to fetch.
        fields = {"spider": self._spider, "jobid": job_id, "setting": "LOG_LEVEL=INFO"}
        await self._ask("POST", "schedule.json", "jobid", {**arguments, **fields})

    async def cancel(self, job_id: str) -> None:
        await self._ask("POST", "cancel.json", "prevstate", {"job": job_id})

    async def is_at_work_on(self, job_id: str) -> bool:
        return await self._ask("GET", "status.json", "currstate", {"job": job_id}) in ("pending", "running")

    async def outcome_of(self, job_id: str) -> OutcomeItem | None:
        """None if the job was killed, or its log is gone."""
        _, body = await self._send("GET", self.log_path(job_id))
        return outcome_in(body.decode(errors="replace"), job_id)

    def log_path(self, job_id: str) -> str:
        return f"logs/{self._project}/{self._spider}/{job_id}.log"

    async def _ask(self, method: str, path: str, key: str, fields: Mapping[str, str]) -> Any:
        place = "params" if method == "GET" else "data"
        status, body = await self._send(method, path, **{place: {**fields, "project": self._project}})
        if status == HTTPStatus.UNAUTHORIZED:
            raise NodeError("it wants a login: put one in ~/.netrc, or in the node's URL")
        try:
            reply = json.decode(body, type=dict[str, Any])
        except DecodeError:
            raise NodeError(f"its answer to {path} ({status}) is not that of Scrapyd 1.5 or later") from None
        if key not in reply:
            message = str(reply.get("message", "it refuses")).strip().rpartition("\n")[2]
            raise NodeError(f"{message}; run scrapyd-deploy" if "not found" in message else message)
        return reply[key]

    async def _send(self, method: str, path: str, **options: Any) -> tuple[int, bytes]:
        try:
            async with self._session.request(method, self._url / path, allow_redirects=False, **options) as reply:
                return reply.status, await reply.read()
        except (ClientError, TimeoutError) as error:
            raise NodeError("it does not answer") from error
