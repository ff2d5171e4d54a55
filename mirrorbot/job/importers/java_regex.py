"""Rewrite Java's regular expressions as Python's."""

import re
import warnings
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""\\Q.*?(?:\\E|\Z) | \\[pP](?:\{[^}]*\}|.) | \\k<\w+> | \\x\{[0-9a-fA-F]{1,6}\} | \\0[0-7]{1,3} | \\c. | \\.
    | \(\?<(?=\w) | \(\?[a-zA-Z]*(?:-[a-zA-Z]+)?[:)] | \[\^? | && | .""",
    re.DOTALL | re.VERBOSE,
)
_NAMED_CLASSES = {
    "Lower": "a-z",
    "Upper": "A-Z",
    "Alpha": "a-zA-Z",
    "Digit": "0-9",
    "Alnum": "a-zA-Z0-9",
    "XDigit": "0-9a-fA-F",
    "Punct": r"!-/:-@\[-`{-~",
    "Graph": "!-~",
    "Print": " -~",
    "Blank": r" \t",
    "Space": r"\s",
    "Cntrl": r"\x00-\x1f\x7f",
    "ASCII": r"\x00-\x7f",
}
_ESCAPES = {r"\z": r"\Z", r"\Z": "$", r"\e": r"\x1b", r"\R": r"(?:\r\n|[\n\r])", "(?<": "(?P<"}
# With these, a pattern for a path can be searched for in a whole URL without running on into the query.
_PATH_END = r"(?=\?|$)"
_IN_PATH = {".": "[^?]", "$": _PATH_END, r"\Z": _PATH_END, "^": "", r"\A": "", r"\S": r"[^\s?]", r"\D": r"[^\d?]"}


def python_regex(java: str, *, in_path: bool = False) -> str:
    """The result can be embedded in a larger expression. A ValueError names what cannot be rewritten."""
    output: list[str] = []
    # For each open group, the flags set in its midst: Python takes those only as groups of their own.
    flags: list[list[str]] = [[]]
    tokens = iter(_TOKEN.findall(java))
    for token in tokens:
        if token in ("[", "[^"):
            members = _class_members(tokens)
            output.append(f"{token}{'?' if in_path and token == '[^' else ''}{members}]")
        elif token.startswith("(?") and token.endswith(")"):
            flags[-1].append(_flag_group(token))
            output.append(flags[-1][-1])
        elif token == "|":
            output.append(")" * len(flags[-1]) + "|" + "".join(flags[-1]))
        elif token == ")" and len(flags) > 1:
            output.append(")" * len(flags.pop()) + ")")
        else:
            if token.startswith("("):
                flags.append([])
            piece = _flag_group(token) if token.endswith(":") and token.startswith("(") else _outside_class(token)
            output.append(_IN_PATH.get(piece, piece) if in_path else piece)
    regex = "".join(output) + ")" * len(flags[0])
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(regex)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"bad regular expression: {getattr(error, 'msg', error)}") from None
    return regex


def _flag_group(token: str) -> str:
    return re.sub("[duU]", "", token[:-1]).removesuffix("-") + ":"


def _class_members(tokens: Iterator[str]) -> str:
    members = ""
    depth = 1
    for token in tokens:
        if token in ("&&", "[^") or token.startswith(r"\P"):
            raise _untranslatable(f"{token} inside [ ]")
        if token == "[":
            depth += 1
        elif token == "]" and members:
            depth -= 1
            if not depth:
                return members
        else:
            members += _members(token) or (re.escape(token) if token in "]^" else _character(token))
    raise ValueError("bad regular expression: a [ is not closed")


def _outside_class(token: str) -> str:
    if token in (r"\p{L}", r"\pL", r"\p{IsAlphabetic}", r"\p{IsLetter}"):
        return r"[^\W\d_]"
    if members := _members(token):
        return f"[^{members}]" if token[1].isupper() else f"[{members}]"
    return f"(?P={token[3:-1]})" if token.startswith(r"\k<") else _character(token)


def _members(token: str) -> str:
    if token.lower() == r"\h":
        return r" \t\xa0"
    if not token.lower().startswith(r"\p"):
        return ""
    if token[3:-1] not in _NAMED_CLASSES:
        raise _untranslatable(token)
    return _NAMED_CLASSES[token[3:-1]]


def _character(token: str) -> str:
    if token.startswith(r"\Q"):
        return re.escape(token[2:].removesuffix(r"\E"))
    if token.startswith(r"\x{"):
        return f"\\U{int(token[3:-1], 16):08x}"
    if token.startswith(r"\0") and token[2:]:
        return f"\\u{int(token[1:], 8):04x}"
    if token.startswith(r"\c") and token[2:]:
        return f"\\u{ord(token[2]) ^ 64:04x}"
    return _ESCAPES.get(token, token)


def _untranslatable(syntax: str) -> ValueError:
    return ValueError(f"Python's regular expressions have no {syntax}; write the pattern without it")
