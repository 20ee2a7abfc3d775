"""How closely directed clips keep to their timelines, paths, poses, loops and bases."""

from collections.abc import Iterator
from itertools import batched
from typing import Any

import numpy as np
from numpy.random import Generator

from ..models.bundle import Models
from ..motion.clip import Action, Motion
from ..motion.kinematics import GROUND, Kinematics, Y
from ..motion.signals import length
from ..motion.skeleton import FPS, JOINT_COUNT, PART_POINTS, Floats, Part, both
from ..prompt.limits import LONGEST_SECONDS
from ..prompt.request import Request
from ..sampling.sampler import Sampling
from ..training.corpora.take import Take
from . import physical
from .action_tests import ACTION_TESTS
from .metrics import Figure
from .prompts import LOWER, UPPER, Item

_GRACE = FPS // 2
_GESTURES = [item for item in UPPER if item.test in ("wave", "clap", "drink", "stretch", "point")]
_GAITS = [item for item in LOWER if item.test in ("walk", "backward", "sideways", "run")]
_ON_THE_SPOT = [item for item in LOWER if item.test in ("jump", "kick", "crouch")]


def distance_from_path(joints: Floats, path: Floats) -> float:
    """The furthest that the pelvis is from the lines between these points, or a point from it."""

    def furthest(points: Floats, line: Floats) -> float:
        starts, spans = line[:-1], np.diff(line, axis=0)
        offsets = points[:, None] - starts
        shares = (np.vecdot(offsets, spans) / (np.vecdot(spans, spans) + 1e-12)).clip(0, 1)
        return float(length(offsets - shares[..., None] * spans).min(axis=1).max())

    return max(furthest(joints[:, 0, GROUND], path), furthest(path, joints[:, 0, GROUND]))


def pose_error(one: Floats, other: Floats) -> float:
    """The furthest that a joint is from its twin, wherever each body stands and faces."""
    first, second = (Kinematics(pose[None, :JOINT_COUNT]).local for pose in (one, other))
    return float(length(first - second).max())


def jolts(joints: Floats) -> Floats:
    """[frames - 2] the joints' mean change of speed at each frame, in m/s."""
    return length(np.diff(joints, 2, axis=0)).mean(axis=1) * FPS


class Directing:
    """`count` random requests for each feature. Bases and poses come from held-out takes."""

    def __init__(self, models: Models, takes: list[Take], wording: int, count: int) -> None:
        self._models, self._wording, self._count = models, wording, count
        self._rng: Generator = np.random.default_rng(wording)
        self._real = [
            take.points[:120]
            for take in takes
            if take.split != "train" and len(take.points) >= 120
            if not take.off_floor and not take.glitch_frames
            if Kinematics(take.points[:120]).hip_height.min() > 0.5
        ]

    def figures(self, longest: float = LONGEST_SECONDS) -> Iterator[Figure]:
        yield Figure("Real takes: largest jolt, m/s", [jolts(p[:, :22]).max() for p in self._real])
        lively = [p[:, :22] for p in self._real if Kinematics(p).foot_lift.min(axis=1).max() > 0.04]
        yield Figure(
            "Real takes that run or jump: largest jolt, m/s", [jolts(p).max() for p in lively]
        )
        yield Figure("Real takes: skate", [physical.skate_ratio(p[:, :22]) for p in self._real])
        for feature in (
            self.timelines,
            self.paths,
            self.poses,
            self.loops,
            self.layers,
            self.redos,
        ):
            yield from feature()
        yield from self.long_clip(longest)

    def timelines(self) -> Iterator[Figure]:
        """A gesture and then a move on the spot, each over or after part of a walk or run."""
        cases = []
        for _ in range(self._count):
            start = self._rng.uniform(1.5, 3)
            spans = [(0, 8), (start, start + self._rng.uniform(2.5, 3.5)), (8, 11)]
            cases.append(
                list(zip(map(self._pick, (_GAITS, _GESTURES, _ON_THE_SPOT)), spans, strict=True))
            )
        motions = self._make(
            [{"prompt": [Action(self._say(item), *span) for item, span in case]} for case in cases]
        )
        inside, outside, roughest, elsewhere = [], [], [], []
        for case, motion in zip(cases, motions, strict=True):
            for item, span in case:
                start, end = (round(time * FPS) for time in span)
                inside.append(item.shown_by(Kinematics(motion.joints[start:end])))
                rest = motion.joints[: max(start - _GRACE, 0)], motion.joints[end + _GRACE :]
                # Arms swing in a jump and runs leave the floor, so those frames would mislead.
                if item is case[1][0]:
                    rest = rest[0], motion.joints[end + _GRACE : 8 * FPS - _GRACE]
                if item is not case[2][0] or item.test == "crouch":
                    bodies = (Kinematics(part) for part in rest if len(part) >= _GRACE)
                    outside.append(any(map(ACTION_TESTS[item.test].passes, bodies)))
            cuts = [round(time * FPS) for time in (*case[1][1], 8)]
            sizes = jolts(motion.joints)
            near = abs(np.arange(1, len(sizes) + 1)[:, None] - cuts).min(axis=1) < _GRACE
            roughest.append(sizes[near].max())
            elsewhere.append(sizes[~near].max())
        yield Figure("Timeline: an action shows inside its span", inside)
        yield Figure("Timeline: it shows over half a second outside", outside)
        yield Figure("Timeline: largest jolt at a hand-over, m/s", roughest)
        yield Figure("Timeline: largest jolt elsewhere in those clips, m/s", elsewhere)

    def paths(self) -> Iterator[Figure]:
        """Two to five straight legs with corners up to 120 degrees, at 55 to 110% of the pace."""
        items = [self._pick(_GAITS) for _ in range(self._count)]
        cases: list[dict[str, Any]] = []
        for item in items:
            legs = self._rng.uniform(1, 3, self._rng.integers(2, 6)) * (1 + (item.test == "run"))
            angles = np.cumsum(self._rng.uniform(-2.1, 2.1, len(legs)))
            steps = legs[:, None] * np.column_stack([np.sin(angles), np.cos(angles)])
            pace = {"walk": 1.2, "run": 2.2}.get(item.test, 0.7) * self._rng.uniform(0.55, 1.1)
            path = np.cumulative_sum(steps, axis=0, include_initial=True)
            cases.append(
                {"prompt": self._say(item), "path": path, "seconds": legs.sum() / pace + 1}
            )
        motions = self._make(cases)
        strays = [
            distance_from_path(m.joints, c["path"]) for m, c in zip(motions, cases, strict=True)
        ]
        yield Figure("Path: furthest from it, cm", [100 * each for each in strays])
        yield Figure("Path: skate", [physical.skate_ratio(each.joints) for each in motions])

    def poses(self) -> Iterator[Figure]:
        """Two poses of unrelated takes in a gesture, a walk or a run."""
        cases: list[dict[str, Any]] = [
            {
                "prompt": self._say(self._pick(_GAITS + _GESTURES)),
                "seconds": 6,
                "poses": {
                    at: self._pick(self._real)[self._rng.integers(120), :22] for at in (1.5, 4)
                },
            }
            for _ in range(self._count)
        ]
        motions, errors, pops = self._make(cases), [], []
        for case, motion in zip(cases, motions, strict=True):
            for second, pose in case["poses"].items():
                frame = round(second * FPS)
                errors.append(100 * pose_error(pose, motion.joints[frame]))
                pops.append(jolts(motion.joints[frame - _GRACE : frame + _GRACE]).max())
        yield Figure("Key pose: furthest joint, cm", errors)
        yield Figure("Key pose: largest jolt within half a second, m/s", pops)
        yield Figure("Key pose: skate", [physical.skate_ratio(each.joints) for each in motions])

    def loops(self) -> Iterator[Figure]:
        items = [self._pick([*LOWER, *_GESTURES]) for _ in range(self._count)]
        motions = self._make(
            [
                {"prompt": self._say(i), "seconds": self._rng.uniform(2, 6), "loop": True}
                for i in items
            ]
        )
        gaps, seams, shown = [], [], []
        for item, motion in zip(items, motions, strict=True):
            travel = (motion.joints[-1, 0] - motion.joints[0, 0]) * [1, 0, 1]
            gaps.append(100 * length(motion.joints[-1] - travel - motion.joints[0]).max())
            twice = np.concatenate([motion.joints, motion.joints[1:] + travel])
            seams.append(jolts(twice)[len(motion.joints) - 2] / jolts(motion.joints).max())
            shown.append(item.shown_by(Kinematics(twice)))
        yield Figure("Loop: last pose from first, cm", gaps)
        yield Figure("Loop: jolt at the seam, as a share of the clip's largest", seams)
        yield Figure("Loop: the action shows in two laps", shown)
        yield Figure("Loop: skate", [physical.skate_ratio(each.joints) for each in motions])

    def layers(self) -> Iterator[Figure]:
        cases = [
            (self._pick(_GESTURES), Motion(self._pick(self._real)[:, :22]))
            for _ in range(self._count)
        ]
        motions = self._make([{"prompt": self._say(item), "base": base} for item, base in cases])
        moved, shown = [], []
        for (item, base), motion in zip(cases, motions, strict=True):
            kept = set(Part) - set(motion.actions[0].parts)
            joints = [point for part in kept for point in PART_POINTS[part] if point < JOINT_COUNT]
            moved.append(100 * length(motion.joints - base.joints)[:, joints].max(initial=0))
            shown.append(bool(ACTION_TESTS[item.test].passes(Kinematics(motion.joints))))
        yield Figure("Layer on a take: kept parts move, cm", moved)
        yield Figure("Layer on a take: the action shows", shown)

    def redos(self) -> Iterator[Figure]:
        """Seconds 1.5 to 4.5 of a take are made again, and it is extended by three."""
        cases = [
            (self._pick(_GESTURES), self._pick(_GAITS), Motion(self._pick(self._real)[:, :22]))
            for _ in range(self._count)
        ]
        motions = self._make(
            [
                {
                    "prompt": [
                        Action(self._say(a), 1.5, 4.5, tuple(Part)),
                        Action(self._say(b), 6, 9),
                    ],
                    "base": base,
                }
                for a, b, base in cases
            ]
        )
        moved, seams, shown = [], [], []
        for (first, second, base), motion in zip(cases, motions, strict=True):
            moved.append(100 * length(motion.joints[:120] - base.joints)[np.r_[:30, 90:120]].max())
            seams.append(max(jolts(motion.joints[c - 3 : c + 4]).max() for c in (30, 90, 120)))
            for item, span in ((first, slice(30, 90)), (second, slice(120, 180))):
                shown.append(item.shown_by(Kinematics(motion.joints[span])))
        yield Figure("Redo and extend: kept frames move, cm", moved)
        yield Figure("Redo and extend: largest jolt at a seam, m/s", seams)
        yield Figure("Redo and extend: the action shows", shown)

    def long_clip(self, seconds: float) -> Iterator[Figure]:
        (motion,) = self._make([{"prompt": "waves while walking", "seconds": seconds}])
        pieces = np.split(motion.joints, round(seconds / 10))
        floors = [100 * float(np.quantile(each[:, both("foot"), Y], 0.1)) for each in pieces]
        tests = ACTION_TESTS["wave"], ACTION_TESTS["walk"]
        shown = [all(test.passes(Kinematics(each)) for test in tests) for each in pieces]
        what = f"{seconds:g} s, by tens"
        yield Figure(
            f"{what}: floor's change from the first, cm", [abs(f - floors[0]) for f in floors]
        )
        yield Figure(f"{what}: largest jolt, m/s", [jolts(each).max() for each in pieces])
        yield Figure(f"{what}: both actions show", shown)

    def _pick[Each](self, choices: list[Each]) -> Each:
        return choices[self._rng.integers(len(choices))]

    def _say(self, item: Item) -> str:
        return item.phrase(self._wording)

    def _make(self, cases: list[dict[str, Any]]) -> list[Motion]:
        requests = [Request(seed=seed, **case) for seed, case in enumerate(cases)]
        batches = batched(requests, 8, strict=False)
        return [motion for some in batches for motion in Sampling(self._models, some).run()]
