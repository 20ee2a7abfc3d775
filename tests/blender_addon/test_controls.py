import addon_utils
import bpy
import numpy as np
import pytest
from blender_scenes import frames_of, limb_error, played, toe_slide

import motion_adapter as ma
from motion_adapter.blender_addon import api
from motion_adapter.core.motion.skeleton import INDEX


@pytest.mark.parametrize("metarig", ["human", "basic_human"])
def test_rigify_plays_in_both_fk_and_ik(metarig, captured):
    addon_utils.enable("rigify", default_set=True)
    getattr(bpy.ops.object, f"armature_{metarig}_metarig_add")()
    bpy.ops.pose.rigify_generate()
    rig = bpy.data.objects["rig"]
    skin = {joint: name.replace("ORG-", "DEF-") for joint, name in api.map_bones(rig).items()}
    assert (skin["left_foot"], skin["head"]) == ("DEF-toe.L", "DEF-spine.006")
    for motion, root_motion in zip(captured, ("root_bone", "hips"), strict=True):
        action = api.apply(motion, rig, root_motion=root_motion)
        groups = action.layers[0].strips[0].channelbags[0].groups
        assert not [group.name for group in groups if group.name[:4] in ("ORG-", "DEF-", "MCH-")]
        for fk, poles in ((1.0, False), (0.0, False), (0.0, True)):
            for switch in (bone for bone in rig.pose.bones if "IK_FK" in bone):
                switch["IK_FK"], switch["pole_vector"] = fk, poles
            rig.update_tag()
            heads = played(rig, skin, frames_of(motion))
            assert limb_error(heads, motion.joints) < 8
            assert toe_slide(heads, motion.joints) < 1.5


def test_ik_targets_are_keyed(rig, clip):
    for side in "lr":
        bpy.ops.object.mode_set(mode="EDIT")
        bones = rig.data.edit_bones
        bones[f"calf_{side}"].tail = bones[f"foot_{side}"].head
        bpy.ops.object.mode_set(mode="OBJECT")
        solver = rig.pose.bones[f"calf_{side}"].constraints.new("IK")
        solver.target, solver.subtarget, solver.chain_count = rig, f"ik_foot_{side}", 2
    api.apply(clip, rig)
    heads = played(rig, api.map_bones(rig), frames_of(clip))
    assert limb_error(heads, clip.joints) < 8
    assert toe_slide(heads, clip.joints) < 1.5


def test_an_elbow_that_bends_a_little_backwards_is_played_by_rigifys_solver(rigify, clip):
    points = clip.points.copy()
    for side in ("left", "right"):
        shoulder, elbow, wrist = (INDEX[f"{side}_{j}"] for j in ("shoulder", "elbow", "wrist"))
        points[:, elbow] = points[:, shoulder] + (0, -0.28, 0.04)
        points[:, wrist] = points[:, elbow] + (0, -0.25, -0.04)
    api.apply(ma.Motion(points[:, :22]), rigify)
    arms = {joint: bone for joint, bone in api.map_bones(rigify).items() if "elbow" in joint}
    solved = played(rigify, arms, [5])
    for switch in (bone for bone in rigify.pose.bones if "IK_FK" in bone):
        switch["IK_FK"] = 1.0
    rigify.update_tag()
    assert all(
        abs(at - solved[joint]).max() < 0.015 for joint, at in played(rigify, arms, [5]).items()
    )


def test_an_overriding_constraint_is_named_and_nothing_changes(rig, clip, scene):
    before = api.apply(clip, rig)
    target = bpy.data.objects.new("Target", None)
    scene.collection.objects.link(target)
    rig.pose.bones["upperarm_r"].constraints.new("COPY_ROTATION").target = target
    scene.frame_set(7)
    pose = np.array([bone.matrix for bone in rig.pose.bones])
    with pytest.raises(ma.MotionAdapterError, match='"Copy Rotation" on bone "upperarm_r"'):
        api.apply(clip, rig, root_motion="object")
    assert (rig.animation_data.action, list(bpy.data.actions), scene.frame_current) == (
        before,
        [before],
        7,
    )
    assert np.allclose([bone.matrix for bone in rig.pose.bones], pose)
