"""The features that are timed."""

from dataclasses import dataclass

from .timing import Bench


@dataclass(frozen=True)
class Case:
    name: str
    seconds: float = 10
    actions: int = 2
    layer: bool = False
    follows_path: bool = False
    has_poses: bool = False
    loop: bool = False
    takes: int = 1
    rigify: bool = False
    export: str = ""

    @property
    def needs_blender(self) -> bool:
        return self.rigify or bool(self.export)

    def prompt(self, bench: Bench) -> str:
        return bench.action(gesture=True) if self.layer else bench.prompt(self.actions)

    def path(self) -> list[tuple[float, float]] | None:
        """A zigzag that even a backward walk has time for."""
        corners = range(int(self.seconds // 4) + 2)
        return (
            [(0.5 * (n % 2), min(self.seconds, 4) * 0.4 * n) for n in corners]
            if self.follows_path
            else None
        )

    def pose_times(self) -> list[float]:
        return [1.0 + second for second in range(0, int(self.seconds), 5)] * self.has_poses


CASES = (
    Case("one action", actions=1),
    Case("two at once"),
    Case("a timeline of six", actions=6),
    Case("a layer", layer=True),
    Case("a path", follows_path=True),
    Case("a pose every 5 s", has_poses=True),
    Case("a loop", loop=True),
    Case("four takes", takes=4),
    Case("Rigify", rigify=True),
    Case("export to GLB", export="glb"),
)
