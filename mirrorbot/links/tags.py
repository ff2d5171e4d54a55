"""The syntax of a start tag."""

import re
from collections.abc import Iterator

from mirrorbot.links.escaping import MARKUP, Unescaped
from mirrorbot.links.spots import Form, Spot, edit, repeated

SPACE = r"\t\n\f\r "
NAME = rf"[a-zA-Z][^{SPACE}/>]*+"
ATTRIBUTE_NAME = rf"[^{SPACE}/>][^{SPACE}/>=]*+"
EQUALS = rf"[{SPACE}]*+=[{SPACE}]*+"
VALUE = rf"""(?:{EQUALS}(?:"[^"]*+"?|'[^']*+'?|[^{SPACE}>]*+))?+"""
TAG_REST = repeated(rf"[{SPACE}/]*+{ATTRIBUTE_NAME}{VALUE}") + rf"[{SPACE}/]*+>"
COMMENT = r"<!--(?:-?>|[\s\S]*?(?:--!?>|\Z))"
CDATA = r"<!\[CDATA\[[\s\S]*?(?:\]\]>|\Z)"

_NAME = re.compile(f"<({NAME})")
_STRAY_EQUALS = re.compile(EQUALS)
_ATTRIBUTE = re.compile(rf"""({ATTRIBUTE_NAME})(?:{EQUALS}(?:"([^"]*+)"|'([^']*+)'|([^{SPACE}>]*+)))?""")


class Tag:
    """A whole start tag. Names are in lower case; of two attributes with one name, the first counts."""

    def __init__(self, text: str) -> None:
        name = _NAME.match(text)
        assert name
        self.text = text
        self.name = name[1].lower()
        self.attributes: dict[str, re.Match[str]] = {}
        self._repeats: dict[str, list[tuple[int, int]]] = {}
        end = name.end()
        for found in _ATTRIBUTE.finditer(text, end):
            key = found[1].lower()
            if key.endswith(":href"):  # XML may bind any prefix to XLink
                key = "xlink:href"
            if self.attributes.setdefault(key, found) is not found:
                self._repeats.setdefault(key, []).append(found.span())
            end = found.end()
        self.self_closing = text.endswith("/>", end)

    def value(self, name: str) -> Unescaped | None:
        found = self.attributes.get(name)
        if found is None or not found.lastindex or found.lastindex == 1:
            return None
        return Unescaped(found[found.lastindex], found.start(found.lastindex), MARKUP)

    def keyword(self, name: str) -> str:
        value = self.value(name)
        return value.text.strip().lower() if value else ""

    def removal(self, name: str, form: Form = Form.EDIT) -> Iterator[Spot]:
        """The edits that take an attribute out."""
        if name in self.attributes:
            for start, end in (self.attributes[name].span(), *self._repeats.get(name, ())):
                if _STRAY_EQUALS.match(self.text, end):  # must not give a value to the attribute before
                    yield edit(start, end, "/", form)
                else:
                    spare_space = self.text[start - 1] == " " and self.text[end] in " >"
                    yield edit(start - spare_space, end, form=form)
