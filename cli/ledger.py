"""What a batch has made in a folder, so that the next run can pass over it.

Each row has files of its own, so shards can share the folder.
"""

import hashlib
import json
from pathlib import Path

from ..core.files import folder_stamp, replacing
from ..core.prompt.request import Request
from ..core.version import VERSION
from ..server.protocol import request_to_wire


def digest(*parts: object) -> str:
    """A new version of ours may make other clips, so it is part of every digest."""
    return hashlib.sha256(json.dumps([VERSION, *parts], default=str).encode()).hexdigest()[:32]


def request_digest(request: Request) -> str:
    model = request.backbone and folder_stamp(Path(request.backbone))
    return digest(request_to_wire(request) | {"backbone": model})


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / ".motion-adapter"

    def clip_file(self, stem: str) -> Path:
        """The joints behind a row's output, kept for other formats and for contact sheets."""
        return self._folder / f"{stem}.clip"

    def has(self, file: Path, made_from: str) -> bool:
        entry = self._entry(file)
        return file.is_file() and entry.exists() and entry.read_bytes() == _text(file, made_from)

    def enter(self, file: Path, made_from: str) -> None:
        with replacing(self._entry(file)) as partial:
            partial.write_bytes(_text(file, made_from))

    def _entry(self, file: Path) -> Path:
        return self._folder / f"{file.name}.made"


def _text(file: Path, made_from: str) -> bytes:
    """A file that has been emptied is not finished. One that has been edited is left alone."""
    return f"{made_from} {bool(file.stat().st_size)}".encode()
