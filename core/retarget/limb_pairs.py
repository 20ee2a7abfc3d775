"""Chains of bones that mirror each other: arms and legs, but also wings, ears and skirts."""

from dataclasses import dataclass

import numpy as np

from ..motion.signals import length, unit
from ..motion.skeleton import Floats
from .rig import Rig

_MOST_SIBLINGS = 20
# Twins reach about equally far, so in order of reach they are near neighbours.
_NEIGHBOURS = 4
_SAMPLES = np.linspace(0, 1, 4)


@dataclass(frozen=True)
class LimbPair:
    """Two chains below `fork`. `across` points from the second to the first.

    `root` and `tip` are midway between the two sides.
    """

    fork: int
    chains: tuple[list[int], list[int]]
    across: Floats
    root: Floats
    tip: Floats
    reach: float


class Anatomy:
    """A rig without the bones that cannot be part of a body."""

    def __init__(self, rig: Rig) -> None:
        self.rig, self.heads = rig, rig.heads
        # Importers leave bones that have no bind pose at the armature's origin.
        at_origin = length(rig.rest[:, :3, 3]) <= 1e-5 * abs(rig.rest[:, :3, 3]).max(initial=0)
        flags_tell = len(rig.names) - len(rig.helpers) >= 6
        self.real = [
            not at_origin[bone] and not (flags_tell and bone in rig.helpers)
            for bone in range(len(rig.names))
        ]
        self.below: list[list[int]] = [[bone] for bone in range(len(rig.names))]
        for bone in reversed(range(len(rig.names))):
            if self.real[bone] and (parent := rig.parents[bone]) >= 0:
                self.real[parent] = True
                self.below[parent] += self.below[bone]
        self.size = float(length(np.ptp(self.heads[self.real], axis=0))) if any(self.real) else 0.0

    def children(self, bone: int) -> list[int]:
        roots = (root for root, parent in enumerate(self.rig.parents) if parent < 0)
        return [
            child for child in (self.rig.children[bone] if bone >= 0 else roots) if self.real[child]
        ]

    def chain(self, bone: int) -> list[int]:
        """From a bone to its farthest descendant."""
        family = self.below[bone]
        return self.rig.path(
            bone, family[int(length(self.heads[family] - self.heads[bone]).argmax())]
        )

    def limb_pairs(self, least_reach: float) -> list[LimbPair]:
        """Pairs that share the rig's main plane of symmetry, with `across` all pointing one way."""
        pairs: list[LimbPair] = []
        for fork in range(-1, len(self.real)):
            if len(children := self.children(fork)) > 1:
                chains = [self.chain(child) for child in children]
                long = sorted(((self._reach(c), c) for c in chains), reverse=True)[:_MOST_SIBLINGS]
                long = [(reach, chain) for reach, chain in long if reach >= least_reach * self.size]
                for at, one in enumerate(long, start=1):
                    pairs += filter(
                        None,
                        (self._pair(fork, one, other) for other in long[at : at + _NEIGHBOURS]),
                    )
        if not pairs:
            return []
        normals = np.array([pair.across for pair in pairs])
        main = min(sorted(pairs, key=lambda pair: -pair.reach)[:12], key=self._asymmetry).across
        return [
            pair
            if facing > 0
            else LimbPair(
                pair.fork, pair.chains[::-1], -pair.across, pair.root, pair.tip, pair.reach
            )
            for pair, facing in zip(pairs, normals @ main, strict=True)
            if abs(facing) > 0.9
        ]

    def _asymmetry(self, pair: LimbPair) -> float:
        """How badly the whole rig mirrors in a pair's plane."""
        heads = self.heads[self.real] - pair.root
        some = heads[:: 1 + len(heads) // 40]
        mirrored = some - 2 * np.outer(some @ pair.across, pair.across)
        squared = (
            np.vecdot(mirrored, mirrored)[:, None]
            + np.vecdot(heads, heads)
            - 2 * mirrored @ heads.T
        )
        return float(np.sqrt(squared.min(axis=1).clip(0, (0.05 * self.size) ** 2)).mean())

    def _reach(self, chain: list[int]) -> float:
        return float(length(self.heads[chain[-1]] - self.heads[chain[0]]))

    def _pair(
        self, fork: int, one: tuple[float, list[int]], other: tuple[float, list[int]]
    ) -> LimbPair | None:
        reach = min(one[0], other[0])
        if reach < 0.45 * max(one[0], other[0]):
            return None
        # Compared only as far as the shorter goes: one hand may hold a sword.
        a, b = (self._along(chain, reach * _SAMPLES) for _, chain in (one, other))
        across = unit((a - b).sum(axis=0))
        gaps, middle = (a - b) @ across, (a + b) / 2
        askew = length(a - b - gaps[:, None] * across).mean() + np.ptp(middle @ across)
        off_centre = abs((middle[0] - self.heads[fork]) @ across) if fork >= 0 else 0
        if gaps.mean() < 0.02 * self.size or askew + off_centre > 0.3 * max(reach, gaps.mean()):
            return None
        ends = [self.heads[chain[-1]] for _, chain in (one, other)]
        return LimbPair(fork, (one[1], other[1]), across, middle[0], np.mean(ends, axis=0), reach)

    def _along(self, chain: list[int], distances: Floats) -> Floats:
        points = self.heads[chain]
        travelled = np.cumulative_sum(length(np.diff(points, axis=0)), include_initial=True)
        return np.stack([np.interp(distances, travelled, axis) for axis in points.T], axis=1)
