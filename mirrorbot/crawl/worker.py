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
PIPE_SIZE = 1 << 20
MOST_BYTES = 2 << 20  # of backlog, beyond which the crawl's own process lends a hand
MOST_CALLS = 64


class Worker:
    def __init__(self) -> None:
        self._calls: asyncio.StreamWriter | None = None
        self._answers: deque[tuple[asyncio.Future[bytes], int]] = deque()
        self._own_turn = asyncio.Lock()
        self._backlog = 0
        self._seen = 0
        self._running: asyncio.Task[None] | None = None

    async def run(self, size: int, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Call `function` on whichever side has time. `size` is that of the document."""
        self._seen += size
        if self._running is None and self._seen > WORTH_STARTING and (os.cpu_count() or 1) > 1:
            self._running = asyncio.create_task(self._keep_process())
        if self._calls and self._is_full():
            # One call at a time is made here, and the event loop turns between them to keep the process fed.
            async with self._own_turn:
                if self._is_full():
                    await asyncio.sleep(0)
                if self._is_full():
                    return function(*arguments)
        if self._calls:
            self._calls.write(pickle.dumps((function, arguments)))
            self._answers.append((answer := asyncio.get_running_loop().create_future(), size))
            self._backlog += size
            if pickled := await asyncio.shield(answer):
                result: Result = pickle.loads(pickled)
                return result
        return function(*arguments)

    async def close(self) -> None:
        if self._running:
            self._running.cancel()
            await asyncio.wait([self._running])

    def _is_full(self) -> bool:
        return self._backlog >= MOST_BYTES or len(self._answers) >= MOST_CALLS

    def _deliver(self, pickled: bytes) -> None:
        answer, size = self._answers.popleft()
        self._backlog -= size
        answer.set_result(pickled)

    async def _keep_process(self) -> None:
        try:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", worker_process.__name__),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # out of reach of Ctrl-C
                pipesize=PIPE_SIZE,
                limit=PIPE_SIZE,
            )
        except (NotImplementedError, OSError):  # Scrapy's event loop on Windows cannot start processes.
            return
        assert process.stdin and process.stdout
        self._calls = process.stdin
        try:
            with suppress(asyncio.IncompleteReadError):
                while True:
                    (length,) = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
                    self._deliver(await process.stdout.readexactly(length))
        finally:
            self._calls = None
            while self._answers:
                self._deliver(b"")
            process.stdin.close()
            await process.communicate()
