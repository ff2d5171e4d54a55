"""A web server for a mirror, on loopback."""

import asyncio
import errno
import re
import socket
from collections.abc import Callable
from pathlib import Path
from string import punctuation
from urllib.parse import quote, unquote

from aiohttp import web
from aiohttp.abc import AbstractStreamWriter

from mirrorbot.errors import MirrorError
from mirrorbot.outputs.folders import has_catalog, mirrors_in
from mirrorbot.outputs.serve.lookup import Answer, Content, Forward, Lookup, plain_answer
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.names import OUTPUTS_FOLDER

USUAL_PORT = 8000
# Any other name could be a stranger's, pointed at this machine so that their page may read the copy.
_OWN_HOST = re.compile(r"(?:(?:[\w-]+\.)*localhost\.?|[\d.]+|\[[\da-f:]+\])(?::\d+)?", re.IGNORECASE)
_LONGEST_LINE = 1 << 16


def serve(folder: Path, port: int | None, say: Callable[[str], None]) -> None:
    """Answer requests until interrupted. With no `port`, take the usual one or else any that is free."""
    mirrors = mirrors_in(folder)
    if folder in mirrors:
        with Mirror.reading(folder):
            pass  # A damaged catalog is reported now rather than in the browser.
    elif not mirrors and not _is_unpacked_archive(folder):
        Mirror.require(folder)
    with _listen(port) as listener:
        greeting = f"Serving {folder} at http://127.0.0.1:{listener.getsockname()[1]}/ (Ctrl-C stops it)"
        asyncio.run(_answer_on(listener, _Handler(folder, say), lambda: say(greeting)))


def _is_unpacked_archive(folder: Path) -> bool:
    return any(any(folder.glob(pattern)) for pattern in (OUTPUTS_FOLDER, f"*/{OUTPUTS_FOLDER}"))


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        cause = "another program is using it" if error.errno == errno.EADDRINUSE else "it is not allowed"
        raise MirrorError(f"Cannot listen on port {port}: {cause}. Choose another with --port.") from None


async def _answer_on(listener: socket.socket, handler: "_Handler", on_ready: Callable[[], None]) -> None:
    server = web.Server(handler.respond, access_log=None, max_line_size=_LONGEST_LINE, max_field_size=_LONGEST_LINE)
    runner = web.ServerRunner(server, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        on_ready()
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()


class _Handler:
    """Each request opens the catalog anew, so that an update can run meanwhile, and shows at once."""

    def __init__(self, folder: Path, say: Callable[[str], None]) -> None:
        self._folder = folder
        self._say = say

    async def respond(self, request: web.BaseRequest) -> web.StreamResponse:
        if not _OWN_HOST.fullmatch(host := request.headers.get("Host", "localhost")):
            return web.Response(status=403, text="This copy is served to localhost alone.\n")
        if request.method not in ("GET", "HEAD"):
            return web.Response(status=405, text="A copy can only be read.\n", headers={"Allow": "GET, HEAD"})
        target = quote(request.raw_path, safe=punctuation, errors="surrogateescape")
        origin, referer = f"http://{host}", request.headers.get("Referer", "")
        page = referer.removeprefix(origin) if referer.startswith(f"{origin}/") and referer.isascii() else None
        try:
            answer = self._find(target, page) if target.startswith("/") else None
        except MirrorError as error:
            self._say(str(error))
            return web.Response(status=500, text=f"{error}\n")
        if isinstance(answer, Content):
            return _File(answer.path, headers={"Content-Type": answer.type, "Cache-Control": "no-cache"})
        if isinstance(answer, Forward):
            return web.Response(status=302, headers={"Location": answer.location})
        if target != "/favicon.ico":
            self._say(f"Not in the copy: {target}")
        return web.Response(status=404, text="This address is not in the copy.\n")

    def _find(self, target: str, page: str | None) -> Answer:
        if has_catalog(self._folder):
            with Mirror.reading(self._folder) as mirror:
                return Lookup(mirror, "/").answer(target, page)
        own, asking = self._site_of(target), self._site_of(page or "")
        if own:
            from_site = page[len(own) - 1 :] if page and asking == own else None
            with Mirror.reading(self._folder / unquote(own[1:-1])) as mirror:
                if answer := Lookup(mirror, own).answer(target[len(own) - 1 :], from_site):
                    return answer
        # A script's /path means its own site's.
        if page and asking and asking != own:
            with Mirror.reading(self._folder / unquote(asking[1:-1])) as mirror:
                if Lookup(mirror, asking).answer(target, page[len(asking) - 1 :]):
                    return Forward(asking + target[1:])
        return plain_answer(self._folder, target)

    def _site_of(self, target: str) -> str | None:
        """The "/id/" that the target starts with, if that is a site of the batch."""
        found = re.match(r"/([^/?]+)/", target)
        name = unquote(found[1]) if found else ""
        is_child = Path(name).name == name and name not in ("", "..")
        return found[0] if found and is_child and has_catalog(self._folder / name) else None


class _File(web.FileResponse):
    async def prepare(self, request: web.BaseRequest) -> AbstractStreamWriter | None:
        # aiohttp would answer for data.csv with a data.csv.gz beside it, which on a site is another file.
        headers = request.headers.copy()
        headers.popall("Accept-Encoding", None)
        return await super().prepare(request.clone(headers=headers))
