"""The 83 numbers a frame that the backbone denoises.

Yaw rate, root velocity (left, ahead), 25 points and the pelvis's height, then four contacts. Each
point is measured in the heading frame from an anchor in its own part or at that part's base, so a
part taken from one clip fits onto the body of another.
"""

from collections.abc import Callable, Container
from dataclasses import dataclass

import numpy as np

from .kinematics import GROUND, SOLES, Kinematics, Y, turn
from .signals import velocity
from .skeleton import (
    FPS,
    INDEX,
    JOINT_COUNT,
    MIRROR,
    NAMES,
    PART_POINTS,
    SIDES,
    Flags,
    Floats,
    Part,
)

FEATURE_COUNT = 83
YAW_RATE = 0
ROOT_VELOCITY = slice(1, 3)
RATES = slice(0, 3)
HIP_HEIGHT = 3
OFFSETS = slice(4, 79)
POSE = slice(3, 79)
CONTACTS = slice(79, 83)

_ANCHOR_NAMES = {"head": "neck", "head_top": "head", "head_front": "head"} | {
    f"{side}_{point}": f"{side}_{anchor}"
    for side in SIDES
    for point, anchor in (("elbow", "shoulder"), ("wrist", "shoulder"), ("thumb_side", "wrist"))
}
ANCHORS = [INDEX[_ANCHOR_NAMES.get(name, "pelvis")] for name in NAMES]


def encode(points: Floats) -> Floats:
    """[frames, 26, 3] positions to [frames, 83] features."""
    body = Kinematics(points)
    rates = np.column_stack([velocity(body.heading), body.root_velocity[:, GROUND]])
    return assemble(rates, body.local, body.contacts).astype(np.float32)


def assemble(rates: Floats, local: Floats, contacts: Floats) -> Floats:
    """[frames, 83] of three rates, 26 positions in the heading frame and four contacts."""
    offsets = local - local[:, ANCHORS]
    # From the floor, so that an error in hip height cannot sink or lift a foot.
    offsets[:, SOLES, Y] = local[:, SOLES, Y]
    return np.column_stack(
        [rates, local[:, 0, Y], offsets[:, 1:].reshape(len(local), -1), contacts]
    )


def local_points(features: Floats) -> Floats:
    """[..., 83] features to [..., 26, 3] positions in the heading frame."""
    offsets = features[..., OFFSETS].reshape(*features.shape[:-1], -1, 3)
    local = np.zeros((*features.shape[:-1], len(NAMES), 3), features.dtype)
    local[..., 0, Y] = features[..., HIP_HEIGHT]
    for point, anchor in enumerate(ANCHORS[1:], start=1):
        local[..., point, :] = local[..., anchor, :] + offsets[..., point - 1, :]
    local[..., SOLES, Y] -= features[..., HIP_HEIGHT, None]
    return local


def decode(features: Floats) -> Floats:
    """[frames, 83] features to [frames, 26, 3] positions that start at the origin, facing +Z."""
    return placed(local_points(features), *course(features))


def course(features: Floats) -> tuple[Floats, Floats]:
    """[frames] headings, and the [frames, 3] spots on the floor under the pelvis."""
    heading = _integrate(features[:, YAW_RATE])
    root_velocity = np.zeros((len(features), 3))
    root_velocity[:, GROUND] = features[:, ROOT_VELOCITY]
    return heading, _integrate(turn(root_velocity, heading))


def placed(local: Floats, heading: Floats, spots: Floats) -> Floats:
    """Positions in the heading frame, set on a `course`."""
    return turn(local, heading) + spots[:, None]


def _integrate(rates: Floats) -> Floats:
    return np.cumulative_sum(rates[:-1], axis=0, include_initial=True) / FPS


def offset_columns(points: list[int]) -> list[int]:
    return [OFFSETS.start + 3 * (point - 1) + axis for point in points for axis in range(3)]


MARKERS = offset_columns(list(range(JOINT_COUNT, len(NAMES))))

_MIRROR_ORDER = [*range(OFFSETS.start), *offset_columns(MIRROR[1:]), 80, 79, 82, 81]
_MIRROR_SIGNS = np.array([-1, -1, 1, 1, *[-1, 1, 1] * (len(NAMES) - 1), 1, 1, 1, 1], np.float32)


def mirror_features(features: Floats) -> Floats:
    return features[..., _MIRROR_ORDER] * _MIRROR_SIGNS


def _part_of_each_column() -> list[Part]:
    owners = [Part.LEGS] * FEATURE_COUNT
    for part, points in PART_POINTS.items():
        for column in offset_columns([point for point in points if point]):
            owners[column] = part
    return owners


_OWNERS = _part_of_each_column()
OWNER_NUMBERS = np.array([list(Part).index(owner) for owner in _OWNERS])


def columns_of(parts: Container[Part]) -> Flags:
    """[83] flags of the features that these parts own."""
    return np.array([owner in parts for owner in _OWNERS])


@dataclass(frozen=True)
class FeatureSpace:
    """How the [frames, width] features of a backbone stand to these.

    Each of its columns `follows` one of ours: it has the same owner, and is known when that is.
    `derived` flags the columns that add nothing to the positions. `features @ anchoring` measures
    each part from its base, so that parts of different clips can be joined.
    """

    to_native: Callable[[Floats], Floats]
    from_native: Callable[[Floats], Floats]
    follows: np.ndarray
    derived: Flags
    anchoring: Floats | None = None


NATIVE = FeatureSpace(
    np.asarray, np.asarray, np.arange(FEATURE_COUNT), np.zeros(FEATURE_COUNT, bool)
)
