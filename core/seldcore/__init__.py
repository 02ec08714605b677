"""The library under seldviz. `locate` finds the sound sources in a `Recording` or a file."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from seldcore import kernel_cache

if TYPE_CHECKING:
    from seldcore.audio.recording import Recording, open_recording
    from seldcore.errors import InputError
    from seldcore.projects.locating import locate

kernel_cache.make_optional()

__all__ = ["InputError", "Recording", "locate", "open_recording"]

_HOMES = {
    "InputError": "errors",
    "Recording": "audio.recording",
    "open_recording": "audio.recording",
    "locate": "projects.locating",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the window and `--help` do not wait for numba."""
    if name in _HOMES:
        return getattr(import_module(f"seldcore.{_HOMES[name]}"), name)
    if name.isidentifier() and find_spec(f"seldcore.{name}"):
        return import_module(f"seldcore.{name}")
    raise AttributeError(f"module 'seldcore' has no attribute {name!r}")
