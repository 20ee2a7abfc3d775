"""Noise schedules, as the steps that undo them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from torch import Tensor

from ...errors import RequestError
from ...motion.skeleton import Floats


@dataclass(frozen=True)
class Step:
    """`t` is the time that the network is told, and `level` its share of the schedule.

    The next sample is the sum of the clean estimate, this sample and fresh noise, each weighted.
    """

    t: float
    level: float
    guidance: float
    of_clean: float
    of_sample: float
    of_noise: float = 0

    def advance(self, sample: Tensor, clean: Tensor, noise: Tensor | float = 0) -> Tensor:
        return self.of_clean * clean + self.of_sample * sample + self.of_noise * noise


def straight_steps(count: int, bend: float, guidance: Callable[[float], float]) -> list[Step]:
    """Euler steps on the straight path from noise. Most are early, where the action is decided."""
    return [
        Step(t, t, guidance(t), 1 - after / t, after / t)
        for t, after in pairwise(1 - (step / count) ** bend for step in range(count + 1))
    ]


def linear_betas(count: int) -> Floats:
    """DDPM's schedule (Ho et al. 2020), scaled to this many steps."""
    return np.linspace(0.1 / count, 20 / count, count)


def cosine_betas(count: int) -> Floats:
    """Nichol and Dhariwal 2021."""
    kept = np.cos((np.linspace(0, 1, count + 1) + 0.008) / 1.008 * np.pi / 2) ** 2
    return np.minimum(1 - kept[1:] / kept[:-1], 0.999)


def ancestral_steps(
    betas: Floats, count: int, guidance: float = 1, *, small_variance: bool = True
) -> list[Step]:
    """Draws from DDPM's posterior at evenly strided times. With them all, the published loop."""
    if count > len(betas):
        raise RequestError(f"This backbone has {len(betas)} steps, so it cannot take {count}.")
    times = np.linspace(len(betas) - 1, 0, count).round().astype(int)
    kept = [*np.cumprod(1 - betas)[times], 1.0]
    steps = []
    for t, (now, after) in zip(times.tolist(), pairwise(kept), strict=True):
        beta = 1 - now / after
        variance = beta * (1 - after) / (1 - now) if small_variance or after == 1 else beta
        of_clean = beta * math.sqrt(after) / (1 - now)
        of_sample = (1 - after) * math.sqrt(1 - beta) / (1 - now)
        level = (t + 1) / len(betas)
        steps.append(Step(t, level, guidance, of_clean, of_sample, math.sqrt(variance)))
    return steps
