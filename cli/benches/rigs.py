"""Rigs to time the add-on on."""

import io
from contextlib import redirect_stdout

import bpy
from bpy.types import Object
from mathutils import Vector

from ...blender_addon import api
from ...core.motion.skeleton import SIDES

_MIXAMO_BONES = 65


def rigify() -> Object:
    # Its chatter would land in the table.
    with redirect_stdout(io.StringIO()):
        bpy.ops.preferences.addon_enable(module="rigify")
        bpy.ops.object.armature_human_metarig_add()
        bpy.ops.pose.rigify_generate()
    return bpy.data.objects["rig"]


def mixamo_sized() -> Object:
    """The mannequin, with fingers and enough hair to have Mixamo's number of bones."""
    rig = api.add_mannequin()
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones

    def strand(parent: str, offset: Vector, step: Vector, links: int) -> None:
        above, head = bones[parent], bones[parent].head + offset
        for _ in range(links):
            bone = bones.new(f"extra {len(bones)}")
            bone.head, bone.tail, bone.parent = head, head + step, above
            above, head = bone, head + step

    for side, out in zip(SIDES, (1, -1), strict=True):
        strand(f"{side}_wrist", Vector((0.03 * out, -0.03, 0)), Vector((0.02 * out, -0.02, 0)), 3)
        for finger in range(4):
            strand(
                f"{side}_wrist",
                Vector((0.09 * out, 0.02 * finger - 0.03, 0)),
                Vector((0.03 * out, 0, 0)),
                3,
            )
    while len(bones) < _MIXAMO_BONES:
        around = Vector((len(bones) % 11 - 5, len(bones) % 7, 0)).normalized() * 0.09
        strand(
            "head",
            around + Vector((0, 0, 0.12)),
            Vector((0, 0, -0.04)),
            min(8, _MIXAMO_BONES - len(bones)),
        )
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig
