"""HumanML3D's 22 joints, then four markers that give head turn and forearm twist.

Metres, Y up, right-handed. At rest the body is in a T-pose facing +Z, and its left is +X.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .anatomy import JOINT_COUNT as JOINT_COUNT
from .anatomy import JOINT_NAMES as JOINT_NAMES
from .anatomy import NAMES as NAMES
from .anatomy import POINTS
from .anatomy import Part as Part

type Floats = NDArray[Any]
"""float32 or float64. NumPy's stubs lose track of arithmetic on a stricter type."""
type Flags = NDArray[np.bool_]

FPS = 20

INDEX = {name: index for index, name in enumerate(NAMES)}
PARENTS = tuple(INDEX[parent] if parent else -1 for _, parent, _ in POINTS)
REST = np.array([position for _, _, position in POINTS])
SIDES = ("left", "right")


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
