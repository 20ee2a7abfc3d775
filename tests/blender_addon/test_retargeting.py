import bpy
import numpy as np
import pytest
from blender_scenes import build, frames_of, limb_error, matrices, played, toe_slide
from made_up_rigs import LAYOUTS, made_up
from mathutils import Euler
from rig_files import HUMANOIDS, description

import motion_adapter as ma
from motion_adapter.blender_addon import api
from motion_adapter.core.evaluation.action_tests import ACTION_TESTS
from motion_adapter.core.motion.kinematics import RIGHT, Kinematics
from motion_adapter.core.motion.skeleton import JOINT_NAMES, REST


def performed(motion, armature, **settings):
    api.apply(motion, armature, **settings)
    return played(armature, api.map_bones(armature), frames_of(motion))


def test_a_mixamo_rig_waves_while_it_walks():
    described = description("mixamo_fbx")
    armature, both = build(described), 0
    for seed in range(5):
        api.animate(armature, "a person waves with the right hand while walking forward", seed=seed)
        heads = played(armature, described["expected"], range(1, 101))
        body = Kinematics(np.stack([heads[joint] for joint in JOINT_NAMES], axis=1))
        both += ACTION_TESTS["wave"].passes(body, RIGHT) and ACTION_TESTS["walk"].passes(body)
    assert both >= 4


@pytest.mark.parametrize("name", [*HUMANOIDS, *LAYOUTS])
def test_limbs_follow_the_source_and_feet_hold(name, captured, clip):
    armature = build(made_up(name, 2) if name in LAYOUTS else description(name))
    for motion in (*captured, clip):
        loose, planted = (performed(motion, armature, plant_feet=plant) for plant in (False, True))
        hips = (planted["left_hip"] + planted["right_hip"]) / 2
        assert (planted["head"] - hips)[0, 1] > 0
        if "left_knee" in planted:
            assert limb_error(loose, motion.joints) < 3
            assert limb_error(planted, motion.joints) < 8
        if "left_foot" in planted:
            assert toe_slide(planted, motion.joints) < 1.5


@pytest.mark.parametrize("seed", range(3))
def test_it_starts_where_the_rig_stands_and_strides_by_its_legs(seed, clip):
    armature = build(made_up("smpl", seed))
    rest = played(armature, api.map_bones(armature), [1])
    heads = performed(clip, armature)
    leg = np.linalg.norm(rest["left_hip"] - rest["left_ankle"])
    ahead = np.cross((rest["left_hip"] - rest["right_hip"])[0], [0, 1, 0])
    travel = heads["pelvis"][-1] - heads["pelvis"][0]
    assert np.linalg.norm((heads["pelvis"][0] - rest["pelvis"][0])[[0, 2]]) < 0.05 * leg
    assert travel @ ahead / np.linalg.norm(ahead) / leg == pytest.approx(
        clip.joints[-1, 0, 2] / 0.822, rel=0.08
    )
    lowest = np.minimum(heads["left_foot"], heads["right_foot"])[:, 1] - rest["left_foot"][0, 1]
    assert lowest.min() > -0.003 * leg
    assert np.median(lowest) < 0.01 * leg


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "YZX", "AXIS_ANGLE"])
def test_any_rotation_mode_plays_the_same(mode, rig, captured):
    expected = performed(captured[0], rig)
    for bone in rig.pose.bones:
        bone.rotation_mode = mode
    heads = performed(captured[0], rig)
    assert max(abs(heads[j] - expected[j]).max() for j in heads) < 0.01 * rig.scale.x
    assert {bone.rotation_mode for bone in rig.pose.bones} == {mode}


@pytest.mark.parametrize("root_motion", ["root_bone", "object"])
def test_root_motion_changes_only_what_carries_the_travel(root_motion, rig, captured):
    rig.parent = bpy.data.objects.new("Parent", None)
    bpy.context.scene.collection.objects.link(rig.parent)
    rig.parent.rotation_euler, rig.parent.scale, rig.delta_location = (
        (0, 0, 1),
        (2, 2, 2),
        (1, 0, 0),
    )
    expected = performed(captured[0], rig)
    size = 2 * rig.scale.x
    for _ in range(2):  # The second starts from the first's last frame, and must not drift.
        heads = performed(captured[0], rig, root_motion=root_motion)
        assert max(abs(heads[j] - expected[j]).max() for j in heads) < 0.01 * size
    root = played(rig, {"root": "root"}, frames_of(captured[0]))["root"]
    assert abs(root - heads["pelvis"])[:, [0, 2]].max() < 0.15 * size
    assert np.ptp(root[:, 1]) < 1e-4 * size


def test_in_place_stays_on_the_spot(rig, clip):
    pelvis = performed(clip, rig, root_motion="in_place")["pelvis"]
    assert np.ptp(pelvis, axis=0).max() < 0.12 * rig.scale.x


def test_root_motion_needs_a_root_bone(clip):
    with pytest.raises(ma.MotionAdapterError, match="no root bone"):
        api.apply(clip, build(made_up("unity", 0)), root_motion="root_bone")


def test_a_posed_root_places_the_character_and_other_poses_are_reset(rig, clip):
    expected = performed(clip, rig)
    rig.animation_data_clear()
    rig.pose.bones["root"].location.y = 2
    rig.pose.bones["calf_l"].scale = (2, 2, 2)
    rig.pose.bones["neck_02"].rotation_quaternion = Euler((1, 0, 0)).to_quaternion()
    heads = performed(clip, rig)
    lifted = np.array([0, 2 * rig.scale.x, 0])
    assert max(abs(heads[j] - expected[j] - lifted).max() for j in heads) < 0.01 * rig.scale.x


@pytest.mark.parametrize("flag", ["use_inherit_rotation", "use_local_location"])
def test_bones_that_do_not_inherit_play_the_same(flag, rig, clip):
    expected = performed(clip, rig)
    for name in ("pelvis", "upperarm_l", "neck_01", "thigh_r"):
        setattr(rig.data.bones[name], flag, False)
    heads = performed(clip, rig)
    assert max(abs(heads[j] - expected[j]).max() for j in heads) < 0.01 * rig.scale.x


def test_a_pelvis_connected_to_its_root_still_travels(rig, clip):
    expected = performed(clip, rig)
    rig.animation_data_clear()
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    bones["root"].tail = bones["pelvis"].head
    bones["pelvis"].use_connect = True
    bpy.ops.object.mode_set(mode="OBJECT")
    heads = performed(clip, rig)
    assert max(abs(heads[j] - expected[j]).max() for j in heads) < 0.01 * rig.scale.x


def test_a_clip_of_another_size_place_and_floor_plays_the_same(rig, captured):
    expected = performed(captured[0], rig)
    heads = performed(
        ma.Motion(100 * captured[0].joints[..., ::-1] * (1, 1, -1) + (50, -90, 7)), rig
    )
    assert max(abs(heads[j] - expected[j]).max() for j in heads) < 0.02 * rig.scale.x


@pytest.mark.parametrize(
    "joints",
    [REST[None, :22], np.zeros((3, 22, 3)), np.random.default_rng(0).normal(size=(9, 22, 3))],
    ids=len,
)
def test_any_finite_clip_gives_finite_poses(joints, rig):
    assert np.isfinite(list(performed(ma.Motion(joints), rig).values())).all()


@pytest.mark.parametrize("name", ["mixamo_fbx", "ue4_mannequin", "makehuman_default"])
def test_a_punch_makes_a_fist_and_the_choice_overrules_it(name, clip):
    armature = build(description(name))
    wrist = armature.data.bones[api.map_bones(armature)["right_wrist"]]
    tips = [bone.name for bone in wrist.children_recursive if not bone.children]

    def reach(text, **settings):
        api.apply(
            ma.Motion(clip.joints, actions=(ma.Action(text, 0, 4, ["right_arm"]),)),
            armature,
            **settings,
        )
        poses = matrices(armature, [wrist.name, *tips], [30])
        return np.mean([np.linalg.norm((poses[tip] - poses[wrist.name])[0, :3, 3]) for tip in tips])

    assert reach("punches") < 0.8 * reach("walks") < 0.8 * reach("waves")
    assert reach("punches", right_hand="open") == pytest.approx(reach("waves"), rel=1e-3)
