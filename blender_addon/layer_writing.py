"""A performance written over a copy of another action."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from bpy.types import Action, FCurve, Object
from bpy_extras import anim_utils

from ..core.retarget.channels import Channel
from ..core.retarget.keys import Keys
from ..core.retarget.performance import Performance
from .playback import slot_for
from .splicing import splice
from .writing import Target, add_curves, fitted, handle_points, set_range, targets_of


def write_layer(
    name: str,
    base: Action,
    armature: Object,
    performance: Performance,
    frame_start: float,
    *,
    dense: bool,
) -> Action:
    """New keys go in the performance's spans alone. A curve that cannot be cut is made anew."""
    targets = list(targets_of(armature, performance, dense=True))
    action = _own_copy(base, armature, name)
    curves = anim_utils.action_ensure_channelbag_for_slot(action, action.slots[0]).fcurves
    anew: list[Target] = []
    spliced = defaultdict(list)
    for bone, path, channel in targets:
        old = [curves.find(path, index=index) for index in range(channel.values.shape[1])]
        spans = performance.spans[bone]
        if not any(old) and not performance.loops and (still := _held_outside(channel, spans)):
            add_curves(action, [(bone, path, still)], frame_start, dense=False, loops=False)
            old = [curves.find(path, index=index) for index in range(len(old))]
        joined = [each for span in spans if (each := _joined_to(old, channel, span, frame_start))]
        if len(joined) == len(spans):
            for span, stretch in zip(spans, joined, strict=True):
                spliced[span].append((old, stretch))
        else:
            anew.append((bone, path, channel))
            for uncut in filter(None, old):
                curves.remove(uncut)
    for (first, _), cuts in spliced.items():
        all_keys = fitted([channel for _, channel in cuts], dense=dense)
        for (old, channel), keys in zip(cuts, all_keys, strict=True):
            components = handle_points(_to_the_end(keys, channel), frame_start + first)
            for curve, points in zip(old, components, strict=True):
                splice(curve, points)
    add_curves(action, anew, frame_start, dense=dense, loops=performance.loops)
    set_range(action, performance, frame_start)
    return action


def _own_copy(base: Action, armature: Object, name: str) -> Action:
    """With the armature's slot alone."""
    identifier, action = slot_for(base, armature).identifier, base.copy()
    action.name = name
    for slot in [slot for slot in action.slots if slot.identifier != identifier]:
        action.slots.remove(slot)
    return action


def _held_outside(channel: Channel, spans: list[tuple[int, int]]) -> Channel | None:
    """The one value of a bone without keys. Fitted with the new frames, it would waver."""
    inner = np.concatenate([np.arange(first + 1, last) for first, last in spans])
    outside = np.delete(channel.values, inner, axis=0)
    still = len(outside) > 2 and np.ptp(outside[1:-1], axis=0).max() < 1e-5
    return replace(channel, values=outside[1:2]) if still else None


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
