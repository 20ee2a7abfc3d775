"""The sampler process's models, loaded on first use so that its socket opens at once."""

import contextlib
import platform
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import metadata
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import ModelError, RequestError, SamplerError
from ..core.files import folder_stamp
from ..core.motion.clip import Motion
from ..core.prompt.request import Request
from .protocol import Message, Outcome

if TYPE_CHECKING:
    from ..core.models.bundle import Models
    from ..core.models.clip import ClipEncoder

GENERATING = "Generating"
_FRAMES_A_BATCH = 3200
_MODELS_KEPT = 2

type Report = Callable[[str, float], None]
"""Told the stage and the share done. It may raise, to cancel."""


def batches(requests: Sequence[Request]) -> list[list[int]]:
    """The numbers of the requests that can be sampled together, in batches of a modest size."""
    found: list[list[int]] = []
    filling: dict[tuple[object, object], list[int]] = {}
    for number, request in enumerate(requests):
        batch = filling.get(key := (request.backbone, request.steps))
        if not batch or sum(requests[n].frames for n in (*batch, number)) > _FRAMES_A_BATCH:
            found.append(batch := [])
            filling[key] = batch
        batch.append(number)
    return found


@dataclass(frozen=True)
class Host:
    """The caller's `device`, its folder of `models`, and whether CLIP may be downloaded."""

    device: str = "auto"
    models: str = ""
    download: bool = True


class Engine:
    def __init__(self) -> None:
        self._encoder: ClipEncoder | None = None
        self._loaded: dict[object, Models] = {}

    def generate(self, batch: list[Request], host: Host, report: Report) -> list[Outcome]:
        """One of `batches`. A request that fails does not take the others with it."""
        try:
            models = self._models(batch[0].backbone, host, report)
            from ..core.sampling.sampler import Sampling

            return [*Sampling(models, batch, progress=lambda done: report(GENERATING, done)).run()]
        except RequestError as error:
            if len(batch) == 1:
                return [error]
            return [self.generate([each], host, report)[0] for each in batch]
        except ModelError as error:
            return [error] * len(batch)
        except (MemoryError, RuntimeError) as error:
            if not isinstance(error, MemoryError) and "memory" not in str(error):
                raise
            raise SamplerError(
                "The sampler ran out of memory. Close other programs, ask for a shorter clip or "
                "fewer takes, or set Device to CPU in the preferences."
            ) from None

    def status(self, host: Host, report: Report) -> Message:
        """What `doctor` shows. It makes a small clip, which proves the models and warms them."""
        facts = {"Python": f"{platform.python_version()} at {sys.executable}"}
        for library in ("torch", "open-clip-torch", "numpy"):
            with contextlib.suppress(metadata.PackageNotFoundError):
                facts[library] = metadata.version(library)
        (outcome,) = self.generate([Request("waves while walking", 2)], host, report)
        if self._encoder:
            facts |= {"Device": self._encoder.hardware, "CLIP": self._encoder.file}
        if isinstance(outcome, Motion):
            return {"facts": facts | {"Backbone": outcome.model}, "problem": ""}
        return {"facts": facts, "problem": str(outcome)}

    def _models(self, backbone: str | PathLike[str] | None, host: Host, report: Report) -> "Models":
        encoder = self._clip(host, report)
        from ..core.models.backbones.folders import find_backbone
        from ..core.models.bundle import Models
        from ..core.models.store import BUNDLED

        folder = find_backbone(Path(backbone or BUNDLED)).parent
        # A folder that is trained further, or mended, is read again.
        key = folder, encoder.device, folder_stamp(folder)
        if key not in self._loaded:
            report("Loading the models", 0)
        models = self._loaded.pop(key, None) or Models.load(encoder, encoder.device, folder)
        self._loaded = dict([*self._loaded.items(), (key, models)][-_MODELS_KEPT:])
        return models

    def _clip(self, host: Host, report: Report) -> "ClipEncoder":
        if self._encoder is None:
            report("Loading the models", 0)
        try:
            from ..core.models import clip_file
            from ..core.models.clip import ClipEncoder
            from ..core.models.device import chosen_device
        except ImportError as error:
            raise ModelError(
                f"The sampler's Python lacks a library: {error}. Name another Python in the "
                "preferences, or none, and press Set Up."
            ) from error
        device = chosen_device(host.device)
        if self._encoder is None or self._encoder.device != device:
            if not clip_file.downloaded(host.models):
                if not host.download:
                    raise ModelError(
                        "CLIP (578 MB) has not been downloaded. Make a clip while online, which in "
                        "Blender needs Allow Online Access in the System preferences."
                    )
                report("Downloading CLIP (578 MB)", 0)
            self._encoder = ClipEncoder(device, folder=host.models)
        return self._encoder
