"""Making the managed environment with uv. Stopped at any point, the next attempt goes on."""

import atexit
import contextlib
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import CancelledError, MotionAdapterError, SamplerError
from ..core.files import replacing
from .environment import PYTHON_VERSION, Environment, requirements
from .launcher import NO_WINDOW, bootstrap

_MB = 10**6
_CLIP_MB, _CUDA_MB, _LIBRARIES_MB = 578, 3000, 200
_UNPACKED = 2.2


@dataclass(frozen=True)
class Download:
    what: str
    megabytes: int
    unless: str = ""

    def __str__(self) -> str:
        size = f"{self.megabytes / 1000:g} GB" if self.megabytes >= 1000 else f"{self.megabytes} MB"
        return f"{self.what}: about {size}{self.unless}"


def _has_nvidia() -> bool:
    return shutil.which("nvidia-smi") is not None


def downloads() -> list[Download]:
    """What a set-up fetches at most, to be shown before it starts."""
    if _has_nvidia():
        torch = Download("torch for NVIDIA, and libraries", _CUDA_MB)
    elif sys.platform == "linux":
        torch = Download("torch and libraries", 300, ", or 3 GB if pytorch.org is out of reach")
    else:
        torch = Download("torch and libraries", _LIBRARIES_MB)
    return [Download(f"uv and Python {PYTHON_VERSION}", 60), torch, Download("CLIP", _CLIP_MB)]


class Installer:
    """It works in its own thread. Read `stage` and `progress` until `done`, and then `error`."""

    def __init__(self, environment: Environment, models: str = "") -> None:
        self.stage, self.progress = "Starting", 0.0
        self.error: MotionAdapterError | None = None
        self._environment, self._models = environment, Path(models or environment.models)
        self._cancelled = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()
        atexit.register(self.cancel)

    @property
    def done(self) -> bool:
        return not self._thread.is_alive()

    def wait(self) -> None:
        self._thread.join()
        if self.error:
            raise self.error

    def cancel(self) -> None:
        self._cancelled.set()
        self._thread.join(5)

    def _work(self) -> None:
        try:
            self._install()
        except MotionAdapterError as error:
            self.error = error
        except OSError as error:
            self.error = SamplerError(
                f"The set-up failed: {error}. Free some space, and try again."
            )
        finally:
            atexit.unregister(self.cancel)

    def _install(self) -> None:
        environment, folder = self._environment, self._environment.folder
        folder.mkdir(parents=True, exist_ok=True)
        environment.mark.unlink(missing_ok=True)
        environment.log.write_bytes(b"")
        uv = self._uv()
        made = [uv, "venv", "--allow-existing", "--python", PYTHON_VERSION, str(folder / "python")]
        self._run(f"Getting Python {PYTHON_VERSION}", made)

        # Compiled now, the libraries do not keep the first clip waiting.
        install = [uv, "pip", "install", "--compile-bytecode", "--python", str(environment.python)]
        install += requirements().split()
        # PyPI's build is the right one for a Mac, and for Windows without an NVIDIA card.
        build = ["--torch-backend", "auto"] if _has_nvidia() or sys.platform == "linux" else []
        try:
            self._run("Getting torch", install + build)
        except SamplerError:
            if sys.platform != "linux":
                raise
            self._run("Getting torch from PyPI", install)

        fetch = [
            str(environment.python),
            "-P",
            "-c",
            bootstrap("motion_adapter.core.models.clip_file"),
        ]
        self._run("Getting CLIP", [*fetch, self._models])
        shutil.rmtree(folder / "cache", ignore_errors=True)
        with replacing(environment.mark) as partial:
            partial.write_text(requirements(), "utf-8")

    def _uv(self) -> str:
        """Fetched by the host's pip into our own folder, never into the host's Python."""
        tools = self._environment.folder / "tools"
        places = os.pathsep.join([str(tools / "bin"), str(tools / "Scripts")])
        if not (shutil.which("uv") or shutil.which("uv", path=places)):
            self._run(
                "Getting uv", [sys.executable, "-m", "pip", "install", "-U", "-t", tools, "uv"]
            )
        return shutil.which("uv") or shutil.which("uv", path=places) or "uv"

    def _run(self, stage: str, command: Sequence[str | Path]) -> None:
        self.stage, folder, log = stage, self._environment.folder, self._environment.log
        # The host's PYTHONPATH and PYTHONHOME belong to its own version of Python.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}
        private = {"UV_CACHE_DIR": folder / "cache", "UV_PYTHON_INSTALL_DIR": folder / "pythons"}
        with (
            log.open("ab") as output,
            subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=folder,
                env={name: str(value) for name, value in private.items()} | inherited,
                creationflags=NO_WINDOW,
            ) as process,
        ):
            while process.poll() is None:
                if self._cancelled.wait(0.3):
                    process.kill()
                    raise CancelledError("The set-up was cancelled. Start it again to go on.")
                self._measure()
        if process.returncode:
            said = log.read_text("utf-8", "replace").strip().splitlines()[-1:]
            raise SamplerError(
                f"{stage} failed: {' '.join(said).strip()} Check the connection and the free "
                f"space, and try again. (log: {log})"
            )

    def _measure(self) -> None:
        """uv tells no progress to a file, so it is judged by what has arrived."""
        clip = self.stage.endswith("CLIP")
        torch = _CUDA_MB if self.stage.endswith("PyPI") else downloads()[1].megabytes
        arrived = 0
        for folder, _, files in (
            self._models if clip else self._environment.folder / "cache"
        ).walk():
            with contextlib.suppress(OSError):
                arrived += sum((folder / file).lstat().st_size for file in files)
        share = min(arrived / _MB / (_CLIP_MB if clip else _UNPACKED * torch), 0.99)
        self.progress = (0.6 + 0.4 * share) if clip else 0.6 * share
