"""Tracks, each denoised under one caption, and the canvas on which they are joined."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..models.backbone import FRAMES_A_TOKEN
from ..motion.features import FEATURE_COUNT, columns_of
from ..motion.skeleton import Part
from .legwork import Legwork

_SHORTEST_WINDOW = 40
_HALF_TRANSITION = 8


@dataclass(frozen=True)
class Track:
    """Frames `start` to `end` of clip number `clip`. `texts` are the actions that it performs."""

    clip: int
    texts: tuple[str, ...]
    caption: str
    start: int
    end: int
    parts: frozenset[Part] = frozenset(Part)
    legwork: Legwork = Legwork.STANDS


def _window_length(frames: int) -> int:
    return FRAMES_A_TOKEN * math.ceil(max(frames, _SHORTEST_WINDOW) / FRAMES_A_TOKEN)


def canvas_noise(frames: list[int], seeds: list[int]) -> Tensor:
    """[all frames, 83]. Drawn on the CPU, so that a seed means the same on every device."""
    return torch.cat(
        [
            torch.randn(
                _window_length(count), FEATURE_COUNT, generator=torch.Generator().manual_seed(seed)
            )
            for count, seed in zip(frames, seeds, strict=True)
        ]
    )


class Layout:
    """Maps between a canvas, which is all clips end to end, and [tracks, frames, 83] windows."""

    def __init__(self, tracks: list[Track], clip_frames: list[int], device: torch.device) -> None:
        self.tracks = tracks
        sizes = [_window_length(frames) for frames in clip_frames]
        origins = np.cumulative_sum(sizes, include_initial=True)
        self._canvas_shape = (int(origins[-1]), FEATURE_COUNT)
        spans = [_window(track, sizes[track.clip]) for track in tracks]
        steps = np.arange(max(count for _, count in spans))
        index, presence, real = [], [], []
        for track, (first, count) in zip(tracks, spans, strict=True):
            frames = first + np.minimum(steps, count - 1)
            index.append(origins[track.clip] + frames)
            presence.append(_presence(track, frames, clip_frames[track.clip]))
            real.append(steps < count)
        owned = np.array([columns_of(track.parts) for track in tracks])
        self.frames = torch.tensor([count for _, count in spans], device=device)
        self._index = torch.tensor(np.array(index), device=device)
        self._presence = torch.tensor(np.array(presence), dtype=torch.float32, device=device)[
            ..., None
        ]
        self._masks = self._presence * torch.tensor(
            np.array(real)[..., None] & owned[:, None], device=device
        )
        self._coverage = self._scatter(self._masks)

    def windows(self, canvas: Tensor) -> Tensor:
        return canvas[self._index]

    def join(self, windows: Tensor) -> Tensor:
        """The canvas on which every part comes from the track that owns it."""
        return self._scatter(windows * self._masks) / self._coverage

    def agree(self, windows: Tensor) -> Tensor:
        """Make tracks meet where one hands over to the next. Elsewhere each keeps its own body."""
        if self._presence.min() == 1:
            return windows
        return torch.lerp(
            self.windows(self.join(windows)), windows, (2 * self._presence - 1).clamp(min=0)
        )

    def _scatter(self, windows: Tensor) -> Tensor:
        canvas = windows.new_zeros(self._canvas_shape)
        return canvas.index_add_(0, self._index.flatten(), windows.flatten(0, 1))


def _window(track: Track, canvas_frames: int) -> tuple[int, int]:
    """First frame and length of a track with its transitions."""
    first = max(track.start - _HALF_TRANSITION, 0)
    count = min(_window_length(track.end + _HALF_TRANSITION - first), canvas_frames)
    return min(first, canvas_frames - count), count


def _presence(track: Track, frames: np.ndarray, clip_frames: int) -> np.ndarray:
    """1 inside the track, easing to 0 across a boundary with another."""
    start = track.start if track.start > 0 else -np.inf
    end = track.end if track.end < clip_frames else np.inf
    inside = np.minimum(frames + 0.5 - start, end - frames - 0.5) / _HALF_TRANSITION
    return np.asarray(0.5 + 0.5 * np.sin(inside.clip(-1, 1) * np.pi / 2))
