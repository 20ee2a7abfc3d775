"""A performance as a new Blender action."""

from collections.abc import Iterator

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object

from ..core.retarget.channels import Channel, channels
from ..core.retarget.keys import Keys, every_frame, fit_keys
from ..core.retarget.performance import Performance

_FREE_HANDLE = 0


def write_action(
    name: str, armature: Object, performance: Performance, frame_start: float, *, dense: bool
) -> Action:
    """The action is not assigned yet. Its only slot is the armature's."""
    targets = list(_targets(armature, performance, dense=dense))
    tracks = [channel.values for _, _, channel in targets]
    if dense:
        fitted = [every_frame(track) for track in tracks]
    else:
        fitted = fit_keys(tracks, [channel.tolerance for _, _, channel in targets])
    action = bpy.data.actions.new(name)
    slot = action.slots.new("OBJECT", armature.name)
    curves = (
        action.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(slot, ensure=True).fcurves
    )
    for (group, path, _), keys in zip(targets, fitted, strict=True):
        for component, points in enumerate(_points(keys, frame_start)):
            _fill(curves.new(path, index=component, group_name=group), points, free=not dense)
    return action


def _targets(
    armature: Object, performance: Performance, *, dense: bool
) -> Iterator[tuple[str, str, Channel]]:
    """Each channel with its group and data path."""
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


def _points(keys: Keys, frame_start: float) -> np.ndarray:
    """[components, 3, keys, 2]: left handles, keys and right handles, as (frame, value)."""
    frames = keys.frames + frame_start
    thirds = np.diff(frames, prepend=frames[0] - 1, append=frames[-1] + 1) / 3
    points = np.empty((keys.values.shape[1], 3, len(frames), 2), np.float32)
    points[..., 0] = frames - thirds[:-1], frames, frames + thirds[1:]
    points[..., 1] = np.transpose([keys.left, keys.values, keys.right], (2, 0, 1))
    return points


def _fill(curve: FCurve, points: np.ndarray, *, free: bool) -> None:
    keyframes = curve.keyframe_points
    keyframes.add(points.shape[1])
    if free:
        for side in ("handle_left_type", "handle_right_type"):
            keyframes.foreach_set(side, [_FREE_HANDLE] * len(keyframes))
    for attribute, values in zip(("handle_left", "co", "handle_right"), points, strict=True):
        keyframes.foreach_set(attribute, values.ravel())
    if not free:
        keyframes.handles_recalc()
