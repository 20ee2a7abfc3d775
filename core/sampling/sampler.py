"""Requests become clips: the compound sampler."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor

from ..errors import ModelError
from ..models.adapter import NODE_PARTS
from ..models.backbones.noise import Step
from ..models.bundle import Models
from ..models.device import mixed_precision
from ..motion import features
from ..motion.clip import Motion
from ..motion.signals import smooth
from ..motion.skeleton import ARMS, FPS, JOINT_COUNT, Floats, Part
from ..prompt.plan import plan
from ..prompt.request import Request
from ..prompt.splitter import caption
from .canvas import Canvas
from .captions import Captions
from .casting import cast, with_parts
from .denoiser import Denoiser
from .direction import Direction, direct
from .familiarity import doubt
from .finishing import finish
from .layout import Layout
from .legwork import Gait
from .pins import Pins
from .route import WALK
from .schedule import Recipe
from .strips import strips_of
from .tracks import Track

type Progress = Callable[[float], None]
"""Told the share done before each pass through the backbone. It may raise, to cancel."""

_ADAPTER_FRAMES = 64
_ROUGH_FRAMES = 100
_ABSURD = 1e9
_CROWDED_OUT = 'Other actions have the legs for all the time of "{}", so it does not show.'


@dataclass
class Sampling:
    """One batch of requests, all for the same number of steps, on its way through the sampler."""

    models: Models
    requests: Sequence[Request]
    recipe: Recipe = field(default_factory=Recipe)
    progress: Progress = lambda _: None

    def __post_init__(self) -> None:
        self.backbone, self.captions = self.models.backbone, Captions(self.models)
        self.steps = self.backbone.schedule(self.requests[0].steps)
        self.canvas = Canvas(self.requests, len(self.backbone.space.follows), self.models.device)
        self.plans = [plan(request) for request in self.requests]
        self.solos = [
            Track.solo(clip, number, action)
            for clip, actions in enumerate(self.plans)
            for number, action in enumerate(actions)
        ]
        self.wholes = [
            Track(clip, (), "", 0, each.frames) for clip, each in enumerate(self.requests)
        ]
        self.directions: dict[int, Direction] = {}
        self._done = 0.0

    @torch.inference_mode()
    def run(self) -> list[Motion]:
        """Each action is denoised by itself; the adapter says which parts to take from it."""
        finding, applying, knitting = self.recipe.phases(self.steps)
        self.captions.read(self.solos)

        rough = self.stage([self._sketch(track) for track in self.solos])
        x, clean = rough.run(rough.layout.spread(self.canvas.noise), finding)
        tracks = self.share_body(clean, rough.layout)

        apart = self.stage(tracks)
        layout = apart.layout
        if self.directions or _identities(layout) != _identities(rough.layout):
            x, _ = apart.run(layout.spread(self.canvas.noise), finding)
        x, _ = apart.run(x, applying, agree=True)
        clips = self.native(layout.join(apart.run(x, knitting, agree=True)[0]))

        self.knit(clips, layout.join(x), tracks, knitting)
        return self.finish(clips, tracks)

    def knit(self, clips: list[Floats], x: Tensor, tracks: list[Track], steps: list[Step]) -> None:
        """The last steps run on the joined body, but for the arms: they would blunt a gesture."""
        counts = np.bincount([track.clip for track in tracks])
        if not steps or not (wholes := [each for each in self.wholes if counts[each.clip] > 1]):
            return
        whole, body = self.stage(wholes), ~features.columns_of(ARMS)
        knitted = self.native(whole.layout.join(whole.run(whole.layout.spread(x), steps)[0]))
        for track in wholes:
            clips[track.clip][:, body] = knitted[track.clip][:, body]

    def stage(self, tracks: list[Track]) -> Denoiser:
        layout = Layout(strips_of(tracks, self.canvas), self.canvas, self.backbone)
        text = self.captions.conditions([strip.lead for strip in layout.strips])
        pins = Pins(self.directions, layout, self.backbone) if self.directions else None
        return Denoiser(self.backbone, layout, text, pins, self._report)

    def share_body(self, clean: Tensor, layout: Layout) -> list[Track]:
        """Every clip's tracks with their parts, and with them its `directions`."""
        rough = {
            (strip.lead.clip, strip.lead.actions): clean[layout.rows(number)]
            for number, strip in enumerate(layout.strips)
        }
        asking = [track for track in self.solos if not self._has_whole_body(track.clip)]
        sketches = [self._unscaled(rough[track.clip, track.actions]) for track in asking]
        claims = [track for track in self.solos if self._has_whole_body(track.clip)]
        claims += self.claims(sketches, asking) if asking else []
        tracks = []
        for clip, request in enumerate(self.requests):
            own = [track for track in claims if track.clip == clip]
            has_free_legs = request.base_frames < request.frames
            if request.path and has_free_legs and not any(t.legwork.travels for t in own):
                own.append(_walk(clip, request))
            tracks += (own := cast(own, request.frames, request.base_frames))
            if direction := direct(request, own):
                self.directions[clip] = direction
        return tracks

    def claims(self, sketches: list[Floats], tracks: list[Track]) -> list[Track]:
        """Each track with the limbs that attend to its text in the adapter's third module."""
        text = self.captions.words(tracks)
        with mixed_precision(self.models.device):
            shares = self.models.adapter.attention(self.joints(sketches), text).sum(dim=-1)
        by_part = {
            part: shares[:, [node is part for node in NODE_PARTS]].mean(dim=1).tolist()
            for part in NODE_PARTS
        }
        claims = []
        for row, (track, sketch) in enumerate(zip(tracks, sketches, strict=True)):
            found = frozenset(part for part in by_part if by_part[part][row] > 0.5)
            parts = track.parts if track.fixed or not self.requests[track.clip].compose else found
            claims.append(replace(track, parts=parts, gait=Gait.of(sketch)))
        return claims

    def joints(self, sketches: list[Floats]) -> Tensor:
        """[sketches, frames, 22, 3] in the heading frame, for the adapter."""
        frames = np.arange(_ADAPTER_FRAMES)
        values = np.stack([sketch.take(frames, 0, mode="wrap") for sketch in sketches])
        points = features.local_points(values)[:, :, :JOINT_COUNT]
        return torch.from_numpy(points).to(self.models.device, torch.float32)

    def native(self, canvas: Tensor) -> list[Floats]:
        """Each clip's [frames, 83] features."""
        return [
            self._unscaled(canvas[self.canvas.span(clip)]) for clip in range(len(self.requests))
        ]

    def finish(self, clips: list[Floats], tracks: list[Track]) -> list[Motion]:
        motions = []
        for clip, (values, request) in enumerate(zip(clips, self.requests, strict=True)):
            if self.backbone.smoothing:
                values = smooth(values, self.backbone.smoothing, wrap=request.loop)
            points = finish(values, request, self.directions.get(clip))
            own, base = [track for track in tracks if track.clip == clip], request.base
            planned, played = self.plans[clip], {number for t in own for number in t.actions}
            actions = tuple(with_parts(*a, own, request.base_frames) for a in enumerate(planned))
            unplayed = (action for number, action in enumerate(planned) if number not in played)
            motions.append(
                Motion(
                    points[:, :JOINT_COUNT],
                    base.fps if base else FPS,
                    points[:, JOINT_COUNT:],
                    actions,
                    self._doubts(clip) + tuple(_CROWDED_OUT.format(a.text) for a in unplayed),
                    loops=request.loop,
                    placed=bool(request.path or (base and base.placed)),
                    model=self.models.name,
                )
            )
        return motions

    def _sketch(self, track: Track) -> Track:
        """A directed clip is denoised afresh, so a short rough one will do."""
        directed = self.requests[track.clip].is_directed
        return (
            replace(track, end=min(track.end, track.start + _ROUGH_FRAMES)) if directed else track
        )

    def _has_whole_body(self, clip: int) -> bool:
        request = self.requests[clip]
        return len(self.plans[clip]) == 1 and not request.is_directed and not request.loop

    def _doubts(self, clip: int) -> tuple[str, ...]:
        if not (repertoire := self.models.repertoire):
            return ()
        notes = (
            doubt(self.plans[clip][track.actions[0]].text, self.captions.tokens(track), repertoire)
            for track in self.solos
            if track.clip == clip
        )
        return tuple(dict.fromkeys(filter(None, notes)))

    def _unscaled(self, rows: Tensor) -> Floats:
        values = self.backbone.scale.undo(rows).cpu().numpy()
        if not abs(values).max() < _ABSURD:
            raise ModelError(
                "The backbone gives numbers that are no motion, so its weights or CLIP's are "
                "damaged. Install or download them again."
            )
        return self.backbone.space.to_native(values)

    def _report(self, step: Step) -> None:
        self._done = max(self._done, self.steps.index(step) / len(self.steps))
        self.progress(self._done)


def _identities(layout: Layout) -> list[tuple[int, str, int, int]]:
    return [strip.identity for strip in layout.strips]


def _walk(clip: int, request: Request) -> Track:
    """What takes a body along a path when none of its actions would."""
    start = request.base_frames
    return Track(clip, (), caption("walks"), start, request.frames, frozenset({Part.LEGS}), WALK)
