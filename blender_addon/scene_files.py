"""Putting a clip on the rig in a file, for the `animate` command. It replaces the open scene.

Run as a module inside Blender, it takes its arguments from the JSON file named last.
"""

import json
import sys
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import MotionAdapterError, RigError
from ..core.files import replacing
from ..core.motion.clip import Motion
from . import api


def animate_file(
    clip: str, rig_file: str | None, armature: str | None, output: str, **settings: Any
) -> None:
    if rig_file and rig_file.lower().endswith(".blend"):
        _run(bpy.ops.wm.open_mainfile, rig_file, use_scripts=False)
    else:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        if rig_file:
            is_fbx = rig_file.lower().endswith(".fbx")
            _run(bpy.ops.wm.fbx_import if is_fbx else bpy.ops.import_scene.gltf, rig_file)
    scene = bpy.context.scene
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    target = scene.objects.get(armature) if armature else api.find_armature()
    if target is None and (rig_file or armature):
        named = f' named "{armature}"' if armature else ""
        raise RigError(f"{rig_file or 'The empty scene'} has no armature{named}.")
    action = api.apply(Motion.load(clip), target, scene.frame_start, **settings)
    # A user's own scene may hold other, longer animation.
    keeps_range = (
        rig_file and Path(rig_file).suffix.lower() == Path(output).suffix.lower() == ".blend"
    )
    scene.frame_end = max(round(action.frame_range[1]), scene.frame_end if keeps_range else 0)
    write_scene(Path(output), action.name)


def write_scene(output: Path, clip_name: str) -> None:
    """A .blend keeps every action. An export holds the one that plays."""
    if output.suffix.lower() == ".blend":
        # Blender itself saves in one step, and must see the real folder to keep relative paths.
        output.parent.mkdir(parents=True, exist_ok=True)
        _run(bpy.ops.wm.save_as_mainfile, str(output))
        return
    with replacing(output) as partial:
        if output.suffix.lower() == ".glb":
            _run(
                bpy.ops.export_scene.gltf,
                str(partial),
                export_animation_mode="ACTIVE_ACTIONS",
                export_nla_strips_merged_animation_name=clip_name,
            )
        else:
            _run(
                bpy.ops.export_scene.fbx,
                str(partial),
                add_leaf_bones=False,
                bake_anim_use_all_actions=False,
                bake_anim_use_nla_strips=False,
                bake_anim_simplify_factor=0,
                path_mode="COPY",
                embed_textures=True,
            )


def _run(operator: Any, path: str, **options: object) -> None:
    try:
        finished = "FINISHED" in operator(filepath=path, **options)
    except RuntimeError as error:
        reason = str(error).strip().splitlines()[-1].removeprefix("Error: ")
        raise MotionAdapterError(f"Blender failed on {Path(path).name}: {reason}") from error
    if not finished:
        raise MotionAdapterError(f"Blender failed on {Path(path).name}.")


if __name__ == "__main__":
    job = Path(sys.argv[-1])
    try:
        animate_file(**json.loads(job.read_bytes()))
    except MotionAdapterError as failure:
        job.with_suffix(".error").write_text(str(failure), "utf-8")
