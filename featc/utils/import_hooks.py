"""Runs a callback when a module is imported, without importing it.

JAX takes a second to import, so types that must be pytrees register themselves only once a program imports it.
"""

import importlib
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, override

_pending_callbacks: dict[str, list[Callable[[ModuleType], object]]] = defaultdict(list)


def call_after_import(module_name: str, callback: Callable[[ModuleType], object]) -> None:
    """Call `callback` with the module `module_name`: now if it has been imported, or else as its import ends."""
    if sys.modules.get(module_name) is not None:
        # Unlike `sys.modules`, this waits for an import that another thread has in progress.
        callback(importlib.import_module(module_name))
        return
    _pending_callbacks[module_name].append(callback)
    if not any(isinstance(finder, _CallbackFinder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _CallbackFinder())


class _CallbackFinder(MetaPathFinder):
    """Wraps the loader that the other finders return for a module with pending callbacks."""

    @override
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname not in _pending_callbacks:
            return None
        # Only the later finders: an earlier one has declined, or is itself a hook that is delegating to this one.
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if spec := finder.find_spec(fullname, path, target):
                spec.loader = spec.loader and _CallbackLoader(spec, spec.loader)
                return spec
        return None


class _CallbackLoader(Loader):
    """Executes a module by its original loader, and then runs the module's callbacks."""

    def __init__(self, spec: ModuleSpec, loader: Loader) -> None:
        self._spec = spec
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    @override
    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._loader.create_module(spec)

    @override
    def exec_module(self, module: ModuleType) -> None:
        # The imported module keeps no trace of the wrapper.
        self._spec.loader = self._loader
        vars(module)["__loader__"] = self._loader
        self._loader.exec_module(module)
        for callback in _pending_callbacks.pop(self._spec.name, []):
            callback(module)
