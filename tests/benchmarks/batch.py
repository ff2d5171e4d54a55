"""Sample many generated sites, side by side and one after another.

python -m tests.benchmarks.batch [--sites 200]

Each site has a loopback address of its own, as Linux allows, and every reply takes 40 ms.
"""

import argparse
import asyncio
import socket
from contextlib import contextmanager
from multiprocessing import get_context

from tests.benchmarks.measure import MIRRORBOT, measure, scratch
from tests.support import links, page, png

LATENCY = 0.04
PICTURE = png("logo")
TEXT = "<p>Each page has some words on it, as real ones do.</p>" * 40


def reply_to(target):
    status, mime = "200 OK", "text/html; charset=utf-8"
    if target == "/robots.txt":
        status, body = "404 Not Found", b""
    elif target == "/logo.png":
        mime, body = "image/png", PICTURE
    else:
        below = [f"{target}{number}/" for number in range(20 if target == "/" else 5)]
        body = page('<img src="/logo.png">' + links("/", *below) + TEXT, title=target).encode()
    return f"HTTP/1.1 {status}\r\nContent-Type: {mime}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


class SlowServer(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, request):
        asyncio.get_running_loop().call_later(LATENCY, self.transport.write, reply_to(request.split()[1].decode()))


async def serve(listeners):
    for listener in listeners:
        await asyncio.get_running_loop().create_server(SlowServer, sock=listener)
    await asyncio.Event().wait()


@contextmanager
def sites(count):
    listeners = [socket.create_server((f"127.1.{number // 250}.{number % 250 + 1}", 0)) for number in range(count)]
    server = get_context("fork").Process(target=lambda: asyncio.run(serve(listeners)))
    server.start()
    try:
        yield ["http://{}:{}/".format(*listener.getsockname()) for listener in listeners]
    finally:
        server.kill()


def sample(count, *commands):
    """The seconds that these runs take in all, and the memory of the largest."""
    with scratch() as folder:
        costs = [measure(*MIRRORBOT, "run", "--set", "sample=true", *command, folder=folder) for command in commands]
        pages = len(list(folder.glob("mirrors/**/127.*/**/index.html")))
    assert pages >= 61 * count, f"only {pages} pages were saved"
    return sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=200)
    parser.add_argument("--batch-only", action="store_true", help="leave out the two slow ways")
    options = parser.parse_args()
    with sites(options.sites) as urls, scratch() as folder:
        (folder / "sites.txt").write_text("".join(f"site{number}|{url}\n" for number, url in enumerate(urls)))
        batch = ("--set", f"batch={folder / 'sites.txt'}")
        seconds, megabytes = sample(len(urls), batch)
        print(f"as a batch: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)
        slow_ways = {
            "as a batch with parallel_sites: 1": [(*batch, "--set", "network.parallel_sites=1")],
            "one command after another": [(url,) for url in urls],
        }
        for name, commands in () if options.batch_only else slow_ways.items():
            slow_seconds, megabytes = sample(len(urls), *commands)
            print(
                f"{name}: {slow_seconds:.1f} s, {megabytes:.0f} MB, {slow_seconds / seconds:.1f}x as long", flush=True
            )


if __name__ == "__main__":
    main()
