"""The one rule for writing files, which every command, export and library writer goes through.

- An input is never replaced.
- A file that seldviz wrote for the same purpose, and that nobody has changed since, is replaced.
- Any other file is refused, unless the user allows it with `overwrite`.
- A file appears whole or not at all.
"""

import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomli_w

from seldcore.errors import InputError
from seldcore.files import PathLike, document_table, explaining_writes, write_rows
from seldcore.write_log import Write, is_older_than_log, logging_write, writes_of, writes_to

_RETRY_WAITS_S = (0.02, 0.05, 0.1, 0.3, 0.5)
_HEAD_BYTES, _MAX_LINE_BYTES = 2**20, 2**26


class FileInTheWay(InputError):
    """A file that only `overwrite` may replace. `cause` says why, as a sentence with no stop."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return (
            f"{self.cause}; write to another name, or replace it with --overwrite "
            "(overwrite=True in Python)."
        )


class FileInUse(InputError):
    """A file that cannot be replaced for now, as on Windows while another program has it open."""


@dataclass(frozen=True)
class Purpose:
    """What a file is written for."""

    name: str
    """Such as "Audacity labels". The write log keeps it, so it must not change between releases."""
    recognises: Callable[[Path], bool] = lambda file: False
    """Whether a file that is older than the log, such as an earlier release's, is surely ours."""
    irreplaceable: str = ""
    """Why not even our own earlier file may be replaced, if so. It follows the file's name."""
    rebuilt: bool = False
    """Whether it is rebuilt whole from other files, so that a copy is recognised at any age."""


@dataclass(frozen=True)
class Output(os.PathLike[str]):
    """A path to write to, with what the rule needs to know. Any writer takes it as its path."""

    path: PathLike
    inputs: Sequence[PathLike] = ()
    """The files that the work reads."""
    overwrite: bool = False
    origin: str = ""
    """Identifies the recording or scene that the file is made from."""
    named_after_origin: bool = False
    """Whether seldviz chose the name. Another origin's file of that name is then not replaced."""

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return os.fspath(self.path)

    def inside(self, name: str) -> "Output":
        """A file in this folder, under a name that seldviz chose."""
        return replace(self, path=Path(self.path, name), named_after_origin=True)


def as_output(
    path: PathLike, overwrite: bool = False, inputs: Iterable[PathLike] = (), origin: str = ""
) -> Output:
    """`path` as an `Output`. If it is one already, the other arguments add to it."""
    given = path if isinstance(path, Output) else Output(path)
    return replace(
        given,
        inputs=(*given.inputs, *inputs),
        overwrite=given.overwrite or overwrite,
        origin=given.origin or origin,
    )


def require_folder(path: PathLike) -> None:
    """Refuse a folder that cannot be written to, or cannot be made."""
    place = Path(path).absolute()
    with explaining_writes(path):
        nearest = next(filter(Path.exists, [place, *place.parents]), place)
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(
            f"{path} cannot be written to, as {nearest} is not a writable folder; "
            "choose another place."
        )


def require_writable(path: PathLike, purpose: Purpose) -> None:
    """Raise what `atomic_write` would, and write nothing. Call it before any long work."""
    output, target = as_output(path), Path(os.path.realpath(path))
    with explaining_writes(path):
        if not target.exists():
            require_folder(target.parent)
            return
        if _is_input(output):
            raise InputError(f"{path} is one of the inputs; write to another name.")
        if not target.is_file():
            raise InputError(f"{path} is not a plain file; write to another name.")
        if not output.overwrite and (cause := _why_kept(output, purpose)):
            raise FileInTheWay(f"{path} {cause}")
        with _explaining_locks(path):
            target.open("r+b").close()


@contextmanager
def atomic_write(path: PathLike, purpose: Purpose, overwrite: bool = False) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces `path` if the block succeeds."""
    output, target = as_output(path, overwrite), Path(os.path.realpath(path))
    temporary = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    with explaining_writes(path):
        before = _stamp(target)
        require_writable(output, purpose)
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            temporary.touch()
            yield temporary
            if _stamp(target) != before:  # someone saved a file there meanwhile
                require_writable(output, purpose)
            if target.exists():
                with suppress(OSError):  # Some file systems have no permissions.
                    shutil.copymode(target, temporary)
            written = Write(purpose.name, output.origin)
            with logging_write(target, temporary, written), _explaining_locks(path):
                _replace(temporary, target)
        finally:
            temporary.unlink(missing_ok=True)


def parts_in(folder: Output, pattern: str, purpose: Purpose) -> list[Output]:
    """The files whose names match `pattern`, or that were written for this purpose and origin."""
    with explaining_writes(folder):
        files = sorted(Path(folder).iterdir()) if Path(folder).is_dir() else []
    own = Write(purpose.name, folder.origin)
    return [
        folder.inside(file.name)
        for file in files
        if re.fullmatch(pattern, file.name, re.IGNORECASE) or own in writes_to(file)
    ]


@contextmanager
def writing_parts(
    folder: Output, pattern: str, purpose: Purpose
) -> Iterator[Callable[[str], Path]]:
    """Write a result that is several files, in place of all the parts of the earlier result.

    Yields a function that gives the temporary path for a part's name. Nothing in the folder changes
    unless the block succeeds. Only unchanged files that seldviz wrote are ever removed.
    """
    with explaining_writes(folder):
        stale = {
            Path(part).name: (Path(part), _stamp(Path(part)))
            for part in parts_in(folder, pattern, purpose)
            if Path(part).is_file()
            and not _is_input(part)
            and not _why_kept(replace(part, named_after_origin=not part.overwrite), purpose)
        }
    with ExitStack() as stack:

        def temporary_for(name: str) -> Path:
            stale.pop(name, None)
            return stack.enter_context(atomic_write(folder.inside(name), purpose))

        yield temporary_for
        # These go first, as a new name may differ from an old one only in its letter case.
        for file, stamp in stale.values():
            with explaining_writes(file), _explaining_locks(file):
                if _stamp(file) == stamp:  # Otherwise the user has changed it meanwhile.
                    file.unlink()


def _why_kept(output: Output, purpose: Purpose) -> str:
    """Why the existing file needs `overwrite`, or "" if it does not."""
    file = Path(output)
    if not file.stat().st_size:
        return ""
    if purpose.irreplaceable:
        return purpose.irreplaceable
    if writes := writes_of(file):
        origins = {write.origin for write in writes if write.purpose == purpose.name}
        if not origins:
            return f"holds {writes[0].purpose}, not {purpose.name}"
        if output.named_after_origin and not origins & {output.origin, ""}:
            return "was made from another recording or scene of the same name"
        return ""
    if writes_to(file):
        return "has been changed since seldviz wrote it"
    # A newer file that the log does not know may be an edited copy of one of ours.
    with suppress(InputError):
        if (purpose.rebuilt or is_older_than_log(file)) and purpose.recognises(file):
            return ""
    return f"exists, and is not known to be {purpose.name} from seldviz"


def _is_input(output: Output) -> bool:
    return any(Path(each).exists() and Path(output).samefile(each) for each in output.inputs)


def _stamp(file: Path) -> tuple[int, int] | None:
    return (file.stat().st_size, file.stat().st_mtime_ns) if file.exists() else None


def _replace(temporary: Path, target: Path) -> None:
    """Windows refuses while any process has the target open, which is mostly for a moment."""
    for wait_s in _RETRY_WAITS_S:
        with suppress(PermissionError):
            temporary.replace(target)
            return
        time.sleep(wait_s)
    temporary.replace(target)


@contextmanager
def _explaining_locks(path: PathLike) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise FileInUse(
            f"{path} is open in another program, or is read-only; close it there, "
            "or write to another name."
        ) from error


def lines_match(first: str, others: str) -> Callable[[Path], bool]:
    """A `Purpose.recognises` for text, from regular expressions for its first and other lines."""

    def recognises(file: Path) -> bool:
        with file.open("rb") as opened:
            lines = iter(lambda: opened.readline(_MAX_LINE_BYTES), b"")
            head, rest = (re.compile(f"(?:{each})\r?\n".encode()) for each in (first, others))
            return bool(head.fullmatch(next(lines))) and all(map(rest.fullmatch, lines))

    return recognises


def starts_with(pattern: str) -> Callable[[Path], bool]:
    """A `Purpose.recognises` from a regular expression for the start of a file."""

    def recognises(file: Path) -> bool:
        with file.open("rb") as opened:
            return bool(re.match(pattern.encode(), opened.read(_HEAD_BYTES), re.DOTALL))

    return recognises


def write_csv(
    path: PathLike, rows: Iterable[Iterable[object]], purpose: Purpose, overwrite: bool = False
) -> None:
    with (
        atomic_write(path, purpose, overwrite) as temporary,
        temporary.open("w", encoding="utf-8", newline="") as file,
    ):
        write_rows(file, rows)


def document_purpose(kind: str) -> Purpose:
    """A typed or edited TOML file differs from ours in its marks, comments or layout."""

    def recognises(file: Path) -> bool:
        table = document_table(file)
        marked = table.get("format") == f"seldviz {kind}"
        return marked and file.read_text(encoding="utf-8") == tomli_w.dumps(table)

    return Purpose(f"a {kind} file", recognises)


def write_document(
    path: PathLike, kind: str, version: int, table: Mapping[str, Any], overwrite: bool = False
) -> None:
    """Write `table` as TOML, marked with what it is and its format's version."""
    text = tomli_w.dumps({"format": f"seldviz {kind}", "version": version, **table})
    with atomic_write(path, document_purpose(kind), overwrite) as temporary:
        temporary.write_text(text, encoding="utf-8")
