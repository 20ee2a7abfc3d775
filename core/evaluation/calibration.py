"""How often each action test agrees with the captions of real takes."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ..motion.kinematics import Kinematics
from ..training.corpora.take import Take
from .action_tests import ACTION_TESTS

_LONGEST_TITLED_TAKE = 200


@dataclass(frozen=True)
class Calibration:
    """Shares of spans that pass: of the `spans` that most captions say show the action, and of
    those that none do."""

    spans: int
    hits: float
    false_alarms: float


def calibrate(takes: list[Take]) -> dict[str, Calibration]:
    spans = []
    for take in takes:
        texts = defaultdict(list)
        for caption in take.captions:
            texts[caption.start, caption.end].append(caption.text.lower())
        if not texts and len(take.points) <= _LONGEST_TITLED_TAKE:
            texts[0, len(take.points)].append(take.title.lower())
        if not take.off_floor:
            spans += [(Kinematics(take.points[a:b]), said) for (a, b), said in texts.items()]
    results = {}
    for name, test in ACTION_TESTS.items():
        said = np.array(
            [np.mean([bool(re.search(test.mention, t)) for t in ts]) for _, ts in spans]
        )
        passed = np.array([test.passes(body) for body, _ in spans])
        named, unnamed = passed[said > 0.5], passed[said == 0]
        results[name] = Calibration(len(named), _share(named), _share(unnamed))
    return results


def _share(flags: np.ndarray) -> float:
    return float(flags.sum() / max(len(flags), 1))
