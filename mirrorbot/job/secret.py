"""Text that must not be printed."""

import re

HIDDEN = "***"
_SECRET_NAME = r"(?i)pass|pwd|secret|token|credential|kennwort|(?<![a-z])(pw|pin|otp|totp|auth)(?![a-z])|key(?![a-z])"
_TOKEN_NAME = re.compile(r"(?i)csrf|xsrf|nonce|sesskey|ticket")


def looks_secret(name: str) -> bool:
    return bool(re.search(_SECRET_NAME, name))


def names_a_secret(name: str) -> bool:
    """For a form's fields and a URL's parameters, where tokens count too."""
    return looks_secret(name) or bool(_TOKEN_NAME.search(name))


class Secret:
    """Prints as stars. `value` is the text; `from_env` says that it was read from the environment."""

    __slots__ = ("from_env", "value")

    def __init__(self, value: str, from_env: bool = False) -> None:
        self.value = value
        self.from_env = from_env

    def __repr__(self) -> str:
        return HIDDEN

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secret) and other.value == self.value

    def __hash__(self) -> int:
        return hash(self.value)
