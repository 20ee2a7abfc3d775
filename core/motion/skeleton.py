"""HumanML3D's 22 joints, then four markers that give head turn and forearm twist.

Metres, Y up, right-handed. At rest the body is in a T-pose facing +Z, and its left is +X.
"""

from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[Any]
"""float32 or float64. NumPy's stubs lose track of arithmetic on a stricter type."""
type Flags = NDArray[np.bool_]

FPS = 20
JOINT_COUNT = 22

_POINTS = (
    ("pelvis", None, (0.0, 0.9468, 0.0)),
    ("left_hip", "pelvis", (0.088, 0.8728, 0.0)),
    ("right_hip", "pelvis", (-0.088, 0.8728, 0.0)),
    ("spine1", "pelvis", (0.0, 1.0538, 0.003)),
    ("left_knee", "left_hip", (0.088, 0.5048, 0.0)),
    ("right_knee", "right_hip", (-0.088, 0.5048, 0.0)),
    ("spine2", "spine1", (0.0, 1.1708, -0.002)),
    ("left_ankle", "left_knee", (0.088, 0.0508, 0.0)),
    ("right_ankle", "right_knee", (-0.088, 0.0508, 0.0)),
    ("spine3", "spine2", (0.0, 1.2508, -0.01)),
    ("left_foot", "left_ankle", (0.088, 0.015, 0.1301)),
    ("right_foot", "right_ankle", (-0.088, 0.015, 0.1301)),
    ("neck", "spine3", (0.0, 1.3928, -0.024)),
    ("left_collar", "spine3", (0.07, 1.3458, -0.035)),
    ("right_collar", "spine3", (-0.07, 1.3458, -0.035)),
    ("head", "neck", (0.0, 1.4828, -0.009)),
    ("left_shoulder", "left_collar", (0.17, 1.3458, -0.035)),
    ("right_shoulder", "right_collar", (-0.17, 1.3458, -0.035)),
    ("left_elbow", "left_shoulder", (0.4399, 1.3458, -0.035)),
    ("right_elbow", "right_shoulder", (-0.4401, 1.3458, -0.035)),
    ("left_wrist", "left_elbow", (0.6799, 1.3458, -0.035)),
    ("right_wrist", "right_elbow", (-0.6802, 1.3458, -0.035)),
    ("head_top", "head", (0.0, 1.6528, -0.009)),
    ("head_front", "head", (0.0, 1.4828, 0.101)),
    ("left_thumb_side", "left_wrist", (0.6799, 1.3458, 0.025)),
    ("right_thumb_side", "right_wrist", (-0.6802, 1.3458, 0.025)),
)
NAMES = tuple(name for name, _, _ in _POINTS)
JOINT_NAMES = NAMES[:JOINT_COUNT]
INDEX = {name: index for index, name in enumerate(NAMES)}
PARENTS = tuple(INDEX[parent] if parent else -1 for _, parent, _ in _POINTS)
REST = np.array([position for _, _, position in _POINTS])
SIDES = ("left", "right")


class Part(StrEnum):
    """A piece of the body that one action can own."""

    LEFT_ARM = "left_arm"
    RIGHT_ARM = "right_arm"
    TORSO = "torso"
    HEAD = "head"
    LEGS = "legs"


LEGS = list(Part).index(Part.LEGS)
"""Their place on an axis of parts."""


def indices(*names: str) -> list[int]:
    return [INDEX[name] for name in names]


def both(*joints: str) -> list[int]:
    """Indices of the left and then the right of each paired joint."""
    return [INDEX[f"{side}_{joint}"] for joint in joints for side in SIDES]


PART_POINTS = {
    Part.LEFT_ARM: indices("left_elbow", "left_wrist", "left_thumb_side"),
    Part.RIGHT_ARM: indices("right_elbow", "right_wrist", "right_thumb_side"),
    Part.TORSO: indices("spine1", "spine2", "spine3", "neck") + both("collar", "shoulder"),
    Part.HEAD: indices("head", "head_top", "head_front"),
    Part.LEGS: indices("pelvis") + both("hip", "knee", "ankle", "foot"),
}
ARMS = frozenset({Part.LEFT_ARM, Part.RIGHT_ARM})
MIRROR = [
    INDEX[name.replace("left", "right") if "left" in name else name.replace("right", "left")]
    for name in NAMES
]


def mirror(points: Floats) -> Floats:
    """Swap left and right in [..., 22 or 26, 3] positions."""
    return points[..., MIRROR[: points.shape[-2]], :] * np.array([-1, 1, 1], points.dtype)


def mirror_parts(parts: frozenset[Part]) -> frozenset[Part]:
    return parts ^ ARMS if len(parts & ARMS) == 1 else parts


def with_trunk(parts: frozenset[Part]) -> frozenset[Part]:
    """The torso and head go with an action that has both arms, or with one that needs no limb."""
    return parts | {Part.TORSO, Part.HEAD} if parts >= ARMS or not parts else parts
