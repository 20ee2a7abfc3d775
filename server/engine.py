"""The sampler process's models, loaded on first use so that its socket opens at once."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..core.errors import ModelError
from ..core.motion.clip import Motion
from ..core.prompt.request import Request

if TYPE_CHECKING:
    from ..core.models.bundle import Models

type Report = Callable[[str, float], None]
"""Told the stage and the share done. It may raise, to cancel."""


class Engine:
    def __init__(self) -> None:
        self._models: Models | None = None

    def generate(self, request: Request, report: Report, *, download: bool) -> Motion:
        if self._models is None:
            report("Loading the models", 0)
            self._models = _load(report, download=download)
        from ..core.sampling.sampler import Sampling

        return Sampling(
            self._models, [request], progress=lambda done: report("Generating", done)
        ).run()[0]


def _load(report: Report, *, download: bool) -> "Models":
    try:
        from ..core.models import clip
        from ..core.models.bundle import Models
        from ..core.models.device import best_device
    except ImportError as error:
        raise ModelError(f"The sampler's Python lacks a library: {error}.") from error
    if not clip.is_downloaded():
        if not download:
            raise ModelError(
                "CLIP (578 MB) must be downloaded once. Allow online access in Blender's "
                "preferences, under System."
            )
        report("Downloading CLIP (578 MB)", 0)
    device = best_device()
    return Models.load(clip.ClipEncoder(device), device)
