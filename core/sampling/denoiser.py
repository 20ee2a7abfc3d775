"""Guided denoising of a layout's strips."""

from collections.abc import Callable

import torch
from torch import Tensor

from ..models.backbones.interface import Backbone
from ..models.backbones.noise import Step
from ..models.device import add_rows
from .layout import Layout
from .pins import Pins
from .windows import Batch, batches_of


class Denoiser:
    """`text` has each strip's condition. `on_pass` may raise, to cancel."""

    def __init__(
        self,
        backbone: Backbone,
        layout: Layout,
        text: Tensor,
        pins: Pins | None,
        on_pass: Callable[[Step], None],
    ) -> None:
        self.layout, self._backbone, self._text = layout, backbone, text
        self._pins, self._on_pass = pins, on_pass
        self._batches = batches_of(layout, backbone.longest)

    def run(self, x: Tensor, steps: list[Step], *, agree: bool = False) -> tuple[Tensor, Tensor]:
        """The rows after `steps`, and the last clean estimate."""
        clean = x
        for step in steps:
            clean = self._held(self.estimate(x, step))
            x = self.advance(x, self._held(self.layout.agree(clean)) if agree else clean, step)
        return x, clean

    def estimate(self, x: Tensor, step: Step) -> Tensor:
        clean = torch.zeros_like(x)
        for batch in self._batches:
            self._on_pass(step)
            estimates = self._guided(x, batch, step) * batch.shares
            add_rows(clean, batch.rows.flatten(), estimates.flatten(0, 1))
        return clean

    def advance(self, x: Tensor, clean: Tensor, step: Step) -> Tensor:
        """Strips share their noise, so a part can pass from one to another."""
        layout = self.layout
        noise = layout.spread(layout.canvas.fresh_noise(step)) if step.of_noise else 0
        return step.advance(x, clean, noise)

    def _held(self, clean: Tensor) -> Tensor:
        return self._pins.hold(clean) if self._pins else clean

    def _guided(self, x: Tensor, batch: Batch, step: Step) -> Tensor:
        count = len(batch.rows)
        inputs = x[batch.rows], x.new_full((count,), step.t), self._text[batch.strips], batch.frames
        if step.guidance == 1:
            return self._backbone(*inputs)
        return self._backbone.guided(*inputs, x.new_full((count, 1), step.guidance))
