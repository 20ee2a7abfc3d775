"""The 83 numbers a frame that the backbone denoises.

Yaw rate, root velocity (left, ahead), 25 points and the pelvis's height, then four contacts. Each
point is measured in the heading frame from an anchor in its own part or at that part's base, so a
part taken from one clip fits onto the body of another.
"""

from collections.abc import Container

import numpy as np

from .kinematics import GROUND, SOLES, Kinematics, Y, turn
from .signals import velocity
from .skeleton import FPS, INDEX, MIRROR, NAMES, PART_POINTS, SIDES, Flags, Floats, Part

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
_ANCHORS = [INDEX[_ANCHOR_NAMES.get(name, "pelvis")] for name in NAMES]


def encode(points: Floats) -> Floats:
    """[frames, 26, 3] positions to [frames, 83] features."""
    body = Kinematics(points)
    offsets = body.local - body.local[:, _ANCHORS]
    # From the floor, so that an error in hip height cannot sink or lift a foot.
    offsets[:, SOLES, Y] = body.local[:, SOLES, Y]
    columns = [
        velocity(body.heading),
        body.root_velocity[:, GROUND],
        body.hip_height,
        offsets[:, 1:].reshape(len(points), -1),
        body.contacts,
    ]
    return np.column_stack(columns).astype(np.float32)


def local_points(features: Floats) -> Floats:
    """[..., 83] features to [..., 26, 3] positions in the heading frame."""
    offsets = features[..., OFFSETS].reshape(*features.shape[:-1], -1, 3)
    local = np.zeros((*features.shape[:-1], len(NAMES), 3), features.dtype)
    local[..., 0, Y] = features[..., HIP_HEIGHT]
    for point, anchor in enumerate(_ANCHORS[1:], start=1):
        local[..., point, :] = local[..., anchor, :] + offsets[..., point - 1, :]
    local[..., SOLES, Y] -= features[..., HIP_HEIGHT, None]
    return local


def decode(features: Floats) -> Floats:
    """[frames, 83] features to [frames, 26, 3] positions that start at the origin, facing +Z."""
    heading = _integrate(features[:, YAW_RATE])
    root_velocity = np.zeros((len(features), 3))
    root_velocity[:, GROUND] = features[:, ROOT_VELOCITY]
    return turn(local_points(features), heading) + _integrate(turn(root_velocity, heading))[:, None]


def _integrate(rates: Floats) -> Floats:
    return np.cumulative_sum(rates[:-1], axis=0, include_initial=True) / FPS


def _offset_columns(points: list[int]) -> list[int]:
    return [OFFSETS.start + 3 * (point - 1) + axis for point in points for axis in range(3)]


_MIRROR_ORDER = [*range(OFFSETS.start), *_offset_columns(MIRROR[1:]), 80, 79, 82, 81]
_MIRROR_SIGNS = np.array([-1, -1, 1, 1, *[-1, 1, 1] * (len(NAMES) - 1), 1, 1, 1, 1], np.float32)


def mirror_features(features: Floats) -> Floats:
    return features[..., _MIRROR_ORDER] * _MIRROR_SIGNS


def _part_of_each_column() -> list[Part]:
    owners = [Part.LEGS] * FEATURE_COUNT
    for part, points in PART_POINTS.items():
        for column in _offset_columns([point for point in points if point]):
            owners[column] = part
    return owners


_OWNERS = _part_of_each_column()


def columns_of(parts: Container[Part]) -> Flags:
    """[83] flags of the features that these parts own."""
    return np.array([owner in parts for owner in _OWNERS])
