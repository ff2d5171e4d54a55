"""Read YAML into nodes.

The parser's events are used directly: PyYAML's composer accepts duplicate keys, and its C version overflows the
stack on deep nesting.
"""

import re
from typing import Any

import yaml

from mirrorbot.errors import JobError
from mirrorbot.job.nodes import Node, Origin

MAX_DEPTH = 20
MAX_VALUES = 200_000
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_HINTS = (
    ("alias|alphabetic or numeric", 'quote a value that starts with * or &, as in "*.zip"'),
    ("escape|hexdecimal", "use single quotes around text with backslashes"),
    (
        "tab character|cannot start any token",
        "indent with spaces, not tabs, remove any ``` line, and quote a value that starts with @ or %",
    ),
    ("flow", "close each [ and {, and inside them quote any value with ${NAME}, a comma or a bracket"),
    (
        "mapping values|block|simple key",
        "check the indentation and the space after each colon, and quote text with ': '",
    ),
)


def parse_yaml(text: str, origin: Origin, *, numbered: bool = True) -> Node:
    # An example copied from a web page has no-break spaces in its indentation and around its colons.
    text = re.sub(r"(?m)^[- \xa0]*+(?:[\w.]++\xa0*+:\xa0*+)?", lambda start: start[0].replace("\xa0", " "), text)
    try:
        return _Composer(text, origin, numbered).document()
    except yaml.MarkedYAMLError as error:
        unclosed = re.search("quoted|simple key|flow", error.context or "")
        mark = (error.context_mark if unclosed else None) or error.problem_mark
        # The pure Python parser quotes the text that it found, which may be part of a password.
        problem = re.sub(r"""(character|found|got|handle) (['"]).*?\2""", r"\1", error.problem or "")
        hint = next((f"; {hint}" for sign, hint in _HINTS if re.search(sign, f"{error.context} {problem}")), "")
        place = Node("", origin, mark.line + 1 if mark and numbered else None)
        raise place.error("", f"not valid YAML ({problem}){hint}") from None
    except (yaml.YAMLError, UnicodeError):
        control = re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]", text)
        line = text.count("\n", 0, control.start()) + 1 if control and numbered else None
        raise Node("", origin, line).error("", "holds a character that is not text") from None


def typed_scalar(text: str) -> Any:
    """What YAML ordinarily makes of unquoted text: a number, a boolean, null or the text."""
    loader: Any = yaml.SafeLoader("")
    tag = loader.resolve(yaml.ScalarNode, text, (True, False))
    if not tag.endswith((":int", ":float", ":bool", ":null")):
        return text
    try:
        return loader.construct_object(yaml.ScalarNode(tag, text))
    except ValueError:
        return text


class _Composer:
    def __init__(self, text: str, origin: Origin, numbered: bool) -> None:
        self._events = yaml.parse(text, _LOADER)
        self._origin = origin
        self._numbered = numbered
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        self._values = 0
        self._deepest = 0

    def document(self) -> Node:
        roots = [self._node(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)]
        roots = [root for root in roots if not root.is_null]
        if len(roots) > 1:
            raise roots[1].error("", "a file holds one job; use targets for variants")
        return roots[0] if roots else Node("", self._origin, plain=True)

    def _node(self, event: Any, depth: int, line: int | None = None) -> Node:
        line = line or self._line(event)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, f"not valid YAML (unknown alias); {_HINTS[0][1]}")
            node, values, height = self._anchors[event.anchor]
            self._count(event, values, depth + height)
            return node
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self._error(event, "YAML tags are not read; quote a value that starts with !")
        values_before, deepest_before, self._deepest = self._values, self._deepest, 0
        self._count(event, 1, depth)
        if isinstance(event, yaml.ScalarEvent):
            line = self._line(event) if event.value else line
            node = Node(event.value, self._origin, line, plain=not event.style and not event.tag)
        elif isinstance(event, yaml.SequenceStartEvent):
            items = []
            while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
                items.append(self._node(item, depth + 1))
            node = Node(items, self._origin, line)
        else:
            node = Node(self._pairs(depth), self._origin, line)
        if event.anchor:
            self._anchors[event.anchor] = (node, self._values - values_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _pairs(self, depth: int) -> dict[str, Node]:
        pairs: dict[str, Node] = {}
        inherited: dict[str, Node] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._node(event, depth + 1)
            if not isinstance(key.value, str):
                raise self._error(event, "a key must be plain text")
            value = self._node(next(self._events), depth + 1, key.line)
            if key.value == "<<" and key.plain:
                for parent in value.value if isinstance(value.value, list) else [value]:
                    if not isinstance(parent.value, dict):
                        raise self._error(event, "<< takes a map or a list of maps")
                    inherited = parent.value | inherited
            elif key.value in pairs:
                first = f", first on line {pairs[key.value].line}" if self._numbered else ""
                raise self._error(event, f"{key.value.partition(':')[0][:60]} is given twice{first}")
            else:
                pairs[key.value] = value
        return inherited | pairs

    def _count(self, event: Any, values: int, depth: int) -> None:
        self._values += values
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._error(event, f"nested more than {MAX_DEPTH} deep")
        if self._values > MAX_VALUES:
            raise self._error(event, f"more than {MAX_VALUES:,} values, counting each use of an alias")

    def _line(self, event: Any) -> int | None:
        return event.start_mark.line + 1 if self._numbered else None

    def _error(self, event: Any, problem: str) -> JobError:
        return Node("", self._origin, self._line(event)).error("", problem)
