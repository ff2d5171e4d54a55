"""A page's forms, and what a browser would send for one."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from turbohtml import Document, Element, TokenType, tokenize
from w3lib.encoding import resolve_encoding

from mirrorbot.links.urls import resolve
from mirrorbot.session.submission import Field, Submission

_CONTROLS = ("input", "select", "textarea", "button")
_BUTTONS = ("submit", "image")


@dataclass
class HtmlForm:
    element: Element
    page_url: str
    base_url: str
    charset: str
    controls: list[Element] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (control.attr("name") for control in self.controls))))

    @property
    def passwords(self) -> int:
        return sum(_type_of(control) == "password" for control in self.controls)

    def filled(self, given: Mapping[str, str]) -> Submission | None:
        """The form with `given` laid over its values. None if its action is no web address."""
        button = self._button(given)

        def option(name: str) -> str:
            return ((button and button.attr(f"form{name}")) or self.element.attr(name) or "").strip()

        action = resolve(self.base_url if option("action") else self.page_url, option("action"), self.charset)
        labels = re.split(r"[\s,]+", self.element.attr("accept-charset") or "")
        charset = next(filter(None, map(resolve_encoding, filter(None, labels))), self.charset)
        charset = "utf-8" if charset.startswith("utf-16") else charset
        fields = list(self._fields(dict(given), button, charset))
        method = "POST" if option("method").lower() == "post" else "GET"
        return Submission(action, method, option("enctype").lower(), charset, fields) if action else None

    def _button(self, given: Mapping[str, str]) -> Element | None:
        """The one that `given` names, else the default."""
        buttons = [control for control in self.controls if _type_of(control) in _BUTTONS]
        named = [button for button in buttons if button.attr("name") in given]
        exact = [button for button in named if button.attr("value") == given[button.attr("name") or ""]]
        return next(iter(exact + named + buttons), None)

    def _fields(self, unused: dict[str, str], button: Element | None, charset: str) -> Iterator[Field]:
        replaced = set(unused)
        for control in self.controls:
            name, type = control.attr("name") or "", _type_of(control)
            if type == "image" and control == button:
                yield from (Field(f"{name}.{axis}" if name else axis, "0", type) for axis in "xy")
            elif name in unused:
                yield Field(name, _chosen(control, unused.pop(name)), "text" if type == "file" else type)
            elif not name or name in replaced or control.matches(":disabled"):
                continue
            elif type == "hidden" and name.lower() == "_charset_":
                yield Field(name, charset.upper().replace("CP125", "windows-125"), type)
            elif type == "file" or control == button:
                yield Field(name, "" if type == "file" else control.attr("value") or "", type)
            else:
                yield from (Field(name, value, type) for _, value in _values_of(control))
        yield from (Field(name, value, "text") for name, value in unused.items())


def forms_in(markup: str, document: Document, url: str, base_url: str, charset: str) -> list[HtmlForm]:
    forms = {_place(element): HtmlForm(element, url, base_url, charset) for element in document.select("form")}
    by_id = {form.element.attr("id"): form for form in reversed(forms.values())}
    open_forms = dict(_open_form_at_each_control(markup)) if forms else {}
    for control in document.select(",".join(_CONTROLS)):
        if (id := control.attr("form")) is not None:
            owner = by_id.get(id)
        else:
            around = control.closest("form")
            owner = forms.get(open_forms.get(_place(control)) or (_place(around) if around else (0, 0)))
        if owner:
            owner.controls.append(control)
    return list(forms.values())


def _open_form_at_each_control(markup: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The tree alone does not do: a form that opens between a table's rows is empty there, yet owns what follows."""
    form = None
    for token in tokenize(markup):
        if token.tag == "form":
            form = form or (token.line, token.col) if token.type == TokenType.START_TAG else None
        elif form and token.tag in _CONTROLS:
            yield (token.line, token.col), form


def _place(element: Element) -> tuple[int, int]:
    return element.source_line or 0, element.source_col or 0


def _type_of(control: Element) -> str:
    default = {"button": "submit", "input": "text"}.get(control.tag)
    return (control.attr("type") or default).lower() if default else control.tag


def _values_of(control: Element) -> list[tuple[str, str]]:
    holder = Element("form")
    holder.set_inner_html(control.html)
    return holder.form_data()


def _chosen(control: Element, given: str) -> str:
    """A menu's entry may be given by the words that it shows."""
    options = {" ".join(option.text.split()): option.attr("value") for option in control.select("option")}
    value = options.get(given)
    return given if value is None or given in options.values() else value
