"""What a run's examples teach a backbone, for the notes on unfamiliar actions."""

from collections import Counter, defaultdict

import torch
from torch import Tensor

from ..models.repertoire import Repertoire
from ..models.text import TEXT_WIDTH, TextEncoder
from ..prompt.splitter import caption
from ..prompt.vocabulary import lemmas
from .examples import Example
from .patterns import PATTERNS

_TAKES_TO_KNOW_A_WORD = 8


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
    return Repertoire(frozenset(words), actions, _features(actions, encoder))


def extended(known: Repertoire, lessons: list[Example], encoder: TextEncoder) -> Repertoire:
    """A fine-tuning dwells on its few clips, so one is enough to know a word."""
    words = {word for each in lessons for word in lemmas(" ".join(each.captions))}
    actions = tuple(sorted({each.captions[0].removeprefix("a person ") for each in lessons}))
    features = torch.cat([known.features, _features(actions, encoder)])
    return Repertoire(known.words | words, known.actions + actions, features)


def _features(actions: tuple[str, ...], encoder: TextEncoder) -> Tensor:
    ends = [tokens[-1].float() for tokens in encoder([caption(action) for action in actions])]
    return torch.stack(ends) if ends else torch.empty(0, TEXT_WIDTH)
