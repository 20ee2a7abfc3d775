"""A clip of motion, and the actions in it."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from ..errors import MotionError
from .skeleton import FPS, JOINT_COUNT, NAMES, Floats, Part


@dataclass(frozen=True)
class Action:
    """One thing that the body does, from `start` to `end` in seconds, and the parts it owns."""

    text: str
    start: float
    end: float
    parts: tuple[Part, ...] = ()

    def __post_init__(self) -> None:
        parts = [self.parts] if isinstance(self.parts, str) else list(self.parts or ())
        if unknown := [part for part in parts if part not in Part]:
            raise MotionError(f"There is no part {unknown[0]!r}. The parts are {', '.join(Part)}.")
        object.__setattr__(self, "parts", tuple(map(Part, parts)))


@dataclass(frozen=True, eq=False)
class Motion:
    """float32 [frames, 22, 3] joints: metres, Y up, floor at 0, left at +X when facing +Z.

    `markers` is [frames, 4, 3]: the top and front of the head, and the left and right thumb.
    `notes` tells the user where the clip may not show what was asked for. The last frame
    of a clip that `loops` repeats its first. A `placed` clip keeps its place and heading on a rig,
    where any other starts at the character. `model` names the weights that made it.
    """

    joints: Floats
    fps: float = FPS
    markers: Floats | None = None
    actions: tuple[Action, ...] = ()
    notes: tuple[str, ...] = ()
    loops: bool = False
    placed: bool = False
    model: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "joints", _positions(self.joints, "joints", JOINT_COUNT))
        if self.markers is not None:
            markers = _positions(self.markers, "markers", len(NAMES) - JOINT_COUNT)
            if len(markers) != len(self.joints):
                raise MotionError("Markers and joints must have the same number of frames.")
            object.__setattr__(self, "markers", markers)
        if not 0 < self.fps < np.inf:
            raise MotionError(f"The frame rate must be a positive number, not {self.fps}.")

    @property
    def seconds(self) -> float:
        return len(self.joints) / self.fps

    @property
    def points(self) -> Floats:
        """The joints, followed by the markers if there are any."""
        return self.joints if self.markers is None else np.hstack([self.joints, self.markers])

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .bvh or .npz file."""
        from .formats import save

        save(self, Path(path))

    @staticmethod
    def load(path: str | PathLike[str]) -> "Motion":
        """Read an .npz file that holds an array named `joints`."""
        from .formats import load

        return load(Path(path))


def _positions(values: Floats, name: str, count: int) -> Floats:
    try:
        with np.errstate(over="ignore"):
            array = np.array(values, np.float32)
    except (TypeError, ValueError) as error:
        raise MotionError(f"The {name} are not an array of numbers.") from error
    if array.shape[1:] != (count, 3) or not len(array):
        raise MotionError(f"The {name} must be [frames, {count}, 3], not {list(array.shape)}.")
    if not np.isfinite(array).all():
        raise MotionError(f"The {name} hold NaN or infinite values.")
    return array
