"""XML elements that know their line, and whether anything has read them."""

import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar
from xml.parsers.expat import ErrorString
from xml.parsers.expat.errors import XML_ERROR_NO_ELEMENTS, XML_ERROR_TAG_MISMATCH

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from mirrorbot.errors import JobError
from mirrorbot.job.values import parse_flag
from mirrorbot.job.yaml_nodes import MAX_DEPTH

T = TypeVar("T")


class Element:
    """Names ignore letter case and namespaces. An attribute is a child like any other."""

    def __init__(self, file: str, line: int, name: str, text: str = "", *, is_attribute: bool = False) -> None:
        self.file, self.line, self.name = file, line, name
        self.text_parts = [text]
        self.children: list[Element] = []
        self._is_attribute = is_attribute
        self._is_read = False

    @property
    def text(self) -> str:
        text = "".join(self.text_parts)
        return text if self._is_attribute else text.strip()

    @property
    def label(self) -> str:
        return self.name if self._is_attribute else f"<{self.name}>"

    def __bool__(self) -> bool:
        """An empty or missing element sets nothing."""
        return bool(self.text or self.children)

    def all(self, name: str) -> "list[Element]":
        found = [child for child in self.children if child.name.lower() == name.lower()]
        for child in found:
            child._is_read = True
        return found

    def __getitem__(self, name: str) -> "Element":
        """The last child of this name, or an empty element."""
        for child in reversed(self.children):
            if child.name.lower() == name.lower():
                child._is_read = True
                return child
        return Element(self.file, self.line, name)

    def parsed(self, parse: Callable[[str], T]) -> T:
        try:
            return parse(self.text)
        except ValueError as error:
            raise JobError(f"{self.file}, line {self.line}: {self.label}: {error}") from None

    def flag(self, default: bool | None = None) -> bool:
        return default if default is not None and not self else self.parsed(parse_flag)

    def number(self) -> int | None:
        """None if it is empty or negative, which is how these tools say "no limit"."""
        number = self.parsed(_parse_integer) if self else -1
        return number if number >= 0 else None

    def pass_over(self, *names: str) -> None:
        """For children that are the tool's own bookkeeping, and no setting."""
        for name in names:
            self.all(name)

    def unread(self) -> "Iterator[Element]":
        for child in self.children:
            if child._is_read:
                yield from child.unread()
            else:
                yield child


def parse_xml(data: bytes, file: str) -> Element:
    builder = _Builder(file)
    try:
        # XML allows nothing before its declaration, but pasting leaves blank lines there.
        builder.parser.feed(re.sub(rb"\A(\s+)(<\?xml[^>]*>)", rb"\2\1", data))
        builder.parser.close()
    except ParseError as error:
        problem = ErrorString(error.code)
        if problem in (XML_ERROR_TAG_MISMATCH, XML_ERROR_NO_ELEMENTS) and (unclosed := builder.open[-1]).name:
            problem = f"{unclosed.label} of line {unclosed.line} needs its </{unclosed.name}>"
        raise JobError(f"{file}, line {error.position[0]}: not well-formed XML: {problem}") from None
    except DefusedXmlException:
        raise JobError(f"{file}, line {builder.line}: XML entities are not read; write their text in place") from None
    except (LookupError, ValueError):
        raise JobError(f"{file}, line 1: this encoding is not read; save the file as UTF-8") from None
    return builder.open[0].children[0]


class _Builder:
    def __init__(self, file: str) -> None:
        self._file = file
        self.open = [Element(file, 1, "")]
        self.parser: Any = DefusedXMLParser(target=self)
        self._expat = self.parser.parser

    @property
    def line(self) -> int:
        return int(self._expat.CurrentLineNumber)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self.open) > MAX_DEPTH:
            raise JobError(f"{self._file}, line {self.line}: nested more than {MAX_DEPTH} deep")
        element = Element(self._file, self.line, tag.rpartition("}")[2])
        element.children = [
            Element(self._file, self.line, name.rpartition("}")[2], text, is_attribute=True)
            for name, text in attributes.items()
            if "XMLSchema-instance}" not in name
        ]
        self.open[-1].children.append(element)
        self.open.append(element)

    def end(self, tag: str) -> None:
        self.open.pop()

    def data(self, text: str) -> None:
        self.open[-1].text_parts.append(text)

    def close(self) -> None:
        pass


def _parse_integer(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise ValueError("expected a whole number") from None
