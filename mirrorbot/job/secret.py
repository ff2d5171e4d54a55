"""Text that must not be printed."""

HIDDEN = "***"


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
