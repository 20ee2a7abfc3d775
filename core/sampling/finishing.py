"""From denoised features to positions: on course, feet planted, poses hit and loops closed."""

import numpy as np

from ..errors import RequestError
from ..motion import features
from ..motion.course import Course
from ..motion.grafting import graft
from ..motion.kinematics import SOLES, Kinematics, turn
from ..motion.planting import plant_feet, with_true_lengths
from ..motion.signals import falloff, inside, length, velocity
from ..motion.skeleton import FPS, JOINT_COUNT, LEGS, PARENTS, Flags, Floats
from ..prompt.request import Request
from .direction import Direction

_LOOP_MARGIN = 40
_POSE_REACH = 8
_STEPPING = 0.25
_LEAST_TRAVEL = 0.2
_WIDEST_SEAM = 0.01


def finish(values: Floats, request: Request, direction: Direction | None) -> Floats:
    """[frames, 26, 3] points of [frames, 83] features, at the base's frame rate if there is one."""
    values = values.take(np.arange(request.frames), 0, mode="wrap").astype(np.float64)
    course, held = Course(*features.course(values)), 0
    if direction and direction.course:
        course = course.held_to(direction.course, inside(~direction.kept[:, LEGS], 6))
        held = len(direction.course)
    if request.loop and held < request.frames:
        course = course.closed(_LEAST_TRAVEL / FPS, after=max(held - 1, 0))
    if direction and direction.poses:
        values[:, features.CONTACTS] *= ~_stepping_to_a_pose(values, course, list(direction.poses))
    roams = np.arange(request.frames) >= held
    points = (_planted_loop if request.loop else _planted)(values, course, roams)
    if direction and direction.poses:
        points = _posed(points, course.heading, direction.poses, wrap=request.loop)
    if direction and request.base:
        points = graft(request.base, points, ~direction.kept, request.duration, wrap=request.loop)
        if request.loop:
            _require_closed(points)
    return points


def _stepping_to_a_pose(values: Floats, course: Course, frames: list[int]) -> Flags:
    """[frames, 4] soles that a pose draws away from where they stood. Let go, they take a step."""
    near = falloff(np.isin(np.arange(len(values)), frames), _POSE_REACH + 3)[1].sum(axis=0) > 0
    points = features.placed(features.local_points(values), course.heading, course.spots)
    return near[:, None] & (length(velocity(points[:, SOLES, ::2])) > _STEPPING)


def _planted(values: Floats, course: Course, roams: Flags) -> Floats:
    points = features.placed(features.local_points(values), course.heading, course.spots)
    return plant_feet(points, values[:, features.CONTACTS] > 0.5, roams)


def _planted_loop(values: Floats, course: Course, roams: Flags) -> Floats:
    """Planted with some of the laps before and after it, so that the seam is like any frame."""
    laps, frames = np.divmod(np.arange(-_LOOP_MARGIN, len(values) + _LOOP_MARGIN), len(values) - 1)
    travel = course.spots[-1] - course.spots[0]
    around = Course(course.heading[frames], course.spots[frames] + laps[:, None] * travel)
    points = _planted(values[frames], around, roams[frames])[_LOOP_MARGIN:-_LOOP_MARGIN]
    points += (course.spots[0] - points[0, 0]) * [1, 0, 1]
    if roams.all() and length(travel) > 1e-6:
        travel = (points[-1, 0] - points[0, 0]) * [1, 0, 1]
    gap = points[0] + travel - points[-1]
    return with_true_lengths(points + np.linspace(0, 1, len(points))[:, None, None] * gap)


def _posed(points: Floats, heading: Floats, poses: dict[int, Floats], *, wrap: bool) -> Floats:
    """Planting moved the legs by a little. That is given back at each pose, and eased around it."""
    count = len(points) - wrap
    errors, known = np.zeros_like(points[:count]), np.zeros(count, bool)
    for frame, pose in poses.items():
        local = turn((points[frame] - points[frame, 0] * [1, 0, 1])[None], -heading[frame])[0]
        errors[frame, : len(pose)], known[frame] = pose - local[: len(pose)], True
        if len(pose) == JOINT_COUNT:
            errors[frame, JOINT_COUNT:] = errors[frame, PARENTS[JOINT_COUNT:]]
    sources, weights = falloff(known, _POSE_REACH, wrap=wrap)
    eased = (errors[sources] * weights[..., None, None]).sum(axis=0)
    return with_true_lengths(points + turn(eased.take(range(len(points)), 0, mode="wrap"), heading))


def _require_closed(points: Floats) -> None:
    first, last = (Kinematics(points[[frame], :JOINT_COUNT]).local for frame in (0, -1))
    if length(first - last).max() > _WIDEST_SEAM:
        raise RequestError(
            "The base clip does not end as it begins, so what is kept of it cannot loop. "
            "Give its last second to an action on every part."
        )
