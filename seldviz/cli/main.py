"""The `seldviz` entry point: a command, or else the window."""

import argparse
import atexit
import gc
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import seldviz.cli
from seldcore.errors import InputError
from seldcore.files import DISK_FULL
from seldviz.cli.terminal import Parser, complain

COMMANDS = [
    module.name
    for module in pkgutil.iter_modules(seldviz.cli.__path__)
    if module.name not in ("main", "terminal") and not module.name.endswith("_flags")
]
"""Each is a module with a docstring, `add_arguments(parser)` and `run(arguments) -> status`."""


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    # Redirected on Windows, output is in a code page that lacks most of the world's letters.
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors != "backslashreplace":
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            if words and words[0] in COMMANDS:
                if argv is None:  # not when a test or another program calls this
                    _reduce_garbage_collection()
                return _run_command(words[0], words[1:])
            return _open_window(words)
        finally:
            print(end="", flush=True)  # so that a failure to write is met here, and not at exit
    except InputError as error:
        complain(error)
        return 2
    except BrokenPipeError:  # piped into `head`, say
        _drop_output()
        return 0
    except OSError as error:
        if error.errno not in DISK_FULL:
            raise
        _drop_output()
        complain(
            f"{error.filename or 'The output'} cannot be written ({error.strerror}); make room."
        )
        return 2
    except KeyboardInterrupt:
        complain("Interrupted.")
        return 130


def _drop_output() -> None:
    """Python would try again at exit to write what is left in the buffer."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _reduce_garbage_collection() -> None:
    """Make the garbage collector's full passes rare, and skip the one at exit.

    numba, SciPy and torch create a great many objects that never become garbage, and scanning them
    would take a quarter of a short command's time.
    """
    young, middle, _ = gc.get_threshold()
    gc.set_threshold(young, middle, 100)
    atexit.register(gc.freeze)


def _run_command(name: str, words: list[str]) -> int:
    command = import_module(f"seldviz.cli.{name}")
    parser = Parser(prog=f"seldviz {name}", description=command.__doc__)
    command.add_arguments(parser)
    return command.run(parser.parse_args(words))


def _command_list() -> str:
    summaries = {name: str(import_module(f"seldviz.cli.{name}").__doc__) for name in COMMANDS}
    lines = [f"  {name:10}{text.splitlines()[0]}" for name, text in summaries.items()]
    return "\n".join(["commands (each has its own --help):", *lines])


def _open_window(words: list[str]) -> int:
    parser = Parser(
        prog="seldviz",
        usage="seldviz [FILE]\n       seldviz COMMAND ...",
        description="See and hear spatial audio. With no command, opens the window.",
        epilog=_command_list() if {"-h", "--help"} & set(words) else None,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a recording to open")
    parser.add_argument("--version", action="version", version=f"seldviz {version('seldviz')}")
    arguments, others = parser.parse_known_args(words)
    if others and arguments.file and not arguments.file.exists():
        raise InputError(f"{arguments.file} is not a command; use {', '.join(COMMANDS)}.")
    arguments = parser.parse_args(words)

    from seldviz.gui.app import run

    return run(arguments.file)
