"""Giving an armature a new action: wholly, or not at all."""

import re
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object, Scene

from ..core.errors import RigError
from ..core.motion.signals import unit
from ..core.motion.skeleton import Floats
from ..core.retarget.performance import Performance
from .playback import go_to, keyed_values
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


def assign(
    action: Action,
    armature: Object,
    performance: Performance,
    frame_start: float,
    undoing: ExitStack,
) -> None:
    """It fails if the rig does not then play it. `undoing` learns how to put all back."""
    if armature.animation_data is None:
        undoing.callback(armature.animation_data_clear)
    animation = armature.animation_data_create()

    def change(owner: Any, name: str, value: object) -> None:
        if (before := getattr(owner, name)) != value:
            undoing.callback(setattr, owner, name, before)
            setattr(owner, name, value)

    for vector, stored in keyed_values(armature, action):
        undoing.callback(vector.__setitem__, slice(None), stored)
    if previous := animation.action:
        undoing.callback(setattr, animation, "action_slot", animation.action_slot)
        if not previous.library:
            change(previous, "use_fake_user", True)
    change(animation, "action", action)
    animation.action_slot = action.slots[0]
    change(animation, "action_blend_type", "REPLACE")
    change(animation, "action_influence", 1.0)
    change(armature.data, "pose_position", "POSE")
    if animation.drivers or animation.nla_tracks or any(b.constraints for b in armature.pose.bones):
        _check_playback(armature, bpy.context.scene, performance, frame_start)


def hold(armature: Object, undoing: ExitStack) -> None:
    """`undoing` learns how to give an armature its present action, place and pose again."""
    undoing.callback(setattr, armature, "matrix_basis", armature.matrix_basis.copy())
    for bone in armature.pose.bones:
        undoing.callback(setattr, bone, "matrix_basis", bone.matrix_basis.copy())
    animation = armature.animation_data_create()
    if animation.action:
        undoing.callback(setattr, animation, "action_slot", animation.action_slot)
    undoing.callback(setattr, animation, "action", animation.action)


def drop_number(action: Action) -> None:
    """Take back the plain name, now that its namesakes may be gone."""
    if (plain := re.sub(r"\.\d{3}$", "", action.name)) not in bpy.data.actions:
        action.name = plain


def show(take: Action, armature: Object) -> None:
    animation = armature.animation_data_create()
    if (previous := animation.action) and not previous.library:
        previous.use_fake_user = True
    animation.action, animation.action_slot = take, take.slots[0]


def push_to_nla(action: Action, armature: Object, frame_start: float) -> None:
    animation = armature.animation_data
    track = animation.nla_tracks.new()
    track.name = action.name
    strip = track.strips.new(action.name, int(frame_start), action)
    strip.action_slot = action.slots[0]
    # Holding backwards too would hide the strips that come before it.
    strip.extrapolation = "HOLD_FORWARD"
    animation.action = None


def _check_playback(
    armature: Object, scene: Scene, performance: Performance, frame_start: float
) -> None:
    scale = float(np.linalg.norm(np.array(armature.matrix_world)[:3, 0]))
    size = performance.size / scale
    frames = performance.checked
    for frame in frames[:: max(len(frames) // _FRAMES_CHECKED, 1)]:
        go_to(scene, frame_start + frame)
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
