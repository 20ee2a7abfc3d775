"""The usual text-to-motion metrics, on [clips, width] embeddings."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..motion.signals import length
from ..motion.skeleton import Floats

_POOL = 32


@dataclass(frozen=True)
class Figure:
    """One measure, on each of several clips."""

    what: str
    values: list[float] | list[bool]


def r_precision(motions: Floats, texts: Floats, rng: Generator) -> list[float]:
    """How often a text's own clip is the nearest of 32, among the nearest two, and three."""
    pool = min(_POOL, len(texts))
    groups = rng.permutation(len(texts))[: len(texts) // pool * pool].reshape(-1, pool)
    distances = length(texts[groups][:, :, None] - motions[groups][:, None])
    ranks = (distances < np.diagonal(distances, axis1=1, axis2=2)[..., None]).sum(axis=2)
    return [float((ranks < top).mean()) for top in (1, 2, 3)]


def frechet_distance(one: Floats, other: Floats) -> float:
    first, second = np.cov(one.T), np.cov(other.T)
    overlap = np.sqrt(np.linalg.eigvals(first @ second).real.clip(0)).sum()
    return float(
        length(one.mean(axis=0) - other.mean(axis=0)) ** 2 + np.trace(first + second) - 2 * overlap
    )


def diversity(motions: Floats, rng: Generator) -> float:
    """The mean distance between clips paired at random."""
    shuffled = rng.permutation(motions)
    return float(length(shuffled - np.roll(shuffled, 1, axis=0)).mean())


def interval(values: list[float]) -> tuple[float, float]:
    """The mean over repeats, and half the width of its 95% interval."""
    spread = np.std(values, ddof=1) if len(values) > 1 else 0
    return float(np.mean(values)), float(1.96 * spread / np.sqrt(len(values)))
