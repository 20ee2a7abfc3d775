"""HumanML3D's 263 numbers a frame, which MDM and MotionDiffuse denoise, to and from our features.

Half the yaw step, the root's step and height, 21 positions, 21 rotations, 22 velocities and four
contacts. Rates are a frame, not a second.
"""

import numpy as np

from . import features
from .fitting import with_markers
from .kinematics import GROUND, Y, turn
from .rotations import X_AXIS, Y_AXIS, Z_AXIS, about, swing
from .signals import velocity
from .skeleton import FPS, INDEX, JOINT_COUNT, JOINT_NAMES, PARENTS, Floats, both

FEATURE_COUNT = 263
ROOT_HEIGHT = 3
POSITIONS = slice(4, 67)
ROTATIONS = slice(67, 193)
VELOCITIES = slice(193, 259)
CONTACTS = slice(259, 263)

_CONTACT_ORDER = [0, 2, 1, 3]
"""Theirs go foot by foot, and ours heels first. The swap is its own inverse."""


def recover(values: Floats) -> Floats:
    """[frames, 263] features to [frames, 22, 3] joints."""
    return features.decode(to_native(values))[:, :JOINT_COUNT]


def to_native(values: Floats) -> Floats:
    """[frames, 263] to [frames, 83]. The markers are placed as for a straight neck and wrists."""
    yaw_step = -2 * values[:, 0]
    step = np.zeros((len(values), 3))
    step[:, GROUND] = values[:, 1:3]
    local = np.zeros((len(values), JOINT_COUNT, 3))
    local[:, 0, Y] = values[:, ROOT_HEIGHT]
    local[:, 1:] = values[:, POSITIONS].reshape(len(values), -1, 3)
    # Their step is measured in the next frame's heading.
    rates = FPS * np.column_stack([yaw_step, turn(step, yaw_step)[:, GROUND]])
    return features.assemble(rates, with_markers(local), values[:, CONTACTS][:, _CONTACT_ORDER])


def from_native(native: Floats) -> Floats:
    """[frames, 83] to [frames, 263]."""
    heading, _ = features.course(native)
    joints = features.decode(native)[:, :JOINT_COUNT]
    yaw_step = native[:, features.YAW_RATE] / FPS
    step = np.zeros((len(native), 3))
    step[:, GROUND] = native[:, features.ROOT_VELOCITY] / FPS
    columns = [
        -yaw_step / 2,
        turn(step, -yaw_step)[:, GROUND],
        native[:, features.HIP_HEIGHT],
        features.local_points(native)[:, 1:JOINT_COUNT],
        _rotations(joints, heading)[..., :2].mT,
        turn(velocity(joints) / FPS, -heading),
        native[:, features.CONTACTS][:, _CONTACT_ORDER],
    ]
    return np.hstack([each.reshape(len(native), -1) for each in columns], dtype=np.float32)


def _rest_direction(joint: str) -> Floats:
    side, _, kind = joint.rpartition("_")
    if kind in ("hip", "collar"):
        return X_AXIS if side == "left" else -X_AXIS
    if kind in ("foot", "head"):
        return Z_AXIS
    return -Y_AXIS if side else Y_AXIS


_REST_DIRECTIONS = np.array([_rest_direction(joint) for joint in JOINT_NAMES[1:]])
# As its authors have it, each arm's chain starts again from the root's turn.
_CHAIN_PARENTS = [0 if joint in both("collar") else PARENTS[joint] for joint in range(1, 22)]


def _rotations(joints: Floats, heading: Floats) -> Floats:
    """[frames, 21, 3, 3] for the bone that ends at each joint, from the one before it."""
    bones = joints[:, 1:] - joints[:, PARENTS[1:JOINT_COUNT]]
    turns = np.hstack([about(Y_AXIS, -heading)[:, None], swing(_REST_DIRECTIONS, bones)])
    return turns[:, _CHAIN_PARENTS].mT @ turns[:, 1:]


def _follows() -> list[int]:
    places = features.offset_columns(list(range(1, JOINT_COUNT)))
    rotations = [column for column in places for _ in range(2)]
    pelvis = [1, features.HIP_HEIGHT, 2]
    contacts = [features.CONTACTS.start + sole for sole in _CONTACT_ORDER]
    return [*range(POSITIONS.start), *places, *rotations, *pelvis, *places, *contacts]


def _anchoring() -> Floats:
    """Positions and velocities above the hips become offsets from their anchors, as ours are."""
    matrix = np.eye(FEATURE_COUNT)
    for joint in set(range(1, JOINT_COUNT)) - set(both("hip", "knee", "ankle", "foot")):
        anchor = features.ANCHORS[joint]
        for axis in range(3):
            speeds, places = VELOCITIES.start + axis, POSITIONS.start - 3 + axis
            matrix[speeds + 3 * anchor, speeds + 3 * joint] = -1
            if anchor != INDEX["pelvis"]:
                matrix[places + 3 * anchor, places + 3 * joint] = -1
            elif axis == Y:
                matrix[ROOT_HEIGHT, places + 3 * joint] = -1
    return matrix


SPACE = features.FeatureSpace(
    to_native,
    from_native,
    follows=np.array(_follows()),
    derived=np.isin(np.arange(FEATURE_COUNT), range(ROTATIONS.start, VELOCITIES.stop)),
    anchoring=_anchoring(),
)
