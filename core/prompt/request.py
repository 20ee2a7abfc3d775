"""What a user asks for. Every interface builds this one type, and its limits are checked here."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..errors import MotionError, RequestError
from ..motion.clip import Action, Motion
from ..motion.fitting import size_of
from ..motion.skeleton import FPS, JOINT_COUNT, NAMES, Floats
from .limits import (
    FARTHEST,
    LARGEST_SEED,
    LONGEST_PROMPT,
    LONGEST_SECONDS,
    MOST_ACTIONS,
    MOST_PATH_POINTS,
    MOST_STEPS,
    MOST_TAKES,
    SHORTEST_SECONDS,
    USUAL_SECONDS,
)


@dataclass(frozen=True, eq=False)
class Brief:
    """A sentence, or actions on a timeline, with the settings that mean the same on any body.

    `seconds` left at None is the timeline's or the base's length, else 5. With `compose` off, the
    backbone gets the whole prompt and the adapter is not used. `backbone` is a folder, and `steps`
    overrules its number of denoising steps.
    """

    prompt: str | Sequence[Action]
    seconds: float | None = None
    seed: int = 0
    compose: bool = True
    backbone: str | PathLike[str] | None = None
    steps: int | None = None
    loop: bool = False


@dataclass(frozen=True, eq=False)
class Request(Brief):
    """`path` has ground points (x, z). `poses` has [22, 3] joints by the second. `base` is the clip
    to layer the actions over.
    """

    path: Sequence[Sequence[float]] | None = None
    poses: Mapping[float, Floats] = field(default_factory=dict)
    base: Motion | None = None

    def __post_init__(self) -> None:
        # NumPy's numbers are welcome, but JSON takes only Python's.
        def settle(**values: object) -> None:
            for name, value in values.items():
                object.__setattr__(self, name, value)

        settle(prompt=_prompt(self.prompt), base=_base(self.base), path=_path(self.path))
        settle(seconds=self._length(), seed=_whole("seed", self.seed, 0, LARGEST_SEED))
        settle(compose=_switch("compose", self.compose), loop=_switch("loop", self.loop))
        settle(backbone=_folder(self.backbone), poses=self._poses())
        if self.steps is not None:
            settle(steps=_whole("number of steps", self.steps, 1, MOST_STEPS))
        if not self.compose and not isinstance(self.prompt, str):
            raise RequestError("A timeline of actions cannot be made without composing.")

    @property
    def duration(self) -> float:
        return self.seconds or USUAL_SECONDS

    @property
    def frames(self) -> int:
        return round(self.duration * FPS)

    @property
    def base_frames(self) -> int:
        return round(self.base.seconds * FPS) if self.base else 0

    @property
    def is_directed(self) -> bool:
        return bool(self.path or self.poses or self.base)

    def pose_frame(self, second: float) -> int:
        """A loop's last frame is its first."""
        frame = min(round(second * FPS), self.frames - 1)
        return frame % (self.frames - 1) if self.loop else frame

    def takes(self, count: int) -> list[Self]:
        """Variations: the same request with this seed and those after it."""
        seeds = range(self.seed, self.seed + _whole("number of takes", count, 1, MOST_TAKES))
        return [replace(self, seed=seed % (LARGEST_SEED + 1)) for seed in seeds]

    def _length(self) -> float:
        timeline = () if isinstance(self.prompt, str) else self.prompt
        ends = [action.end for action in timeline] + ([self.base.seconds] if self.base else [])
        seconds = max(ends, default=USUAL_SECONDS) if self.seconds is None else self.seconds
        if not _within(seconds, Real, SHORTEST_SECONDS, LONGEST_SECONDS):
            raise RequestError(
                f"The length must be from {SHORTEST_SECONDS:g} to {LONGEST_SECONDS:g} seconds, "
                f"not {seconds!r}."
            )
        late = [(f'"{action.text}"', action.end) for action in timeline]
        for what, end in late + ([("The base clip", self.base.seconds)] if self.base else []):
            if round(end * FPS) > round(seconds * FPS):
                raise RequestError(f"{what} ends at {end:g} s, after the clip's {seconds:g} s.")
        return float(seconds)

    def _poses(self) -> dict[float, Floats]:
        if not isinstance(self.poses or {}, Mapping):
            raise RequestError("The poses must be a dictionary of joints by the second.")
        poses: dict[int, tuple[float, Floats]] = {}
        for second, joints in (self.poses or {}).items():
            if not _within(second, Real, 0, self.duration):
                raise RequestError(
                    f"A pose at {second!r} s is outside the clip, which runs from 0 to "
                    f"{self.duration:g} s."
                )
            if (frame := self.pose_frame(second)) in poses:
                raise RequestError(
                    f"The poses at {poses[frame][0]:g} and {second:g} s fall on the same frame."
                )
            poses[frame] = float(second), _pose(second, joints)
        return dict(poses.values())


def _prompt(prompt: Any) -> str | tuple[Action, ...]:
    if isinstance(prompt, str):
        return _text(prompt)
    actions = (prompt,) if isinstance(prompt, Action) else prompt
    if not isinstance(actions, list | tuple) or not all(isinstance(a, Action) for a in actions):
        raise RequestError(
            f"The prompt must be text or a list of actions, not {type(prompt).__name__}."
        )
    if not 0 < len(actions) <= MOST_ACTIONS:
        raise RequestError(f"A timeline needs 1 to {MOST_ACTIONS} actions, not {len(actions)}.")
    return tuple(map(_timed, actions))


def _text(text: Any) -> str:
    if not isinstance(text, str):
        raise RequestError(f"An action must be text, not {type(text).__name__}.")
    if len(text) > LONGEST_PROMPT:
        raise RequestError(f"The prompt is longer than {LONGEST_PROMPT} characters.")
    if re.search("[\0\ud800-\udfff]", text):
        raise RequestError("The prompt holds bytes that are not text.")
    if not any(map(str.isalpha, text)):
        raise RequestError('The prompt is empty. Describe an action, like "waves while walking".')
    return text


def _timed(action: Action) -> Action:
    text, start, end = _text(action.text), action.start, action.end
    if not all(_within(time, Real, 0, LONGEST_SECONDS) for time in (start, end)):
        raise RequestError(
            f'"{text}" must lie from 0 to {LONGEST_SECONDS:g} s, not from {start!r} to {end!r}.'
        )
    if round(end * FPS) <= round(start * FPS):
        raise RequestError(
            f'"{text}" ends at {end:g} s, which is not after its start, {start:g} s.'
        )
    return replace(action, start=float(start), end=float(end))


def _base(base: Any) -> Motion | None:
    if base is not None and not isinstance(base, Motion):
        raise RequestError(f"The base must be a Motion, not {type(base).__name__}.")
    if base and (base.seconds * FPS < 2 or size_of(base.joints) < 1e-3):
        raise RequestError("The base clip is too short, or its legs have no length.")
    return base


def _path(path: Any) -> tuple[tuple[float, ...], ...] | None:
    if path is None:
        return None
    try:
        points = np.array(path, float)
    except (TypeError, ValueError):
        points = np.empty(0)
    if points.shape[1:] != (2,) or not 0 < len(points) <= MOST_PATH_POINTS:
        raise RequestError(f"The path must be a list of 1 to {MOST_PATH_POINTS} points (x, z).")
    if not (abs(points) < FARTHEST).all():
        raise RequestError(f"The path's points must be numbers within {FARTHEST} m of the origin.")
    return tuple(map(tuple, points.tolist()))


def _pose(second: float, joints: Any) -> Floats:
    """The markers may follow the joints."""
    try:
        array = np.array([joints])
        markers = array[:, JOINT_COUNT:] if array.shape[1:] == (len(NAMES), 3) else None
        points = Motion(
            array if markers is None else array[:, :JOINT_COUNT], markers=markers
        ).points
    except (MotionError, ValueError) as error:
        raise RequestError(f"The pose at {second:g} s must be [22, 3] finite positions.") from error
    if size_of(points) < 1e-3:
        raise RequestError(f"The legs of the pose at {second:g} s have no length.")
    return points[0]


def _folder(folder: Any) -> str | None:
    """In full, because the sampler process has a working folder of its own."""
    if folder is not None and (not isinstance(folder, str | PathLike) or "\0" in str(folder)):
        raise RequestError(f"The backbone must be a folder's path, not {folder!r}.")
    # pathlib's own raises an error for an unknown user.
    return str(Path(os.path.expanduser(folder)).absolute()) if folder else None  # noqa: PTH111


def _whole(name: str, value: Any, low: int, high: int) -> int:
    if not _within(value, Integral, low, high):
        raise RequestError(
            f"The {name} must be a whole number from {low} to {high}, not {value!r}."
        )
    return int(value)


def _switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_ | Integral) or value not in (0, 1):
        raise RequestError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def _within(value: float, kind: type, low: float, high: float) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool) and low <= value <= high
