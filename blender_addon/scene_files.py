"""Putting clips on the rig in a file, for the commands. It runs in a Blender of its own.

The JSON file named last holds the arguments of `animate_file`. Beside it, a line of JSON is added
for each clip that is done or has failed.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ..core.errors import MotionAdapterError, RigError
from ..core.files import replacing
from ..core.motion.clip import Motion
from . import api, assignment


def animate_file(
    rig_file: str | None, armature: str | None, clips: list[dict[str, Any]], library: str | None
) -> Iterator[str]:
    """What went wrong with each clip, if anything.

    A clip has its `file`, `name`, `settings`, and an `output` unless all go into one `library`.
    """
    target = _open(rig_file, armature)
    scene, assets = bpy.context.scene, []
    # A user's own scene may hold other, longer animation.
    own_end = scene.frame_end if rig_file and rig_file.lower().endswith(".blend") else 0
    for clip in clips:
        try:
            with ExitStack() as undoing:
                assignment.hold(target, undoing)
                motion, settings = Motion.load(clip["file"]), clip["settings"]
                action = api.apply(motion, target, scene.frame_start, name=clip["name"], **settings)
                if library:
                    action.asset_mark()
                    action.asset_data.description = ", ".join(each.text for each in motion.actions)
                    assets.append(action)
                else:
                    undoing.callback(bpy.data.actions.remove, action)
                    is_blend = clip["output"].lower().endswith(".blend")
                    scene.frame_end = max(round(action.frame_range[1]), own_end * is_blend)
                    write_scene(Path(clip["output"]), action.name)
            yield ""
        except MotionAdapterError as error:
            yield str(error)
    if library and assets:
        assignment.show(assets[0], target)
        write_scene(Path(library), "")


def _open(rig_file: str | None, armature: str | None) -> Object:
    if rig_file and rig_file.lower().endswith(".blend"):
        _run(bpy.ops.wm.open_mainfile, rig_file, use_scripts=False)
    else:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        if rig_file:
            is_fbx = rig_file.lower().endswith(".fbx")
            _run(bpy.ops.wm.fbx_import if is_fbx else bpy.ops.import_scene.gltf, rig_file)
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    target = bpy.context.scene.objects.get(armature) if armature else api.find_armature()
    if target is None and (rig_file or armature):
        named = f' named "{armature}"' if armature else ""
        raise RigError(f"{rig_file or 'The empty scene'} has no armature{named}.")
    api.map_bones(target := target or api.add_mannequin())
    return target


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
    with job.with_suffix(".results").open("a", buffering=1) as results:
        try:
            for problem in animate_file(**json.loads(job.read_bytes())):
                print(json.dumps({"problem": problem}), file=results)
            print(json.dumps({"end": ""}), file=results)
        except MotionAdapterError as failure:
            print(json.dumps({"end": str(failure)}), file=results)
