"""Small operations on arrays whose first axis is time."""

import numpy as np

from .skeleton import FPS, Flags, Floats

_CATMULL_ROM = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2


def smooth(values: np.ndarray, sigma: float) -> Floats:
    """Gaussian blur over `sigma` frames, holding the ends."""
    radius = int(3 * sigma + 0.5)
    kernel = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    padded = values[np.arange(-radius, len(values) + radius).clip(0, len(values) - 1)]
    windows = np.lib.stride_tricks.sliding_window_view(padded, len(kernel), axis=0)
    return np.asarray(windows @ (kernel / kernel.sum()))


def velocity(values: Floats) -> Floats:
    """Change a second from each frame to the next. The last frame repeats the one before."""
    if len(values) < 2:
        return np.zeros_like(values)
    steps = np.diff(values, axis=0) * FPS
    return np.concatenate([steps, steps[-1:]])


def length(vectors: Floats) -> Floats:
    return np.sqrt(np.vecdot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Unit vectors along the last axis. Zero stays zero."""
    return vectors / np.maximum(length(vectors), 1e-9)[..., None]


def runs(flags: Flags, at_least: int = 1) -> list[tuple[int, int]]:
    """(start, exclusive end) of each stretch of true frames."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return [(int(start), int(end)) for start, end in edges if end - start >= at_least]


def sample_at(values: Floats, frames: Floats) -> Floats:
    """Linear interpolation at fractional frames, holding the ends."""
    frames = frames.clip(0, len(values) - 1)
    before = frames.astype(int)
    after = np.minimum(before + 1, len(values) - 1)
    share = (frames - before).astype(values.dtype).reshape(-1, *[1] * (values.ndim - 1))
    return np.asarray(values[before] + share * (values[after] - values[before]))


def spline_at(values: Floats, frames: Floats) -> Floats:
    """Catmull-Rom interpolation at fractional frames, holding the ends."""
    frames = frames.clip(0, len(values) - 1)
    before = frames.astype(int)
    share = frames - before
    weights = (share[:, None] ** np.arange(4)) @ _CATMULL_ROM
    padded = np.pad(values, [(1, 2), *[(0, 0)] * (values.ndim - 1)], "reflect", reflect_type="odd")
    return np.asarray(np.einsum("fk,fk...->f...", weights, padded[before[:, None] + np.arange(4)]))
