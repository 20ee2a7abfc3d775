"""A path on the ground becomes a course: where the body is, and how it faces, in every frame."""

import math

import numpy as np

from ..errors import RequestError
from ..motion.course import Course
from ..motion.kinematics import GROUND
from ..motion.signals import length, sample_at, smooth, trend
from ..motion.skeleton import FPS, Floats, Part
from .legwork import Gait, Legwork
from .tracks import Track

WALK = Gait(Legwork.GOES_AHEAD, (0, 0, 1.1))

_SPACING = 0.02
# In points along the path. Rounded by this much, a hairpin is cut by under 6 cm.
_ROUNDING, _CORNER = 3.5, 12
_METRES_A_RADIAN = 0.22
_HURRY, _FAST_WALK, _FAST_BACK_OR_ASIDE = 1.3, 1.8, 1.1
_TURN_FRAMES = 4


def follow(
    path: Floats, tracks: list[Track], start: int, end: int, heading: float | None, *, loop: bool
) -> Course:
    """Frames `start` to `end` along [points, 2], shared among the actions that travel.

    It sets out with `heading`, if that is given.
    """
    natural, top, bearing = _paces(tracks, end)[start:].T
    points = _evenly_spaced(path)
    steps = np.diff(points, axis=0)
    directions = np.unwrap(np.arctan2(steps[:, 0], steps[:, 1]))
    # A corner takes as long as some more metres would, so the body slows for it.
    bends = smooth(abs(np.diff(directions, prepend=directions[0])), _CORNER)
    effort = np.cumulative_sum(length(steps) + _METRES_A_RADIAN * bends, include_initial=True)
    if effort[-1] > top[:-1].sum() / FPS:
        needed = (end - start) / FPS * effort[-1] / max(top[:-1].sum() / FPS, 1e-3)
        raise RequestError(
            f"The path is {length(steps).sum():.1f} m long, too long for "
            f"{(end - start) / FPS:g} s: at these actions' pace it needs "
            f"{math.ceil(1.1 * needed)} seconds."
        )
    scales = np.linspace(0, 5, 101)
    covered = [np.minimum(scale * natural, top)[:-1].sum() / FPS for scale in scales]
    speed = smooth(np.minimum(np.interp(effort[-1], covered, scales) * natural, top), 3, wrap=loop)
    done = np.cumulative_sum(speed[:-1], include_initial=True)
    at = np.interp(done * effort[-1] / done[-1], effort, np.arange(len(points)))

    spots = np.zeros((end - start, 3))
    spots[:, GROUND] = sample_at(points, at)
    facing = np.unwrap(sample_at(directions, at) - bearing)
    if heading is not None:
        facing = np.unwrap(np.concatenate([np.full(_TURN_FRAMES, heading), facing[_TURN_FRAMES:]]))
    return Course(_round_the_seam(facing) if loop else trend(facing, _TURN_FRAMES), spots)


def _paces(tracks: list[Track], frames: int) -> Floats:
    """[frames, 3]: natural and top speed, and the angle from facing to travel."""
    paces = np.zeros((frames, 3))
    for track in sorted(tracks, key=lambda track: track.start):
        if Part.LEGS in track.parts and track.legwork.travels:
            _, left, ahead = track.gait.rates
            speed, forward = math.hypot(left, ahead), track.legwork is Legwork.GOES_AHEAD
            top = max(_HURRY * speed, _FAST_WALK if forward else _FAST_BACK_OR_ASIDE)
            quarter_turns = 0 if forward else round(math.atan2(left, ahead) / (np.pi / 2))
            paces[track.start : track.end, :2] = speed, top
            paces[track.start if paces[: track.start].any() else 0 :, 2] = quarter_turns * np.pi / 2
    return paces


def _evenly_spaced(path: Floats) -> Floats:
    along = np.cumulative_sum(length(np.diff(path, axis=0)), include_initial=True)
    if along[-1] < _SPACING:
        raise RequestError("The path has no length: give it points that lie apart.")
    # A path of many miles is refused anyway, and must not fill the memory first.
    marks = np.linspace(0, along[-1], min(math.ceil(along[-1] / _SPACING) + 1, 200_000))
    return trend(np.column_stack([np.interp(marks, along, axis) for axis in path.T]), _ROUNDING)


def _round_the_seam(facing: Floats) -> Floats:
    """A loop ends facing as it began, and turns to that on both sides of its seam."""
    turns = np.round((facing[-1] - facing[0]) / (2 * np.pi))
    steady = np.linspace(0, 2 * np.pi * turns, len(facing))
    ring = smooth((facing - steady)[:-1], _TURN_FRAMES, wrap=True)
    return steady + np.append(ring, ring[0])
