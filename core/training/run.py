"""A whole training run: from a corpus to a folder of weights."""

from collections import Counter, defaultdict
from pathlib import Path

import torch

from ..models.device import best_device
from ..models.repertoire import Repertoire
from ..models.store import ADAPTER_FILE, BACKBONE_FILE, REPERTOIRE_FILE
from ..models.text import TextEncoder
from ..models.text_cache import CachedEncoder
from ..prompt.splitter import caption
from ..prompt.vocabulary import lemmas
from .adapter_task import adapter_task
from .backbone_task import backbone_task
from .batches import ClipSource
from .corpus import read_corpus
from .examples import Example, build_examples
from .loop import fit
from .patterns import PATTERNS

_TAKES_TO_KNOW_A_WORD = 8


def train(corpus: Path, folder: Path, backbone_steps: int, adapter_steps: int) -> None:
    """Run again with the same folder, it goes on from where it stopped."""
    device = best_device()
    examples = build_examples([take for take in read_corpus(corpus) if take.split == "train"])
    encoder = CachedEncoder(folder / "texts.safetensors", device)
    source = ClipSource(examples, encoder)
    repertoire(examples, encoder).save(folder / REPERTOIRE_FILE)
    for make_task, steps, file in (
        (adapter_task, adapter_steps, ADAPTER_FILE),
        (backbone_task, backbone_steps, BACKBONE_FILE),
    ):
        if steps:
            torch.manual_seed(0)
            fit(make_task(source, device), steps, folder / file)


def repertoire(examples: list[Example], encoder: TextEncoder) -> Repertoire:
    words_by_take = defaultdict(set)
    drilled = set()
    for example in examples:
        if example.pattern:
            drilled.add(example.captions)
        else:
            words_by_take[example.take].update(lemmas(" ".join(example.captions)))
    takes = Counter(word for words in words_by_take.values() for word in words)
    words = {word for word, count in takes.items() if count >= _TAKES_TO_KNOW_A_WORD}
    words.update(*(lemmas(" ".join(captions)) for captions in drilled))
    found = {example.pattern for example in examples}
    actions = tuple(pattern.name for pattern in PATTERNS if pattern.name in found)
    features = [tokens[-1] for tokens in encoder([caption(action) for action in actions])]
    return Repertoire(frozenset(words), actions, torch.stack(features).float())
