"""ItSucks's filters, as scope and rules. All its regular expressions ignore case."""

import re
from collections.abc import Callable
from functools import partial

from mirrorbot.job.importers.draft import Draft, Rules, rule
from mirrorbot.job.importers.elements import Element
from mirrorbot.job.importers.java_regex import python_regex
from mirrorbot.job.values import choice, format_size, parse_size

_EVERYTHING = (".*", "^.*$", ".+")
# A regular expression, then the verdicts if it matches and if it does not. None keeps the verdict so far.
_Link = tuple[str, bool | None, bool | None]


def read_filters(root: Element, draft: Draft) -> None:
    main = root["serializedDownloadJobFilter"]
    follow = _read_scope(main, draft) + _url_rules(root["serializedRegExpJobFilter"], draft)
    draft.set_rules("rules.follow", follow, root["serializedRegExpJobFilter"])
    draft.set_rules("rules.download", _text_rules(root["serializedContentFilter"]), root["serializedContentFilter"])
    draft.set_rules("rules.save", _size_rules(root["serializedFileSizeFilter"], draft) + _name_rules(main), main)


def _read_scope(main: Element, draft: Draft) -> Rules:
    """A URL needs both the prefix and a host. Scope's lists are alternatives, so with both the hosts become a rule."""
    prefix = main["urlPrefix"]
    hosts = [host.parsed(python_regex) for host in main.all("allowedHostName") if host]
    any_host = not main or any(host in _EVERYTHING for host in hosts)
    draft.set("scope.within", "anywhere" if any_host and not prefix else "listed", main)
    draft.set("scope.requisites", "as_links", main)
    if any_host and not prefix:
        draft.note(main, "every host is allowed, so links are followed to other sites; scope.within can narrow that")
        return []
    draft.set("scope.merge_www", False, main)
    if not prefix:
        draft.set("scope.extra_hosts", [f"re:(?i)^(?:{host})$" for host in hosts], main)
        return []
    draft.set("scope.extra_prefixes", [prefix.text], prefix)
    return [] if any_host else [rule(False, {"host": rf"re:(?i)^(?!(?:{'|'.join(hosts)})(?::\d+)?$)"})]


def _url_rules(url_filter: Element, draft: Draft) -> Rules:
    chain: list[_Link] = []
    for entry in url_filter.all("serializedRegExpJobFilterRule"):
        actions = entry["matchAction"], entry["noMatchAction"]
        on_match, otherwise = (action["accept"].flag() if action["accept"] else None for action in actions)
        chain.append((_searched(entry), on_match, otherwise))
    if any(on_match or otherwise for _, on_match, otherwise in chain):
        draft.note(url_filter, "an accepting rule does not bring back a URL that the prefix, hosts or depth leave out")
    rules = _last_verdict_first(chain, lambda regex: regex or "*", ".*?")
    return rules if url_filter["letUnfilteredJobsPass"].flag(True) else [*rules, rule(False, "*")]


def _text_rules(content_filter: Element) -> Rules:
    verdicts = {"accept": True, "reject": False, "no_action": None}
    chain: list[_Link] = []
    for entry in content_filter.all("serializedContentFilterConfig"):
        actions = entry["matchAction"], entry["noMatchAction"]
        on_match, otherwise = (verdicts[action.parsed(choice(*verdicts))] if action else None for action in actions)
        chain.append((_searched(entry), on_match, otherwise))
    return _last_verdict_first(
        chain, lambda regex: {"type": "text/*"} | ({"text": regex} if regex else {}), r"[\s\S]*?"
    )


def _searched(entry: Element) -> str:
    """A leading .* changes nothing in a search but its cost."""
    return re.sub(r"^\.\*\??(?![+{])", "", entry["pattern"].parsed(python_regex))


def _last_verdict_first(chain: list[_Link], conditions: Callable[[str], object], any_text: str) -> Rules:
    """In ItSucks the last verdict wins, and here the first. `conditions("")` stands for every file."""
    rules = []
    for regex, on_match, otherwise in reversed(chain):
        if on_match is not None:
            rules.append(rule(on_match, conditions(regex and f"re:(?i){regex}")))
        if on_match is not None and (otherwise is not None or not regex):
            return [*rules, rule(bool(otherwise), conditions(""))] if regex else rules
        if otherwise is not None and regex:
            rules.append(rule(otherwise, conditions(f"re:(?i)^(?!{any_text}(?:{regex}))")))
    return rules


def _size_rules(size_filter: Element, draft: Draft) -> Rules:
    least, most = (size_filter[name].parsed(_binary_size) for name in ("minFileSize", "maxFileSize"))
    saves_unknown = size_filter["acceptWhenLengthNotSet"].flag(True)
    rules = [rule(False, {"size_at_most": format_size(least - 1)})] if least else []
    rules += [rule(False, {"size_at_least": format_size(most + 1)})] if most else []
    if rules:
        # "allow" would also spare the file from the rules on names that come after.
        draft.set("rules.unknown_size", "skip" if saves_unknown else "deny", size_filter)
    return rules


def _binary_size(text: str) -> int:
    return 0 if not text or text.startswith("-") else parse_size(re.sub(r"(?i)([kmgt])b?$", r"\1ib", text))


def _name_rules(main: Element) -> Rules:
    names = [name for name in main.all("saveToDisk") if name]
    if not main or any(name.text in _EVERYTHING for name in names):
        return []
    paths = [name.parsed(partial(python_regex, in_path=True)) for name in names]
    return [*(rule(True, rf"re:(?i)^\w+://[^/]++(?:{path})(?:\?|$)") for path in paths), rule(False, "*")]
