"""Reading and writing records as the rows of one table."""

import sqlite3
from collections.abc import Iterator
from typing import Generic, TypeVar

from msgspec import Struct, ValidationError, convert, structs

from mirrorbot.store.database import Damage

Record = TypeVar("Record", bound=Struct)
PAGE_OF_ROWS = 500


class Table(Generic[Record]):
    def __init__(self, db: sqlite3.Connection, name: str, record: type[Record]) -> None:
        self._db = db
        self._name = name
        self._record = record
        self._get = f"SELECT * FROM {name} WHERE id = ?"
        self._put = f"REPLACE INTO {name} VALUES ({', '.join('?' * len(record.__struct_fields__))})"

    def get(self, id: int) -> Record | None:
        row = self._db.execute(self._get, (id,)).fetchone()
        return None if row is None else self._load(row)

    def put(self, record: Record) -> None:
        self._db.execute(self._put, structs.astuple(record))

    def select(self, clauses: str, *values: object) -> list[Record]:
        """The records picked by `clauses`, which are all that follows WHERE."""
        return [self._load(row) for row in self._db.execute(f"SELECT * FROM {self._name} WHERE {clauses}", values)]

    def each(self, condition: str = "1", *values: object) -> Iterator[Record]:
        """The matching records by id, in constant memory. The table may be changed meanwhile."""
        last = 0
        while records := self.select(f"id > ? AND ({condition}) ORDER BY id LIMIT {PAGE_OF_ROWS}", last, *values):
            last = structs.astuple(records[-1])[0]
            yield from records

    def count(self, condition: str = "1", *values: object) -> int:
        return int(self._db.execute(f"SELECT count(*) FROM {self._name} WHERE {condition}", values).fetchone()[0])

    def _load(self, row: tuple[object, ...]) -> Record:
        try:
            return convert(row, self._record, strict=False)
        except ValidationError:
            raise Damage(f"a row of the table {self._name} makes no sense") from None
