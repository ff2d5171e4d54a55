"""A job before it is understood: text as it was typed, and where."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from mirrorbot.errors import JobError
from mirrorbot.job.secret import Secret

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

_NULLS = ("", "~", "null")


class Origin(Struct, frozen=True):
    """A file, an argument or a program that gave some keys."""

    name: str
    folder: "Traversable" = Path()
    reads_env: bool = True


class Node(Struct, frozen=True):
    value: "str | list[Node] | dict[str, Node]"
    origin: Origin
    line: int | None = None
    # Unquoted, so `null` means nothing and not a word.
    plain: bool = False
    # One argument's text, which may spell a list or a map.
    argument: bool = False
    # What a program gave, if that was not text.
    python: Any = None

    @property
    def is_null(self) -> bool:
        return self.plain and isinstance(self.value, str) and self.value.strip().lower() in _NULLS

    @property
    def place(self) -> str:
        return self.origin.name if self.line is None else f"{self.origin.name}, line {self.line}"

    def error(self, key: str, problem: str) -> JobError:
        names_key = not key or self.origin.name.endswith(f" {key}")
        return JobError(f"{self.place}: {problem}" if names_key else f"{self.place}: {key}: {problem}")

    def holding(self, value: "str | list[Node] | dict[str, Node]") -> "Node":
        return Node(value, self.origin, self.line)

    def text(self, key: str) -> str:
        """The single value, with ${NAME} filled in."""
        if not isinstance(self.value, str):
            kind = "list" if isinstance(self.value, list) else "map"
            raise self.error(
                key, f"expected one value, not a {kind}; quote text that starts with [ or {{ or holds ': '"
            )
        if "${" not in self.value or not self.origin.reads_env:
            return self.value

        def fill(match: re.Match[str]) -> str:
            if match[0] == "$${":
                return "${"
            if not match[1]:
                raise self.error(key, "${ starts the name of a variable, as in ${NAME}; write $${ for the text itself")
            if match[1] not in os.environ:
                raise self.error(key, f"the environment variable {match[1]} is not set")
            return os.environ[match[1]]

        return re.sub(r"\$\$\{|\$\{(?:([A-Za-z_][A-Za-z0-9_]*)\})?", fill, self.value)


def node_from(value: object, origin: Origin, line: int | None = None) -> Node:
    """The node for a Python value, so that it is checked in the same way as a file's."""
    if isinstance(value, Node):
        return value
    if isinstance(value, str):
        return Node(value, origin, line)
    content: str | list[Node] | dict[str, Node]
    if isinstance(value, Mapping):
        content = {str(key): node_from(item, origin, line) for key, item in value.items()}
    elif isinstance(value, list | tuple | set | frozenset):
        content = [node_from(item, origin, line) for item in value]
    elif isinstance(value, Secret):
        content = value.value
    elif isinstance(value, float):
        content = f"{value:.9f}".rstrip("0")
        content += "0" if content.endswith(".") else ""
    else:
        content = "null" if value is None else str(value)
    return Node(content, origin, line, plain=value is None, python=value)
