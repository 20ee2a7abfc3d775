"""Cutting strips into the batches that a backbone takes, so that cost grows with length alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..motion.signals import ease
from .canvas import window_length
from .layout import Layout
from .strips import Strip

_OVERLAP = 64
_FRAMES_A_BATCH = 6000
_LEAST_FILL = 0.6


@dataclass(frozen=True)
class Batch:
    """[windows, frames] `rows` of the layout, and each one's share in its row's estimate.

    `frames` has each window's length without padding, and `strips` the number of its strip.
    """

    rows: Tensor
    shares: Tensor
    frames: Tensor
    strips: Tensor


@dataclass(frozen=True)
class _Window:
    strip: int
    rows: np.ndarray
    weights: np.ndarray


def batches_of(layout: Layout, longest: int | None) -> list[Batch]:
    """Windows of like length go together. A kept strip needs none."""
    windows = [
        _Window(number, layout.origins[number] + rows, weights)
        for number, strip in enumerate(layout.strips)
        if not strip.lead.kept
        for rows, weights in _cut(strip, longest)
    ]
    totals = np.zeros(layout.origins[-1])
    groups: list[list[_Window]] = []
    for window in sorted(windows, key=lambda window: -len(window.rows)):
        np.add.at(totals, window.rows, window.weights)
        width = len(groups[-1][0].rows) if groups else math.inf
        if len(window.rows) < _LEAST_FILL * width or len(groups[-1]) * width >= _FRAMES_A_BATCH:
            groups.append([])
        groups[-1].append(window)
    return [_batch(group, totals, layout.canvas.device) for group in groups]


def _cut(strip: Strip, longest: int | None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each window's frames and their weights. A ring's ends overlap, as neighbours do."""
    span = window_length(strip.count + _OVERLAP) if strip.ring else strip.count
    length = min(span, longest or span)
    count = 1 if length == span else math.ceil((span - _OVERLAP) / (length - _OVERLAP))
    frames = np.arange(length)
    weights = ease(np.minimum(frames + 1, length - frames) / _OVERLAP)
    for first in np.linspace(0, span - length, count).round().astype(int):
        yield (first + frames) % strip.count, weights


def _batch(windows: list[_Window], totals: np.ndarray, device: torch.device) -> Batch:
    rows = np.zeros((len(windows), len(windows[0].rows)), int)
    shares = np.zeros((*rows.shape, 1), np.float32)
    for number, window in enumerate(windows):
        rows[number] = window.rows.take(np.arange(rows.shape[1]), mode="clip")
        shares[number, : len(window.rows), 0] = window.weights / totals[window.rows]
    frames, strips = [len(each.rows) for each in windows], [each.strip for each in windows]
    return Batch(*(torch.as_tensor(each, device=device) for each in (rows, shares, frames, strips)))
