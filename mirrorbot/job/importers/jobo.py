"""JoBo's jobo.xml."""

import re
from typing import Any

from mirrorbot.job.importers.draft import Draft, exact_url, rule
from mirrorbot.job.importers.elements import Element
from mirrorbot.job.importers.java_regex import python_regex
from mirrorbot.job.secret import looks_secret
from mirrorbot.job.values import format_duration, format_size

# JoBo does not say which field is the password, so only these are printed.
_PUBLIC_FIELD = r"(?i)user|login|name|mail|search|query|lang|submit|remember|^q$"


def read_jobo(root: Element, draft: Draft) -> None:
    robot = root["Robot"]
    draft.note(None, "JoBo's file holds no start URL; give one with -a start=URL")
    if not root["LocalizeLinks"].flag(True):
        draft.set("steps", ["download"], root)
    _read_scope(robot, draft)
    draft.copy("limits.depth", robot["MaxDepth"], Element.number)
    _read_rules(root, robot, draft)
    _read_network(robot, draft)
    draft.copy("session.cookies", robot["EnableCookies"], Element.flag)
    if handlers := robot.all("FormHandler") + root.all("FormHandler"):
        draft.set("session.forms", [_form(handler, draft) for handler in handlers], handlers[0])


def _read_scope(robot: Element, draft: Draft) -> None:
    reaches = {
        "anywhere": robot["WalkToOtherHosts"].flag(False),
        "domain": robot["AllowWholeDomain"].flag(False),
        "host": robot["AllowWholeHost"].flag(True),
    }
    draft.set("scope.within", next((reach for reach, is_on in reaches.items() if is_on), "folder"), robot)
    draft.set("scope.merge_www", robot["FlexibleHostCheck"].flag(False), robot)
    if prefixes := [url for url in robot.all("AllowedUrl") if url]:
        draft.set("scope.extra_prefixes", [url.text for url in prefixes], prefixes[0])
    draft.set("scope.requisites", "as_links", robot)
    if revisits := [url for url in robot.all("VisitMany") if url]:
        draft.set("scope.revisit", [url.parsed(exact_url) for url in revisits], revisits[0])


def _read_rules(root: Element, robot: Element, draft: Draft) -> None:
    follow = []
    for entry in root["URLCheck"].all("RegExpRule"):
        regex = entry["pattern"].parsed(python_regex)
        follow.append(rule(entry["allow"].flag(), "*" if regex in ("", ".", ".*") else f"re:{regex}"))
    draft.set_rules("rules.follow", follow, root["URLCheck"])

    age = robot["MaxDocumentAge"].number()
    download = [rule(False, {"older_than": format_duration(age)})] if age else []
    is_sized = False
    for entry in root["DownloadRuleSet"].all("DownloadRule"):
        conditions: dict[str, object] = {}
        if entry["mimeType"].text.strip() not in ("", "*", "*/*"):
            conditions["type"] = entry["mimeType"].text.strip()
        if least := entry["minSize"].number():
            conditions["size_at_least"] = format_size(least)
        if (most := entry["maxSize"].number()) is not None:
            conditions["size_at_most"] = format_size(most)
        is_sized = is_sized or bool(least) or most is not None
        download.append(rule(entry["allow"].flag(), conditions))
    draft.set_rules("rules.download", download, root["DownloadRuleSet"])
    if is_sized:
        draft.set("rules.unknown_size", "skip", root["DownloadRuleSet"])


def _read_network(robot: Element, draft: Draft) -> None:
    if sleep := robot["SleepTime"].number():
        in_milliseconds = sleep >= 1000
        delay = format_duration(sleep / 1000 if in_milliseconds else sleep)
        draft.set("network.delay", delay, robot["SleepTime"])
        if in_milliseconds:
            draft.note(robot["SleepTime"], f"<SleepTime> {sleep} is read as milliseconds, which makes {delay}")
    if bandwidth := robot["Bandwidth"].number():
        draft.set("network.bandwidth", format_size(bandwidth), robot["Bandwidth"])
    draft.copy("network.user_agent", robot["AgentName"])
    if robot["StartReferer"].text != "-":
        draft.copy("network.referer", robot["StartReferer"])
    if proxy := robot["Proxy"]:
        draft.set_proxy(proxy.text, "", "", proxy)
    if robot["IgnoreRobotsTxt"].flag(False):
        draft.set("network.robots", False, robot["IgnoreRobotsTxt"])


def _form(handler: Element, draft: Draft) -> dict[str, Any]:
    fields = {}
    for field in handler.all("FormField"):
        name, value = field["name"].text, field["value"].text
        is_public = re.search(_PUBLIC_FIELD, name) and not looks_secret(name)
        fields[name] = value if is_public else draft.secret(value, f"FORM_{name}", field)
    return {"action": handler["url"].text, "fields": fields}
