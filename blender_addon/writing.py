"""A performance as a new Blender action, by itself or over another."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object
from bpy_extras import anim_utils

from ..core.retarget.channels import Channel, channels
from ..core.retarget.keys import Keys, every_frame, fit_keys
from ..core.retarget.performance import Performance
from .playback import slot_for
from .splicing import fill, splice


def write_action(
    name: str, armature: Object, performance: Performance, frame_start: float, *, dense: bool
) -> Action:
    """The action is not assigned yet. Its only slot is the armature's."""
    targets = list(_targets(armature, performance, dense=dense))
    fitted = _fitted([channel for _, _, channel in targets], dense=dense)
    action = bpy.data.actions.new(name)
    slot = action.slots.new("OBJECT", armature.name)
    curves = anim_utils.action_ensure_channelbag_for_slot(action, slot).fcurves
    for (group, path, channel), keys in zip(targets, fitted, strict=True):
        for component, points in enumerate(_points(keys, frame_start)):
            fill(
                curve := curves.new(path, index=component, group_name=group), points, free=not dense
            )
            if performance.loops:
                _repeat(curve, channel)
    _set_range(action, performance, frame_start)
    return action


def write_layer(
    name: str,
    base: Action,
    armature: Object,
    performance: Performance,
    frame_start: float,
    *,
    dense: bool,
) -> Action:
    """A copy of `base`, with new keys in the performance's spans alone."""
    identifier = slot_for(base, armature).identifier
    action = base.copy()
    action.name = name
    for slot in [slot for slot in action.slots if slot.identifier != identifier]:
        action.slots.remove(slot)
    curves = anim_utils.action_ensure_channelbag_for_slot(action, action.slots[0]).fcurves
    whole, by_span = (0, performance.frames - 1), defaultdict(list)
    for bone, path, channel in _targets(armature, performance, dense=True):
        old = [curves.find(path, index=index) for index in range(channel.values.shape[1])]
        joined = _joined_to(old, channel, performance.spans[bone], frame_start)
        by_span[performance.spans[bone] if joined else whole].append(
            (bone, path, joined or channel, joined is not None)
        )
    for (first, _), targets in by_span.items():
        fitted = _fitted([channel for _, _, channel, _ in targets], dense=dense)
        for (bone, path, channel, joins), keys in zip(targets, fitted, strict=True):
            for component, points in enumerate(
                _points(_to_the_end(keys, channel), frame_start + first)
            ):
                curve = curves.find(path, index=component)
                if joins:
                    splice(curve, points)
                    continue
                if curve:
                    curves.remove(curve)
                fill(
                    curve := curves.new(path, index=component, group_name=bone),
                    points,
                    free=not dense,
                )
                if performance.loops:
                    _repeat(curve, channel)
    _set_range(action, performance, frame_start)
    return action


def _joined_to(
    curves: list[FCurve | None], channel: Channel, span: tuple[int, int], frame_start: float
) -> Channel | None:
    """The span's values, spelt as the old curves spell the rotation at both of its ends.

    None if there is no such spelling, or nothing of the curves to keep.
    """
    if not all(curve and curve.keyframe_points and not curve.modifiers for curve in curves):
        return None
    values, last = channel.values[span[0] : span[1] + 1], len(channel.values) - 1
    seams = [(frame - span[0], frame) for frame in span if 0 < frame < last]
    old = np.array(
        [[curve.evaluate(frame_start + frame) for curve in curves] for _, frame in seams]
    )
    rows = [row for row, _ in seams]
    if not seams:
        first_key, last_key = curves[0].range()
        outside = first_key < frame_start - 0.5 or last_key > frame_start + last + 0.5
        return replace(channel, values=values) if outside else None
    if channel.property == "rotation_quaternion":
        values = values * np.sign(values[rows[0]] @ old[0]) * np.linalg.norm(old[0])
    elif channel.property == "rotation_euler":
        values = values + 2 * np.pi * np.round((old[0] - values[rows[0]]) / (2 * np.pi))
    if abs(values[rows] - old).max() > 20 * channel.tolerance:
        return None
    values = values.copy()
    values[rows] = old
    return replace(channel, values=values)


def _to_the_end(keys: Keys, channel: Channel) -> Keys:
    """A channel that holds still has one key, but a span needs both of its ends."""
    if len(keys.frames) > 1:
        return keys
    return Keys(np.array([0.0, len(channel.values) - 1]), *[channel.values[[0, -1]]] * 3)


def _fitted(tracks: list[Channel], *, dense: bool) -> list[Keys]:
    if dense:
        return [every_frame(channel.values) for channel in tracks]
    return fit_keys([each.values for each in tracks], [each.tolerance for each in tracks])


def _repeat(curve: FCurve, channel: Channel) -> None:
    """Each lap goes on from where the last ended. A quaternion must not add up."""
    if len(curve.keyframe_points) > 1:
        cycles = curve.modifiers.new("CYCLES")
        if channel.property in ("location", "rotation_euler"):
            cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET"


def _set_range(action: Action, performance: Performance, frame_start: float) -> None:
    if performance.loops or action.use_frame_range:
        first, last = action.frame_range if action.use_frame_range else (frame_start,) * 2
        action.use_frame_range, action.use_cyclic = True, performance.loops
        action.frame_start = min(first, frame_start)
        action.frame_end = max(last, frame_start + performance.frames - 1)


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
