"""Java's regular expressions keep their meaning."""

import re

import pytest

from mirrorbot.job.importers.java_regex import python_regex


@pytest.mark.parametrize(
    ("java", "taken", "refused"),
    [
        (r"\Qa.b?\E+", "a.b??", "axb?"),
        (r"\p{Alpha}\P{Digit}", "a-", "a1"),
        (r"[\p{Upper}[0-3]]+", "A3", "A4"),
        (r"a(?i)b|c", "C", "AB"),
        (r"(a(?i)b)c", "aBc", "aBC"),
        (r"(?<twice>.)\k<twice>\z", "aa", "ab"),
        (r"\x{41}\0102\cI", "AB\t", "AB "),
        (r"a*+b", "aab", "aa"),
    ],
)
def test_translations(java, taken, refused):
    regex = re.compile(f"^(?:{python_regex(java)})$")
    assert regex.search(taken) and not regex.search(refused)


@pytest.mark.parametrize("java", ["[a-z&&[^q]]", r"\p{InGreek}", "[a", "(a", "*.gif"])
def test_what_cannot_be_translated_is_refused(java):
    with pytest.raises(ValueError, match="regular expression"):
        python_regex(java)
