"""Holding a clean estimate to what is known of the clip, at every step."""

import numpy as np
import torch
from torch import Tensor

from ..models.backbones.interface import Backbone
from ..motion.features import RATES
from ..motion.signals import falloff
from .direction import Direction
from .layout import Layout

_REACH = 10
_STRIDE = np.arange(-8, 9)


class Pins:
    """A strip is held only in the parts that it owns, so that the rest stays true to its action."""

    def __init__(
        self, directions: dict[int, Direction], layout: Layout, backbone: Backbone
    ) -> None:
        canvas, space = layout.canvas, backbone.space
        values = np.zeros((canvas.length, canvas.width), np.float32)
        known = np.zeros(values.shape, bool)
        for clip, direction in directions.items():
            frames = np.arange(canvas.sizes[clip])
            real = frames < len(direction.known)
            values[canvas.span(clip)] = space.from_native(
                direction.values.take(frames, 0, mode="clip")
            )
            flags = direction.known.take(frames, 0, mode="clip")[:, space.follows]
            known[canvas.span(clip)] = flags & real[:, None] & ~space.derived
        known = known[layout.frames]
        sources, weights = np.zeros((2, *known.shape), int), np.zeros((2, *known.shape), np.float32)
        strides = np.zeros((len(known), len(_STRIDE)), int)
        for number, strip in enumerate(layout.strips):
            rows = layout.rows(number)
            pinned = (known[rows] & strip.owned.any(axis=0)[layout.owners]) | strip.lead.kept
            sources[:, rows], weights[:, rows] = falloff(pinned, _REACH, wrap=strip.ring)
            sources[:, rows] += rows.start
            around = np.arange(strip.count)[:, None] + _STRIDE
            around = around % strip.count if strip.ring else around.clip(0, strip.count - 1)
            strides[rows] = rows.start + around
        rates = np.flatnonzero(space.follows < RATES.stop)
        self._sources, self._weights, self._strides, self._rates, unscaled = (
            torch.from_numpy(each).to(canvas.device)
            for each in (sources, weights, strides, rates, values[layout.frames])
        )
        self._values = backbone.scale(unscaled)

    def hold(self, clean: Tensor) -> Tensor:
        """Exact where it is known. The correction fades out on either side, so nothing pops.

        Turning and travel are held only over a stride, or the hips would glide as if on a rail.
        """
        errors = (self._values - clean).expand(2, -1, -1).gather(1, self._sources)
        correction = (errors * self._weights).sum(dim=0)
        correction[:, self._rates] = correction[:, self._rates][self._strides].mean(dim=1)
        return clean + correction
