"""A log of the files that seldviz has written, which tells them from the user's own.

A CSV or a label file has no room for a mark, and no mark would show that a file has been edited
since. The log is one SQLite file in the user's state folder, so that result folders hold results
alone. It keeps digests, and no names. Where it cannot be kept, it simply knows of no file.
"""

import hashlib
import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

_SCHEMA = """
CREATE TABLE IF NOT EXISTS writes (place TEXT, content TEXT, purpose TEXT, origin TEXT);
CREATE INDEX IF NOT EXISTS by_place ON writes (place);
CREATE INDEX IF NOT EXISTS by_content ON writes (content);
"""


class Write(NamedTuple):
    purpose: str
    origin: str


def log_write(target: Path, content: Path, write: Write) -> None:
    """Note that the file `content` is about to become `target`.

    The entry before it is kept, since a crash may yet leave the old file in place.
    """
    place = _place(target)
    newest = "SELECT max(rowid) FROM writes WHERE place = ?"
    _run(
        (f"DELETE FROM writes WHERE place = ? AND rowid < ({newest})", place, place),
        ("INSERT INTO writes VALUES (?, ?, ?, ?)", place, _content(content), *write),
    )


def writes_to(file: Path) -> list[Write]:
    """The latest writes to this path, whatever it holds now."""
    return _run(("SELECT purpose, origin FROM writes WHERE place = ?", _place(file)))


def writes_of(file: Path) -> list[Write]:
    """The writes of exactly these bytes: to this path if there are any, or else to any path."""
    select, content = "SELECT purpose, origin FROM writes WHERE content = ?", _content(file)
    return _run((f"{select} AND place = ?", content, _place(file))) or _run((select, content))


def _place(file: Path) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(file)))).hexdigest()[:32]


def _content(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()[:32]


def _run(*statements: tuple[str, ...]) -> list[Write]:
    """Run SQL statements, each with its values, as one transaction. Gives the last one's rows."""
    with suppress(OSError, sqlite3.Error):
        folder = platformdirs.user_state_path("seldviz", appauthor=False, ensure_exists=True)
        with closing(sqlite3.connect(folder / "writes-1.sqlite")) as database, database:
            database.executescript(_SCHEMA)
            rows = [database.execute(sql, values).fetchall() for sql, *values in statements]
        return [Write(*row) for row in rows[-1]]
    return []
