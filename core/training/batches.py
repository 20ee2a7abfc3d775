"""Drawing clips of one length from the examples, varied in tempo, phase and side."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ..models.text import Reading, TextBatch, TextEncoder
from ..motion.features import RATES, columns_of, mirror_features
from ..motion.signals import sample_at
from ..motion.skeleton import ARMS, Flags, Floats, Part, mirror_parts, with_trunk
from ..prompt.sides import names_side, swap_sides
from .examples import LONGEST, Example

LENGTHS = (40, 64, 96, 128, 160, LONGEST)
_MOST_TOKENS = 30
_LEAST_COST = 75
TEXT_NOISE = 0.3


@dataclass(frozen=True)
class Clip:
    """[frames, 83] features, their caption, and the parts that lead."""

    features: Floats
    caption: str
    parts: frozenset[Part]


class ClipSource:
    def __init__(
        self, examples: list[Example], encoder: TextEncoder, reading: Reading = Reading.WORDS
    ) -> None:
        self.examples = examples
        captions = set[str]().union(*{example.captions for example in examples})
        texts = sorted(captions | {swap_sides(caption) for caption in captions})
        self.features = dict(zip(texts, encoder(texts, reading), strict=True))
        fits = np.array([[fills(each, frames) for each in examples] for frames in LENGTHS])
        weights = np.array([example.weight for example in examples])
        self._weights = fits * weights / np.maximum(fits.sum(axis=0), 1)
        self.on_legs = np.array([Part.LEGS in example.parts for example in examples])

    def batch_shape(self, total_frames: int, rng: Generator) -> tuple[int, int]:
        """A random length, and how many clips of it make a batch. A short one's text costs too."""
        sizes = np.maximum(total_frames // np.maximum(LENGTHS, _LEAST_COST), 1)
        odds = self._weights.sum(axis=1) / sizes
        bucket = rng.choice(len(LENGTHS), p=odds / odds.sum())
        return LENGTHS[bucket], int(sizes[bucket])

    def draw(
        self, count: int, frames: int, rng: Generator, among: Flags | bool = True
    ) -> list[Clip]:
        # A small corpus may have nothing of this length or kind, and then anything must do.
        fitting = self._weights[LENGTHS.index(frames)]
        weights = next(w for w in (fitting * among, fitting, self._weights.sum(axis=0)) if w.any())
        chosen = rng.choice(len(weights), count, p=weights / weights.sum())
        return [play(self.examples[index], frames, rng) for index in chosen]

    def pairs(self, count: int, frames: int, rng: Generator) -> list[tuple[Clip, Clip]]:
        """Arm-led clips, each with a leg-led one."""
        upper = self.draw(count, frames, rng, ~self.on_legs)
        return list(zip(upper, self.draw(count, frames, rng, self.on_legs), strict=True))

    def some_tokens(self) -> Tensor:
        return torch.cat(list(self.features.values())[::5])

    def texts(self, clips: list[Clip]) -> TextBatch:
        """The captions' features, on the CPU."""
        rows = [self.features[clip.caption] for clip in clips]
        cut = [
            row if len(row) <= _MOST_TOKENS else row[[*range(_MOST_TOKENS - 1), -1]] for row in rows
        ]
        return TextBatch.of(cut, torch.device("cpu"), torch.float16)


def blurred(text: TextBatch, deviation: Tensor, noise: float = TEXT_NOISE) -> TextBatch:
    """On the device of `deviation`, with noise so that near wordings are treated alike."""
    tokens, valid = (each.to(deviation.device, non_blocking=True) for each in text)
    return TextBatch(tokens + torch.randn_like(tokens.float()) * deviation * noise, valid)


def splice(upper: Clip, lower: Clip) -> Floats:
    """One clip's leading arms on the other's body."""
    return np.where(columns_of(with_trunk(upper.parts)), upper.features, lower.features)


def fills(example: Example, frames: int) -> bool:
    ratio = len(example.features) / frames
    shows_it_all = example.steady or ratio < 1.4 or frames == LONGEST
    if example.loop_start is None:
        return shows_it_all and (ratio > 0.82 or frames == LENGTHS[0])
    only_holds = len(example.features) - example.loop_start <= 8
    return shows_it_all and (ratio > 0.3 or not only_holds)


def play(example: Example, frames: int, rng: Generator) -> Clip:
    """One random showing of an example."""
    last = len(example.features) - 1
    wobble = np.sin(np.arange(frames) * rng.uniform(0.03, 0.12) + rng.uniform(0, 2 * np.pi))
    tempo = rng.uniform(0.9, 1.1) + 0.05 * wobble
    if example.loop_start is None:
        tempo *= np.clip(last / frames, 0.85, 1.1)
    time = np.cumsum(tempo) - tempo[0]
    time += rng.uniform(0, last if example.steady else max(last - time[-1], 0.1 * last))
    if (start := example.loop_start) is not None:
        time = np.where(time > last, start + (time - start) % (last - start), time)
    features = sample_at(example.features, time)
    features[:, RATES] *= (tempo * (time <= last))[:, None]

    caption = example.captions[rng.integers(len(example.captions))]
    # With no side named, a one-sided action stays as performed, so the right hand is the default.
    one_sided = example.pattern or len(example.parts & ARMS) == 1
    if (names_side(caption) or not one_sided) and rng.random() < 0.5:
        return Clip(mirror_features(features), swap_sides(caption), mirror_parts(example.parts))
    return Clip(features, caption, example.parts)
