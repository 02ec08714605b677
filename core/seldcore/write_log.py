"""A log of the files that seldviz has written, which tells them from the user's own.

A CSV or a label file has no room for a mark, and no mark would show that a file has been edited
since. The log is one SQLite file in the user's state folder, so that result folders hold results
alone. It keeps digests, and no names. Where it cannot be kept, it simply knows of no file.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

_SCHEMA = """
CREATE TABLE IF NOT EXISTS writes (place TEXT, content TEXT, purpose TEXT, origin TEXT);
CREATE INDEX IF NOT EXISTS by_place ON writes (place);
CREATE INDEX IF NOT EXISTS by_content ON writes (content);
CREATE TABLE IF NOT EXISTS began AS SELECT (julianday('now') - 2440587.5) * 86400 AS unix_time_s;
"""


class Write(NamedTuple):
    purpose: str
    origin: str


@contextmanager
def logging_write(target: Path, content: Path, write: Write) -> Iterator[None]:
    """Note that the file `content` becomes `target` in this block.

    Earlier entries are dropped only once it has, since until then the old file is still in place.
    """
    place, digest = _place(target), _content(content)
    _run("INSERT INTO writes VALUES (?, ?, ?, ?)", place, digest, *write)
    yield
    newest = "SELECT max(rowid) FROM writes WHERE place = ?"
    _run(f"DELETE FROM writes WHERE place = ? AND rowid < ({newest})", place, place)


def is_older_than_log(file: Path) -> bool:
    """Whether the file was last changed before the log began, and so could not be in it."""
    return all(file.stat().st_mtime < began_s for (began_s,) in _run("SELECT * FROM began"))


def writes_to(file: Path) -> list[Write]:
    """The latest writes to this path, whatever it holds now."""
    rows = _run("SELECT purpose, origin FROM writes WHERE place = ?", _place(file))
    return [Write(*row) for row in rows]


def writes_of(file: Path) -> list[Write]:
    """The writes of exactly these bytes: to this path if there are any, or else to any path."""
    select, content = "SELECT purpose, origin FROM writes WHERE content = ?", _content(file)
    rows = _run(f"{select} AND place = ?", content, _place(file)) or _run(select, content)
    return [Write(*row) for row in rows]


def _place(file: Path) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(file)))).hexdigest()[:32]


def _content(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()[:32]


def _run(sql: str, *values: str) -> list[tuple]:
    """Run one SQL statement, and give its rows."""
    with suppress(OSError, sqlite3.Error):
        folder = platformdirs.user_state_path("seldviz", appauthor=False, ensure_exists=True)
        with closing(sqlite3.connect(folder / "writes-1.sqlite")) as database, database:
            database.executescript(_SCHEMA)
            return database.execute(sql, values).fetchall()
    return []
