"""Building armatures in Blender, and reading back what it plays."""

import bpy
import numpy as np
from mathutils import Matrix

from motion_adapter.core.motion.skeleton import INDEX, SIDES

LIMBS = [
    (f"{side}_{start}", f"{side}_{end}")
    for side in SIDES
    for start, end in (
        ("hip", "knee"),
        ("knee", "ankle"),
        ("shoulder", "elbow"),
        ("elbow", "wrist"),
    )
]


def build(described, name="Rig"):
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(armature)
    armature.matrix_world = Matrix(described["matrix_world"])
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for entry in described["bones"]:
        bone = bones.new(entry["name"])
        bone.head, bone.tail, bone.roll = entry["head"], entry["tail"], entry["roll"]
        bone.use_deform = entry["deform"]
    for entry in described["bones"]:
        if entry["parent"]:
            bones[entry["name"]].parent = bones[entry["parent"]]
            bones[entry["name"]].use_connect = entry["connect"]
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def curves(action):
    return action.layers[0].strips[0].channelbags[0].fcurves


def matrices(armature, names, frames):
    """{name: [frames, 4, 4]} in the world, as Blender evaluates them."""
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        rows.append([armature.matrix_world @ armature.pose.bones[name].matrix for name in names])
    return dict(zip(names, np.array(rows).swapaxes(0, 1), strict=True))


def played(armature, bone_map, frames):
    """{joint: [frames, 3]} with Y up, in the axes that a character facing -Y has."""
    present = {joint: bone for joint, bone in bone_map.items() if bone}
    poses = matrices(armature, sorted(set(present.values())), frames)
    return {joint: poses[bone][:, [0, 2, 1], 3] * [1, 1, -1] for joint, bone in present.items()}


def limb_error(heads, joints):
    """Mean degrees between the rig's limbs and the source's, once both face the same way."""
    across = (heads["left_hip"] - heads["right_hip"])[0], joints[0, 1] - joints[0, 2]
    yaw = np.subtract(*(np.arctan2(vector[2], vector[0]) for vector in across))
    turn = np.array([[np.cos(yaw), 0, np.sin(yaw)], [0, 1, 0], [-np.sin(yaw), 0, np.cos(yaw)]])
    angles = []
    for start, end in LIMBS:
        if start in heads and end in heads:
            ours = (heads[end] - heads[start]) @ turn.T
            theirs = joints[:, INDEX[end]] - joints[:, INDEX[start]]
            angles.append(
                np.arctan2(np.linalg.norm(np.cross(ours, theirs), axis=1), np.vecdot(ours, theirs))
            )
    return np.degrees(np.mean(angles))


def toe_slide(heads, joints, fps=20):
    """Mean cm/s while the source's toe moves under 0.12 m/s, scaled to hips 0.87 m high."""
    leg = sum(np.linalg.norm(heads[a][0] - heads[b][0]) for a, b in LIMBS[:2])
    speeds = []
    for toe in ("left_foot", "right_foot"):
        still = np.linalg.norm(np.diff(joints[:, INDEX[toe]], axis=0), axis=1) * fps < 0.12
        speeds += list(np.linalg.norm(np.diff(heads[toe], axis=0), axis=1)[still] * fps)
    return 100 * np.mean(speeds) * 0.82 / leg


def frames_of(motion):
    return range(1, len(motion.joints) + 1)
