"""The skeleton's points and parts as plain values, for code that must load without NumPy."""

from enum import StrEnum

JOINT_COUNT = 22

# Each with its parent, and its place in the T-pose.
POINTS = (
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
NAMES = tuple(name for name, _, _ in POINTS)
JOINT_NAMES = NAMES[:JOINT_COUNT]


class Part(StrEnum):
    """A piece of the body that one action can own."""

    LEFT_ARM = "left_arm"
    RIGHT_ARM = "right_arm"
    TORSO = "torso"
    HEAD = "head"
    LEGS = "legs"
