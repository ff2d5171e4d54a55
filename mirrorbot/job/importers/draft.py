"""A job as an importer writes it: keys, the lines they came from, and notes on what did not carry over."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote

from mirrorbot.job.addresses import parse_url
from mirrorbot.job.dump import Verbatim, escaped
from mirrorbot.job.importers.elements import Element
from mirrorbot.job.nodes import Node, Origin, node_from

Rules = list[dict[str, Any]]


class Draft:
    """One that is `for_print` holds ${NAME} in place of each password."""

    def __init__(self, *, for_print: bool) -> None:
        self.notes: list[str] = []
        self._for_print = for_print
        self._entries: dict[tuple[str, ...], tuple[object, int]] = {}
        self._variables: dict[str, int] = {}
        self._target: tuple[str, ...] = ()

    def begin_target(self, name: str, source: Element) -> None:
        self._target = ("targets", name)
        self._entries[self._target] = ({}, source.line)

    def set(self, key: str, value: object, source: Element) -> None:
        self._entries[(*self._target, *key.split("."))] = (value, source.line)

    def copy(self, key: str, source: Element, read: Callable[[Element], object] | None = None) -> None:
        """Sets the key to the element's text, or to what `read` makes of it, unless there is nothing."""
        if source and (value := read(source) if read else source.text) is not None:
            self.set(key, value, source)

    def set_rules(self, key: str, rules: Rules, source: Element) -> None:
        """Leaves out the rules that can never decide: those after a catch-all, and allows after the last deny."""
        rules = rules[: next((at + 1 for at, rule in enumerate(rules) if "*" in rule.values()), None)]
        while rules and "allow" in rules[-1]:
            rules.pop()
        if rules:
            self.set(key, rules, source)

    def set_start(self, source: Element) -> None:
        if source:
            self.set("start", self.without_password(source.text, "START_PASSWORD", source), source)

    def note(self, source: Element | None, text: str) -> None:
        self.notes.append(f"line {source.line}: {text}" if source is not None else text)

    def secret(self, value: str, name: str, source: Element) -> str:
        if not self._for_print or not value:
            return value
        name = re.sub(r"[^A-Z0-9]+", "_", name.upper()).strip("_")
        count = self._variables[name] = self._variables.get(name, 0) + 1
        name += f"_{count}" if count > 1 else ""
        self.note(source, f"a password or other private value is not shown; put it in the environment variable {name}")
        return Verbatim(f"${{{name}}}")

    def without_password(self, address: str, name: str, source: Element) -> str:
        """For a URL or proxy that may be written with user:password@ before its host."""
        match = re.fullmatch(r"(?s)((?:\w+://)?+[^:/@]*:)([^/]+)(@.*)", address)
        if not match or not self._for_print:
            return address
        return Verbatim(escaped(match[1]) + self.secret(unquote(match[2]), name, source) + escaped(match[3]))

    def set_proxy(self, server: str, user: str, password: str, source: Element) -> None:
        address = f"http://{quote(user, safe='')}:{quote(password, safe='')}@{server}" if user else server
        self.set("network.proxy", self.without_password(address, "PROXY_PASSWORD", source), source)

    def keys(self) -> dict[str, Any]:
        return self._nested(lambda value, line: value)

    def layer(self, origin: Origin) -> Node:
        return node_from(self._nested(lambda value, line: node_from(value, origin, line)), origin)

    def _nested(self, leaf: Callable[[object, int], object]) -> dict[str, Any]:
        root: dict[str, Any] = {}
        for (*sections, name), (value, line) in self._entries.items():
            parent = root
            for section in sections:
                parent = parent.setdefault(section, {})
            parent[name] = {} if value == {} else leaf(value, line)
        return root


def rule(allow: bool, conditions: object) -> dict[str, Any]:
    return {"allow" if allow else "deny": conditions or "*"}


def exact_url(url: str) -> str:
    """A wildcard would also match the URL with any query."""
    return f"re:^{re.escape(parse_url(url))}$"
