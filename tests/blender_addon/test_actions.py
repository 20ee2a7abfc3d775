import bpy
import numpy as np
import pytest
from blender_scenes import build, curves, matrices, played
from rig_files import description

import motion_adapter as ma
from motion_adapter.blender_addon import api


def key_count(action):
    return sum(len(curve.keyframe_points) for curve in curves(action))


@pytest.mark.parametrize("name", ["mixamo_fbx", "humanik_neo"])
def test_sparse_keys_are_a_third_and_within_half_a_degree(name, captured, scene):
    scene.render.fps = 24
    armature = build(description(name))
    names, poses, counts = armature.pose.bones.keys(), [], []
    for dense in (True, False):
        action = api.apply(captured[1], armature, dense_keys=dense)
        counts.append(key_count(action))
        turns = np.array(list(matrices(armature, names, range(1, 192)).values()))[..., :3, :3]
        poses.append(turns / np.linalg.norm(turns, axis=-2, keepdims=True))
    apart = np.linalg.norm(poses[0] - poses[1], axis=(-2, -1)) / np.sqrt(2)
    assert np.degrees(apart.max()) < 0.5
    assert counts[1] <= counts[0] / 3
    assert {key.interpolation for curve in curves(action) for key in curve.keyframe_points} == {
        "BEZIER"
    }
    assert all(curve.group.name in curve.data_path for curve in curves(action))


@pytest.mark.parametrize(("fps", "base"), [(24, 1.001), (12, 1), (60, 1)])
def test_the_length_is_kept_at_any_frame_rate(fps, base, rig, clip, scene):
    scene.render.fps, scene.render.fps_base = fps, base
    first, last = api.apply(clip, rig, frame_start=10).frame_range
    assert first == 10
    assert last - first == pytest.approx((len(clip.joints) - 1) / 20 * fps / base, abs=0.5)


def test_markers_show_where_actions_start(rig):
    action = api.animate(rig, "walks, then waves", seconds=4, frame_start=11)
    assert [(each.name, each.frame) for each in action.pose_markers] == [
        ("walks", 11),
        ("waves", 51),
    ]


def test_the_action_that_was_there_survives_saving(rig, clip, tmp_path):
    names = {api.apply(clip, rig).name for _ in range(3)}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert len(names) == 3
    assert set(bpy.data.actions.keys()) == names


def test_strips_on_the_nla_play_one_after_the_other(rig, clip):
    api.apply(clip, rig)
    expected = played(rig, api.map_bones(rig), [40])
    for start in (1, 101):
        api.apply(clip, rig, start, push_to_nla=True)
    heads = played(rig, api.map_bones(rig), [40, 140])
    assert rig.animation_data.action is None
    assert max(abs(heads[j] - expected[j]).max() for j in heads) < 1e-3 * rig.scale.x


def test_odd_bone_names_stay_text(rig, clip):
    rig.data.bones["upperarm_r"].name = 'a"]\\ 腕'
    api.apply(clip, rig)
    assert (
        np.ptp(matrices(rig, ['a"]\\ 腕'], range(1, 40))['a"]\\ 腕'][:, :3, :3], axis=0).max() > 0
    )


def test_a_linked_rig_says_why_not_and_an_override_works(rig, clip, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, loaded):
        loaded.objects = ["Rig"]
    linked, context = loaded.objects[0], bpy.context
    context.scene.collection.objects.link(linked)
    with pytest.raises(ma.MotionAdapterError, match="Library Override"):
        api.apply(clip, linked)
    override = linked.override_hierarchy_create(
        context.scene, context.view_layer, do_fully_editable=True
    )
    name = api.apply(clip, override).name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    reopened = bpy.data.objects["Rig", None]
    assert reopened.animation_data.action.name == name
    assert (
        np.ptp(played(reopened, {"pelvis": "pelvis"}, [1, 60])["pelvis"], axis=0).max()
        > reopened.scale.x
    )


def test_corrections_are_saved_with_the_armature(rig, tmp_path):
    api.correct_bone(rig, "neck", "neck_02")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert api.map_bones(bpy.data.objects["Rig"])["neck"] == "neck_02"


def test_an_empty_scene_gets_a_mannequin_that_moves(scene):
    api.animate(None, "walks", seconds=2)
    scene.frame_set(40)
    body = scene.objects["Mannequin Body"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    low, high = np.quantile([vertex.co for vertex in body.data.vertices], [0, 1], axis=0)
    assert high[1] < -0.5
    assert abs(low[2]) < 0.04 and 1.5 < high[2] < 1.8


def test_a_script_is_warned_of_a_strange_action(rig):
    with pytest.warns(UserWarning, match="hardly seen"):
        api.animate(rig, "does a backflip", seconds=1)


def test_bad_input_leaves_the_scene_as_it_was(scene, clip):
    bpy.ops.mesh.primitive_cube_add()
    for call, cause in (
        (lambda: api.animate(scene.objects["Cube"], "walks"), '"Cube" is not an armature'),
        (lambda: api.animate("Cube", "walks"), "armature object is needed"),
        (lambda: api.animate(None, " "), "empty"),
        (lambda: api.animate(None, "walks", seconds=-1), "length"),
        (lambda: api.animate(None, "walks", root_motion="feet"), "one of hips"),
        (lambda: api.apply(clip, None, colour="red"), "no setting colour"),
        (lambda: api.apply(clip.joints, None), "Motion is needed"),
    ):
        with pytest.raises(ma.MotionAdapterError, match=cause):
            call()
    assert (scene.objects.keys(), len(bpy.data.actions)) == (["Cube"], 0)
