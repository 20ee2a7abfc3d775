"""Small operations on arrays whose first axis is time."""

import numpy as np

from .skeleton import FPS, Flags, Floats

_CATMULL_ROM = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2


def smooth(values: np.ndarray, sigma: float, *, wrap: bool = False) -> Floats:
    """Gaussian blur over `sigma` frames, holding the ends or joining them."""
    radius = int(3 * sigma + 0.5)
    kernel = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    frames = np.arange(-radius, len(values) + radius)
    padded = values.take(frames, axis=0, mode="wrap" if wrap else "clip")
    windows = np.lib.stride_tricks.sliding_window_view(padded, len(kernel), axis=0)
    return np.asarray(windows @ (kernel / kernel.sum()))


def trend(values: Floats, sigma: float) -> Floats:
    """A blur that keeps the first and last value, and any steady rise."""
    margin = int(3 * sigma + 1)
    widths = [(margin, margin), *[(0, 0)] * (values.ndim - 1)]
    return smooth(np.pad(values, widths, "reflect", reflect_type="odd"), sigma)[margin:-margin]


def ease(share: Floats) -> Floats:
    """From 0 to 1 with no slope at either end."""
    return 0.5 - 0.5 * np.cos(np.pi * share.clip(0, 1))


def falloff(known: Flags, reach: float, *, wrap: bool = False) -> tuple[np.ndarray, Floats]:
    """For each frame, the known frames before and after it, and how much of each reaches it.

    Both are [2, *known.shape]. A known frame takes all of itself, and nothing of another.
    """
    count = len(known)
    if wrap:
        sources, weights = falloff(np.concatenate([known] * 3), reach)
        return sources[:, count:-count] % count, weights[:, count:-count]
    frames = np.arange(count).reshape(-1, *[1] * (known.ndim - 1))
    far = count + 2 * reach
    before = np.maximum.accumulate(np.where(known, frames, -far))
    after = np.minimum.accumulate(np.where(known, frames, 2 * far)[::-1])[::-1]
    span = np.clip(after - before, 1, reach)
    weights = ease(1 - np.stack([frames - before, after - frames + known]) / span)
    return np.stack([before, after]).clip(0, count - 1).astype(int), weights


def meeting(values: Floats, wanted: Floats, known: Flags, reach: float) -> Floats:
    """`wanted` where that is `known`, and `values` elsewhere, with the gap at each seam eased away.

    Unlike a cross-fade, this keeps the speed of `values`, and needs `wanted` only where known.
    """
    spare = (..., *[None] * (values.ndim - known.ndim))
    sources, weights = (each[spare] for each in falloff(known, reach))
    gaps = np.take_along_axis((wanted - values)[None], sources, axis=1)
    return values + (gaps * weights).sum(axis=0)


def inside(flags: Flags, reach: float, *, wrap: bool = False) -> Floats:
    """0 where `flags` is false, easing up to 1 at `reach` frames from there."""
    sources, _ = falloff(~flags, reach, wrap=wrap)
    frames = np.arange(len(flags)).reshape(-1, *[1] * (flags.ndim - 1))
    gaps = np.stack([frames - sources[0], sources[1] - frames]) % len(flags)
    real = ~np.take_along_axis(flags[None], sources, axis=1)
    return ease(np.where(real, gaps, reach).min(axis=0) / reach)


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
