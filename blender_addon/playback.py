"""Watching what Blender plays on an armature."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object, Scene
from bpy_extras import anim_utils

from ..core.errors import RigError
from ..core.retarget.recording import Recording
from ..core.retarget.rig import Rig
from .reading import matrices


def scene_fps(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def go_to(scene: Scene, frame: float) -> None:
    whole, fraction = divmod(frame, 1)
    scene.frame_set(int(whole), subframe=fraction)


@contextmanager
def at_frame(scene: Scene, armature: Object, frame: float) -> Iterator[None]:
    """An animated character stands where its animation has it when the clip starts."""
    now = scene.frame_current + scene.frame_subframe
    if armature.animation_data and frame != now:
        go_to(scene, frame)
    try:
        yield
    finally:
        if scene.frame_current + scene.frame_subframe != now:
            go_to(scene, now)


def slot_for(action: Action, armature: Object) -> bpy.types.ActionSlot:
    """The slot that it plays or last played, else the one with its name, else the first."""
    animation = armature.animation_data
    slots = {
        slot.identifier: slot
        for slot in action.slots
        if slot.target_id_type in ("OBJECT", "UNSPECIFIED")
    }
    if not slots:
        raise RigError(f'"{action.name}" has no animation for an object.')
    wanted = [animation and animation.last_slot_identifier, f"OB{armature.name}", *slots]
    return next(slots[name] for name in wanted if name in slots)


def curves_of(action: Action, armature: Object) -> list[FCurve]:
    bag = anim_utils.action_get_channelbag_for_slot(action, slot_for(action, armature))
    return list(bag.fcurves) if bag else []


@contextmanager
def playing(armature: Object, action: Action | None) -> Iterator[None]:
    """With this action in the place of its own, if one is given. All is put back afterwards."""
    if action is None or (armature.animation_data and armature.animation_data.action == action):
        yield
        return
    had_animation, slot = armature.animation_data is not None, slot_for(action, armature)
    animation = armature.animation_data_create()
    before, values = (animation.action, animation.action_slot), keyed_values(armature, action)
    try:
        animation.action, animation.action_slot = action, slot
        go_to(bpy.context.scene, bpy.context.scene.frame_current)
        yield
    finally:
        animation.action = before[0]
        if before[0]:
            animation.action_slot = before[1]
        if not had_animation:
            armature.animation_data_clear()
        for vector, stored in values:
            vector[:] = stored
        bpy.context.view_layer.update()


def keyed_values(armature: Object, action: Action) -> list[tuple[Any, tuple[float, ...]]]:
    """The transforms that an action would overwrite, each with its present value."""
    values = []
    for path in {curve.data_path for curve in curves_of(action, armature)}:
        with suppress(ValueError, TypeError):  # A bone that is gone, or a lone number.
            values.append((vector := armature.path_resolve(path), tuple(vector)))
    return values


def record(armature: Object, rig: Rig, frames: Iterable[float | None]) -> Recording:
    """None stands for the scene as it is, with any pose that has not been keyed."""
    scene, posed = bpy.context.scene, armature.pose.bones
    rows = {name: row for row, name in enumerate(posed.keys())}
    order, states = [rows[name] for name in rig.names], []
    for frame in frames:
        if frame is not None:
            go_to(scene, frame)
        evaluated = armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
        if not evaluated.is_evaluated:
            raise RigError(f'"{armature.name}" is disabled in the viewport, so it cannot be read.')
        bones = (matrices(evaluated.pose.bones, name)[order] for name in ("matrix", "matrix_basis"))
        states.append((np.array(evaluated.matrix_world), *bones))
    return Recording(rig, scene_fps(scene), *map(np.array, zip(*states, strict=True)))
