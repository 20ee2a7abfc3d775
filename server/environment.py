"""The sampler's private Python, in a folder that counts only once it is marked whole."""

import re
import shutil
import sys
import time
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..core.errors import SamplerError

PYTHON_VERSION = "3.15"
_TRIES = 6
_ROOT = Path(__file__).parents[1]


@cache
def requirements() -> str:
    """The libraries that this version was tested with, one a line."""
    project = tomllib.loads((_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lock = (_ROOT / "uv.lock").read_text("utf-8")
    locked = dict(re.findall(r'^name = "(.+)"\nversion = "(.+)"$', lock, re.MULTILINE))
    names = (re.split("[<=>]", each)[0] for each in project["dependencies"])
    return "".join(f"{name}=={locked[name]}\n" for name in names)


@dataclass(frozen=True)
class Environment:
    folder: Path

    @property
    def python(self) -> Path:
        return (
            self.folder
            / "python"
            / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
        )

    @property
    def models(self) -> Path:
        return self.folder / "models"

    @property
    def log(self) -> Path:
        return self.folder / "set-up.log"

    @property
    def mark(self) -> Path:
        """Written last. It lists what was installed."""
        return self.folder / "installed.txt"

    @property
    def is_ready(self) -> bool:
        return self.mark.exists() and self.python.exists()

    @property
    def is_outdated(self) -> bool:
        """Whether an update of the add-on wants other libraries than these."""
        return self.is_ready and self.mark.read_text("utf-8") != requirements()

    def remove(self) -> None:
        try:
            self.mark.unlink(missing_ok=True)
            # Windows holds a sampler's libraries for a moment after it has ended.
            for _ in range(_TRIES):
                shutil.rmtree(self.folder, ignore_errors=True)
                if not self.folder.exists():
                    return
                time.sleep(0.5)
            shutil.rmtree(self.folder)
        except OSError as error:
            raise SamplerError(
                f"Cannot delete {error.filename}: {error.strerror}. Close other Blenders first."
            ) from error
