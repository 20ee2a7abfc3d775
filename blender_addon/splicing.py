"""Putting new keys into a stretch of a curve, and leaving the rest of its shape and keys."""

import numpy as np
from bpy.types import FCurve

_FREE = 0
_SIDES = ("handle_left", "co", "handle_right")


def fill(curve: FCurve, points: np.ndarray, *, free: bool) -> None:
    """An empty curve, from [3, keys, 2] left handles, keys and right handles."""
    keyframes = curve.keyframe_points
    keyframes.add(points.shape[1])
    if free:
        _free_handles(curve)
    for attribute, values in zip(_SIDES, points, strict=True):
        keyframes.foreach_set(attribute, values.ravel())
    if not free:
        keyframes.handles_recalc()


def splice(curve: FCurve, points: np.ndarray) -> None:
    """Replace what lies between the first and last of `points`."""
    keyframes, (start, end) = curve.keyframe_points, points[1, [0, -1], 0]
    # Automatic handles would follow their new neighbours, and bend the curve outside the stretch.
    _free_handles(curve)
    for frame in (start, end):
        _cut(curve, frame)
    frames = _read(curve, "co")[:, 0]
    first, last = abs(frames - start).argmin(), abs(frames - end).argmin()
    keyframes[first].interpolation = "BEZIER"
    keyframes[first].handle_right, keyframes[last].handle_left = points[2, 0], points[0, -1]
    keyframes[first].co, keyframes[last].co = points[1, 0], points[1, -1]
    for index in range(last - 1, first, -1):
        keyframes.remove(keyframes[index], fast=True)
    kept = [_read(curve, attribute) for attribute in _SIDES]
    keyframes.add(max(points.shape[1] - 2, 0))
    _free_handles(curve)
    for attribute, old, new in zip(_SIDES, kept, points[:, 1:-1], strict=True):
        keyframes.foreach_set(attribute, np.vstack([old, new]).ravel())
    keyframes.sort()


def _cut(curve: FCurve, frame: float) -> None:
    """Have a key at a frame. Blender splits a span between free handles without changing it."""
    keys = _read(curve, "co")
    if abs(keys[:, 0] - frame).min() < 0.01:
        return
    if not keys[0, 0] < frame < keys[-1, 0]:
        # Beyond its ends the curve is level, which the end key's handle need not be.
        end = curve.keyframe_points[0 if frame < keys[0, 0] else -1]
        setattr(end, "handle_left" if frame < keys[0, 0] else "handle_right", end.co)
    value = curve.evaluate(frame)
    key = curve.keyframe_points.insert(frame, value, options={"FAST"})
    key.handle_left_type = key.handle_right_type = "FREE"
    if not keys[0, 0] < frame < keys[-1, 0]:
        key.handle_left = key.handle_right = frame, value


def _free_handles(curve: FCurve) -> None:
    for side in ("handle_left_type", "handle_right_type"):
        curve.keyframe_points.foreach_set(side, [_FREE] * len(curve.keyframe_points))


def _read(curve: FCurve, attribute: str) -> np.ndarray:
    values = np.empty(2 * len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get(attribute, values)
    return values.reshape(-1, 2)
