"""Putting newly made parts on a base clip, whose own proportions and frame rate are kept."""

import numpy as np

from .clip import Motion
from .fitting import size_of, with_markers
from .signals import length, meeting, sample_at, spline_at, unit
from .skeleton import FPS, LEGS, NAMES, PARENTS, PART_POINTS, Flags, Floats, Part

# The sampler has already met the base there. This takes up what foot planting then changed.
_SEAM_SECONDS = 0.3
_PART_NUMBERS = [
    next(number for number, part in enumerate(Part) if point in PART_POINTS[part])
    for point in range(len(NAMES))
]


def base_frames_a_frame(base: Motion, frames: int, seconds: float, loop: bool) -> float:
    """A loop is stretched by less than a frame, so that it ends together at both rates."""
    return (_length(base, seconds) - 1) / (frames - 1) if loop else base.fps / FPS


def _length(base: Motion, seconds: float) -> int:
    return max(round(seconds * base.fps), len(base.joints))


def graft(base: Motion, made: Floats, new: Flags, seconds: float, *, wrap: bool) -> Floats:
    """[frames, 26, 3]: the base exactly, but for the [frames, parts] of `made` that are `new`."""
    count = _length(base, seconds)
    at = np.arange(count) / base_frames_a_frame(base, len(made), seconds, wrap)
    old = with_markers(base.points.astype(float)).take(np.arange(count), 0, mode="clip")
    made = spline_at(made, at) * size_of(base.joints)
    kept = sample_at(new.astype(float), at) == 0
    kept[len(base.joints) :] = False
    # Kept parts were held to the base in the heading frame, so they turn with new legs.
    kept = (kept & kept[:, LEGS, None])[:, _PART_NUMBERS]
    joined = meeting(_directions(made), _directions(old), kept, _SEAM_SECONDS * base.fps)

    points = joined.copy()
    for point, parent in enumerate(PARENTS[1:], start=1):
        bone = length(old[:, point] - old[:, parent])[:, None]
        points[:, point] = points[:, parent] + unit(joined[:, point]) * bone
    return points


def _directions(points: Floats) -> Floats:
    """The root's place, and then each bone's direction."""
    return np.hstack([points[:, :1], unit(points[:, 1:] - points[:, PARENTS[1:]])])
