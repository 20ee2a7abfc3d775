"""The learned text-motion evaluator. It only ever scores clips; the sampler never sees it."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from ..models.backbones.flow import TextSummary
from ..models.standardiser import Standardiser
from ..models.text import TextBatch
from ..motion.features import CONTACTS, encode
from ..motion.skeleton import Floats
from ..training.loop import Task

_WIDTH, _EMBEDDING, _BATCH = 128, 64, 96


class Judge(nn.Module):
    """Embeds clips and texts so that a clip lies near its text."""

    def __init__(self) -> None:
        super().__init__()
        self.config: dict[str, int] = {}
        self.scale = Standardiser(CONTACTS.start)
        layers: list[nn.Module] = []
        for inputs in (CONTACTS.start, _WIDTH, _WIDTH):
            layers += [nn.Conv1d(inputs, _WIDTH, 5, stride=2, padding=2), nn.GELU()]
        self.frames = nn.Sequential(*layers)
        self.summary = nn.Sequential(
            nn.Linear(2 * _WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, _EMBEDDING)
        )
        self.words = TextSummary(_EMBEDDING)

    def motions(self, features: Tensor, noise: float = 0) -> Tensor:
        scaled = self.scale(features)
        hidden = self.frames((scaled + noise * torch.randn_like(scaled)).mT)
        return F.normalize(
            self.summary(torch.cat([hidden.mean(dim=2), hidden.amax(dim=2)], dim=1)).float()
        )

    def texts(self, text: TextBatch) -> Tensor:
        return F.normalize(self.words(text).float())


def judged_features(clips: list[Floats]) -> Tensor:
    """[clips, frames, 79] of [frames, 26, 3] points."""
    return torch.from_numpy(np.stack([encode(clip)[:, : CONTACTS.start] for clip in clips]))


def judge_task(features: Tensor, texts: list[list[Tensor]], device: torch.device) -> Task:
    """`texts` has the token features of each clip's wordings."""
    judge = Judge()
    judge.scale.fit(features.flatten(0, 1), 0.08)
    judge.words.scale.fit(torch.cat([wordings[0] for wordings in texts]), 0.01)
    judge.to(device)

    def loss(rng: Generator) -> Tensor:
        chosen = rng.choice(len(texts), min(_BATCH, len(texts)), replace=False).tolist()
        text = TextBatch.of([texts[n][rng.integers(len(texts[n]))] for n in chosen], device)
        likeness = 12 * judge.motions(features[chosen].to(device), noise=0.4) @ judge.texts(text).T
        partners = torch.arange(len(chosen), device=device)
        return F.cross_entropy(likeness, partners) + F.cross_entropy(likeness.T, partners)

    return Task(judge, [torch.optim.AdamW(judge.parameters(), 1.5e-3, weight_decay=0.1)], loss)
