"""A filled form, encoded as a browser encodes it."""

import re
from dataclasses import dataclass
from secrets import token_hex
from typing import NamedTuple
from urllib.parse import quote_plus

from mirrorbot.job.secret import names_a_secret

_RANDOM_VALUE = re.compile(r"(?=.*\d)[\w+=:-][\w+/=:-]{15,}")


class Field(NamedTuple):
    name: str
    value: str
    type: str

    @property
    def is_secret(self) -> bool:
        is_token = self.type == "hidden" and _RANDOM_VALUE.fullmatch(self.value)
        return bool(is_token or self.type == "password" or names_a_secret(self.name))


@dataclass
class Submission:
    action: str
    method: str
    enctype: str
    charset: str
    fields: list[Field]

    @property
    def is_login(self) -> bool:
        return any(field.type == "password" for field in self.fields)

    @property
    def url(self) -> str:
        return self.action if self.method == "POST" else f"{self.action.partition('?')[0]}?{self._query()}"

    def body(self) -> tuple[str, bytes]:
        """The Content-Type and the body of a POST."""
        if self.enctype == "multipart/form-data":
            boundary = f"----FormBoundary{token_hex(12)}"
            parts = "".join(f"--{boundary}\n{_part(field)}\n" for field in self.fields)
            return f"{self.enctype}; boundary={boundary}", self._encoded(f"{parts}--{boundary}--\n")
        if self.enctype == "text/plain":
            return self.enctype, self._encoded("".join(f"{name}={value}\n" for name, value, _ in self.fields))
        return "application/x-www-form-urlencoded", self._query().encode()

    def escaped(self, text: str) -> str:
        """A name or a value as a query spells it."""
        return quote_plus(self._encoded(text), safe="*").replace("~", "%7E")

    def _query(self) -> str:
        return "&".join(f"{self.escaped(name)}={self.escaped(value)}" for name, value, _ in self.fields)

    def _encoded(self, text: str) -> bytes:
        return re.sub(r"\r\n?|\n", "\r\n", text).encode(self.charset, "xmlcharrefreplace")


def _part(field: Field) -> str:
    name = field.name.replace('"', "%22").replace("\r", "%0D").replace("\n", "%0A")
    no_file = '; filename=""\nContent-Type: application/octet-stream' if field.type == "file" else ""
    return f'Content-Disposition: form-data; name="{name}"{no_file}\n\n{field.value}'
