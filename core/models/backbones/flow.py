"""Our own backbone, which ships with the product.

It predicts clean features from `(1 - t) * clean + t * noise`, so t = 1 is pure noise.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...motion.features import FEATURE_COUNT, NATIVE
from ..standardiser import Standardiser
from ..store import BACKBONE_FILE, save_network
from ..text import TEXT_WIDTH, Reading, TextBatch
from .interface import Backbone
from .noise import Step, straight_steps

FRAMES_A_TOKEN = 4
# Tokens attend no further than they could in training, so a clip may be any length.
_REACH = 40
_HEAD_WIDTH = 64
_TEXT_QUERIES = 4
_QUERIES_AT_ONCE = 128
_STEPS, _BEND = 6, 1.47
_NEUTRAL = (0, 1, 1) * 2
"""A block's shift, scale and gate, for attention and then for its MLP."""

type _Band = tuple[slice, slice, Tensor]
"""Some queries, the keys within their reach, and the bias that hides the rest. Cost is linear."""


class Flow(Backbone):
    """A `distilled` one has learnt a teacher's guided answers, and needs one pass for them."""

    space, reading = NATIVE, Reading.WORDS
    longest = None

    def __init__(self, width: int = 256, layers: int = 6, distilled: bool = False) -> None:
        super().__init__()
        self.config = {"width": width, "layers": layers, "distilled": distilled}
        self.distilled = distilled
        self.text = TextSummary(width)
        self.no_text = nn.Parameter(torch.zeros(width))
        self.time = nn.Sequential(nn.Linear(64, width), nn.SiLU(), nn.Linear(width, width))
        self.embed = nn.Linear(FRAMES_A_TOKEN * FEATURE_COUNT, width)
        self.modulation = nn.Linear(width, layers * 6 * width)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        self.output = nn.Linear(width, 2 * FRAMES_A_TOKEN * FEATURE_COUNT)
        self.gist = nn.Linear(width, 2 * FEATURE_COUNT)
        for layer in (self.modulation, self.output):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def schedule(self, steps: int | None) -> list[Step]:
        return straight_steps(steps or _STEPS, _BEND, self._guidance)

    def _guidance(self, t: float) -> float:
        """Gentle on pure noise, where it exaggerates the mean pose; none once all is decided."""
        if t == 1:
            return 1.2 if self.distilled else 1.8
        return 3.0 if t > 0.75 else 1.0

    def condition(self, text: TextBatch) -> Tensor:
        return self.text(text)

    def no_condition(self) -> Tensor:
        return self.no_text

    def guided(
        self, noisy: Tensor, t: Tensor, text: Tensor, frames: Tensor, guidance: Tensor
    ) -> Tensor:
        if not self.distilled:
            return super().guided(noisy, t, text, frames, guidance)
        return self(noisy, t, self.stressed(text, guidance), frames)

    def stressed(self, text: Tensor, guidance: Tensor) -> Tensor:
        """The condition that asks a distilled network for [clips, 1] guidance."""
        return torch.lerp(self.no_text.float(), text.float(), guidance).to(text.dtype)

    def save(self, folder: Path) -> None:
        save_network(self, folder / BACKBONE_FILE)

    def forward(self, noisy: Tensor, t: Tensor, text: Tensor, frames: Tensor) -> Tensor:
        clips, device, dtype = len(noisy), noisy.device, self.embed.weight.dtype
        phases = t[:, None] * torch.logspace(0, 2, 32, device=device)
        condition = self.time(torch.cat([phases.sin(), phases.cos()], dim=1).to(dtype)) + text
        modulation = self.modulation(F.silu(condition)).view(clips, len(self.blocks), 6, 1, -1)
        modulation = modulation + modulation.new_tensor(_NEUTRAL)[:, None, None]
        x = self.embed(noisy.reshape(clips, -1, self.embed.in_features).to(dtype))
        x = x + condition[:, None]

        position = torch.arange(x.shape[1], device=device)
        angles = position[:, None] * torch.logspace(0, -2.5, _HEAD_WIDTH // 2, device=device)
        real = position * FRAMES_A_TOKEN < frames[:, None]
        bands = [_band(first, real, x.dtype) for first in range(0, x.shape[1], _QUERIES_AT_ONCE)]
        cos, sin = angles.cos().to(x.dtype), angles.sin().to(x.dtype)
        rotary = torch.cat([cos, cos], dim=1), torch.cat([-sin, sin], dim=1)
        for block, settings in zip(self.blocks, modulation.unbind(1), strict=True):
            x = block(x, settings, rotary, bands)
        return _overlap_add(self.output(self.norm(x)).float(), real)


def _band(first: int, real: Tensor, dtype: torch.dtype) -> _Band:
    position = torch.arange(real.shape[1], device=real.device)
    queries = slice(first, first + _QUERIES_AT_ONCE)
    keys = slice(max(first - _REACH, 0), queries.stop + _REACH)
    distance = (position[queries, None] - position[keys]).abs()
    visible = (distance <= _REACH) & (real[:, None, None, keys] | (distance == 0))
    return queries, keys, torch.where(visible, 0.0, -torch.inf).to(dtype)


def _overlap_add(windows: Tensor, real: Tensor) -> Tensor:
    """Each token paints its own frames and half of each neighbour's, so tokens leave no seams."""
    half = FRAMES_A_TOKEN // 2
    early, late = windows.unflatten(2, (2, FRAMES_A_TOKEN, FEATURE_COUNT)).unbind(2)
    ramp = (torch.arange(FRAMES_A_TOKEN, device=windows.device)[:, None] + 0.5) / FRAMES_A_TOKEN
    inner = torch.lerp(late[:, :-1], early[:, 1:], ramp * real[:, 1:, None, None]).flatten(1, 2)
    return torch.cat([early[:, 0, half:], inner, late[:, -1, :half]], dim=1)


class TextSummary(nn.Module):
    """Attends to single words: CLIP's pooled vector barely tells left from right."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.scale = Standardiser(TEXT_WIDTH)
        self.words = nn.Linear(TEXT_WIDTH, width)
        self.salience = nn.Linear(width, _TEXT_QUERIES)
        self.sentence = nn.Linear(TEXT_WIDTH, width)
        # Without the norm nearly every unit dies, and unlike actions get the same summary.
        self.mix = nn.Sequential(
            nn.Linear((_TEXT_QUERIES + 1) * width, 384),
            nn.LayerNorm(384, elementwise_affine=False),
            nn.GELU(),
            nn.Linear(384, width),
        )

    def forward(self, text: TextBatch) -> Tensor:
        tokens = self.scale(text.tokens).to(self.words.weight.dtype)
        words = F.gelu(self.words(tokens))
        attention = self.salience(words).masked_fill(~text.valid[..., None], -torch.inf).softmax(1)
        rows = torch.arange(len(tokens), device=tokens.device)
        end_token = tokens[rows, text.valid.sum(dim=1) - 1]
        summary = torch.cat([(attention.mT @ words).flatten(1), self.sentence(end_token)], dim=1)
        return self.mix(summary)


class _Block(nn.Module):
    """A transformer layer with rotary positions and adaptive layer norm."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.merge = nn.Linear(width, width, bias=False)
        self.expand = nn.Linear(width, 4 * width, bias=False)
        self.contract = nn.Linear(4 * width, width, bias=False)

    def forward(
        self, x: Tensor, settings: Tensor, rotary: tuple[Tensor, Tensor], bands: list[_Band]
    ) -> Tensor:
        shift, scale, gate, mlp_shift, mlp_scale, mlp_gate = settings.unbind(1)
        heads = self.qkv(_modulate(x, shift, scale)).unflatten(2, (3, -1, _HEAD_WIDTH))
        heads = heads.permute(2, 0, 3, 1, 4).contiguous()
        (query, key), value = _rotate(heads[:2], *rotary), heads[2]
        # Written out: on a CPU the fused kernel's backward pass is several times slower.
        pieces = []
        for rows, columns, bias in bands:
            scores = query[:, :, rows] @ key[:, :, columns].mT
            weights = torch.add(bias, scores, alpha=_HEAD_WIDTH**-0.5).softmax(-1)
            pieces.append((weights @ value[:, :, columns]).transpose(1, 2))
        x = torch.addcmul(x, gate, self.merge(torch.cat(pieces, dim=1).flatten(2)))
        hidden = F.silu(self.expand(_modulate(x, mlp_shift, mlp_scale)), inplace=True)
        return torch.addcmul(x, mlp_gate, self.contract(hidden))


def _modulate(x: Tensor, shift: Tensor, scale: Tensor) -> Tensor:
    return torch.addcmul(shift, F.layer_norm(x, x.shape[-1:]), scale)


def _rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Each channel of a head's first half turns with its twin in the second."""
    return torch.addcmul(x * cos, x.roll(_HEAD_WIDTH // 2, dims=-1), sin)
