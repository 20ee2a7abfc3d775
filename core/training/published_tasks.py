"""Training small networks of MDM's and MotionDiffuse's shapes, to try the adapter on."""

from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from ..models.backbones.mdm import Mdm
from ..models.backbones.motiondiffuse import MotionDiffuse
from ..models.backbones.published import PublishedBackbone, phases
from ..models.text import TextBatch
from ..motion import humanml3d
from ..motion.humanml3d import CONTACTS, FEATURE_COUNT, POSITIONS, ROTATIONS, VELOCITIES
from .batches import Clip, ClipSource
from .loop import Task, muon_and_adamw

_BATCH = 3840
_UNCAPTIONED_SHARE = 0.1


def mdm_task(
    source: ClipSource, device: torch.device, batch: int = _BATCH, width: int = 128, layers: int = 4
) -> Task:
    network = Mdm(latent_dim=width, layers=layers, cond_mask_prob=_UNCAPTIONED_SHARE)
    _look_nearby(network)

    def condition(captions: list[str]) -> Tensor:
        text = network.condition(TextBatch.of([source.features[c] for c in captions], device))
        dropped = torch.rand(len(captions), 1, device=device) < _UNCAPTIONED_SHARE
        return torch.where(dropped, network.no_condition(), text)

    return _task(network, source, device, batch, width, condition, least_signal=0)


@torch.no_grad()
def _look_nearby(network: Mdm) -> None:
    """Start each head on frames a little before or after its own, which is slow to learn.

    It reads the position table's quickest sines, and the frames are kept off those channels.
    """
    width = network.embed_text.out_features
    head = width // 4
    network.get_parameter("input_process.poseEmbedding.weight")[:head] = 0
    for depth, layer in enumerate(network.seqTransEncoder.layers):
        queries, keys, _ = layer.self_attn.in_proj_weight.view(3, -1, head, width)
        for query, key, offset in zip(queries, keys, (-1, 1, -2 - depth, 2 + depth), strict=True):
            cos, sin = (f(phases(torch.tensor([offset]), width)[0]) for f in (torch.cos, torch.sin))
            turns = torch.stack([cos, sin, -sin, cos], dim=1).view(-1, 2, 2)[: head // 2]
            query[:, :head], key[:, :head] = 2.5 * torch.block_diag(*turns), 2.5 * torch.eye(head)
            query[:, head:] *= 0.3
            key[:, head:] *= 0.3


def motiondiffuse_task(
    source: ClipSource, device: torch.device, batch: int = _BATCH, width: int = 320, layers: int = 3
) -> Task:
    """The text encoder keeps its first weights: learning it would cost more than all the rest."""
    network = MotionDiffuse(width, layers)
    _pass_noise_through(network)
    _pass_words_through(network, source.some_tokens().unflatten(0, (-1, 78))[:, 1:16].flatten(0, 1))

    @cache
    @torch.no_grad()
    def encoded(caption: str) -> Tensor:
        return network.condition(TextBatch.of([source.features[caption]], device))[0].bfloat16()

    def condition(captions: list[str]) -> Tensor:
        return torch.stack(list(map(encoded, captions))).float()

    return _task(network, source, device, batch, width, condition, least_signal=0.12)


@torch.no_grad()
def _pass_noise_through(network: MotionDiffuse) -> None:
    """A sample is mostly noise, so the layers need learn only how the two differ.

    The channels that are left over carry the frame's number. Each channel of a head starts out
    gathering one moment of the clip, and handing it to the frames near that moment.
    """
    for layer in (network.joint_embed, network.out):
        nn.init.eye_(layer.weight)
        nn.init.zeros_(layer.bias)
        layer.requires_grad_(False)
    table = network.sequence_embedding[:, FEATURE_COUNT:]
    angles = torch.arange(len(table))[:, None] * torch.linspace(0.02, 0.8, table.shape[1] // 2)
    table[:, : 2 * angles.shape[1]] = 2 * torch.cat([angles.sin(), angles.cos()], dim=1)
    network.sequence_embedding.requires_grad_(False)
    for block in network.temporal_decoder_blocks:
        query, key = (block.get_parameter(f"sa_block.{name}.weight") for name in ("query", "key"))
        moments = torch.linspace(0, len(table) - 1, len(key)).view(-1, 8).T.flatten().long()
        for weight in (query, key):
            weight.mul_(0.3)
            weight[:, FEATURE_COUNT:] = 6 * table[moments] / table.shape[1] / 2


@torch.no_grad()
def _pass_words_through(network: MotionDiffuse, tokens: Tensor) -> None:
    """Start the text encoder as a whitening of CLIP's strongest directions."""
    tokens = tokens.float()
    variances, directions = torch.linalg.eigh(tokens.T.cov())
    whitening = (directions / variances.clamp(min=1e-4).sqrt()).T[
        -network.text_pre_proj.out_features :
    ]
    network.text_pre_proj.weight.copy_(whitening)
    network.text_pre_proj.bias.copy_(-whitening @ tokens.mean(dim=0))
    for name, parameter in network.textTransEncoder.named_parameters():
        if "out_proj" in name or "linear2" in name:
            parameter.zero_()
    for part in (network.text_pre_proj, network.textTransEncoder, network.text_ln):
        part.requires_grad_(False)


def _task(
    network: PublishedBackbone,
    source: ClipSource,
    device: torch.device,
    batch: int,
    width: int,
    condition: Callable[[list[str]], Tensor],
    least_signal: float,
) -> Task:
    """Errors count less where the signal is under `least_signal`, and would swamp the rest."""
    network.scale.fit(_features(source.draw(500, 96, np.random.default_rng(0))).flatten(0, 1), 1e-3)
    emphasis = torch.full((FEATURE_COUNT,), 0.2)
    emphasis[: POSITIONS.start], emphasis[POSITIONS] = 6, 2.5
    # As in HumanML3D, features of one kind share a deviation.
    for kind in (POSITIONS, ROTATIONS, VELOCITIES, CONTACTS):
        network.scale.deviation[kind] = network.scale.deviation[kind].mean()
    network.to(device)
    emphasis = emphasis.to(device)

    def draw(rng: Generator) -> tuple[Tensor, list[str]]:
        frames, count = source.batch_shape(batch, rng)
        clips = source.draw(count, frames, rng)
        return _features(clips)[:, : network.longest].contiguous(), [c.caption for c in clips]

    def loss(drawn: tuple[Tensor, list[str]]) -> Tensor:
        features, captions = drawn
        clean, (count, frames, _) = network.scale(features.to(device)), features.shape
        # More often late than early: under heavy noise the action is decided.
        t = (len(network.betas) * torch.rand(count, device=device) ** 0.7).floor()
        signal, noise = network.amplitudes(t)
        noisy = signal * clean + noise * torch.randn_like(clean)
        error = (
            network(noisy, t, condition(captions), torch.tensor([frames], device=device)) - clean
        )
        error = error * signal / signal.clamp(min=least_signal) / noise.clamp(min=0.4)
        return ((error.square().mean(1) + error.diff(dim=1).square().mean(1)) * emphasis).mean()

    ends = ("input_process", "output_process")
    matrices = [
        parameter
        for name, parameter in network.named_parameters()
        if parameter.ndim == 2 and parameter.requires_grad and not name.startswith(ends)
        if "emb_layers" not in name and "time_embed" not in name
    ]
    return Task(network, muon_and_adamw(network, matrices, width), loss, draw)


def _features(clips: list[Clip]) -> Tensor:
    return torch.from_numpy(np.stack([humanml3d.from_native(clip.features) for clip in clips]))
