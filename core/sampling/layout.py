"""Between the canvas and the strips, which lie end to end as one [rows, width] array."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ..models.backbones.interface import Backbone
from ..models.device import add_rows
from ..motion.features import OWNER_NUMBERS
from .canvas import Canvas
from .strips import Strip


class Layout:
    def __init__(self, strips: list[Strip], canvas: Canvas, backbone: Backbone) -> None:
        self.strips, self.canvas = strips, canvas
        self.origins = np.cumulative_sum([strip.count for strip in strips], include_initial=True)
        self.frames = np.concatenate([self._frames(strip) for strip in strips])
        self._index = torch.from_numpy(self.frames).to(canvas.device)
        self.owners = OWNER_NUMBERS[backbone.space.follows]
        self._anchoring = backbone.anchoring

    def rows(self, number: int) -> slice:
        return slice(self.origins[number], self.origins[number + 1])

    def spread(self, canvas: Tensor) -> Tensor:
        return canvas[self._index]

    def join(self, rows: Tensor) -> Tensor:
        """The canvas on which every part comes from the strip that owns it."""
        return self._unanchored(self._joined(self._anchored(rows)))

    def agree(self, rows: Tensor) -> Tensor:
        """Make strips meet where one hands over to the next. Elsewhere each keeps its own body."""
        if self._independence is None:
            return rows
        rows = self._anchored(rows)
        return self._unanchored(
            torch.lerp(self.spread(self._joined(rows)), rows, self._independence)
        )

    @cached_property
    def _masks(self) -> Tensor:
        shares = self._by_column([strip.shares for strip in self.strips])
        return shares / self.spread(self._summed(shares)).clamp(min=1e-6)

    @cached_property
    def _independence(self) -> Tensor | None:
        weights = [strip.independence for strip in self.strips]
        return self._by_column(weights) if any(each.min() < 1 for each in weights) else None

    def _by_column(self, by_part: list[np.ndarray]) -> Tensor:
        values = np.concatenate(by_part, dtype=np.float32)[:, self.owners]
        return torch.from_numpy(values).to(self.canvas.device)

    def _frames(self, strip: Strip) -> np.ndarray:
        frames = np.arange(strip.first, strip.first + strip.count)
        return self.canvas.origins[strip.lead.clip] + frames % self.canvas.sizes[strip.lead.clip]

    def _joined(self, rows: Tensor) -> Tensor:
        return self._summed(rows * self._masks)

    def _summed(self, rows: Tensor) -> Tensor:
        return add_rows(rows.new_zeros(self.canvas.length, rows.shape[1]), self._index, rows)

    def _anchored(self, rows: Tensor) -> Tensor:
        return rows if self._anchoring is None else rows @ self._anchoring[0]

    def _unanchored(self, rows: Tensor) -> Tensor:
        return rows if self._anchoring is None else rows @ self._anchoring[1]
