"""What the backbone learns: to recover a clean clip from a noisy one and its caption."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ..models.backbones.flow import Flow
from ..motion.features import CONTACTS, FEATURE_COUNT, HIP_HEIGHT
from .batches import LENGTHS, ClipSource, splice
from .loop import Task, muon_and_adamw

_FRAMES_A_BATCH = 9600
_UNCAPTIONED_SHARE = 0.08
# Uncaptioned too: they teach the last, joined steps of sampling what composed bodies look like.
_SPLICED_SHARE = 0.05


def backbone_task(source: ClipSource, device: torch.device, **size: int) -> Task:
    network = Flow(**size)
    sample = source.draw(2000, LENGTHS[2], np.random.default_rng(0))
    network.scale.fit(torch.from_numpy(np.concatenate([clip.features for clip in sample])), 0.08)
    network.text.scale.fit(source.some_tokens(), 0.01)
    network.to(device)

    def loss(rng: Generator) -> Tensor:
        frames, count = source.batch_shape(_FRAMES_A_BATCH, rng)
        spliced = [
            splice(*pair) for pair in source.pairs(round(_SPLICED_SHARE * count), frames, rng)
        ]
        clips = source.draw(count - len(spliced), frames, rng)
        captioned = clips[: len(clips) - round(_UNCAPTIONED_SHARE * count)]
        text = network.text(source.texts(captioned, network.text.scale.deviation)).float()
        features = np.stack([clip.features for clip in clips] + spliced)
        clean = network.scale(torch.from_numpy(features).to(device))
        gist = gist_loss(network, text, clean[: len(text)])
        text = torch.cat([text, network.no_text.expand(count - len(text), -1)])

        noisy, t = noised(clean)
        error = network(noisy, t, text, torch.tensor([frames], device=device)) - clean
        return flow_loss(error, t) + 0.2 * gist

    return Task(network, flow_optimisers(network), loss)


def noised(clean: Tensor) -> tuple[Tensor, Tensor]:
    """Noisy clips and their times, most of them early, where the action is decided."""
    t = torch.sigmoid(1.0 + 1.3 * torch.randn(len(clean), device=clean.device))
    return torch.lerp(clean, torch.randn_like(clean), t[:, None, None]), t


def flow_loss(error: Tensor, t: Tensor) -> Tensor:
    emphasis = error.new_ones(FEATURE_COUNT)
    emphasis[: HIP_HEIGHT + 1], emphasis[CONTACTS] = 3, 0.5
    each = (error.square().mean(1) + 2 * error.diff(dim=1).square().mean(1)) * emphasis
    return (each.mean(1) / t.clamp(min=0.35).square()).mean()


def flow_optimisers(network: Flow) -> list[torch.optim.Optimizer]:
    summarising = (
        network.text.words,
        network.text.sentence,
        network.text.mix[0],
        network.text.mix[3],
    )
    matrices = [
        *network.blocks.parameters(),
        *(layer.get_parameter("weight") for layer in summarising),
    ]
    return muon_and_adamw(network, matrices)


def gist_loss(network: Flow, text: Tensor, clean: Tensor) -> Tensor:
    """The text alone must tell each feature's mean and spread, and so which limb does the work.

    Under heavy noise the denoising error says that too faintly.
    """
    return (
        (network.gist(text) - torch.cat([clean.mean(1), 2 * clean.std(1)], dim=1)).square().mean()
    )
