"""Fitting few Bezier keys to values that were sampled on every frame.

Handles sit a third of the way to the next key, so each span is a cubic in time, and its two free
heights come from least squares. A span of three frames is therefore always exact.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..motion.skeleton import Floats

_SPANS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 18, 24, 32])
_LONGEST = int(_SPANS[-1])


@dataclass(frozen=True)
class Keys:
    """[keys] frames counted from 0, and [keys, components] values and handle heights."""

    frames: Floats
    values: Floats
    left: Floats
    right: Floats


def every_frame(values: Floats) -> Keys:
    slope = np.gradient(values, axis=0) / 3 if len(values) > 1 else 0
    return Keys(np.arange(len(values), dtype=float), values, values - slope, values + slope)


def fit_keys(tracks: list[Floats], tolerances: list[float]) -> list[Keys]:
    """Keys for each [frames, components] track. Its components share their frames."""
    fitted = [every_frame(track[:1]) for track in tracks]
    moving = [
        n for n, track in enumerate(tracks) if abs(track - track[0]).max() > tolerances[n] / 2
    ]
    if not moving:
        return fitted
    last = len(tracks[moving[0]]) - 1
    padded = np.zeros((len(moving), 4, last + 1 + _LONGEST), np.float32)
    for row, number in enumerate(moving):
        padded[row, : tracks[number].shape[1], : last + 1] = tracks[number].T
    windows = np.lib.stride_tricks.sliding_window_view(padded, _LONGEST + 1, axis=2)
    handles, residuals, first_rows = _operators()

    # All tracks advance together, each by the longest span that fits.
    rows, limits = np.arange(len(moving)), np.array(tolerances)[moving, None] ** 2
    starts, choices = [np.zeros(len(moving), int)], []
    while (starts[-1] < last).any():
        ahead = windows[rows, :, starts[-1]]
        errors = ((ahead - ahead[..., :1]).reshape(-1, _LONGEST + 1) @ residuals) ** 2
        worst = np.maximum.reduceat(
            errors.reshape(len(moving), 4, -1).sum(axis=1), first_rows, axis=1
        )
        fits = (worst <= limits) & (starts[-1][:, None] + _SPANS <= last)
        choices.append((fits * np.arange(len(_SPANS))).max(axis=1))
        starts.append(np.minimum(starts[-1] + _SPANS[choices[-1]], last))

    for row, (number, frames, spans) in enumerate(
        zip(moving, np.array(starts).T, np.array(choices).T, strict=True)
    ):
        frames = np.unique(frames)
        values = tracks[number][frames]
        inner = (
            windows[row, : values.shape[1], frames[:-1]] @ handles[spans[: len(frames) - 1]].mT
        ).transpose(2, 0, 1)
        keys = Keys(
            frames.astype(float),
            values,
            np.vstack([values[:1], inner[1]]),
            np.vstack([inner[0], values[-1:]]),
        )
        fitted[number] = _without_holds(keys, tolerances[number] / 100)
    return fitted


def _without_holds(keys: Keys, tolerance: float) -> Keys:
    """Drop the keys in the middle of a stretch where nothing changes."""
    ends = np.hstack([keys.right[:-1], keys.left[1:], keys.values[1:]])
    flat = abs(ends - np.tile(keys.values[:-1], 3)).max(axis=1) < tolerance
    kept = np.concatenate([[True], ~(flat[:-1] & flat[1:]), [True]])
    return Keys(keys.frames[kept], keys.values[kept], keys.left[kept], keys.right[kept])


@cache
def _operators() -> tuple[Floats, Floats, np.ndarray]:
    """Linear maps from a window of values to each span's two handles, and to its errors."""
    handles, residuals = [], []
    for span in _SPANS:
        t = np.arange(span + 1)[:, None] / span
        bernstein = np.array([1, 3, 3, 1]) * t ** np.arange(4) * (1 - t) ** np.arange(3, -1, -1)
        samples = np.eye(span + 1, _LONGEST + 1)
        off_chord = samples - ((1 - t) * samples[0] + t * samples[-1])
        bulge = np.linalg.pinv(bernstein[:, 1:3]) @ off_chord
        handles.append(np.array([[2, 1], [1, 2]]) / 3 @ samples[[0, -1]] + bulge)
        residuals.append((off_chord - bernstein[:, 1:3] @ bulge)[:-1])
    first_rows = np.cumulative_sum(_SPANS[:-1], include_initial=True)
    return np.array(handles), np.vstack(residuals).T.astype(np.float32), first_rows
