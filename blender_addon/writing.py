"""A performance as a new Blender action."""

from collections.abc import Iterator

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object
from bpy_extras import anim_utils

from ..core.retarget.channels import Channel, channels
from ..core.retarget.keys import Keys, every_frame, fit_keys
from ..core.retarget.performance import Performance
from .splicing import fill

type Target = tuple[str, str, Channel]
"""A channel with its group and its data path."""


def write_action(
    name: str, armature: Object, performance: Performance, frame_start: float, *, dense: bool
) -> Action:
    """The action is not assigned yet. Its only slot is the armature's."""
    targets = list(targets_of(armature, performance, dense=dense))
    action = bpy.data.actions.new(name)
    action.slots.new("OBJECT", armature.name)
    add_curves(action, targets, frame_start, dense=dense, loops=performance.loops)
    set_range(action, performance, frame_start)
    return action


def add_curves(
    action: Action, targets: list[Target], frame_start: float, *, dense: bool, loops: bool
) -> None:
    curves = anim_utils.action_ensure_channelbag_for_slot(action, action.slots[0]).fcurves
    all_keys = fitted([channel for _, _, channel in targets], dense=dense)
    for (group, path, channel), keys in zip(targets, all_keys, strict=True):
        for component, points in enumerate(handle_points(keys, frame_start)):
            curve = curves.new(path, index=component, group_name=group)
            fill(curve, points, free=not dense)
            if loops:
                _repeat(curve, channel)


def fitted(tracks: list[Channel], *, dense: bool) -> list[Keys]:
    if dense:
        return [every_frame(channel.values) for channel in tracks]
    return fit_keys([each.values for each in tracks], [each.tolerance for each in tracks])


def _repeat(curve: FCurve, channel: Channel) -> None:
    """Each lap goes on from where the last ended. A quaternion must not add up."""
    if len(curve.keyframe_points) > 1:
        cycles = curve.modifiers.new("CYCLES")
        if channel.property in ("location", "rotation_euler"):
            cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET"


def set_range(action: Action, performance: Performance, frame_start: float) -> None:
    if performance.loops or action.use_frame_range:
        first, last = action.frame_range if action.use_frame_range else (frame_start,) * 2
        action.use_frame_range, action.use_cyclic = True, performance.loops
        action.frame_start = min(first, frame_start)
        action.frame_end = max(last, frame_start + performance.frames - 1)


def targets_of(armature: Object, performance: Performance, *, dense: bool) -> Iterator[Target]:
    world = np.array(armature.matrix_world)
    if performance.travel is not None:
        present = np.array(armature.matrix_basis)
        from_world = present @ np.linalg.inv(world)
        bases = _without_deltas(armature, from_world @ performance.travel @ world)
        size = performance.size * float(np.linalg.norm(from_world[:3, 0]))
        for channel in channels(bases, present, armature.rotation_mode, size, bearing=True):
            if channel.property != "scale":
                yield "Object Transforms", channel.property, channel
    size = performance.size / float(np.linalg.norm(world[:3, 0]))
    for name, bases in performance.bases.items():
        if (
            not dense
            and abs(bases[:, :3, :3] - bases[0, :3, :3]).max() < 1e-6
            and np.ptp(bases[:, :3, 3], axis=0).max() < 1e-6 * size
        ):
            bases = bases[:1]  # Most bones are fingers, which hold still.
        bone = armature.pose.bones[name]
        present, bearing = np.array(bone.matrix_basis), name in performance.bearing
        for channel in channels(bases, present, bone.rotation_mode, size, bearing=bearing):
            yield name, bone.path_from_id(channel.property), channel


def _without_deltas(armature: Object, bases: np.ndarray) -> np.ndarray:
    """An object's basis includes its delta transform, which is not ours to key."""
    quaternion = armature.rotation_mode == "QUATERNION"
    delta = armature.delta_rotation_quaternion if quaternion else armature.delta_rotation_euler
    scale = np.array(armature.scale) * armature.delta_scale
    bases[:, :3, :3] = np.array(delta.to_matrix()).T @ bases[:, :3, :3] / scale
    bases[:, :3, 3] -= armature.delta_location
    return bases


def handle_points(keys: Keys, frame_start: float) -> np.ndarray:
    """[components, 3, keys, 2]: left handles, keys and right handles, as (frame, value)."""
    frames = keys.frames + frame_start
    thirds = np.diff(frames, prepend=frames[0] - 1, append=frames[-1] + 1) / 3
    points = np.empty((keys.values.shape[1], 3, len(frames), 2), np.float32)
    points[..., 0] = frames - thirds[:-1], frames, frames + thirds[1:]
    points[..., 1] = np.transpose([keys.left, keys.values, keys.right], (2, 0, 1))
    return points
