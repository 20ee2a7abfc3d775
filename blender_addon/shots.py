"""What is asked of an armature, in Blender's terms, and how an action remembers it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from numbers import Real
from typing import Any, Self

import numpy as np
from bpy.types import Action, Object

from ..core.errors import RequestError
from ..core.motion import clip
from ..core.motion.skeleton import Floats
from ..core.prompt.request import Brief
from ..core.retarget.amendments import KeyPose
from ..core.retarget.settings import Settings
from .paths import ground_points

_KEY, _BASE_KEY = "motion_adapter_shot", "motion_adapter_base"
_VERSION = 1
_LAST_FRAME = 1_048_574


@dataclass(frozen=True, eq=False)
class Shot(Brief):
    """`path` is a curve object or points (x, y) in the world, `poses` are from `read_pose`, and
    `base` is an action. `frame_start` left at None is the base's first frame, else 1.
    """

    path: Object | Floats | Sequence[Sequence[float]] | None = None
    poses: Mapping[float, KeyPose] = field(default_factory=dict)
    base: Action | None = None
    frame_start: float | None = None
    name: str = ""
    settings: Settings = field(default_factory=Settings)

    def __post_init__(self) -> None:
        if self.frame_start is not None:
            check_frame(self.frame_start)
        if self.base is not None and not isinstance(self.base, Action):
            raise RequestError(f"The base must be an action, not {type(self.base).__name__}.")
        poses = self.poses.values() if isinstance(self.poses, Mapping) else [None]
        if not all(isinstance(pose, KeyPose) for pose in poses):
            raise RequestError("The poses must be a dictionary, by the second, of `read_pose`s.")

    @classmethod
    def of(cls, *arguments: Any, **options: Any) -> Self:
        """The options may include those of `Settings`."""
        own = {each.name: options.pop(each.name) for each in fields(cls) if each.name in options}
        return cls(*arguments, **{"settings": settings_from(options)} | own)

    def settled(self) -> Self:
        """With its first frame and its path's points as they are now."""
        start = self.base.frame_range[0] if self.base else 1
        return replace(
            self,
            frame_start=start if self.frame_start is None else self.frame_start,
            path=None if self.path is None else ground_points(self.path),
        )


def check_frame(frame: float) -> None:
    if not isinstance(frame, Real) or not abs(frame) < _LAST_FRAME:
        raise RequestError(f"frame_start must be a frame number, not {frame!r}.")


def settings_from(options: dict[str, Any]) -> Settings:
    if unknown := options.keys() - {each.name for each in fields(Settings)}:
        raise RequestError(f"There is no setting {', '.join(sorted(unknown))}.")
    return Settings(**options)


def remember(action: Action, shot: Shot, model: str) -> None:
    """Of a `settled` shot."""
    stored = {each.name: getattr(shot, each.name) for each in fields(shot) if each.name != "base"}
    stored |= {"version": _VERSION, "model": model, "poses": list(shot.poses.items())}
    action[_KEY] = json.dumps(stored, default=_plain)
    action.pop(_BASE_KEY, None)
    if shot.base:
        action[_BASE_KEY] = shot.base


def remembers(action: Action | None) -> bool:
    return action is not None and _KEY in action


def recall(action: Action) -> tuple[Shot, str]:
    """The shot that made an action, and the name of the model."""
    if not remembers(action):
        raise RequestError(f'"{action.name}" was not generated from a prompt.')
    if _BASE_KEY in action and not action[_BASE_KEY]:
        raise RequestError(f'The action that "{action.name}" was layered over has been deleted.')
    try:
        stored = json.loads(action[_KEY])
        if stored.pop("version") > _VERSION:
            raise RequestError(f'"{action.name}" was made by a newer Motion Adapter.')
        if not isinstance(stored["prompt"], str):
            stored["prompt"] = [clip.Action(**each) for each in stored["prompt"]]
        stored["poses"] = {second: _pose(pose) for second, pose in stored["poses"]}
        stored["settings"], model = Settings(**stored["settings"]), stored.pop("model")
        return Shot(**stored, base=action.get(_BASE_KEY)), model
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise RequestError(f'The request that "{action.name}" remembers is damaged.') from error


def pose_to_text(pose: KeyPose) -> str:
    return json.dumps(pose, default=_plain)


def pose_from_text(text: str) -> KeyPose:
    try:
        return _pose(json.loads(text))
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise RequestError("A key pose is damaged. Remove it, and add it again.") from error


def _pose(stored: Any) -> KeyPose:
    moves = {name: np.reshape(move, (4, 4)) for name, move in stored["moves"].items()}
    return KeyPose(np.array(stored["points"]), moves, stored["build"])


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return asdict(value)
