"""What the adapter gains a backbone, and what a fine-tuning taught it. Nothing here is trained."""

from collections.abc import Iterator, Sequence
from itertools import batched

import numpy as np

from ..models.bundle import Models
from ..motion.kinematics import Kinematics
from ..motion.signals import length
from ..motion.skeleton import FPS, JOINT_COUNT, Floats
from ..prompt.plan import plan
from ..prompt.request import Request
from ..prompt.splitter import caption
from ..sampling.sampler import Sampling
from ..training.corpora.take import Take
from . import physical
from .metrics import Figure
from .prompts import LOWER, PAIRS, SECONDS, UPPER, sentence

_SEEDS_A_CAPTION = 8


def adapter_gain(
    models: Models, wording: int, every_nth_pair: int, steps: int | None
) -> Iterator[Figure]:
    singles = [(item.phrase(wording), (item,)) for item in (*UPPER, *LOWER)]
    pairs = [(sentence(n, wording), PAIRS[n]) for n in range(0, len(PAIRS), every_nth_pair)]
    for what, cases, compose in (
        ("A single action", singles * max(len(pairs) // len(singles), 1), True),
        ("Both actions, backbone alone", pairs, False),
        ("Both actions, with the adapter", pairs, True),
    ):
        requests = [
            Request(prompt, SECONDS, seed, compose, steps=steps)
            for seed, (prompt, _) in enumerate(cases)
        ]
        clips = sample(models, requests)
        shown = [
            all(item.shown_by(Kinematics(clip)) for item in items)
            for clip, (_, items) in zip(clips, cases, strict=True)
        ]
        yield Figure(what, shown)
    yield Figure("Skate, with the adapter", list(map(physical.skate_ratio, clips)))
    yield Figure("Jitter, with the adapter", list(map(physical.jitter, clips)))


def likeness(models: Models, takes: list[Take]) -> Iterator[Figure]:
    """For each caption, how far clips made from it are from the take that it describes."""
    for take in takes:
        for span in take.captions:
            real = take.points[span.start : span.end, :JOINT_COUNT]
            seconds = min(len(real) / FPS, 10)
            requests = [Request(span.text, seconds, seed) for seed in range(_SEEDS_A_CAPTION)]
            distances = [100 * pose_distance(clip, real) for clip in sample(models, requests)]
            yield Figure(f'"{span.text}": distance from its take, cm', distances)


def pose_distance(one: Floats, other: Floats) -> float:
    """Mean metres a joint from each frame to the other clip's nearest pose, both ways."""
    first, second = Kinematics(one).local, Kinematics(other).local
    apart = np.array([length(second - pose).mean(axis=1) for pose in first])
    return float(apart.min(axis=0).mean() + apart.min(axis=1).mean()) / 2


def sample(models: Models, requests: Sequence[Request]) -> list[Floats]:
    # In one go, because a caching encoder writes its file whenever it meets a new text.
    captions = [caption(action.text) for request in requests for action in plan(request)]
    models.encoder(captions)
    models.encoder(captions, models.backbone.reading)
    batches = batched(requests, 22, strict=False)
    return [motion.joints for some in batches for motion in Sampling(models, some).run()]
