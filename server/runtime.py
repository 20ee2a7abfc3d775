"""What the sampler runs with. The add-on stores its choices here, so every host uses the same."""

import importlib.util
import json
import os
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from ..core.errors import SamplerError
from ..core.files import replacing
from .address import sampler_file
from .environment import Environment


@dataclass(frozen=True)
class Runtime:
    """A `python` that the user named, the folders of the managed `environment` and of downloaded
    `models`, and a `device` of torch's. What is empty takes its default.
    """

    python: str = ""
    environment: str = ""
    models: str = ""
    device: str = "auto"

    @classmethod
    def load(cls) -> Self:
        try:
            return cls(**json.loads(sampler_file(".runtime").read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()

    def store(self) -> None:
        if self != self.load():
            with replacing(sampler_file(".runtime")) as partial:
                partial.write_text(json.dumps(asdict(self)))

    @property
    def managed(self) -> Environment | None:
        """The managed environment, if it is the one to use."""
        if self.python or os.environ.get("MOTION_ADAPTER_PYTHON") or not self.environment:
            return None
        environment = Environment(Path(self.environment))
        return environment if environment.is_ready else None

    @property
    def model_folder(self) -> str:
        """Empty for Hugging Face's own cache."""
        return self.models or (str(managed.models) if (managed := self.managed) else "")

    def find_python(self) -> str:
        if named := self.python or os.environ.get("MOTION_ADAPTER_PYTHON"):
            return named
        if managed := self.managed:
            return str(managed.python)
        if importlib.util.find_spec("torch"):
            return sys.executable
        raise SamplerError(
            "The sampler is not set up. Press Set Up in the add-on's panel, or name a Python with "
            "torch and open_clip in its preferences or in MOTION_ADAPTER_PYTHON."
        )
