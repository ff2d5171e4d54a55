"""How each shape of value is read from nodes, and written back.

A key may be given in several layers: the file, a target and the arguments. Sections and maps merge their layers;
for everything else the last one wins.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, get_type_hints

from msgspec import Struct, structs

from mirrorbot.errors import JobError
from mirrorbot.job.nodes import Node, node_from
from mirrorbot.job.secret import Secret
from mirrorbot.job.values import as_key, is_flag, parse_flag
from mirrorbot.job.yaml_nodes import parse_yaml


class Reader:
    #: The kind of value, for the reference.
    kind = ""

    def read(self, node: Node, key: str) -> Any:
        raise NotImplementedError

    def merge(self, layers: Sequence[Node], key: str, current: Any) -> Any:
        return self.read(layers[-1], key)

    def show(self, value: Any) -> Any:
        """The value as a job file would write it. Secrets stay wrapped."""
        return value


class Key(NamedTuple):
    """Marks a field of the schema as a key of the job file."""

    reader: Reader
    description: str


class UnknownKeyError(Exception):
    """Worded by the loader, which knows the keys of every section."""

    def __init__(self, node: Node, section: str, name: str, known: list[str]) -> None:
        self.node, self.section, self.name, self.known = node, section, name, known


class Value(Reader):
    def __init__(
        self, kind: str, parse: Callable[[str], Any], show: Callable[[Any], Any] | None = None, *, null: bool = False
    ) -> None:
        self.kind, self._parse, self._show, self._null = kind, parse, show, null

    def or_null(self) -> "Value":
        return Value(self.kind, self._parse, self._show, null=True)

    def read(self, node: Node, key: str) -> Any:
        if node.is_null and self._null:
            return None
        if node.value == "" and node.plain:
            raise node.error(key, "has no value; quote a value that starts with #")
        try:
            return self._parse(node.text(key))
        except ValueError as error:
            typed = str(node.value)
            may_hold_login = "@" in typed or "password" in typed.lower()
            problem, _, hint = str(error).partition("; ")
            got = "" if may_hold_login else f" (got {typed[:80]!r})"
            raise node.error(key, f"{problem}{got}{hint and '; ' + hint}") from None

    def show(self, value: Any) -> Any:
        return self._show(value) if self._show and value is not None else value


class SecretValue(Reader):
    def __init__(self, kind: str, parse: Callable[[str], str] = str, *, null: bool = False) -> None:
        self.kind, self._parse, self._null = kind, parse, null

    def read(self, node: Node, key: str) -> Secret | None:
        if node.is_null and self._null:
            return None
        if node.value == "" and node.plain and not node.argument:
            raise node.error(key, 'has no value; write "" for an empty one, and quote one that starts with # or &')
        text = node.text(key)
        try:
            return Secret(self._parse(text), text != node.value or getattr(node.python, "from_env", False))
        except ValueError as error:
            raise node.error(key, str(error)) from None


class ListOf(Reader):
    """A list, or one item alone. Text is split at `separator`; an argument's also at `argument_separator`."""

    def __init__(self, item: Reader, separator: str = "", argument_separator: str = "") -> None:
        self.item, self._separator, self._argument_separator = item, separator, argument_separator
        self.kind = f"list of {item.kind}"

    def read(self, node: Node, key: str) -> tuple[Any, ...]:
        return tuple(self.item.read(item, key) for item in self.items(node))

    def items(self, node: Node) -> list[Node]:
        node = unfolded(node)
        if isinstance(node.value, list):
            return [item for item in node.value if not (item.plain and item.value == "")]
        if node.is_null:
            return []
        separator = self._separator or (self._argument_separator if node.argument else "")
        if isinstance(node.value, str) and separator and not node.value.startswith("re:"):
            return [node.holding(part.strip()) for part in re.split(separator, node.value) if part.strip()]
        return [node]

    def show(self, value: Any) -> Any:
        return [self.item.show(item) for item in value]


class MapOf(Reader):
    """Names that the user chooses. `identity` checks one and gives the form in which two count as the same."""

    def __init__(self, kind: str, item: Reader, identity: Callable[[str], str] = str) -> None:
        self.kind, self._item, self._identity = kind, item, identity

    def read(self, node: Node, key: str) -> dict[str, Any]:
        return self.merge([node], key, {})

    def merge(self, layers: Sequence[Node], key: str, current: Mapping[str, Any]) -> dict[str, Any]:
        entries: dict[str, tuple[str, Any]] = {self._identity(name): (name, item) for name, item in current.items()}
        for layer in layers:
            pairs = pairs_of(layer, key)
            if not pairs:
                entries.clear()
            for name, node in pairs.items():
                if node.value == "" and node.plain and not node.argument:
                    # In {pass: a,b} and {pass:ab} this name is part of a password, so it is not repeated.
                    raise node.error(key, 'a name has no value; write name: "value", with the space and the quotes')
                try:
                    entries[self._identity(name)] = (name, node)
                except ValueError as error:
                    raise node.error(key, str(error)) from None
        return {
            name: self._item.read(item, f"{key}.{name}") if isinstance(item, Node) else item
            for name, item in entries.values()
        }


class Section(Reader):
    """The keys of one schema class. One that is `optional` can be switched off, which gives None."""

    def __init__(self, schema: type[Struct], kind: str = "", *, optional: bool = False) -> None:
        self.schema, self.kind, self._optional = schema, kind, optional

    @cached_property
    def keys(self) -> dict[str, Key]:
        hints = get_type_hints(self.schema, include_extras=True)
        return {name: hint.__metadata__[0] for name, hint in hints.items() if hasattr(hint, "__metadata__")}

    def read(self, node: Node, key: str) -> Any:
        return self.merge([node], key, None)

    def merge(self, layers: Sequence[Node], key: str, current: Any) -> Any:
        given: dict[str, list[Node]] = {}
        switched_off = False
        for layer in layers:
            if self._optional and isinstance(layer.value, str) and (layer.is_null or is_flag(layer.text(key))):
                switched_off = layer.is_null or not parse_flag(layer.text(key))
                if switched_off:
                    given, current = {}, None
                continue
            switched_off = False
            for name, node in self.entries(layer, key):
                given.setdefault(name, []).append(node)
        if switched_off:
            return None
        values = {
            name: self.keys[name].reader.merge(nodes, dotted(key, name), self._before(current, name))
            for name, nodes in given.items()
        }
        if current is not None:
            return structs.replace(current, **values)
        try:
            return self.schema(**values)
        except TypeError:
            missing = [
                field.name for field in structs.fields(self.schema) if field.required and field.name not in values
            ]
            raise layers[-1].error(key, f"needs {' and '.join(missing)}") from None

    def entries(self, layer: Node, key: str) -> list[tuple[str, Node]]:
        """A layer's keys in their proper spelling. `a.b: 1` is short for `a: {b: 1}`."""
        if isinstance(layer.python, self.schema):
            layer = node_from(self.show(layer.python), layer.origin)
        entries = []
        seen: set[tuple[str, str]] = set()
        for typed, node in pairs_of(layer, key).items():
            first, dot, rest = typed.partition(".")
            name = as_key(first)
            if name not in self.keys or (dot and not isinstance(self.keys[name].reader, Section | MapOf)):
                raise UnknownKeyError(node, key, typed, list(self.keys))
            if (name, rest) in seen:
                raise node.error("", f"{dotted(key, name)} is given twice")
            seen.add((name, rest))
            entries.append((name, node.holding({rest: node}) if dot else node))
        return entries

    def show(self, value: Any) -> Any:
        if value is None:
            return None
        return {name: key.reader.show(getattr(value, name)) for name, key in self.keys.items()}

    def _before(self, current: Any, name: str) -> Any:
        return getattr(current, name, {} if isinstance(self.keys[name].reader, MapOf) else None)


def dotted(section: str, name: str) -> str:
    return f"{section}.{name}" if section else name


def unfolded(node: Node) -> Node:
    """An argument such as `[a, b]` or `{a: b}` as the list or map that it spells."""
    if node.argument and isinstance(node.value, str) and re.fullmatch(r"(?s)\s*(\[.*\]|\{.*\})\s*", node.value):
        return parse_yaml(node.value, node.origin, numbered=False)
    return node


def pairs_of(node: Node, key: str) -> dict[str, Node]:
    node = unfolded(node)
    if isinstance(node.value, dict):
        return node.value
    if node.is_null:
        return {}
    raise _not_a_map(node, key)


def _not_a_map(node: Node, key: str) -> JobError:
    hint = "with no dash before them" if isinstance(node.value, list) else "with a space after each colon"
    example = "" if key else " such as start: https://example.org/,"
    return node.error(key, f'expected "key: value" pairs,{example} {hint}')
