"""Lets seldcore's numba kernels run where numba cannot keep its cache.

With `cache=True`, numba raises on import if it finds no writable folder, and after compiling if the
disk is full. It has no option against either, so this wraps the method that turns the cache on. The
kernels are then compiled anew in each process. Other packages' kernels are left as they are.
"""

import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

_DISPATCHER = "numba.core.dispatcher"


def make_optional() -> None:
    """Take effect when numba is imported, which is too slow to do here."""
    if _DISPATCHER in sys.modules:
        _wrap(sys.modules[_DISPATCHER])
    else:
        sys.meta_path.insert(0, _ImportHook())


class _ImportHook:
    """Has `_wrap` called on numba's dispatcher module as soon as that has been run."""

    _seen = False

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != _DISPATCHER or self._seen:
            return None
        self._seen = True
        spec: Any = find_spec(name)
        run_module = spec.loader.exec_module

        def run_and_wrap(module: ModuleType) -> None:
            run_module(module)
            if module.__name__ == _DISPATCHER:
                _wrap(module)

        spec.loader.exec_module = run_and_wrap
        return spec


def _wrap(module: ModuleType) -> None:
    enable_caching = module.Dispatcher.enable_caching

    def enable_if_possible(kernel: Any) -> None:
        if not str(kernel.py_func.__module__).startswith("seldcore."):
            return enable_caching(kernel)
        with suppress(RuntimeError, OSError):  # numba's RuntimeError is "no locator available"
            enable_caching(kernel)
            _ignore_failed_saves(kernel._cache)

    module.Dispatcher.enable_caching = enable_if_possible


def _ignore_failed_saves(cache: Any) -> None:
    save = cache.save_overload

    def save_if_possible(*arguments: Any) -> None:
        try:
            save(*arguments)
        except OSError:
            # The index is written first, and might now point to an older version's machine code.
            with suppress(OSError):
                Path(cache._cache_file._index_path).unlink()

    cache.save_overload = save_if_possible
