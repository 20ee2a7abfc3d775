"""What the backbone learns: to recover a clean clip from a noisy one and its caption."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ..models.backbones.flow import Flow
from ..models.text import TextBatch
from ..motion.features import CONTACTS, FEATURE_COUNT, HIP_HEIGHT
from .batches import LENGTHS, TEXT_NOISE, ClipSource, blurred, splice
from .loop import Task, muon_and_adamw

_UNCAPTIONED_SHARE = 0.08
# Uncaptioned too: they teach the last, joined steps of sampling what composed bodies look like.
_SPLICED_SHARE = 0.05
_STRONGEST_GUIDANCE, _GUIDED_ABOVE = 3.6, 0.6
_PUPILS_TEXT_NOISE = 0.45
_COPYS_RATE = 0.3


def backbone_task(
    source: ClipSource,
    device: torch.device,
    batch: int = 9600,
    teacher: Flow | None = None,
    **size: int,
) -> Task:
    """With `batch` frames a step. Given a `teacher`, it learns that one's guided answers.

    A pupil of its teacher's size starts as a copy.
    """
    network = Flow(**size, distilled=teacher is not None)
    sample = source.draw(2000, LENGTHS[2], np.random.default_rng(0))
    network.scale.fit(torch.from_numpy(np.concatenate([clip.features for clip in sample])), 0.08)
    network.text.scale.fit(source.some_tokens(), 0.01)
    is_copy = teacher and (teacher.config | {"distilled": True}) == network.config
    if teacher and is_copy:
        network.load_state_dict(teacher.state_dict())
    elif teacher:
        network.scale.load_state_dict(teacher.scale.state_dict())
    network.to(device)

    def draw(rng: Generator) -> tuple[Tensor, TextBatch]:
        """Features, and the captions of the first of them."""
        frames, count = source.batch_shape(batch, rng)
        spliced = [
            splice(*pair) for pair in source.pairs(round(_SPLICED_SHARE * count), frames, rng)
        ]
        clips = source.draw(count - len(spliced), frames, rng)
        captioned = clips[: len(clips) - round(_UNCAPTIONED_SHARE * count)]
        features = np.stack([clip.features for clip in clips] + spliced)
        return torch.from_numpy(features), source.texts(captioned)

    def loss(drawn: tuple[Tensor, TextBatch]) -> Tensor:
        features, captions = drawn
        clean = network.scale(features.to(device, non_blocking=True))
        (noisy, t), (count, length, _) = noised(clean), clean.shape
        frames = torch.full((count,), length, device=device)

        def condition(model: Flow, noise: float) -> Tensor:
            text = model.text(blurred(captions, model.text.scale.deviation, noise)).float()
            return torch.cat([text, model.no_text.expand(count - len(text), -1)])

        text = condition(network, _PUPILS_TEXT_NOISE if teacher else TEXT_NOISE)
        if teacher:
            guidance = drawn_guidance(t)
            answer = teacher.guided(noisy, t, condition(teacher, 0), frames, guidance)
            error = network.guided(noisy, t, text, frames, guidance) - answer
        else:
            error = network(noisy, t, text, frames) - clean
        told = slice(len(captions.tokens))
        return flow_loss(error, t) + 0.2 * gist_loss(network, text[told], clean[told])

    return Task(network, flow_optimisers(network, _COPYS_RATE if is_copy else 1), loss, draw)


def noised(clean: Tensor) -> tuple[Tensor, Tensor]:
    """Noisy clips and their times, most of them early, where the action is decided."""
    t = (1.02 * torch.sigmoid(1.0 + 1.3 * torch.randn(len(clean), device=clean.device))).clamp(0, 1)
    return torch.lerp(clean, torch.randn_like(clean), t[:, None, None]), t


def drawn_guidance(t: Tensor) -> Tensor:
    """[clips, 1] strengths that a sampler might ask for at these times."""
    return (_STRONGEST_GUIDANCE * torch.rand_like(t).sqrt() * (t > _GUIDED_ABOVE)).clamp(1)[:, None]


def flow_loss(error: Tensor, t: Tensor) -> Tensor:
    emphasis = error.new_ones(FEATURE_COUNT)
    emphasis[: HIP_HEIGHT + 1], emphasis[CONTACTS] = 3, 0.5
    each = (error.square().mean(1) + 2 * error.diff(dim=1).square().mean(1)) * emphasis
    return (each.mean(1) / t.clamp(min=0.35).square()).mean()


def flow_optimisers(network: Flow, rate: float) -> list[torch.optim.Optimizer]:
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
    return muon_and_adamw(network, matrices, len(network.no_text), rate)


def gist_loss(network: Flow, text: Tensor, clean: Tensor) -> Tensor:
    """The text alone must tell each feature's mean and spread, and so which limb does the work.

    Under heavy noise the denoising error says that too faintly.
    """
    return (
        (network.gist(text) - torch.cat([clean.mean(1), 2 * clean.std(1)], dim=1)).square().mean()
    )
