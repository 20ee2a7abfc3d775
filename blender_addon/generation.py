"""The panel's request in flight. A timer polls it, so Blender never waits."""

import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import bpy
from bpy.types import ID, Action, Object, Scene

from ..core.errors import MotionAdapterError, RigError
from ..core.motion.clip import Motion
from ..server.client import Job
from ..server.protocol import Outcome, clips
from . import api, orders
from .form_shots import chosen_armatures, shot_in
from .orders import Order
from .properties import settings_of
from .shots import Shot
from .widgets import redraw

_SECONDS_BETWEEN_POLLS = 0.01


@dataclass(frozen=True)
class _Pending:
    """Data blocks are held by number: an undo would leave a reference dangling."""

    job: Job
    orders: list[Order]
    scene: int
    armatures: list[int | None]
    base: int | None
    then: Callable[[Scene, list[list[Action]]], None]


@dataclass
class _State:
    pending: _Pending | None = None
    error: str = ""


state = _State()


def begin(scene: Scene) -> None:
    """What the panel's fields ask for, as one step to undo."""
    shot = shot_in(scene)

    def record(scene: Scene, made: list[list[Action]]) -> None:
        if isinstance(shot.prompt, str):
            settings_of(scene).remember_prompt(shot.prompt)
        bpy.ops.ed.undo_push(message="Generate Motion")

    send(scene, shot, settings_of(scene).takes, record)


def send(
    scene: Scene, shot: Shot, takes: int, then: Callable[[Scene, list[list[Action]]], None]
) -> None:
    cancel()
    armatures = chosen_armatures(scene)
    placed = orders.place(shot, armatures, takes)
    state.pending = _Pending(
        api.start(placed),
        [replace(order, shot=replace(order.shot, base=None)) for order in placed],
        scene.session_uid,
        [armature and armature.session_uid for armature in armatures],
        shot.base and shot.base.session_uid,
        then,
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
        if (outcomes := pending.job.poll()) is None:
            state.pending = pending
        else:
            _finish(pending, outcomes)
    except MotionAdapterError as error:
        state.error = str(error)
    except Exception as error:
        traceback.print_exc()
        state.error = f"The clip could not be keyed, and the scene is as it was: {error!r}"
    if state.pending is None or shown != (pending.job.stage, pending.job.progress):
        redraw()
    return _SECONDS_BETWEEN_POLLS if state.pending else None


def import_clip(scene: Scene, path: Path) -> None:
    motion, armature = Motion.load(path), chosen_armatures(scene)[0]
    keying = settings_of(scene).keying()
    _show(scene, motion, api.apply(motion, armature, scene.frame_start, name=path.stem, **keying))


def _show(scene: Scene, motion: Motion, action: Action) -> None:
    """Say what was understood, and let the scene grow to hold it."""
    scene.frame_end = max(scene.frame_end, round(action.frame_range[1]))
    settings_of(scene).remember(motion)


def keep_shown_take(scene: Scene) -> None:
    settings = settings_of(scene)
    waiting = [
        (c.armature, c.action, c.number) for c in settings.candidates if c.armature and c.action
    ]
    for armature, action, number in waiting:
        if number == settings.take:
            api.keep_take(armature, action, [take for rig, take, _ in waiting if rig == armature])
    settings.candidates.clear()


def _stop_polling() -> None:
    state.pending = None
    if bpy.app.timers.is_registered(poll):
        bpy.app.timers.unregister(poll)


def _finish(pending: _Pending, outcomes: list[Outcome]) -> None:
    windows = bpy.context.window_manager.windows
    window = next((each for each in windows if each.scene.session_uid == pending.scene), None)
    if window is None and bpy.context.scene.session_uid != pending.scene:
        raise RigError("The scene was changed while the clip was made. Generate again.")
    with bpy.context.temp_override(window=window or bpy.context.window):
        scene, motion = bpy.context.scene, clips(outcomes)[0]
        base = _again(pending.base, bpy.data.actions, "base action")
        placed = [replace(order, shot=replace(order.shot, base=base)) for order in pending.orders]
        armatures = [_again(number, scene.objects, "armature") for number in pending.armatures]
        made = api.deliver(placed, armatures, outcomes)
        _show(scene, motion, made[0][0])
        _offer(scene, [each or api.find_armature() for each in armatures], made)
        pending.then(scene, made)


def _again[Block: ID](number: int | None, blocks: Iterable[Block], what: str) -> Block | None:
    found = next((each for each in blocks if each.session_uid == number), None)
    if found is None and number is not None:
        raise RigError(f"The {what} was deleted while the clip was made.")
    return found


def _offer(scene: Scene, armatures: list[Object], made: list[list[Action]]) -> None:
    """Earlier takes that were never chosen from stay in the file, as ordinary actions."""
    settings = settings_of(scene)
    settings.candidates.clear()
    settings.take = 1
    for armature, takes in zip(armatures, made, strict=True):
        for number, action in enumerate(takes if len(takes) > 1 else (), start=1):
            entry = settings.candidates.add()
            entry.number, entry.armature, entry.action = number, armature, action
