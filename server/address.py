"""The file, readable by its user alone, that says where the sampler listens."""

import json
import os
import socket
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from ..core.errors import SamplerError
from ..core.files import replacing
from ..core.version import VERSION


def home() -> Path:
    return Path(os.environ.get("MOTION_ADAPTER_HOME") or Path.home() / ".motion-adapter").absolute()


def sampler_name(suffix: str) -> str:
    """Two versions run side by side, and so do a farm's machines that share a home folder."""
    return f"sampler-{VERSION}-{socket.gethostname()}{suffix}"


def sampler_file(suffix: str) -> Path:
    folder = home()
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SamplerError(
            f"Cannot make {folder}: {error.strerror}. Name another folder in MOTION_ADAPTER_HOME."
        ) from error
    return folder / sampler_name(suffix)


@dataclass(frozen=True)
class Address:
    port: int
    pid: int
    token: str
    version: str = VERSION

    @classmethod
    def read(cls) -> Self | None:
        try:
            return cls(**json.loads(sampler_file(".json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def publish(self) -> None:
        with replacing(sampler_file(".json")) as partial:
            partial.touch(0o600)
            partial.write_text(json.dumps(asdict(self)))

    @staticmethod
    def withdraw() -> None:
        sampler_file(".json").unlink(missing_ok=True)
