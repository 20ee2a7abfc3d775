"""Live mode: the take follows the panel's fields, with no new action or undo step each time."""

from dataclasses import dataclass, field, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, PropertyGroup, Scene

from ..core.errors import MotionAdapterError
from . import assignment, generation
from .form_shots import shot_in
from .properties import settings_of
from .widgets import redraw

_SECONDS_BETWEEN_LOOKS = 0.12
_RESULTS = {"rna_type", "version", "understood", "notes", "recent", "candidates", "take", "takes"}
_RESULTS |= {"timeline_index", "key_pose_index"}


@dataclass
class _State:
    """`takes` has the keys' checksum for each action that live mode made, by its number."""

    seen: object = None
    sent: object = None
    takes: dict[int, float] = field(default_factory=dict)


state = _State()


def switch(*, on: bool) -> None:
    """Switched off, the last take stays for good."""
    cancel()
    if on:
        bpy.app.timers.register(look)


def cancel() -> None:
    state.seen, state.sent, state.takes = None, None, {}
    if bpy.app.timers.is_registered(look):
        bpy.app.timers.unregister(look)


def look() -> float:
    """The timer's function. It asks for a take once the fields have held still for a moment."""
    scene = bpy.context.scene
    before, state.seen = state.seen, (_values(settings_of(scene)), _shape(settings_of(scene).path))
    if state.seen == before and state.seen != state.sent:
        state.sent = state.seen
        try:
            shot = shot_in(scene)
            generation.send(
                scene,
                replace(shot, settings=replace(shot.settings, push_to_nla=False)),
                1,
                _replace,
            )
        except MotionAdapterError as error:
            generation.state.error = str(error)
        redraw()
    return _SECONDS_BETWEEN_LOOKS


def _replace(scene: Scene, made: list[list[Action]]) -> None:
    """A take that has been edited, or put to any use, is no longer ours to delete."""
    for action in [each for each in bpy.data.actions if each.session_uid in state.takes]:
        unused = action.users == action.use_fake_user
        if unused and state.takes[action.session_uid] == _checksum(action):
            bpy.data.actions.remove(action)
    for (action,) in made:
        assignment.drop_number(action)
        state.takes[action.session_uid] = _checksum(action)


def _checksum(action: Action) -> float:
    total = float(hash(action.name) % 1000)
    for curve in (c for bag in action.layers[0].strips[0].channelbags for c in bag.fcurves):
        for attribute in ("co", "handle_left", "handle_right"):
            curve.keyframe_points.foreach_get(
                attribute, values := np.empty(2 * len(curve.keyframe_points), np.float32)
            )
            total += float(values.sum(dtype=float))
    return total


def _values(group: PropertyGroup) -> list[Any]:
    values: list[Any] = []
    for about in (each for each in group.bl_rna.properties if each.identifier not in _RESULTS):
        value = getattr(group, about.identifier)
        if about.type == "COLLECTION":
            values.append(list(map(_values, value)))
        else:
            values.append(value and value.session_uid if about.type == "POINTER" else value)
    return values


def _shape(curve: bpy.types.Object | None) -> list[Any]:
    if curve is None or curve.type != "CURVE":
        return []
    places = [point.co[:] for spline in curve.data.splines for point in spline.points]
    for point in (each for spline in curve.data.splines for each in spline.bezier_points):
        places += [point.co[:], point.handle_left[:], point.handle_right[:]]
    return [curve.matrix_world.copy(), *places]
