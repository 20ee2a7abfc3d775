"""Telling which layout a corpus has."""

from pathlib import Path

from ...errors import ModelError
from ...tables import CAPTIONS_FILE
from .humanml3d import read_humanml3d
from .packed import read_packed
from .studio import read_studio
from .take import Take

_READERS = {"takes.json": read_packed, "train.txt": read_humanml3d, CAPTIONS_FILE: read_studio}


def read_corpus(folder: Path) -> list[Take]:
    """The takes of this folder and of those in it."""
    takes = []
    for index in sorted([*folder.glob("*"), *folder.glob("*/*")]):
        if read := _READERS.get(index.name.lower()):
            try:
                takes += read(index)
            except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
                raise ModelError(f"Cannot read the takes in {index.parent}: {error!r}") from error
    if not takes:
        raise ModelError(
            f"{folder} is no corpus: neither it nor a folder in it has takes that are listed in "
            f"one of {', '.join(_READERS)}."
        )
    return takes
