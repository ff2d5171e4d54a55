"""ItSucks's .suck files."""

from mirrorbot.job.importers.draft import Draft
from mirrorbot.job.importers.elements import Element
from mirrorbot.job.importers.itsucks_filters import read_filters
from mirrorbot.job.values import format_duration, format_size, parse_duration


def read_itsucks(root: Element, draft: Draft) -> None:
    job = root["serializedDownloadJob"]
    root.pass_over("version")
    job.pass_over("id", "state", "parentJobId", "depth")
    if "<" in job["url"].text or not job["url"]:
        draft.note(job["url"], "this template holds no start URL; give one with -a start=URL")
    else:
        draft.set_start(job["url"])
    draft.copy("output", job["savePath"])
    read_filters(root, draft)
    _read_limits(root, draft)
    draft.copy("network.retries", job["maxRetryCount"], Element.number)
    for parameter in root.all("serializedContextParameter"):
        parameter.pass_over("name")
        _read_network(parameter["serializedHttpRetrieverConfiguration"], draft)
    if delay := root["serializedDispatcherConfiguration"]["dispatchDelay"].number():
        draft.set("network.delay", format_duration(delay / 1000), root["serializedDispatcherConfiguration"])
    _read_session(root, draft)
    draft.note(None, "robots.txt is obeyed; network.robots: false turns that off")


def _read_limits(root: Element, draft: Draft) -> None:
    draft.copy("limits.depth", root["serializedDownloadJobFilter"]["maxRecursionDepth"], Element.number)
    links = root["serializedMaxLinksToFollowFilter"]["maxLinksToFollow"]
    if (count := links.number()) is not None:
        draft.set("limits.urls", max(count, 1), links)
    time = root["serializedTimeLimitFilter"]["timeLimit"]
    if time and not time.text.startswith("-") and (seconds := time.parsed(parse_duration)):
        draft.set("limits.discovery_time", format_duration(seconds), time)


def _read_network(http: Element, draft: Draft) -> None:
    if connections := http["maxConnectionsPerServer"].number():
        draft.set("network.connections", connections, http["maxConnectionsPerServer"])
    if bandwidth := http["bandwidthLimit"].number():
        draft.set("network.bandwidth", format_size(bandwidth), http["bandwidthLimit"])
    draft.copy("network.user_agent", http["userAgent"])
    if not http["sendReferer"].flag(True):
        draft.note(http["sendReferer"], "<sendReferer> false has no equivalent; requests carry a Referer")
    server, port, user, password = (http[f"proxy{part}"] for part in ("Server", "Port", "User", "Password"))
    logs_in = http["proxyAuthenticationEnabled"].flag(False)
    if http["proxyEnabled"].flag(False):
        address = f"{server.text}:{port.text}" if port else server.text
        draft.set_proxy(address, user.text if logs_in else "", password.text, server)
    elif server:
        draft.note(server, "the proxy is switched off, so it is left out")


def _read_session(root: Element, draft: Draft) -> None:
    logins = root["serializedHttpAuthenticationFilter"]
    auth = [
        {
            "host": login["host"].text,
            "user": login["user"].text,
            "password": draft.secret(login["password"].text, f"PASSWORD_{login['host'].text}", login["password"]),
        }
        for login in logins.all("serializedCredentials")
    ]
    if auth:
        draft.set("session.auth", auth, logins)
    for cookie in root["serializedCookieFilter"].all("serializedCookie"):
        name, domain, path, _ = (cookie[part].text for part in ("name", "domain", "path", "value"))
        draft.note(cookie, f"the cookie {name} for {domain}{path} is left out; put it in a session.cookie_file")
