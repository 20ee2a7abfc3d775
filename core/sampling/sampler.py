"""Requests become clips: the compound sampler."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, groupby

import numpy as np
import torch
from torch import Tensor

from ..models.adapter import NODE_PARTS
from ..models.bundle import Models
from ..models.text import TextBatch
from ..motion import features
from ..motion.clip import Action, Motion
from ..motion.planting import plant_feet
from ..motion.skeleton import ARMS, FPS, JOINT_COUNT, Floats, Part
from ..prompt.plan import plan
from ..prompt.request import Request
from ..prompt.splitter import caption
from .casting import cast
from .denoiser import Denoiser
from .familiarity import doubt
from .legwork import legwork
from .schedule import Recipe
from .tracks import Layout, Track, canvas_noise

type Progress = Callable[[float], None]
"""Told the share done before each step. It may raise, to cancel."""

_ADAPTER_FRAMES = 64
_ARM_COLUMNS = np.flatnonzero(features.columns_of(ARMS)).tolist()


@dataclass
class Sampling:
    """One batch of requests on its way through the sampler."""

    models: Models
    requests: Sequence[Request]
    recipe: Recipe = field(default_factory=Recipe)
    progress: Progress = lambda _: None

    def __post_init__(self) -> None:
        self.plans = [plan(request) for request in self.requests]
        self.frames = [request.frames for request in self.requests]
        self.solos = [
            Track(
                clip,
                (each.text,),
                caption(each.text),
                round(each.start * FPS),
                round(each.end * FPS),
            )
            for clip, actions in enumerate(self.plans)
            for each in actions
        ]
        self.wholes = [
            Track(clip, (), caption(request.prompt), 0, request.frames)
            for clip, request in enumerate(self.requests)
        ]
        seeds = [request.seed for request in self.requests]
        self.noise = canvas_noise(self.frames, seeds).to(self.models.device)
        self._tokens: dict[str, Tensor] = {}
        self._steps_done = count()

    @torch.inference_mode()
    def run(self) -> list[Motion]:
        """Each action is denoised by itself; the adapter says which parts to take from it."""
        finding, applying, knitting = self.recipe.phases()
        self.encode(self.solos + self.wholes)

        layout, denoiser = self.stage(self.solos)
        x, clean = denoiser.run(layout.windows(self.noise), finding)
        tracks = self.share_body(clean, layout)

        layout, denoiser = self.stage(tracks)
        if [track.caption for track in tracks] != [track.caption for track in self.solos]:
            x, _ = denoiser.run(layout.windows(self.noise), finding)
        x, _ = denoiser.run(x, applying, agree=True)
        joined = layout.join(x)
        apart = layout.join(denoiser.run(x, knitting, agree=True)[0])

        # The last steps run unmasked, to knit the body. They would blunt the arms' quick gestures.
        layout, denoiser = self.stage(self.wholes)
        x, _ = denoiser.run(layout.windows(joined), knitting)
        x[..., _ARM_COLUMNS] = layout.windows(apart)[..., _ARM_COLUMNS]
        return self.finish(x, tracks)

    def encode(self, tracks: list[Track]) -> TextBatch:
        if new := sorted({track.caption for track in tracks} - self._tokens.keys()):
            self._tokens |= zip(new, self.models.encoder(new), strict=True)
        return TextBatch.of([self._tokens[track.caption] for track in tracks], self.models.device)

    def stage(self, tracks: list[Track]) -> tuple[Layout, Denoiser]:
        def on_step() -> None:
            self.progress(min(next(self._steps_done) / self.recipe.steps, 1))

        layout = Layout(tracks, self.frames, self.models.device)
        return layout, Denoiser(
            self.models.backbone, layout, self.encode(tracks), self.recipe, on_step
        )

    def share_body(self, clean: Tensor, layout: Layout) -> list[Track]:
        """The tracks with their parts. An action alone in its stage has the whole body."""
        tracks = []
        for _, stage in groupby(enumerate(layout.tracks), lambda row: (row[1].clip, row[1].start)):
            rows, rivals = map(list, zip(*stage, strict=True))
            if len(rivals) > 1:
                rivals = cast(self.claims(clean[rows, : layout.frames[rows[0]]], rivals))
            tracks += rivals
        return tracks

    def claims(self, clean: Tensor, tracks: list[Track]) -> list[Track]:
        """Each track with the limbs that attend to its text in the adapter's third module."""
        shares = self.models.adapter.attention(self.joints(clean), self.encode(tracks)).sum(dim=-1)
        by_part = {
            part: shares[:, [node is part for node in NODE_PARTS]].mean(dim=1).tolist()
            for part in NODE_PARTS
        }
        return [
            replace(
                track,
                parts=frozenset(part for part in by_part if by_part[part][row] > 0.5),
                legwork=legwork(rough),
            )
            for row, (track, rough) in enumerate(zip(tracks, self._unscaled(clean), strict=True))
        ]

    def joints(self, clean: Tensor) -> Tensor:
        """[tracks, frames, 22, 3] in the heading frame, for the adapter."""
        points = features.local_points(self._unscaled(clean[:, :_ADAPTER_FRAMES]))
        return torch.from_numpy(points[:, :, :JOINT_COUNT]).to(clean.device)

    def finish(self, clean: Tensor, tracks: list[Track]) -> list[Motion]:
        """Clips from [requests, frames, 83] windows."""
        motions = []
        for clip, values in enumerate(self._unscaled(clean)):
            values = values[: self.frames[clip]].astype(np.float64)
            points = plant_feet(features.decode(values), values[:, features.CONTACTS] > 0.5)
            own = [track for track in tracks if track.clip == clip]
            actions = tuple(_with_parts(action, own) for action in self.plans[clip])
            joints, markers = np.split(points, [JOINT_COUNT], axis=1)
            motions.append(Motion(joints, FPS, markers, actions, self._notes(clip)))
        return motions

    def _notes(self, clip: int) -> tuple[str, ...]:
        notes = (
            doubt(track.texts[0], self._tokens[track.caption], self.models.repertoire)
            for track in self.solos
            if track.clip == clip
        )
        return tuple(dict.fromkeys(filter(None, notes)))

    def _unscaled(self, clean: Tensor) -> Floats:
        return self.models.scale.undo(clean).cpu().numpy()


def _with_parts(action: Action, tracks: list[Track]) -> Action:
    span = range(round(action.start * FPS), round(action.end * FPS))
    track = next(each for each in tracks if action.text in each.texts and each.start in span)
    return replace(action, parts=tuple(part for part in Part if part in track.parts))
