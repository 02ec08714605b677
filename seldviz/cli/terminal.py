"""What the commands share: flags made from settings, progress bars and one-line errors."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn, TextIO

from seldcore.errors import InputError
from seldcore.progress import Progress
from seldcore.settings import Settings

if TYPE_CHECKING:
    from tqdm import tqdm


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`.")


def say(line: str, stream: TextIO) -> None:
    """Print above any progress bar."""
    if sys.stderr.isatty():
        from tqdm import tqdm

        tqdm.write(line, stream)
    else:
        print(line, file=stream, flush=True)


def complain(problem: object) -> None:
    say(f"seldviz: {problem}", sys.stderr)


def add_setting_flags(
    parser: argparse._ActionsContainer, settings: type[Settings], names: Iterable[str] = ()
) -> None:
    """One flag a setting (all of them, or those named). A flag that is not given is None."""
    declared = settings.declared()
    for name in names or declared:
        setting = declared[name]
        flag = "--" + name.replace("_", "-")
        if isinstance(setting.default, bool):
            text = f"{setting.help} Default: {'on' if setting.default else 'off'}."
            parser.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
            continue
        text = f"{setting.help} Takes {setting.allowed}; default {setting.default}."
        kind = type(setting.default)
        metavar = {int: "N", float: "X", str: "NAME"}[kind]
        parser.add_argument(flag, type=kind, metavar=metavar, help=text.replace("%", "%%"))


def add_overwrite_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="Also replace files that seldviz did not write for this purpose, or that have been "
        "changed since. An input is never replaced.",
    )


def given_settings(arguments: argparse.Namespace, settings: type[Settings]) -> dict[str, Any]:
    """The settings whose flags were given."""
    values = {name: getattr(arguments, name, None) for name in settings.declared()}
    return {name: value for name, value in values.items() if value is not None}


def new_bar(total: int, label: str, layout: str, delay_s: float = 1) -> "tqdm":
    """A bar on standard error. Where that is a log, it is drawn only now and then."""
    from tqdm import tqdm

    interval_s = 0.1 if sys.stderr.isatty() else 5
    return tqdm(
        total=total,
        desc=label,
        bar_format=layout,
        delay=delay_s,
        mininterval=interval_s,
        miniters=0,
    )


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar on standard error, which appears once the work has taken a second."""
    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}<{remaining}"
    with new_bar(1000, label, layout) as bar:

        def progress(done: float) -> None:
            bar.update(int(1000 * done) - bar.n)

        yield progress
