"""The add-on's working modules, imported on first use, so that Blender starts without NumPy."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any


class _Deferred:
    def __init__(self, name: str) -> None:
        self._name = f"{__package__}.{name}"

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)

    def __bool__(self) -> bool:
        """Whether it has been needed yet."""
        return self._name in sys.modules


__all__ = [
    "api",
    "assignment",
    "form_shots",
    "generation",
    "live",
    "maintenance",
    "playback",
    "shots",
]

if TYPE_CHECKING:
    from . import api, assignment, form_shots, generation, live, maintenance, playback, shots
else:
    globals().update({name: _Deferred(name) for name in __all__})
