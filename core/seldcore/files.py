"""Reading text and versioned TOML documents, with one sentence for what goes wrong."""

import csv
import errno
import hashlib
import json
import math
import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from seldcore.errors import InputError

PathLike = str | os.PathLike[str]

MAX_DOCUMENT_BYTES = 2**20
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_DIGEST_BLOCKS, _DIGEST_BLOCK_BYTES = 256, 2**16


@contextmanager
def explaining_writes(path: PathLike) -> Iterator[None]:
    """Put the system's refusal to write `path` into one sentence."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        # On a full disk a library may fail again as it cleans up, and raise that second error.
        cause: BaseException | None = error
        while cause and not isinstance(cause, OSError):
            cause = cause.__context__
        if not isinstance(cause, OSError) or (cause is not error and cause.errno not in DISK_FULL):
            raise
        raise InputError(
            f"{path} cannot be written ({cause.strerror or cause}); choose another place."
        ) from error


@contextmanager
def explaining_reads(path: PathLike) -> Iterator[None]:
    """Put the system's refusal to read `path` into one sentence."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror or error}); check the path and its drive."
        ) from error


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Add the name of a file, or of a part of one, to what is found wrong with its values."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def as_text_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would otherwise run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_rows(file: TextIO, rows: Iterable[Iterable[object]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(rows)


def read_text(path: PathLike, max_bytes: int) -> str:
    """The text of a UTF-8 file of at most `max_bytes`."""
    with explaining_reads(path):
        if Path(path).stat().st_size > max_bytes:
            raise InputError(
                f"{path} is larger than the limit of {max_bytes // 2**20} MiB for such a file; "
                "check that it is the right one."
            )
        try:
            return Path(path).read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"{path} is not UTF-8 text; save it again as UTF-8.") from error


def quick_digest(file: Path) -> str:
    """SHA-256 of a file's size and of all of it, or of 16 MiB from all over a larger one."""
    try:
        with file.open("rb") as opened:
            size = opened.seek(0, 2)
            digest = hashlib.sha256(str(size).encode())
            for start in range(0, size, max(size // _DIGEST_BLOCKS, _DIGEST_BLOCK_BYTES)):
                opened.seek(start)
                digest.update(opened.read(_DIGEST_BLOCK_BYTES))
    except OSError:  # a file that is gone must not keep the edits from being saved
        return ""
    return digest.hexdigest()


def document_table(path: PathLike) -> dict[str, Any]:
    """A TOML file as it stands."""
    text = read_text(path, MAX_DOCUMENT_BYTES)
    try:
        table = tomllib.loads(text, parse_float=_finite_float)
        json.loads(json.dumps(table, default=str), parse_int=_small_int)  # tomllib has no such hook
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}; correct that line.") from error
    except (OverflowError, ValueError) as error:  # Python's own limit on digits is a ValueError
        raise _too_large(path) from error
    return table


def json_value(text: str, path: PathLike) -> Any:
    """As `json.loads`, but a number that is too large to compute with is an `InputError`."""
    try:
        return json.loads(text, parse_int=_small_int, parse_float=_finite_float)
    except OverflowError as error:
        raise _too_large(path) from error


def _small_int(text: str) -> int:
    if abs(float(text)) > 2**63:
        raise OverflowError
    return int(text)


def _finite_float(text: str) -> float:
    if math.isinf(value := float(text)) and "inf" not in text:
        raise OverflowError
    return value


def _too_large(path: PathLike) -> InputError:
    return InputError(f"{path} holds a number that is far too large; correct it.")


def read_document(path: PathLike, kind: str, version: int) -> dict[str, Any]:
    """Read what `outputs.write_document` wrote. A typed file may leave the marks out.

    Top-level keys are folded, so that `Min-Pts` is `min_pts`.
    """
    typed = document_table(path)
    if not typed:
        raise InputError(f"{path} is empty; save it again or choose another file.")
    table = folded_keys(typed, path)
    found = table.pop("format", f"seldviz {kind}")
    if str(found).lower() != f"seldviz {kind}":
        raise InputError(f"{path} holds {found!r}, not seldviz {kind}; choose another file.")
    require_version(path, table.pop("version", version), version)
    return table


def folded_keys(table: Mapping[str, Any], name: PathLike) -> dict[str, Any]:
    """The table with its keys in lower case and with underscores. `name` is its own."""
    folded = {key.lower().replace("-", "_"): value for key, value in table.items()}
    if len(folded) < len(table):
        raise InputError(f"{name} gives one key under two spellings; keep one of them.")
    return folded


def require_version(path: PathLike, found: object, newest: int) -> None:
    if not isinstance(found, int):
        raise InputError(f"{path} gives its version as {found!r}; write a whole number, unquoted.")
    if found not in range(1, newest + 1):
        raise InputError(
            f"{path} has format version {found!r} and this release reads up to {newest}; "
            "upgrade seldviz."
        )
