"""How text is cut into the words that are searched. The search page is given ALPHABET, and cuts queries alike."""

import re
import unicodedata
from typing import NamedTuple

LONGEST_WORD = 40
# The first three are the insides of character classes that Python and JavaScript read alike.
# Accents, Hebrew and Arabic vowel points, and characters that are never seen:
_IGNORED = (
    "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670\u0640\xad\u200b-\u200f\u2060\ufe00-\ufe0f"
)
# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, where each character is taken for a word:
UNSPACED = (
    "\u0e01-\u0edf\u1000-\u109f\u1780-\u17d3\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
)
# The scripts of India, whose vowel signs are not letters to Unicode:
_INDIC = "\u0900-\u0963\u0966-\u0df3"
_PLAIN = dict(zip("ßæœþøłđðħıς", ["ss", "ae", "oe", "th", *"olddhi", "σ"], strict=True))
ALPHABET = {"ignored": _IGNORED, "unspaced": UNSPACED, "indic": _INDIC, "plain": _PLAIN, "longest": LONGEST_WORD}

LETTER = rf"(?:[^\W_{UNSPACED}]|[{_INDIC}])"
_WORD = re.compile(rf"(c\+\+|[cf]#|{LETTER}{{1,{LONGEST_WORD}}}|[{UNSPACED}])")
_SPECIAL = re.compile(f"[{_IGNORED}{''.join(_PLAIN)}]")


class Word(NamedTuple):
    text: str
    gap: str  # what stands between it and the word before


def fold(text: str) -> str:
    """`text` without case, accents or width."""
    if text.isascii():
        return text.lower()
    bare = _SPECIAL.sub(lambda found: _PLAIN.get(found[0], ""), unicodedata.normalize("NFKD", text).lower())
    return unicodedata.normalize("NFC", bare)


def words_in(text: str) -> list[Word]:
    pieces = _WORD.split(fold(text))
    return list(map(Word, pieces[1::2], [" ", *pieces[2::2]]))


def pair(first: str, second: str) -> str:
    """The term for two words in a row. Pairs sort apart from words, so that no prefix of a word takes them in."""
    return f"&{first}&{second}"


def words_of(term: str) -> list[str]:
    return term.removeprefix("&").split("&")
