"""Giving an armature a new action: wholly, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object, Scene

from ..core.errors import RigError
from ..core.motion.signals import unit
from ..core.motion.skeleton import Floats
from ..core.retarget.performance import Performance
from .reading import active_constraints

_FRAMES_CHECKED = 6
_STRAY_OF_A_LEG = 0.06


def require_editable(armature: Object) -> None:
    override = armature.override_library
    if armature.library or (override and override.is_system_override):
        raise RigError(
            f'"{armature.name}" is linked from another file, so its action would not be saved. '
            "Select it and use Object > Library Override > Make."
        )
    if armature.animation_data and armature.animation_data.use_tweak_mode:
        raise RigError(
            f'An NLA strip of "{armature.name}" is being tweaked. Leave Tweak Mode first.'
        )


@contextmanager
def at_frame(scene: Scene, armature: Object, frame: float) -> Iterator[None]:
    """An animated character stands where its animation has it when the clip starts."""
    now = scene.frame_current, scene.frame_subframe
    if armature.animation_data and frame != sum(now):
        scene.frame_set(int(frame))
    try:
        yield
    finally:
        if scene.frame_current != now[0]:
            scene.frame_set(now[0], subframe=now[1])


def assign(
    action: Action, armature: Object, scene: Scene, performance: Performance, frame_start: float
) -> None:
    """If the rig does not then play it, all is put back and the action is removed."""
    had_animation = armature.animation_data is not None
    animation = armature.animation_data_create()
    wanted = {
        "action": action,
        "action_slot": action.slots[0],
        "action_blend_type": "REPLACE",
        "action_influence": 1.0,
    }
    before = {name: getattr(animation, name) for name in wanted}
    overridable = (
        animation.drivers or animation.nla_tracks or any(b.constraints for b in armature.pose.bones)
    )
    values = _keyed_values(armature, action) if overridable else []
    position = armature.data.pose_position
    try:
        for name, value in wanted.items():
            setattr(animation, name, value)
        if position != "POSE":
            armature.data.pose_position = "POSE"
        if overridable:
            _check_playback(armature, scene, performance, frame_start)
    except BaseException:
        for name, value in before.items():
            setattr(animation, name, value)
        for vector, stored in values:
            vector[:] = stored
        if position != "POSE":
            armature.data.pose_position = position
        if not had_animation:
            armature.animation_data_clear()
        bpy.data.actions.remove(action)
        raise
    if (previous := before["action"]) and not previous.library:
        previous.use_fake_user = True


def push_to_nla(action: Action, armature: Object, frame_start: float) -> None:
    animation = armature.animation_data
    track = animation.nla_tracks.new()
    track.name = action.name
    strip = track.strips.new(action.name, int(frame_start), action)
    strip.action_slot = action.slots[0]
    # Holding backwards too would hide the strips that come before it.
    strip.extrapolation = "HOLD_FORWARD"
    animation.action = None


def _keyed_values(armature: Object, action: Action) -> list[tuple[Any, tuple[float, ...]]]:
    paths = {curve.data_path for curve in action.layers[0].strips[0].channelbags[0].fcurves}
    return [(vector, tuple(vector)) for vector in map(armature.path_resolve, paths)]


def _check_playback(
    armature: Object, scene: Scene, performance: Performance, frame_start: float
) -> None:
    scale = float(np.linalg.norm(np.array(armature.matrix_world)[:3, 0]))
    size = performance.size / scale
    for frame in np.unique(np.linspace(0, performance.frames - 1, _FRAMES_CHECKED).astype(int)):
        whole, fraction = divmod(frame_start + frame, 1)
        scene.frame_set(int(whole), subframe=fraction)
        evaluated = armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
        if not evaluated.is_evaluated:
            return  # Blender does not play what is disabled in the viewport.
        for name, expected in performance.expected.items():
            played = np.array(evaluated.pose.bones[name].matrix)
            if (
                abs(_probe(played, size) - _probe(expected[frame], size)).max()
                > _STRAY_OF_A_LEG * size
            ):
                raise RigError(
                    f'"{armature.name}" does not play the keys: {_cause(armature, name)}.'
                )


def _probe(matrix: Floats, size: float) -> Floats:
    """A bone's head, and a point a hand's length along it."""
    return matrix[:3, 3] + np.outer([0, 0.15 * size], unit(matrix[:3, 1]))


def _cause(armature: Object, name: str) -> str:
    strayed = armature.pose.bones[name]
    driven = [driver.data_path for driver in armature.animation_data.drivers if not driver.mute]
    # An IK constraint also turns the bones above its owner.
    reaching = [bone for bone in strayed.children_recursive if bone.is_in_ik_chain]
    for bone in (strayed, *reaching, *strayed.parent_recursive):
        if constraints := active_constraints(bone):
            return f'disable the constraint "{constraints[0].name}" on bone "{bone.name}"'
        if any(path.startswith(bone.path_from_id() + ".") for path in driven):
            return f'mute the driver on bone "{bone.name}"'
    return f'bone "{name}" does not follow them. Check its parents and the NLA tracks'
