"""Scaling a network's inputs."""

from collections.abc import Callable
from typing import Self

import torch
from torch import Tensor, nn


class Standardiser(nn.Module):
    """Zero mean and unit deviation along the last axis, with statistics kept in the weights."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))

    def fit(self, rows: Tensor, least_deviation: float) -> None:
        self.mean.copy_(rows.float().mean(dim=0))
        self.deviation.copy_(rows.float().std(dim=0).clamp(min=least_deviation))

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        """Follow the network's device, but not its precision: bfloat16 would move joints."""
        return super()._apply(lambda values: values.to(fn(values).device), recurse)  # type: ignore[no-untyped-call]

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.deviation

    def undo(self, values: Tensor) -> Tensor:
        return values * self.deviation + self.mean
