"""Measures of the shipped sampler alone, beside the comparison of methods."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, product

import numpy as np

from ..models.bundle import Models
from ..motion.clip import Motion
from ..motion.kinematics import LEFT, RIGHT, Kinematics
from ..motion.signals import length
from ..motion.skeleton import Part
from ..prompt.request import Request
from ..sampling.sampler import Sampling
from .action_tests import ACTION_TESTS
from .prompts import LOWER, PAIRS, SECONDS, UPPER, Item, sentence, upper_comes_first

_LONG_SECONDS = 9


@dataclass(frozen=True)
class Tally:
    what: str
    mean: float
    count: int


class Abilities:
    def __init__(self, models: Models, wording: int, seeds: int, every_nth_pair: int) -> None:
        self._models, self._wording, self._seeds = models, wording, seeds
        self._pairs = range(0, len(PAIRS), every_nth_pair)

    def tallies(self) -> list[Tally]:
        outcomes = (
            *self._singles(),
            *self._compounds(),
            *self._two_arms(),
            *self._one_part(),
            *self._lasting(),
        )
        return [Tally(what, float(np.mean(values)), len(values)) for what, values in outcomes]

    def _make(self, prompts: list[str], seconds: float = SECONDS) -> list[Motion]:
        requests = [Request(prompt, seconds, seed) for seed, prompt in enumerate(prompts)]
        return [
            m
            for some in batched(requests, 22, strict=False)
            for m in Sampling(self._models, some).run()
        ]

    def _shows(self, groups: Sequence[tuple[Item, ...]], joined: str) -> list[bool]:
        prompts = [
            joined.format(
                *(item.phrase(self._wording, ongoing=item is group[-1]) for item in group)
            )
            for group in groups
        ]
        bodies = (Kinematics(motion.joints) for motion in self._make(prompts))
        return [
            all(item.shown_by(body) for item in group)
            for group, body in zip(groups, bodies, strict=True)
        ]

    def _singles(self) -> Iterator[tuple[str, list[bool]]]:
        items = [*UPPER, *LOWER] * self._seeds
        bodies = [
            Kinematics(motion.joints)
            for motion in self._make([i.phrase(self._wording) for i in items])
        ]
        yield (
            "A single action shows",
            [item.shown_by(body) for item, body in zip(items, bodies, strict=True)],
        )
        others = bodies[len(UPPER) + len(LOWER) :]
        apart = [
            length(a.local - b.local).max(axis=1).mean()
            for a, b in zip(bodies, others, strict=False)
        ]
        yield (
            "Another seed moves some joint over 10 cm, on average",
            [bool(each > 0.1) for each in apart],
        )

    def _compounds(self) -> Iterator[tuple[str, list[bool]]]:
        sides, limbs = [], []
        for pair, motion in zip(
            self._pairs, self._make([sentence(p, self._wording) for p in self._pairs]), strict=True
        ):
            body = Kinematics(motion.joints)
            upper, lower = motion.actions[:: 1 if upper_comes_first(pair) else -1]
            limbs.append(
                PAIRS[pair][0].has_right_limbs(frozenset(upper.parts) - {Part.TORSO, Part.HEAD})
            )
            limbs.append(Part.LEGS in lower.parts and Part.LEGS not in upper.parts)
            for item in PAIRS[pair]:
                if item.side in (LEFT, RIGHT) and ACTION_TESTS[item.test].passes(body):
                    sides.append(item.shown_by(body))
        yield "Where the action shows, it is on the named side alone", sides
        yield "An action gets the right parts", limbs

    def _two_arms(self) -> Iterator[tuple[str, list[bool]]]:
        lefts, rights = ([item for item in UPPER if item.side == side] for side in (LEFT, RIGHT))
        arms = [(left, right) for left, right in product(lefts, rights) if left.test != right.test]
        groups = [(*two, LOWER[seed % 3]) for seed in range(self._seeds) for two in arms]
        yield (
            "Each arm's action and a walk all show",
            self._shows(groups, "a person {} and {} while {}"),
        )

    def _one_part(self) -> Iterator[tuple[str, list[bool]]]:
        movers = [item for item in LOWER if item.test in ("jump", "hop", "run", "walk")]
        turns = [item for item in LOWER if item.test == "turn"]
        pairs = list(product(movers, turns)) * max(self._seeds // 2, 1)
        prompts = [
            f"{a.phrase(self._wording)} while {b.phrase(self._wording, ongoing=True)}"
            for a, b in pairs
        ]
        shown = []
        for (mover, turn), motion in zip(pairs, self._make(prompts), strict=True):
            body = Kinematics(motion.joints)
            turned = (body.heading[-1] - body.heading[0]) * (1 if turn.side == LEFT else -1)
            shown.append(mover.shown_by(body) and bool(turned > np.pi / 2))
        yield "A jump, hop, walk or run, and a turn, both show", shown

    def _lasting(self) -> Iterator[tuple[str, list[bool]]]:
        ongoing = ("wave", "clap", "punch", "walk", "backward", "sideways", "run", "hop", "crouch")
        items = [item for item in (*UPPER, *LOWER) if item.test in ongoing] * max(
            self._seeds // 2, 1
        )
        motions = self._make([item.phrase(self._wording) for item in items], _LONG_SECONDS)
        yield (
            "An ongoing action shows in each third of 9 seconds",
            [
                all(item.shown_by(Kinematics(third)) for third in np.split(motion.joints, 3))
                for item, motion in zip(items, motions, strict=True)
            ],
        )
