"""Text to compound character animation. Importing this loads neither torch, bpy nor NumPy."""

from collections.abc import Sequence
from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING, Any

from .core.errors import MotionAdapterError
from .core.version import VERSION as __version__

if TYPE_CHECKING:
    from .cli.batching import Report
    from .core.motion.clip import Action, Motion

__all__ = [
    "Action",
    "Motion",
    "MotionAdapterError",
    "__version__",
    "batch",
    "generate",
    "generate_takes",
]


def __getattr__(name: str) -> Any:
    """These need NumPy, which Blender should not have to load at every start."""
    if name not in ("Action", "Motion"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".core.motion.clip", __name__), name)


def generate(
    prompt: "str | Sequence[Action]", seconds: float | None = None, seed: int = 0, **options: Any
) -> "Motion":
    """Make a clip of a sentence or a timeline, starting the sampler process unless it is running.

    The `options` are `compose`, `backbone`, `steps`, `loop`, `path`, `poses` and `base`.
    """
    return generate_takes(1, prompt, seconds, seed, **options)[0]


def generate_takes(
    count: int,
    prompt: "str | Sequence[Action]",
    seconds: float | None = None,
    seed: int = 0,
    **options: Any,
) -> "list[Motion]":
    """Variations in one batch: `generate` with this seed and those after it."""
    from .core.prompt.request import Request
    from .server.client import Job
    from .server.protocol import clips

    return clips(Job(Request(prompt, seconds, seed, **options).takes(count)).wait())


def batch(
    jobs: str | PathLike[str], folder: str | PathLike[str], *arguments: Any, **options: Any
) -> "Report":
    """Make a clip for each row of a job file, as the `batch` command does."""
    from .cli.batching import run_batch

    return run_batch(jobs, folder, *arguments, **options)


def register() -> None:
    """Blender's way in."""
    from .blender_addon import registration

    registration.register()


def unregister() -> None:
    from .blender_addon import registration

    registration.unregister()
