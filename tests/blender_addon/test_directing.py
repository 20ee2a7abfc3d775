"""Shots on real rigs, as Blender plays them."""

import bpy
import numpy as np
import pytest
from blender_scenes import build, curves, played
from made_up_rigs import made_up
from mathutils import Euler

import motion_adapter as ma
from motion_adapter.blender_addon import api, paths
from motion_adapter.core.evaluation.action_tests import ACTION_TESTS
from motion_adapter.core.motion.kinematics import Kinematics
from motion_adapter.core.motion.signals import length
from motion_adapter.core.training.corpora.folders import read_corpus

ALL = ["left_arm", "right_arm", "torso", "head", "legs"]


@pytest.fixture(autouse=True)
def film_rate(scene):
    scene.render.fps = 24


@pytest.fixture(params=["mannequin", "unreal5", "rigify"])
def character(request):
    if request.param == "rigify":
        return request.getfixturevalue("rigify")
    return api.add_mannequin() if request.param == "mannequin" else build(made_up(request.param, 1))


def heads(armature, frames):
    """[frames, joints, 3] in hips' heights of 0.87 m, and the joints' names."""
    found = played(armature, api.map_bones(armature), frames)
    leg = sum(
        length(found[a][0] - found[b][0])
        for a, b in (("left_hip", "left_knee"), ("left_knee", "left_ankle"))
    )
    return np.stack(list(found.values()), axis=1) * 0.82 / leg, list(found)


def keys(action):
    return {
        (curve.data_path, curve.array_index): [
            (*k.handle_left, *k.co, *k.handle_right, k.interpolation) for k in curve.keyframe_points
        ]
        for curve in curves(action)
    }


def raised(armature, frames, side="right"):
    places, names = heads(armature, frames)
    return (
        places[:, names.index(f"{side}_wrist"), 1] - places[:, names.index(f"{side}_shoulder"), 1]
    )


def test_a_rig_is_read_back_as_the_clip_that_it_plays(character, clip):
    bpy.context.scene.render.fps = 20
    api.apply(clip, character, plant_feet=False)
    ours, read = (Kinematics(each.points).local for each in (clip, api.read_motion(character)))
    assert length(ours - read).mean() < 0.015


@pytest.mark.parametrize("root_motion", ["hips", "object"])
def test_a_layer_changes_one_arm_and_no_other_curve(character, root_motion):
    walk = api.animate(character, "walks", 4, root_motion=root_motion)
    before, (old, names) = keys(walk), heads(character, range(1, 96))
    layer = api.animate(character, "waves", base=walk)
    assert keys(walk) == before and walk.use_fake_user
    changed = {
        path for (path, index), values in keys(layer).items() if before.get((path, index)) != values
    }
    assert 0 < len(changed) < len({path for path, _ in before}) / 2
    kept = [n for n, name in enumerate(names) if name not in ("right_elbow", "right_wrist")]
    assert length(heads(character, range(1, 96))[0] - old)[:, kept].max() < 0.001
    assert np.median(raised(character, range(1, 96))) > -0.1


def test_a_range_is_redone_and_the_keys_outside_it_stay(character):
    walk = api.animate(character, "walks", 6)
    old, _ = heads(character, range(1, 144))
    layer = api.animate(character, [ma.Action("claps", 2, 4, ALL)], base=walk)
    new, _ = heads(character, range(1, 144))
    assert length(new - old)[np.r_[:48, 97:143]].max() < 0.001 < 0.2 < length(new - old).max()
    assert length(np.diff(new, 2, axis=0)).mean(axis=1).max() < 0.045
    for name, values in keys(walk).items():
        assert {key[2:4] for key in values if not 47 < key[2] < 98} <= {
            key[2:4] for key in keys(layer)[name]
        }


def test_hand_keys_are_kept_and_extended(rig):
    arm = rig.pose.bones[api.map_bones(rig)["left_shoulder"]]
    arm.rotation_mode = "XYZ"
    for frame, angle in ((1, 0), (20, 0.8), (45, -0.3), (72, 0.4)):
        arm.rotation_euler = angle, 0, angle / 2
        arm.keyframe_insert("rotation_euler", frame=frame)
    own = rig.animation_data.action
    old, _ = heads(rig, range(1, 73))
    api.animate(
        rig, [ma.Action("waves", 1.2, 2.4, ["left_arm"]), ma.Action("walks", 3, 6)], base=own
    )
    new, _ = heads(rig, range(1, 145))
    assert length(new[:72] - old)[np.r_[:28, 59:72]].max() < 0.001
    assert length(new[-1, 0] - new[72, 0]) > 1.5
    assert length(np.diff(new, axis=0)).max() < 0.25


@pytest.mark.parametrize("root_motion", ["hips", "root_bone", "object"])
def test_a_curve_is_followed(rig, root_motion):
    size = (rig.matrix_world @ rig.data.bones["thigh_l"].head_local).z
    bpy.ops.curve.primitive_bezier_circle_add(radius=1.5 * size, location=(3, 1, 0))
    circle = bpy.context.object
    circle.data.bevel_depth = 0.3
    action = api.animate(rig, "walks", 9, path=circle, root_motion=root_motion)
    bone_map = api.map_bones(rig)
    found = played(
        rig,
        {j: bone_map[j] for j in ("left_hip", "right_hip")},
        range(1, round(action.frame_range[1]) + 1),
    )
    around = sum(found.values())[:, ::2] / 2 - (3, -1)
    assert abs(length(around) / size - 1.5).max() < 0.1
    assert np.ptp(np.unwrap(np.arctan2(*around.T))) > 6.1


def test_a_key_pose_is_hit_on_the_rig(character, captured):
    api.apply(captured[1], character)
    bpy.context.scene.frame_set(120)
    for joint in ("left_wrist", "head"):
        bone = character.pose.bones[api.map_bones(character)[joint]]
        bone.matrix_basis @= Euler((0.4, 0, 0.2)).to_matrix().to_4x4()
    pose, (wanted, _) = api.read_pose(character), heads(character, [120])
    api.animate(character, "walks", 4, poses={2: pose})
    got, _ = heads(character, range(1, 96))
    local = [Kinematics(each).local for each in (wanted, got[[48]])]
    assert length(local[0] - local[1]).max() < 0.02
    assert length(np.diff(got, 2, axis=0)).mean(axis=1).max() < 0.045


@pytest.mark.parametrize("root_motion", ["hips", "in_place"])
def test_a_loop_repeats_on_its_curves(character, root_motion):
    action = api.animate(character, "waves while walking", 2.3, loop=True, root_motion=root_motion)
    lap = round(action.frame_range[1]) - 1
    places, _ = heads(character, range(1, 3 * lap + 2))
    travel = places[lap, 0] - places[0, 0]
    assert action.use_cyclic and (length(travel) > 1.5) == (root_motion == "hips")
    assert length(places[2 * lap :] - 2 * travel - places[: lap + 1]).max() < 0.005
    jolts = length(np.diff(places, 2, axis=0)).mean(axis=1)
    assert jolts[lap - 1] < 1.3 * jolts[: lap - 1].max()


def test_a_wave_over_a_cycle_is_a_cycle_or_as_long_as_asked(rig):
    cycle = api.animate(rig, "walks", 2.3, loop=True)
    layer, lap = api.animate(rig, "waves", base=cycle), round(cycle.frame_range[1]) - 1
    assert layer.frame_range[:] == cycle.frame_range[:]
    assert np.allclose(raised(rig, range(1, lap)), raised(rig, range(lap + 1, 2 * lap)), atol=0.002)
    api.animate(rig, [ma.Action("waves", 3, 6)], 8, base=cycle)
    assert raised(rig, [30, 175]).max() < -0.25 and raised(rig, range(85, 130)).min() > -0.2
    assert ACTION_TESTS["walk"].passes(Kinematics(api.read_motion(rig).joints[-40:]))


def test_each_armature_gets_its_own_takes_and_one_is_kept(rig):
    rigs = [rig, api.add_mannequin()]
    takes = api.animate_takes(rigs, 3, "waves", 2)
    assert len({str(keys(action)) for each in takes for action in each}) == 6
    for armature, each in zip(rigs, takes, strict=True):
        api.keep_take(armature, each[1], each)
    assert set(bpy.data.actions) == {armature.animation_data.action for armature in rigs}
    assert len(bpy.data.actions) == 2


def test_if_one_armature_fails_none_is_changed(rig):
    stuck = api.add_mannequin()
    stuck.pose.bones["left_knee"].constraints.new("COPY_TRANSFORMS").target = rig
    with pytest.raises(ma.MotionAdapterError, match="disable the constraint"):
        api.animate_takes([rig, stuck], 2, "walks", 1)
    assert not bpy.data.actions and not rig.animation_data


def test_an_action_is_made_again_from_what_it_remembers(rig, tmp_path):
    pose, curve = api.read_pose(rig), paths.add_curve(np.array([(0, 0), (1, 3)]), "Way")
    first = api.animate(
        rig,
        [ma.Action("walks", 0, 4), ma.Action("claps", 1, 3)],
        seed=5,
        path=curve,
        poses={3.5: pose},
    )
    name = api.animate(rig, "waves", base=first, left_hand="fist").name
    bpy.data.objects.remove(curve)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert name in bpy.data.actions
    for action in list(bpy.data.actions):
        assert keys(api.remake(action, api.find_armature())) == keys(action)


def test_actions_are_exported_for_training(rig, clip, tmp_path):
    api.apply(clip, rig, name="Rig|BigWave/2")
    table = api.export_for_training(rig, tmp_path)
    assert table.read_text("utf-8-sig").splitlines() == [
        "file,caption",
        "Rig%7CBigWave%2F2.npz,big wave",
    ]
    table.write_text(table.read_text("utf-8").replace("big wave", "hails a cab"), "utf-8")
    api.apply(clip, rig, name="Other")
    api.export_for_training(rig, tmp_path)
    takes = read_corpus(tmp_path)
    assert [take.captions[0].text for take in takes] == ["a person hails a cab", "other"]
    assert ACTION_TESTS["wave"].passes(Kinematics(takes[0].points))
