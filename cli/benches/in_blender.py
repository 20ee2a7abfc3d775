"""The rows of `bench` that need Blender."""

import time
from collections.abc import Callable
from functools import cache

import bpy
import numpy as np
from bpy.types import Object

from ...blender_addon import api, generation, paths, registration
from ...blender_addon.properties import settings_of
from .cases import Case
from .rigs import mixamo_sized, rigify
from .timing import Bench, run_python

_ENABLE = """
import bpy, time
start = time.perf_counter()
import motion_adapter
motion_adapter.register()
print(time.perf_counter() - start)
"""


@cache
def _register() -> None:
    registration.register()


def _scene_with(build: Callable[[], Object], seconds: float) -> Object:
    _register()
    bpy.ops.wm.read_homefile(use_empty=True)
    settings = settings_of(bpy.context.scene)
    settings.armature, settings.seconds = build(), seconds
    return settings.armature


def by_operator(bench: Bench, case: Case) -> Callable[[], object] | None:
    if case.export:
        return None
    rig = _scene_with(rigify if case.rigify else mixamo_sized, case.seconds)
    scene, settings = bpy.context.scene, settings_of(bpy.context.scene)
    settings.loop, settings.takes = case.loop, case.takes
    if path := case.path():
        settings.path = paths.add_curve(np.multiply(path, [1, -1]), "Path")
    for second in case.pose_times():
        scene.frame_set(round(1 + second * scene.render.fps))
        bpy.ops.motion_adapter.add_key_pose()
    if case.layer:
        settings.base = api.animate(rig, "walks", case.seconds)

    def press() -> None:
        settings.prompt = case.prompt(bench)
        bpy.ops.motion_adapter.generate()

    return press


def operator_time(bench: Bench, seconds: float) -> float:
    return bench.seconds(by_operator(bench, Case("", seconds)))


def enabling_time(bench: Bench) -> float:
    return min(float(run_python("-c", _ENABLE).split()[-1]) for _ in range(3))


def longest_stalls(bench: Bench, seconds: float) -> tuple[float, float]:
    """The longest call from the press of the button up to the clip's arrival, and that last one."""
    _scene_with(mixamo_sized, seconds)
    waiting, keying = [], []
    for _ in range(1 + bench.repeats):
        settings_of(bpy.context.scene).prompt = bench.prompt()
        calls = [bench.seconds(lambda: generation.begin(bpy.context.scene), slow=True)]
        while generation.state.pending:
            time.sleep(0.01)
            calls.append(bench.seconds(generation.poll, slow=True))
        waiting.append(max(calls[:-1]))
        keying.append(calls[-1])
    return max(waiting[1:]), float(np.median(keying))
