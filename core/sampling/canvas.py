"""A batch's clips end to end, as one [frames, width] array, and the noise on it."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..models.backbones.noise import Step
from ..prompt.request import Request

_SHORTEST_WINDOW = 40
_WHOLE_TOKENS = 4


def window_length(frames: int) -> int:
    """Backbones are taught no shorter clip."""
    return _WHOLE_TOKENS * math.ceil(max(frames, _SHORTEST_WINDOW) / _WHOLE_TOKENS)


class Canvas:
    """A loop's frames form a ring, without its last. Any other clip is padded to a window.

    Noise is drawn on the CPU and clip by clip, so a seed means the same on every device and in
    every batch.
    """

    def __init__(self, requests: Sequence[Request], width: int, device: torch.device) -> None:
        self.requests, self.width, self.device = requests, width, device
        self.sizes = [r.frames - 1 if r.loop else window_length(r.frames) for r in requests]
        self.origins = np.cumulative_sum(self.sizes, include_initial=True)
        self.length = int(self.origins[-1])
        noise = [
            torch.randn(size, width, generator=torch.Generator().manual_seed(request.seed))
            for size, request in zip(self.sizes, requests, strict=True)
        ]
        self.noise = torch.cat(noise).to(device)

    def fresh_noise(self, step: Step) -> Tensor:
        generators = (np.random.default_rng([each.seed, int(step.t)]) for each in self.requests)
        noise = [
            rng.standard_normal((size, self.width), np.float32)
            for size, rng in zip(self.sizes, generators, strict=True)
        ]
        return torch.from_numpy(np.concatenate(noise)).to(self.device)

    def span(self, clip: int) -> slice:
        return slice(self.origins[clip], self.origins[clip + 1])
