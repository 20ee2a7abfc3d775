"""Fine-tuning on new clips without forgetting, and without the corpus of the first training."""

import copy
import random
from dataclasses import replace
from itertools import batched

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ..models.backbones.flow import Flow
from ..models.bundle import Models
from ..motion.features import encode
from ..prompt.request import Request
from ..prompt.splitter import caption
from ..prompt.verbs import VERBS
from ..sampling.sampler import Sampling
from .backbone_task import drawn_guidance, flow_loss, flow_optimisers, noised
from .batches import ClipSource, blurred
from .examples import Example
from .loop import Task
from .patterns import PATTERNS
from .wording import sentences

_NEW_FRAMES, _OLD_FRAMES = 1200, 2400
_REMEMBERED_SECONDS = 8
_UNCAPTIONED_SHARE = 0.1
_RATE = 0.12


def teaching_task(network: Flow, lessons: ClipSource, memories: ClipSource) -> Task:
    """It learns the new clips, and on its own old ones must go on answering as it did before."""
    before = copy.deepcopy(network).requires_grad_(False)
    network.train().requires_grad_(True)
    network.gist.requires_grad_(False)
    device, deviation = network.no_text.device, network.text.scale.deviation

    def error_on(source: ClipSource, total_frames: int, rng: Generator) -> Tensor:
        frames, count = source.batch_shape(total_frames, rng)
        clips = source.draw(count, frames, rng)
        clean = network.scale(torch.from_numpy(np.stack([c.features for c in clips])).to(device))
        (noisy, t), words = noised(clean), blurred(source.texts(clips), deviation)
        dropped = torch.rand(count, 1, device=device) < _UNCAPTIONED_SHARE * (source is memories)
        guidance = ~dropped * (drawn_guidance(t) if network.distilled else 1.0)

        def estimate(model: Flow) -> Tensor:
            text = model.stressed(model.text(words), guidance)
            return model(noisy, t, text, torch.tensor([frames], device=device))

        return flow_loss(estimate(network) - (estimate(before) if source is memories else clean), t)

    def loss(rng: Generator) -> Tensor:
        return error_on(lessons, _NEW_FRAMES, rng) + 4 * error_on(memories, _OLD_FRAMES, rng)

    return Task(network, flow_optimisers(network, _RATE), loss)


def remembered(models: Models, new_words: set[str], count: int) -> list[Example]:
    """The model's own clips of the drilled actions and of other verbs, but not of the new ones."""
    verbs = models.repertoire.words.intersection(VERBS) if models.repertoire else frozenset()
    rng = random.Random(0)
    wordings = [sentences(pattern.wordings, 24, rng) for pattern in PATTERNS] * 4
    wordings += [(caption(verb),) for verb in sorted(verbs - new_words)]
    chosen = rng.sample(wordings, min(count, len(wordings)))
    requests = [
        Request(rng.choice(each), _REMEMBERED_SECONDS, seed, compose=False)
        for seed, each in enumerate(chosen)
    ]
    # In one go, because a caching encoder writes its file whenever it meets a new text.
    models.encoder([caption(str(request.prompt)) for request in requests])
    motions = [
        m for some in batched(requests, 24, strict=False) for m in Sampling(models, some).run()
    ]
    return [
        Example("", encode(motion.points), captions, frozenset(), steady=True)
        for motion, captions in zip(motions, chosen, strict=True)
    ]


def reworded(example: Example) -> Example:
    """With other subjects too, so that the action is learnt and not one sentence."""
    subjects = ("a person", "a person", "a man", "she", "someone")
    captions = (each.replace("a person", who, 1) for each in example.captions for who in subjects)
    return replace(example, captions=tuple(captions))
