"""Closing a stretch of features into a loop, so that a short take can fill a long clip."""

from collections.abc import Sequence

import numpy as np

from ..motion.features import CONTACTS, POSE, ROOT_VELOCITY
from ..motion.signals import velocity
from ..motion.skeleton import Floats

# Root-sum-square metres over all points. A longer loop can hide a wider gap.
_GAP, _GAP_A_FRAME, _WIDEST_GAP = 0.2, 0.009, 0.55


def best_loop(
    features: Floats, starts: Sequence[int], ends: range, shortest: int
) -> tuple[int, int] | None:
    """The frames among `starts` and `ends` that are most alike, if they are close enough."""
    if not starts or not ends:
        return None
    pose = features[:, POSE]
    state = np.hstack([pose, 0.1 * velocity(pose), 0.2 * features[:, ROOT_VELOCITY]])
    first, last = state[starts], state[ends]
    squared = (first**2).sum(axis=1)[:, None] + (last**2).sum(axis=1) - 2 * first @ last.T
    squared[shortest > np.subtract.outer(ends, starts).T] = np.inf
    start, end = np.unravel_index(squared.argmin(), squared.shape)
    allowed = min(_GAP + _GAP_A_FRAME * (ends[end] - starts[start]), _WIDEST_GAP)
    return (starts[start], ends[end]) if squared[start, end] < allowed**2 else None


def close_loop(features: Floats, start: int, end: int) -> Floats:
    """Frames up to and including `end`, with the gap to `start` spread over the loop."""
    closed = features[: end + 1].copy()
    gap = features[start] - features[end]
    gap[CONTACTS] = 0
    closed[start:] += np.linspace(0, 1, end - start + 1, dtype=np.float32)[:, None] * gap
    return closed
