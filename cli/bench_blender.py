"""The rows of `bench` that need Blender."""

from collections.abc import Callable, Iterator
from functools import partial

import bpy
from bpy.types import Object
from mathutils import Vector

from ..blender_addon import api, registration
from ..core.motion.clip import Motion
from ..core.motion.skeleton import SIDES


def blender_works(
    generate: Callable[[float], Motion], fresh_prompt: Callable[[], str]
) -> Iterator[tuple[str, Callable[[], object]]]:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    registration.register()
    crowded, rig = _rig(700), _rig(65)
    yield "`api.map_bones`, 700 bones", partial(api.map_bones, crowded)
    for target, seconds in ((crowded, 10), (rig, 10), (rig, 100)):
        work = f"`api.apply`, {len(target.data.bones)} bones, {seconds} s at 24 fps"
        yield work, partial(api.apply, generate(seconds), target)

    def press_generate() -> None:
        settings = bpy.context.scene.motion_adapter
        settings.prompt, settings.seconds = fresh_prompt(), 10
        bpy.ops.motion_adapter.generate()

    yield "The panel's operator, to keys on 65 bones, 10 s", press_generate


def _rig(bone_count: int) -> Object:
    """The mannequin, with fingers and as much hair as it takes."""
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
    while len(bones) < bone_count:
        around = Vector((len(bones) % 11 - 5, len(bones) % 7, 0)).normalized() * 0.09
        strand(
            "head",
            around + Vector((0, 0, 0.12)),
            Vector((0, 0, -0.04)),
            min(8, bone_count - len(bones)),
        )
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig
