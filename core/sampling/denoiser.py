"""Guided denoising of a batch of tracks."""

from collections.abc import Callable

import torch
from torch import Tensor

from ..models.backbone import Backbone
from ..models.text import TextBatch
from .schedule import Recipe, Step
from .tracks import Layout


class Denoiser:
    """Every track of a layout in one pass through the backbone. `on_step` may raise to cancel."""

    def __init__(
        self,
        backbone: Backbone,
        layout: Layout,
        text: TextBatch,
        recipe: Recipe,
        on_step: Callable[[], None],
    ) -> None:
        self._backbone, self._layout, self._recipe, self._on_step = (
            backbone,
            layout,
            recipe,
            on_step,
        )
        self._text = backbone.text(text)

    def estimate(self, x: Tensor, t: float) -> Tensor:
        """Clean windows for noisy ones, with classifier-free guidance."""
        self._on_step()
        text, frames = self._text, self._layout.frames
        if t <= self._recipe.guide_above:
            return self._backbone(x, x.new_full((len(x),), t), text, frames)
        text = torch.cat([text, self._backbone.no_text.expand_as(text)])
        both = self._backbone(
            x.repeat(2, 1, 1), x.new_full((len(text),), t), text, frames.repeat(2)
        )
        prompted, unprompted = both.chunk(2)
        return torch.lerp(unprompted, prompted, self._recipe.guidance)

    def run(self, x: Tensor, steps: list[Step], *, agree: bool = False) -> tuple[Tensor, Tensor]:
        """The windows after `steps`, and the last clean estimate."""
        clean = x
        for t, t_next in steps:
            clean = self.estimate(x, t)
            x = advance(x, self._layout.agree(clean) if agree else clean, t, t_next)
        return x, clean


def advance(x: Tensor, clean: Tensor, t: float, t_next: float) -> Tensor:
    """An Euler step along the straight path from noise to `clean`."""
    return torch.lerp(clean, x, t_next / t)
