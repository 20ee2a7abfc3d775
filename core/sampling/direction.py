"""What a request fixes in advance: a base clip's parts, a course, and key poses."""

from dataclasses import dataclass

import numpy as np

from ..errors import RequestError
from ..motion import features
from ..motion.course import Course
from ..motion.features import FEATURE_COUNT, MARKERS, OWNER_NUMBERS, POSE, RATES, YAW_RATE
from ..motion.fitting import onto_skeleton, size_of
from ..motion.grafting import base_frames_a_frame
from ..motion.kinematics import GROUND, Kinematics
from ..motion.signals import length, smooth, spline_at
from ..motion.skeleton import FPS, JOINT_COUNT, LEGS, Flags, Floats, Part
from ..prompt.request import Request
from . import route
from .tracks import Track, ownership

_TURNING_LOOP, _FASTEST_TURN = 1.2, 3.2


@dataclass(frozen=True)
class Direction:
    """[frames, 83] `values`, flags of those that are `known`, and [frames, parts] that are `kept`.

    The clip's first frames hold to `course`. `poses` has points in the heading frame, by frame.
    """

    values: Floats
    known: Flags
    kept: Flags
    course: Course | None
    poses: dict[int, Floats]


def direct(request: Request, tracks: list[Track]) -> Direction | None:
    """None if the clip is free."""
    turning = _whole_turns(request, tracks) if request.loop else None
    if not request.is_directed and turning is None:
        return None
    frames = request.frames
    kept = ownership([track for track in tracks if track.kept], 0, frames)
    values, course = np.zeros((frames, FEATURE_COUNT)), None
    if base := request.base:
        at = np.arange(request.base_frames) * base_frames_a_frame(
            base, frames, request.duration, request.loop
        )
        points = onto_skeleton(spline_at(base.points, at))
        values = features.encode(points).take(np.arange(frames), 0, mode="clip").astype(float)
        course = _base_course(Course.of(Kinematics(points)), kept[:, LEGS], request, tracks)
    if request.path:
        course = _path_course(request, tracks, course, kept[:, LEGS])
    known = kept[:, OWNER_NUMBERS]
    if course and len(course) > 1:
        values[: len(course), RATES], known[: len(course), RATES] = smooth(course.rates(), 2), True
    elif turning is not None:
        values[:, RATES], known[:, RATES] = turning, True

    poses = {}
    for second, pose in request.poses.items():
        frame, body = request.pose_frame(second), Kinematics(onto_skeleton(pose[None]))
        if kept[frame].all():
            raise RequestError(f"The pose at {second:g} s is where all of the base clip is kept.")
        posed = np.zeros(FEATURE_COUNT, bool)
        posed[POSE], posed[MARKERS] = True, len(pose) > JOINT_COUNT
        posed &= ~known[frame]
        values[frame, posed], known[frame, posed] = features.encode(body.points)[0, posed], True
        poses[frame] = body.local[0, : len(pose)]
    return Direction(values, known, kept, course, poses)


def _base_course(course: Course, kept: Flags, request: Request, tracks: list[Track]) -> Course:
    """New legs hold to the old course while more of the base follows, or if both travel."""
    if kept.any():
        return course[: np.flatnonzero(kept)[-1] + 1]
    legs = [track for track in tracks if Part.LEGS in track.parts and track.start < len(course)]
    travels = length(np.diff(course.spots, axis=0)).mean() * FPS > 0.4
    both_travel = travels and all(track.legwork.travels for track in legs)
    return course if both_travel and not request.path else course[:1]


def _path_course(request: Request, tracks: list[Track], held: Course | None, kept: Flags) -> Course:
    """The path starts where the base's legs end, or else at its own first point."""
    path = np.array(request.path) / (size_of(request.base.joints) if request.base else 1)
    if kept[-2:].any() or not any(Part.LEGS in t.parts and t.legwork.travels for t in tracks):
        raise RequestError(
            "No action can follow the path: the base clip or another action keeps its legs. "
            "Make the clip longer, or give the legs to an action that travels."
        )
    if held is None or len(held) == 1:
        path = np.vstack([[0, 0], path]) if len(path) == 1 else path
        return route.follow(path, tracks, 0, request.frames, None, loop=request.loop)
    path, start = np.vstack([held.spots[-1, GROUND], path]), len(held) - 1
    return held[:-1] + route.follow(
        path, tracks, start, request.frames, held.heading[-1], loop=False
    )


def _whole_turns(request: Request, tracks: list[Track]) -> Floats | None:
    """[frames, 3] rates for a loop that turns: it must come round to face as it began."""
    rates = np.zeros((request.frames, 3))
    for track in tracks:
        if Part.LEGS in track.parts:
            rates[track.start : track.end] = track.gait.rates
    turned = rates[:-1, YAW_RATE].sum() / FPS
    if abs(turned) < _TURNING_LOOP or abs(rates[:, YAW_RATE]).max() < 0.4:
        return None
    rates[:, YAW_RATE] *= 2 * np.pi * max(round(abs(turned) / (2 * np.pi)), 1) / abs(turned)
    return smooth(rates, 3, wrap=True) if abs(rates[:, YAW_RATE]).max() < _FASTEST_TURN else None
