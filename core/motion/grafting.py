"""Putting newly made parts on a base clip, whose own proportions and frame rate are kept."""

import numpy as np

from .clip import Motion
from .fitting import size_of, with_markers
from .signals import inside, length, sample_at, spline_at, unit
from .skeleton import FPS, LEGS, NAMES, PARENTS, PART_POINTS, Flags, Floats, Part

# The sampler has already met the base there. This takes up what foot planting then changed.
_SEAM_FRAMES = 3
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
    shares = sample_at(inside(new, _SEAM_FRAMES), at)
    shares[len(base.joints) :] = 1
    # Kept parts were held to the base in the heading frame, so they turn with new legs.
    shares = np.maximum(shares, shares[:, LEGS, None])[:, _PART_NUMBERS, None]

    points = old + shares * (made - old)
    for point, parent in enumerate(PARENTS[1:], start=1):
        bone, made_bone = old[:, point] - old[:, parent], made[:, point] - made[:, parent]
        direction = unit(bone) + shares[:, point] * (unit(made_bone) - unit(bone))
        points[:, point] = points[:, parent] + unit(direction) * length(bone)[:, None]
    return points
