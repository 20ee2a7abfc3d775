"""The panel's request in flight. A timer polls it, so Blender never waits."""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Action, Object, Scene

from ..core.errors import MotionAdapterError, RigError
from ..core.motion.clip import Motion
from ..server.client import Job
from . import api
from .properties import settings_of

_SECONDS_BETWEEN_POLLS = 0.03


@dataclass(frozen=True)
class _Pending:
    """Data blocks are held by number: an undo would leave a reference dangling."""

    job: Job
    scene: int
    armature: int | None
    keying: dict[str, Any]


@dataclass
class _State:
    pending: _Pending | None = None
    error: str = ""


state = _State()


def chosen_armature(scene: Scene) -> Object | None:
    """None asks for a mannequin. A deleted object lives on in the field, outside the scene."""
    named = settings_of(scene).armature
    return named if named and scene in named.users_scene else api.find_armature()


def begin(scene: Scene) -> None:
    cancel()
    settings, armature = settings_of(scene), chosen_armature(scene)
    job = api.start(armature, settings.request())
    state.pending = _Pending(
        job, scene.session_uid, armature and armature.session_uid, settings.keying()
    )
    bpy.app.timers.register(poll)


def wait() -> None:
    """For callers without an event loop."""
    if pending := state.pending:
        _stop_polling()
        _finish(pending, pending.job.wait())


def cancel() -> None:
    if state.pending:
        state.pending.job.cancel()
    state.error = ""
    _stop_polling()


def poll() -> float | None:
    """The timer's function: seconds until it should be called again."""
    if (pending := state.pending) is None:
        return None
    shown = pending.job.stage, pending.job.progress
    state.pending = None
    try:
        if (motion := pending.job.poll()) is None:
            state.pending = pending
        else:
            _finish(pending, motion)
    except MotionAdapterError as error:
        state.error = str(error)
    if state.pending is None or shown != (pending.job.stage, pending.job.progress):
        for window in bpy.context.window_manager.windows:
            for area in window.screen.areas:
                area.tag_redraw()
    return _SECONDS_BETWEEN_POLLS if state.pending else None


def deliver(motion: Motion, scene: Scene, armature: Object | None, **keying: Any) -> Action:
    """Key a clip from the start of the scene, which grows to hold it."""
    action = api.apply(motion, armature, scene.frame_start, **keying)
    scene.frame_end = max(scene.frame_end, round(action.frame_range[1]))
    settings_of(scene).remember(motion)
    return action


def _stop_polling() -> None:
    state.pending = None
    if bpy.app.timers.is_registered(poll):
        bpy.app.timers.unregister(poll)


def _finish(pending: _Pending, motion: Motion) -> None:
    windows = bpy.context.window_manager.windows
    window = next((each for each in windows if each.scene.session_uid == pending.scene), None)
    if window is None and bpy.context.scene.session_uid != pending.scene:
        raise RigError("The scene was changed while the clip was made. Generate again.")
    with bpy.context.temp_override(window=window or bpy.context.window):
        scene = bpy.context.scene
        armature = next(
            (each for each in scene.objects if each.session_uid == pending.armature), None
        )
        if armature is None and pending.armature is not None:
            raise RigError("The armature was deleted while the clip was made.")
        deliver(motion, scene, armature, **pending.keying)
        bpy.ops.ed.undo_push(message="Generate Motion")
