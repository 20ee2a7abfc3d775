"""Real compound clips: one take's arms on another take's body."""

import re
from collections import defaultdict

from numpy.random import Generator

from ..errors import ModelError
from ..motion.features import decode, mirror_features
from ..motion.kinematics import LEFT, RIGHT, Kinematics
from ..motion.planting import with_true_lengths
from ..motion.skeleton import ARMS, Floats, Part, mirror_parts
from ..training.batches import Clip, play, splice
from ..training.corpora.take import Take
from ..training.examples import Example, build_examples
from .action_tests import ACTION_TESTS
from .prompts import BOTH, FRAMES, LOWER, PAIRS, UPPER, Item

_MOST_TRIED = 60
_ARMS_OF = {LEFT: frozenset({Part.LEFT_ARM}), RIGHT: frozenset({Part.RIGHT_ARM}), BOTH: ARMS}


class References:
    """For each action, the stretches of these takes that pass its test.

    They are captioned as that action where any such exist. Short takes are looped to length.
    """

    def __init__(self, takes: list[Take], rng: Generator) -> None:
        examples = [each for each in build_examples(takes) if _lasts(each)]
        examples = [examples[index] for index in rng.permutation(len(examples))]
        self._clips: dict[Item, list[Clip]] = defaultdict(list)
        self.uncaptioned: set[str] = set()
        found: dict[tuple[str, int | None], list[Clip]] = {}
        for item in (*UPPER, *LOWER):
            if (key := (item.test, item.side)) not in found:
                mention = re.compile(ACTION_TESTS[item.test].mention)
                named = [each for each in examples if mention.search(" ".join(each.captions[:12]))]
                found[key] = _showing(item, named[:_MOST_TRIED], rng)
                if not found[key]:
                    self.uncaptioned.add(item.test)
                    found[key] = _showing(item, examples, rng)
            if not found[key]:
                raise ModelError(f'The corpus has no take that shows "{item.wordings[0]}".')
            self._clips[item] = found[key]

    def compound(self, pair: int, rng: Generator) -> Floats:
        """[frames, 26, 3] points."""
        upper, lower = (
            self._clips[item][rng.integers(len(self._clips[item]))] for item in PAIRS[pair]
        )
        return with_true_lengths(decode(splice(upper, lower)))


def _lasts(example: Example) -> bool:
    return example.loop_start is not None or len(example.features) > 0.82 * FRAMES


def _showing(item: Item, examples: list[Example], rng: Generator) -> list[Clip]:
    clips = []
    for example in examples:
        clip = play(example, FRAMES, rng)
        for features, parts in (
            (clip.features, clip.parts),
            (mirror_features(clip.features), mirror_parts(clip.parts)),
        ):
            if item.shown_by(Kinematics(decode(features))):
                arms = (parts & ARMS or ARMS) if item.side is None else _ARMS_OF[item.side]
                clips.append(Clip(features, "", arms))
    return clips
