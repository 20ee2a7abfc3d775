"""All that the sampler asks of a backbone."""

from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor, nn

from ...motion.features import FeatureSpace
from ..standardiser import Standardiser
from ..text import Reading, TextBatch
from .noise import Step


class Backbone(nn.Module, ABC):
    """It denoises features of its `space`, standardised by `scale`.

    The sampler gives it frames in fours, and cuts a clip into windows of `longest` frames.
    """

    space: FeatureSpace
    reading: Reading
    longest: int | None = 196
    needs_float32 = False
    smoothing = 0.0
    """The blur, in frames, that its authors give a finished clip."""

    def __init__(self) -> None:
        super().__init__()
        self.scale = Standardiser(len(self.space.follows))

    @cached_property
    def anchoring(self) -> tuple[Tensor, Tensor] | None:
        """The space's `anchoring` for standardised features, and its inverse."""
        if self.space.anchoring is None:
            return None
        deviation = self.scale.deviation
        matrix = deviation[:, None] * deviation.new_tensor(self.space.anchoring) / deviation
        return matrix, matrix.cpu().inverse().to(matrix.device)

    @abstractmethod
    def schedule(self, steps: int | None) -> list[Step]:
        """From noise to a clean clip in this many steps, or in the backbone's usual number."""

    @abstractmethod
    def condition(self, text: TextBatch) -> Tensor:
        """[texts, any width]: the work on the text that every step shares."""

    def no_condition(self) -> Tensor:
        """One row of `condition`, for no text. Needed only if the schedule has guidance."""
        raise NotImplementedError

    @abstractmethod
    def forward(self, noisy: Tensor, t: Tensor, text: Tensor, frames: Tensor) -> Tensor:
        """The clean float32 [clips, frames, width] features behind `noisy` ones.

        `t` has each clip's `Step.t`, `text` its `condition`, and `frames` its length without
        padding.
        """

    def guided(
        self, noisy: Tensor, t: Tensor, text: Tensor, frames: Tensor, guidance: Tensor
    ) -> Tensor:
        """`forward` under classifier-free guidance of [clips, 1], with both passes in one batch."""
        text = torch.cat([text, self.no_condition().expand_as(text)])
        both = self(noisy.repeat(2, 1, 1), t.repeat(2), text, frames.repeat(2))
        prompted, unprompted = both.chunk(2)
        return torch.lerp(unprompted, prompted, guidance[..., None])

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the files that a user's folder of this backbone has."""
