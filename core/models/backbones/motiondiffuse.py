"""MotionDiffuse (Zhang et al. 2022): linear attention, and a network that predicts the noise."""

from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...errors import ModelError
from ...files import replacing
from ...motion.humanml3d import FEATURE_COUNT
from ..text import TEXT_WIDTH, Reading, TextBatch
from . import published
from .noise import Step, ancestral_steps, linear_betas

OPTIONS_FILE = "opt.txt"
_WEIGHTS_FILE, _MEAN_FILE, _DEVIATION_FILE = "model/latest.tar", "meta/mean.npy", "meta/std.npy"
_HEADS, _WORD_WIDTH, _FRAMES = 8, 256, 196
_REQUIRED = {"dataset_name": "t2m", "no_clip": "False", "no_eff": "False"}
_SIZES = ("latent_dim", "num_layers", "diffusion_steps")


class MotionDiffuse(published.PublishedBackbone):
    reading = Reading.PADDED
    # Early on, an error in the noise is 150 times as large in the clean estimate.
    needs_float32 = True
    smoothing = 1.0

    def __init__(
        self, latent_dim: int = 512, num_layers: int = 8, diffusion_steps: int = 1000
    ) -> None:
        super().__init__(linear_betas(diffusion_steps))
        self.options = dict(zip(_SIZES, (latent_dim, num_layers, diffusion_steps), strict=True))
        wide = 4 * latent_dim
        self.sequence_embedding = nn.Parameter(torch.zeros(_FRAMES, latent_dim))
        self.text_pre_proj = nn.Linear(TEXT_WIDTH, _WORD_WIDTH)
        self.textTransEncoder = published.encoder(_WORD_WIDTH, 4, 2048, 4)
        self.text_ln = nn.LayerNorm(_WORD_WIDTH)
        self.text_proj = nn.Sequential(nn.Linear(_WORD_WIDTH, wide))
        self.joint_embed = nn.Linear(FEATURE_COUNT, latent_dim)
        self.time_embed = nn.Sequential(
            nn.Linear(latent_dim, wide), nn.SiLU(), nn.Linear(wide, wide)
        )
        self.temporal_decoder_blocks = nn.ModuleList(_Layer(latent_dim) for _ in range(num_layers))
        self.out = nn.Linear(latent_dim, FEATURE_COUNT)

    def schedule(self, steps: int | None) -> list[Step]:
        return ancestral_steps(self.betas, steps or min(published.STRIDED_STEPS, len(self.betas)))

    def condition(self, text: TextBatch) -> Tensor:
        """The 77 encoded positions, and then the end token's again."""
        words = self.text_ln(self.textTransEncoder(self.text_pre_proj(text.tokens[:, :-1])))
        ends = text.tokens[:, -1, 0].long()
        return torch.cat([words, words[torch.arange(len(words)), ends, None]], dim=1).flatten(1)

    def forward(self, noisy: Tensor, t: Tensor, text: Tensor, frames: Tensor) -> Tensor:
        signal, noise = self.amplitudes(t)
        return (noisy - noise * self.noise_in(noisy, t, text, frames)) / signal

    def noise_in(self, noisy: Tensor, t: Tensor, text: Tensor, frames: Tensor) -> Tensor:
        rows = text.unflatten(1, (-1, _WORD_WIDTH))
        angles = published.phases(t, self.joint_embed.out_features)
        time = self.time_embed(torch.cat([angles.cos(), angles.sin()], dim=1))
        style = time + self.text_proj(rows[:, -1])
        x = self.joint_embed(noisy) + self.sequence_embedding[: noisy.shape[1]]
        padding = torch.arange(x.shape[1], device=x.device) >= frames[:, None]
        for layer in self.temporal_decoder_blocks:
            x = layer(x, rows[:, :-1], style, padding[..., None])
        return self.out(x).float()

    @classmethod
    def load(cls, folder: Path) -> Self:
        path, file = folder / OPTIONS_FILE, folder / _WEIGHTS_FILE
        network = published.described(path, lambda text: cls(**_sizes(text, path)))
        network.take_weights(published.read_checkpoint(file).get("encoder"), file, OPTIONS_FILE)
        network.read_statistics(
            folder / _MEAN_FILE,
            folder / _DEVIATION_FILE,
            "Take the meta folder from MotionDiffuse's download: HumanML3D's statistics differ.",
        )
        return network

    def save(self, folder: Path) -> None:
        published.write_checkpoint(folder / _WEIGHTS_FILE, {"encoder": self.weights()})
        self.write_statistics(folder / _MEAN_FILE, folder / _DEVIATION_FILE)
        lines = [f"{name}: {value}\n" for name, value in (_REQUIRED | self.options).items()]
        with replacing(folder / OPTIONS_FILE) as partial:
            partial.write_text("".join(lines))


def _sizes(text: str, path: Path) -> dict[str, int]:
    pairs = (line.partition(":") for line in text.splitlines())
    options = _REQUIRED | {name.strip(): value.strip() for name, _, value in pairs}
    for name, needed in _REQUIRED.items():
        if options[name] != needed:
            raise ModelError(
                f"{path} describes a variant of MotionDiffuse that is not supported: {name} is "
                f"{options[name]}, not {needed}. Use the release t2m_motiondiffuse."
            )
    return {name: int(options[name]) for name in _SIZES if name in options}


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.sa_block = _Attention(width, width)
        self.ca_block = _Attention(width, _WORD_WIDTH)
        self.ca_block.text_norm = nn.LayerNorm(_WORD_WIDTH)
        self.ffn = nn.ModuleDict(
            {
                "linear1": nn.Linear(width, published.FEED_FORWARD),
                "linear2": nn.Linear(published.FEED_FORWARD, width),
                "proj_out": _Styled(width),
            }
        )

    def forward(self, x: Tensor, words: Tensor, style: Tensor, padding: Tensor) -> Tensor:
        normal = self.sa_block.norm(x)
        x = x + self.sa_block(normal, normal, style, padding)
        words = self.ca_block.get_submodule("text_norm")(words)
        x = x + self.ca_block(self.ca_block.norm(x), words, style)
        hidden = self.ffn["linear2"](F.gelu(self.ffn["linear1"](x)))
        return x + self.ffn["proj_out"](hidden, style)


class _Attention(nn.Module):
    """Queries are normalised over a head's channels and keys over positions, so cost is linear."""

    def __init__(self, width: int, source_width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(source_width, width)
        self.value = nn.Linear(source_width, width)
        self.proj_out = _Styled(width)

    def forward(
        self, x: Tensor, source: Tensor, style: Tensor, padding: Tensor | None = None
    ) -> Tensor:
        keys = self.key(source) if padding is None else self.key(source).masked_fill(padding, -1e6)
        query, key, value = (
            each.unflatten(2, (_HEADS, -1)).transpose(1, 2)
            for each in (self.query(x), keys, self.value(source))
        )
        attended = query.softmax(-1) @ (key.mT.softmax(-1) @ value)
        return self.proj_out(attended.transpose(1, 2).flatten(2), style)


class _Styled(nn.Module):
    """A block's way out, scaled and shifted by the time and the text."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.emb_layers = nn.Sequential(nn.SiLU(), nn.Linear(4 * width, 2 * width))
        self.norm = nn.LayerNorm(width)
        last = nn.Linear(width, width)
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)
        self.out_layers = nn.Sequential(nn.SiLU(), nn.Identity(), last)

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        scale, shift = self.emb_layers(style)[:, None].chunk(2, dim=-1)
        return self.out_layers(torch.addcmul(shift, self.norm(x), 1 + scale))
