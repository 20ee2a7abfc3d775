"""The files that a clip can become without Blender."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from ..core.errors import MotionAdapterError, MotionError
from ..core.motion.clip import Motion

SUFFIXES = (".bvh", ".npz", ".gif")


def check_output(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise MotionError(
            f"Cannot save a clip as {path.name}: the name must end in .bvh or .npz, or .gif."
        )


def write_clip(motion: Motion, path: Path) -> None:
    if path.suffix.lower() == ".gif":
        previews().write_gif(motion, path)
    else:
        motion.save(path)


def previews() -> ModuleType:
    try:
        return import_module(".previews", __package__)
    except ImportError as error:
        raise MotionAdapterError("Pictures need Pillow, which this Python lacks.") from error
