import numpy as np
import pytest

from motion_adapter.core.evaluation import physical
from motion_adapter.core.motion import features
from motion_adapter.core.motion.kinematics import Kinematics
from motion_adapter.core.motion.orientations import orientations
from motion_adapter.core.motion.planting import plant_feet
from motion_adapter.core.motion.rotations import (
    Y_AXIS,
    Z_AXIS,
    about,
    axis_and_angle,
    continuous_eulers,
    continuous_quaternions,
    rotate,
    to_quaternions,
)
from motion_adapter.core.motion.signals import unit
from motion_adapter.core.motion.skeleton import INDEX, REST, indices, mirror


def tumbling(seed):
    axes = unit(np.random.default_rng(seed).normal(size=(2, 3)))
    time = np.linspace(0, 14, 900)
    return about(axes[0], time) @ about(axes[1], 0.6 * time)


def degrees_between(rotations):
    cosines = (np.trace(rotations[1:] @ rotations[:-1].mT, axis1=1, axis2=2) - 1) / 2
    return np.degrees(np.arccos(cosines.clip(-1, 1)))


@pytest.mark.parametrize("seed", range(3))
def test_quaternions_are_exact_and_keep_their_sign(seed):
    rotations = tumbling(seed)
    assert np.allclose(about(*axis_and_angle(to_quaternions(rotations))), rotations)
    assert abs(np.diff(continuous_quaternions(rotations), axis=0)).max() < 0.05


@pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
def test_eulers_are_exact_and_pass_through_gimbal_lock(order):
    first, second, third = ("XYZ".index(axis) for axis in order)
    over_the_top = about(np.eye(3)[second], np.linspace(0, 7, 200))
    for rotations in (tumbling(0), over_the_top):
        angles = continuous_eulers(rotations, order)
        a, b, c = (about(np.eye(3)[axis], angles[:, axis]) for axis in (first, second, third))
        assert np.allclose(c @ b @ a, rotations)
    assert abs(np.diff(angles, axis=0)).max() < 0.1


def test_features_hold_the_whole_clip(takes):
    points = takes["69_38"].points
    again = features.decode(features.encode(points))
    start = about(Y_AXIS, -Kinematics(points).heading[0])
    assert np.allclose(again, rotate(start, points - points[0, 0] * [1, 0, 1]), atol=2e-3)


def test_mirrored_features_are_those_of_the_mirrored_clip(takes):
    points = takes["86_01"].points[:200]
    mirrored = features.mirror_features(features.encode(points))
    assert np.allclose(mirrored, features.encode(mirror(points)), atol=2e-3)


def test_planting_undoes_a_wrong_travel_speed(takes):
    points = takes["07_01"].points.astype(float)
    contacts = Kinematics(points).contacts
    sliding = points + 0.5 * (points[:, :1] - points[:1, :1]) * [1, 0, 1]
    planted = plant_feet(sliding, contacts)[:, :22]
    assert physical.skate_ratio(sliding[:, :22]) > 0.3
    assert physical.skate_ratio(planted) < 0.03
    assert physical.bone_stretch(planted) < 1e-4
    assert physical.depth_under_floor(planted) == 0


def test_an_arm_does_not_flip_as_it_straightens_and_locks():
    points = np.tile(REST[:22], (60, 1, 1))
    bend = np.maximum(1.2 * np.cos(np.linspace(0, 2 * np.pi, 60)), -0.1)
    points[:, INDEX["left_wrist"]] = REST[INDEX["left_elbow"]] + rotate(
        about(Z_AXIS, bend), [0.24, 0, 0]
    )
    assert degrees_between(orientations(points)["left_shoulder"]).max() < 25


def test_markers_turn_the_head_and_twist_the_hand():
    points = REST.copy()
    turn, twist = about(Y_AXIS, 0.7), about(np.eye(3)[0], -1.0)
    for markers, joint, rotation in (
        (indices("head_top", "head_front"), "head", turn),
        (indices("left_thumb_side"), "left_wrist", twist),
    ):
        points[markers] = REST[INDEX[joint]] + rotate(rotation, REST[markers] - REST[INDEX[joint]])
    turns = orientations(points[None])
    assert np.allclose(turns["head"], turn, atol=1e-3)
    assert np.allclose(turns["left_wrist"], twist, atol=1e-3)
