"""Readers for the keys that have a shape of their own."""

import atexit
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from mirrorbot.job import addresses, values
from mirrorbot.job.nodes import Node, node_from
from mirrorbot.job.readers import ListOf, Reader, Section, Value, pairs_of, unfolded
from mirrorbot.job.yaml_nodes import typed_scalar

STEPS = ("download", "localize", "index", "archive")
_KNOWN_BEFORE_THE_REQUEST = ("url", "host", "kind")


class InputFile(Reader):
    """A file that must exist, relative to the job file."""

    kind = "path"

    def read(self, node: Node, key: str) -> Any:
        if node.is_null:
            return None
        name = node.text(key).strip()
        try:
            path = Path(name).expanduser()
            file = path if path.is_absolute() else node.origin.folder.joinpath(name)
            if isinstance(file, Path) and file.exists() and not file.is_file():
                raise node.error(key, f"{file} is a folder or a pipe; name a saved file")
            if not file.is_file():
                raise node.error(key, f"there is no file {file}")
        except (OSError, RuntimeError, ValueError) as error:
            raise node.error(key, f"cannot be read: {getattr(error, 'strerror', error)}") from None
        if not isinstance(file, Path):
            from importlib.resources import as_file

            # The file is inside a zipped egg, and is unpacked for the length of the run.
            unpacked = ExitStack()
            atexit.register(unpacked.close)
            file = unpacked.enter_context(as_file(file))
        return file.resolve()

    def show(self, value: Any) -> Any:
        return str(value) if isinstance(value, Path) else value


class BatchList(InputFile):
    kind = "path or URL"

    def read(self, node: Node, key: str) -> str | None:
        if "://" in node.text(key):
            return str(Value("URL", addresses.parse_login_url).read(node, key))
        return None if node.is_null else str(super().read(node, key))


class CookieFile(InputFile):
    def read(self, node: Node, key: str) -> Any:
        if path := super().read(node, key):
            from mirrorbot.job.cookie_file import read_cookie_file

            read_cookie_file(path)  # So that a wrong one is refused with the job.
        return path


class TlsTrust(InputFile):
    kind = "true, false or path"

    def read(self, node: Node, key: str) -> Any:
        if node.is_null:
            raise node.error(key, "expected true, false or the path of a CA file")
        if values.is_flag(node.text(key)):
            return values.parse_flag(node.text(key))
        import ssl

        path = super().read(node, key)
        try:
            ssl.create_default_context(cafile=path)
        except OSError:
            raise node.error(key, f"{path} holds no readable certificate in the PEM format") from None
        return path


class Steps(ListOf):
    def __init__(self) -> None:
        super().__init__(Value("steps", values.choice(*STEPS)), r"[,\s]")

    def read(self, node: Node, key: str) -> tuple[str, ...]:
        chosen = super().read(node, key)
        if not chosen:
            raise node.error(key, f"expected at least one of {', '.join(STEPS)}")
        return tuple(step for step in STEPS if step in chosen)


class SampleLevels(ListOf):
    MOST = 6

    def __init__(self) -> None:
        super().__init__(Value("numbers", values.whole_number(1)), r"[,\s]")

    def read(self, node: Node, key: str) -> tuple[int, ...]:
        levels = super().read(node, key)
        if not 1 <= len(levels) <= self.MOST:
            raise node.error(key, f"expected a number of pages for each of 1 to {self.MOST} levels")
        return levels


class RenderedPages(ListOf):
    def __init__(self) -> None:
        super().__init__(Value("patterns", addresses.parse_url_pattern), argument_separator=",")
        self.kind = "true, false or URL patterns"

    def read(self, node: Node, key: str) -> tuple[str, ...]:
        if isinstance(node.value, str) and values.is_flag(node.text(key)):
            return ("*",) if values.parse_flag(node.text(key)) else ()
        return super().read(node, key)

    def show(self, value: Any) -> Any:
        return bool(value) if value in ((), ("*",)) else list(value)


class Setting(Reader):
    """A Scrapy setting, which no schema describes, so YAML's own typing applies."""

    def read(self, node: Node, key: str) -> Any:
        if node.python is not None:
            return node.python
        node = unfolded(node)
        if isinstance(node.value, list):
            return [self.read(item, key) for item in node.value]
        if isinstance(node.value, dict):
            return {name: self.read(item, key) for name, item in node.value.items()}
        text = node.text(key)
        return typed_scalar(text) if node.plain and text == node.value else text


class RuleList(ListOf):
    def __init__(self, schema: type[Struct], *, sees_response: bool) -> None:
        super().__init__(_Rule(schema, sees_response))

    def read(self, node: Node, key: str) -> tuple[Any, ...]:
        rules = super().read(node, key)
        if rules and all(rule.allow for rule in rules):
            raise node.error(key, 'what no rule matches is allowed, so these do nothing; end the list with - deny: "*"')
        return rules


class _Rule(Section):
    def __init__(self, schema: type[Struct], sees_response: bool) -> None:
        super().__init__(schema, "rules")
        self._sees_response = sees_response

    def read(self, node: Node, key: str) -> Any:
        if isinstance(node.python, self.schema):
            node = node_from(self.show(node.python), node.origin)
        pairs = pairs_of(node, key) if isinstance(node.value, dict) else {}
        verdicts = [values.as_key(name) for name in pairs]
        if verdicts not in (["allow"], ["deny"]):
            raise node.error(key, 'a rule is one allow or deny, as in - deny: "*.zip" or - deny: {type: image/*}')
        (conditions,) = pairs.values()
        if not isinstance(conditions.value, dict):
            conditions = conditions.holding({"url": conditions})
        blank = self.schema(verdicts == ["allow"])
        rule = self.merge([conditions], key, blank)
        used = self._conditions(rule)
        empty = [name for name, _ in self.entries(conditions, key) if name not in used]
        if empty or not used:
            raise node.error(key, f'the rule\'s {"".join(empty[:1]) or "condition"} is empty; "*" matches every URL')
        for name in used:
            if not self._sees_response and name not in _KNOWN_BEFORE_THE_REQUEST:
                raise node.error(key, f"{name} is not known before the request; move this rule to rules.download")
        if rule.size_at_most is not None and (rule.size_at_least or 0) > rule.size_at_most:
            raise node.error(key, "no size is within both bounds; write a rule for each")
        return rule

    def show(self, value: Any) -> Any:
        conditions = {
            name: shown[0] if isinstance(shown, list) and len(shown) == 1 else shown
            for name, shown in super().show(value).items()
            if name in self._conditions(value)
        }
        return {"allow" if value.allow else "deny": conditions["url"] if list(conditions) == ["url"] else conditions}

    def _conditions(self, rule: Any) -> list[str]:
        return [name for name, value in structs.asdict(rule).items() if name in self.keys and value not in ((), None)]
