"""A second process for the heavy work on documents.

A ProcessPoolExecutor's threads would fight the crawl for the interpreter lock, and its processes would import Scrapy
again and outlive a kill.
"""

import asyncio
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, TypeVarTuple

from mirrorbot.crawl import worker_process
from mirrorbot.crawl.worker_process import LENGTH

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

WORTH_STARTING = 1 << 18  # bytes of documents; a smaller site is done before the process is up
MOST_BYTES = 1 << 20  # of backlog, beyond which the crawl's own process lends a hand
MOST_CALLS = 24


class Worker:
    def __init__(self) -> None:
        self._calls: asyncio.StreamWriter | None = None
        self._answers: deque[asyncio.Future[bytes]] = deque()
        self._backlog = 0
        self._seen = 0
        self._running: asyncio.Task[None] | None = None

    async def run(self, size: int, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Call `function` on whichever side has time. `size` is that of the document."""
        self._seen += size
        if self._running is None and self._seen > WORTH_STARTING and (os.cpu_count() or 1) > 1:
            self._running = asyncio.create_task(self._keep_process())
        if self._calls and self._backlog < MOST_BYTES and len(self._answers) < MOST_CALLS:
            self._calls.write(pickle.dumps((function, arguments)))
            self._answers.append(answer := asyncio.get_running_loop().create_future())
            self._backlog += size
            try:
                if pickled := await asyncio.shield(answer):
                    result: Result = pickle.loads(pickled)
                    return result
            finally:
                self._backlog -= size
        return function(*arguments)

    async def close(self) -> None:
        if self._running:
            self._running.cancel()
            await asyncio.wait([self._running])

    async def _keep_process(self) -> None:
        try:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", worker_process.__name__),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # out of reach of Ctrl-C
                pipesize=MOST_BYTES,
                limit=MOST_BYTES,
            )
        except (NotImplementedError, OSError):  # Scrapy's event loop on Windows cannot start processes.
            return
        assert process.stdin and process.stdout
        self._calls = process.stdin
        try:
            with suppress(asyncio.IncompleteReadError):
                while True:
                    (length,) = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
                    pickled = await process.stdout.readexactly(length)
                    self._answers.popleft().set_result(pickled)
        finally:
            self._calls = None
            while self._answers:
                self._answers.popleft().set_result(b"")
            process.stdin.close()
            await process.communicate()
