"""Naming a file, writing it whole or not at all, and telling that it has changed."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import MotionAdapterError

# Separators and their like; a start that hides a file or makes a formula; Windows's device names.
_UNSAFE = re.compile(
    r'[<>:"/\\|?*\x00-\x1f\x7f]|^[.=+@~-]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)).',
    re.IGNORECASE,
)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write to, which then takes the place of `path` in one step."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder:
            partial = Path(folder, path.name)
            yield partial
            partial.replace(path)
    except OSError as error:
        raise MotionAdapterError(f"Cannot write {path}: {error.strerror or error}.") from error


def folder_stamp(folder: Path) -> str:
    """Text that changes when a file in a folder, or in a folder in that, is written."""
    stamps = []
    for file in sorted([*folder.glob("*.*"), *folder.glob("*/*.*")]):
        with suppress(OSError):
            stamps.append(f"{file.name}:{file.stat().st_size}:{file.stat().st_mtime_ns}")
    return " ".join(stamps)


def file_name(text: str) -> str:
    """Any text as one name that every system allows. What none may hold is written as in a URL."""
    return _UNSAFE.sub(lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), text)
