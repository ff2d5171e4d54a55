"""Find the string literals of a script, past its comments, regular expressions and templates."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mirrorbot.links.assets import EXTENSION
from mirrorbot.links.spots import repeated

_REACH = 80  # characters of code that are looked at before a literal
_DOUBLE, _SINGLE = (repeated(rf"[^{quote}\\\n\r]++", r"\\\r\n", r"\\[\s\S]") for quote in "\"'")
_COMMENT = r"//[^\n\r]*+|/\*[\s\S]*?(?:\*/|\Z)|<!--[^\n\r]*+"
# Strings that cost no Python: those with no dot or slash, and the items of a list or table that name no file or folder.
_ITEM = "|".join(
    q + repeated(rf"[^{q}\\\n\r.]++", r"\\[^\r]", rf"(?!{EXTENSION.pattern})\.") + f"(?<!/){q}" for q in "\"'"
)
_NO_URL = rf""""[^"\\\n\r./]*+"|'[^'\\\n\r./]*+'|(?:(?<=[\[{{,:])|(?<=[,:] ))(?:{_ITEM})"""
_REST_OF_LINE = repeated(r"[^\\\n\r]++", r"\\\r\n", r"\\[\s\S]?")  # after a string that never closes
_TOKEN = rf"""(?:(?P<string>"{_DOUBLE}"|'{_SINGLE}')|(?P<comment>{_COMMENT})|(?P<sign>[/`{{}}])|{_REST_OF_LINE})"""
_NEXT = re.compile(repeated(r"""[^"'`/<]++""", _NO_URL, "<(?!!--)") + _TOKEN)
_NEXT_IN_TEMPLATE = re.compile(repeated(r"""[^"'`/<{}]++""", _NO_URL, "<(?!!--)") + _TOKEN)
_TEMPLATE_REST = re.compile(repeated(r"[^`\\$]++", r"\\[\s\S]?", r"\$(?!\{)") + r"(`|\$\{|\Z)")
_CLASS = r"\[" + repeated(r"[^\]\\\n\r]++", r"\\.") + r"\]"
# What never closes was no regular expression, so nothing more on its line can be trusted.
_REGEX_REST = re.compile(repeated(r"[^/\[\\\n\r]++", r"\\.", _CLASS) + r"(?:/|[^\n\r]*+)")
_KEYWORD = re.compile(r"(?<![\w$.])(?:return|typeof|instanceof|in|of|new|delete|void|throw|case|do|else|yield|await)$")
_CONDITION = re.compile(r"(?<![\w$.])(?:if|while|for)\s*+\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)$")


class Literal(NamedTuple):
    start: int  # after the opening quote
    end: int  # at the closing quote
    before: str  # the code just ahead, without comments or white space at its end


class Lexer:
    def __init__(self, text: str) -> None:
        self._text = text
        self._code: list[str] = []  # the stretches between comments
        self._code_start = 0
        self._before_comment = ""

    def code(self) -> str:
        """The script without its comments, once `literals` is exhausted."""
        return " ".join([*self._code, self._text[self._code_start :]])

    def literals(self) -> Iterator[Literal]:
        """The strings that may hold a URL, and the templates that have no placeholders."""
        text, position = self._text, 0
        braces: list[int] = []  # how many are open in each placeholder that is open
        while position < len(text):
            token = (_NEXT_IN_TEMPLATE if braces else _NEXT).match(text, position)
            assert token
            position = token.end()
            if token.lastgroup == "string":
                start = token.start("string")
                yield Literal(start + 1, position - 1, self._before(start))
            elif token.lastgroup == "comment":
                self._before_comment = self._before(token.start("comment"))
                self._code.append(text[self._code_start : token.start("comment")])
                self._code_start = position
            elif (sign := token["sign"]) == "/":
                if _starts_regex(self._before(position - 1)) and (rest := _REGEX_REST.match(text, position)):
                    position = rest.end()
            elif sign == "{":
                braces[-1] += 1
            elif sign == "}" and braces[-1]:
                braces[-1] -= 1
            elif sign and (rest := _TEMPLATE_REST.match(text, position)):
                if sign == "}":
                    braces.pop()
                if rest[1] == "${":
                    braces.append(0)
                elif sign == rest[1]:
                    yield Literal(position, rest.start(1), self._before(position - 1))
                position = rest.end()

    def _before(self, position: int) -> str:
        while position > self._code_start and self._text[position - 1] in " \t\n\r":
            position -= 1
        if position - _REACH >= self._code_start:
            return self._text[position - _REACH : position]
        return f"{self._before_comment} {self._text[self._code_start : position]}".rstrip()[-_REACH:]


def _starts_regex(before: str) -> bool:
    """Whether a slash after this code starts a regular expression, rather than dividing."""
    last = before[-1:]
    if last == ")":
        return any(word in before for word in ("if", "while", "for")) and _CONDITION.search(before) is not None
    if last.isalnum():
        return _KEYWORD.search(before[-12:]) is not None
    return not last or (last.isascii() and last not in "]\"'`_$./" and before[-2:] not in ("++", "--"))
