"""Setting the sampler up, checking it and removing it, while a timer watches."""

import time
from contextlib import suppress
from dataclasses import dataclass

import bpy

from ..core.errors import MotionAdapterError, SamplerError
from ..server.client import stop_sampler
from ..server.diagnosis import Checkup, Diagnosis
from ..server.installer import Installer
from ..server.installer import downloads as downloads
from . import preferences
from .widgets import redraw

_SECONDS_BETWEEN_POLLS = 0.2
_SECONDS_BETWEEN_WARMINGS = 300


@dataclass
class _State:
    installer: Installer | None = None
    checkup: Checkup | None = None
    diagnosis: Diagnosis | None = None
    error: str = ""
    warmed: float = -_SECONDS_BETWEEN_WARMINGS


state = _State()


def need() -> str:
    """The label of the button that must be pressed before any clip can be made, if there is one."""
    runtime = preferences.runtime()
    try:
        runtime.find_python()
    except SamplerError:
        return "Set Up"
    return "Update" if runtime.managed and runtime.managed.is_outdated else ""


def set_up() -> Installer:
    if not preferences.may_download():
        raise SamplerError("Allow online access in Blender's System preferences first.")
    if state.installer is None:
        preferences.publish()
        stop_sampler(wait=True)
        state.error, state.diagnosis = "", None
        state.installer = Installer(preferences.managed_environment(), preferences.runtime().models)
        _watch()
    return state.installer


def remove() -> None:
    cancel()
    stop_sampler(wait=True)
    state.error, state.diagnosis = "", None
    preferences.managed_environment().remove()


def restart() -> None:
    """After a change of preferences."""
    with suppress(MotionAdapterError):  # The next request says what is wrong with the folder.
        preferences.publish()
        stop_sampler()
    state.diagnosis = None


def check() -> None:
    if state.checkup is None:
        preferences.publish()
        state.checkup, state.warmed = Checkup(), time.monotonic()
        _watch()


def warm() -> None:
    """Have the models load while the prompt is typed."""
    if time.monotonic() - state.warmed > _SECONDS_BETWEEN_WARMINGS and not state.installer:
        state.warmed = time.monotonic()
        try:
            check()
        except MotionAdapterError as error:
            state.error = str(error)


def cancel() -> None:
    for work in (state.installer, state.checkup):
        if work:
            work.cancel()
    state.installer = state.checkup = None
    if bpy.app.timers.is_registered(poll):
        bpy.app.timers.unregister(poll)


def poll() -> float | None:
    """The timer's function: seconds until it should be called again."""
    if state.installer and state.installer.done:
        state.error, state.installer = str(state.installer.error or ""), None
        if not state.error:
            state.checkup = Checkup()
    if state.checkup and (diagnosis := state.checkup.poll()):
        state.diagnosis, state.checkup = diagnosis, None
    if not state.checkup:
        redraw()
    return _SECONDS_BETWEEN_POLLS if state.installer or state.checkup else None


def _watch() -> None:
    if not bpy.app.timers.is_registered(poll):
        bpy.app.timers.register(poll, persistent=True)
