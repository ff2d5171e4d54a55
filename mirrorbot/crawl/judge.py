"""The download and save rules, on a whole file."""

from pathlib import Path

from mirrorbot.crawl.verdicts import Verdict
from mirrorbot.job import Rules
from mirrorbot.links import decode
from mirrorbot.net.fetch import Fetch
from mirrorbot.policy import bounds
from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.rules import Facts, RuleList
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.records import SavedFile, State, Visit


class Judge:
    """A file that has no path yet has just been fetched. Any other is judged as the mirror has it."""

    def __init__(self, rules: Rules, mirror: Mirror) -> None:
        self._download = RuleList("download", rules.download, rules.unknown_size)
        self._save = RuleList("save", rules.save, rules.unknown_size)
        self._mirror = mirror

    def download(self, visit: Visit, fetch: Fetch, file: SavedFile, body: bytes | None = None) -> Verdict | None:
        return None if visit.is_start else self._judge(self._download, visit, fetch, file, body)

    def save(self, visit: Visit, fetch: Fetch, file: SavedFile, body: bytes | None = None) -> Verdict | None:
        return self._judge(self._save, visit, fetch, file, body)

    def _judge(
        self, rules: RuleList, visit: Visit, fetch: Fetch, file: SavedFile, body: bytes | None
    ) -> Verdict | None:
        if not rules:
            return None
        facts = Facts(fetch.url, visit.kind, file.mime, file.modified, size=file.size, complete=True)
        facts.declared = fetch.is_size_declared
        facts.text = lambda: self._text(fetch, file, body)
        verdict = rules.judge(facts)
        return (State.SKIPPED, verdict) if isinstance(verdict, Refusal) else None

    def _text(self, fetch: Fetch, file: SavedFile, body: bytes | None) -> str | None:
        if not (file.syntax or file.mime.startswith("text/") or file.mime.endswith(("json", "xml"))):
            return None
        if body is None and file.syntax:
            body = self._mirror.catalog.original(file.id)
        elif body is None:
            path = Path(fetch.partial) if fetch.partial and not file.path else self._mirror.root / file.path
            with path.open("rb") as disk:
                body = disk.read(bounds.MAX_DOCUMENT_SIZE)
        return decode(body, file.content_type, fetch.url)
