"""Numbers, sizes, durations and names, read from text. A ValueError says what was expected."""

import re
import warnings
from collections.abc import Callable, Iterable
from decimal import Decimal

from mirrorbot.job.patterns import REGEX_PREFIX

_NUMBER = r"([0-9]{1,20}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})"
_SIZE_UNITS = {
    "TB": 10**12,
    "TiB": 2**40,
    "GB": 10**9,
    "GiB": 2**30,
    "MB": 10**6,
    "MiB": 2**20,
    "kB": 1000,
    "KiB": 1024,
}
_BYTES_IN = {"": 1, "b": 1, "byte": 1, "bytes": 1} | {
    spelling: factor for unit, factor in _SIZE_UNITS.items() for spelling in (unit.lower(), unit.lower()[:-1])
}
_MILLISECONDS_IN = {
    spelling: factor
    for spellings, factor in (
        ("ms msec millisecond milliseconds", 1),
        ("s sec secs second seconds", 1000),
        ("m min mins minute minutes", 60_000),
        ("h hr hrs hour hours", 3_600_000),
        ("d day days", 86_400_000),
        ("w week weeks", 604_800_000),
    )
    for spelling in spellings.split()
}
_FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_WINDOWS_DEVICE = r"(?i)(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]) *(\.|$)"
_UNPORTABLE = r'[\x00-\x1f\x7f\ud800-\udfff<>:"/\\|?*]'
_MAX_NAME_BYTES = 100


def is_flag(text: str) -> bool:
    return text.strip().lower() in _FLAGS


def parse_flag(text: str) -> bool:
    if not is_flag(text):
        raise ValueError("expected true or false")
    return _FLAGS[text.strip().lower()]


def whole_number(least: int, most: int | None = None) -> Callable[[str], int]:
    def parse(text: str) -> int:
        digits = re.fullmatch(r"\+?([0-9][0-9_]{0,19})(?:\.0)?", text.strip())
        number = int(digits[1].replace("_", "")) if digits else -1
        if number < least or (most is not None and number > most):
            span = f"of {least} or more" if most is None else f"from {least} to {most}"
            raise ValueError(f"expected a whole number {span}")
        return number

    return parse


def parse_size(text: str) -> int:
    match = re.fullmatch(rf"{_NUMBER}\s*([a-z]*)", text.strip().lower().replace("_", ""))
    if not match or match[2] not in _BYTES_IN:
        raise ValueError("expected a size such as 100000, 10kB or 1.5 MiB")
    size = Decimal(match[1]) * _BYTES_IN[match[2]]
    if _BYTES_IN[match[2]] == 1 and re.search(r"\.(?!0?$)", match[1]):
        raise ValueError("expected a whole number of bytes, with no separators")
    return round(size)


def format_size(size: int) -> int | str:
    for unit, factor in _SIZE_UNITS.items():
        if size >= factor and size * 10 % factor == 0:
            return f"{Decimal(size) / factor}{unit}"
    return size


def parse_duration(text: str) -> float:
    text = text.strip().lower()
    if re.fullmatch(_NUMBER, text):
        return float(text)
    part = rf"{_NUMBER}\s*([a-z]++)\s*"
    parts = re.findall(part, text) if re.fullmatch(f"(?:{part})++", text) else []
    if not parts or any(unit not in _MILLISECONDS_IN for _, unit in parts):
        raise ValueError("expected a duration such as 500ms, 30s, 8m, 1h30m or 7d")
    return float(sum(Decimal(number) * _MILLISECONDS_IN[unit] for number, unit in parts) / 1000)


def format_duration(seconds: float) -> str:
    rest = Decimal(repr(seconds))
    if 0 < rest < 1:
        return f"{(rest * 1000).normalize():f}ms"
    text = ""
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        count, rest = divmod(rest, length)
        text += f"{count:f}{unit}" if count else ""
    return text + (f"{rest.normalize():f}s" if rest or not text else "")


def choice(*words: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        word = as_key(text)
        if word not in words:
            raise ValueError(f"expected {', '.join(words[:-1])} or {words[-1]}{did_you_mean(word, words)}")
        return word

    return parse


def as_key(text: str) -> str:
    """Keys and fixed words are read in any letter case, with - or a space for _."""
    return text.strip().lower().replace("-", "_").replace(" ", "_")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word[:100], known, n=1, cutoff=0.7)
    return f"; did you mean {close[0]}?" if close else ""


def parse_line(text: str) -> str:
    """Text that is safe inside a header."""
    if re.search(r"[\x00-\x08\x0a-\x1f\x7f\x85\u2028\u2029]", text.strip()):
        raise ValueError("expected one line of text, with no control characters")
    return text.strip()


def parse_header_name(text: str) -> str:
    if not re.fullmatch(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+", text):
        raise ValueError("a header's name holds only letters, digits and marks such as -")
    return text


def parse_pattern(text: str) -> str:
    if not text.removeprefix(REGEX_PREFIX):
        raise ValueError("expected a pattern")
    if text[: len(REGEX_PREFIX)].lower() != REGEX_PREFIX:
        return text
    regex = text[len(REGEX_PREFIX) :]
    if re.search(r"\[:[a-z]+:\]", regex):
        raise ValueError(r"Python's regular expressions have no classes such as [:digit:]; write \d, \w or a range")
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(regex)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"bad regular expression: {error}") from None
    return REGEX_PREFIX + regex


def parse_type_pattern(text: str) -> str:
    pattern = parse_pattern(text.strip())
    if not pattern.startswith(REGEX_PREFIX) and (";" in pattern or not re.search("[/*]", pattern)):
        raise ValueError("expected a MIME type without parameters, such as text/html or image/*")
    return pattern


def parse_file_name(text: str) -> str:
    name = text.strip()
    if not name or portable_name(name) != name:
        raise ValueError(
            'expected a short name that every system allows, without < > : " / \\ | ? * or a dot at its ends'
        )
    return name


def parse_extension(text: str) -> str:
    extension = text.strip().removeprefix(".")
    if not re.fullmatch(r"[A-Za-z0-9]{1,16}", extension):
        raise ValueError("expected an extension such as .html")
    return f".{extension}"


def portable_name(text: str) -> str:
    """The nearest name that Windows, macOS and Linux all allow for a file or folder."""
    name = re.sub(_UNPORTABLE, "_", text).lstrip(". ")
    name = f"_{name}" if re.match(_WINDOWS_DEVICE, name) else name
    return name.encode()[:_MAX_NAME_BYTES].decode(errors="ignore").rstrip(". ") or "_"
