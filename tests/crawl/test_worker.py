"""The second process."""

import asyncio
import os
import signal

import pytest

from mirrorbot.crawl.worker import WORTH_STARTING, Worker

pytestmark = pytest.mark.skipif(os.name == "nt" or os.cpu_count() == 1, reason="there is no second process here")


def with_worker(test):
    """Run `test(worker, pid)` once the process answers."""

    async def main():
        worker = Worker()
        try:
            while (pid := await worker.run(WORTH_STARTING, os.getpid)) == os.getpid():  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            await test(worker, pid)
        finally:
            await worker.close()
        return pid

    return asyncio.run(asyncio.wait_for(main(), 60))


def test_a_small_site_starts_no_process():
    assert asyncio.run(Worker().run(100, os.getpid)) == os.getpid()


def test_each_caller_gets_its_own_answer_and_the_process_ends():
    async def test(worker, pid):
        sizes = [10, 3_000_000, 0, 70_000] * 20
        assert await asyncio.gather(*(worker.run(size, bytes, size) for size in sizes)) == list(map(bytes, sizes))

    pid = with_worker(test)
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_an_error_reaches_the_caller():
    async def test(worker, pid):
        with pytest.raises(ValueError, match="twelve"):
            await worker.run(1, int, "twelve")
        assert await worker.run(1, os.getpid) == pid

    with_worker(test)


def test_the_work_goes_on_when_the_process_is_killed():
    async def test(worker, pid):
        os.kill(pid, signal.SIGKILL)
        assert [await worker.run(1, os.getpid) for _ in range(3)] == [os.getpid()] * 3

    with_worker(test)
