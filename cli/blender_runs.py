"""Having a Blender without a window put clips on a rig file, and export them."""

import importlib.util
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from ..core.errors import MotionAdapterError
from ..server.launcher import NO_WINDOW, bootstrap

WRITTEN = (".blend", ".glb", ".fbx")
READ = (*WRITTEN, ".gltf")


@dataclass(frozen=True)
class Stage:
    """A rig file or the mannequin, the `armature` in it, and the `blender` program if not bpy."""

    rig_file: Path | None = None
    armature: str | None = None
    blender: str | None = None

    def check(self, output: Path) -> None:
        """Before any clip is made."""
        for path, suffixes in ((self.rig_file, READ), (output, WRITTEN)):
            if path and path.suffix.lower() not in suffixes:
                raise MotionAdapterError(f"{path} must end in one of {', '.join(suffixes)}.")
        if self.rig_file and not self.rig_file.is_file():
            raise MotionAdapterError(f"{self.rig_file} does not exist.")
        if output.suffix.lower() != ".blend" and self.is_rig(output):
            raise MotionAdapterError(
                f"Writing over {self.rig_file} would lose its other animations. Name another file."
            )
        self._command("")

    def is_rig(self, path: Path) -> bool:
        return bool(self.rig_file and path.exists() and path.samefile(self.rig_file))

    def run(self, clips: list[dict[str, Any]], library: Path | None = None) -> Iterator[str]:
        """What went wrong with each clip, as it is done. See `scene_files.animate_file`."""
        job = {
            "rig_file": self.rig_file and self.rig_file.absolute(),
            "armature": self.armature,
            "clips": clips,
            "library": library and library.absolute(),
        }
        with tempfile.TemporaryDirectory() as folder:
            job_file, log = Path(folder, "job.json"), Path(folder, "log")
            job_file.write_text(json.dumps(job, default=str))
            job_file.with_suffix(".results").touch()
            command = [
                *self._command(bootstrap("motion_adapter.blender_addon.scene_files")),
                str(job_file),
            ]
            with (
                log.open("wb") as output,
                job_file.with_suffix(".results").open() as results,
                subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    creationflags=NO_WINDOW,
                ) as process,
            ):
                try:
                    for result in _followed(results, process):
                        if "end" not in result:
                            yield result["problem"]
                        elif result["end"]:
                            raise MotionAdapterError(result["end"])
                        else:
                            return
                finally:
                    process.kill()
            said = log.read_text("utf-8", "replace")[-2000:]
            raise MotionAdapterError(f"Blender failed:\n{said}")

    def _command(self, script: str) -> list[str]:
        host = getattr(sys.modules.get("bpy"), "app", None)
        program = self.blender or (host and host.binary_path)
        if not program and (host or has_bpy()):
            return [sys.executable, "-P", "-c", script]
        if found := shutil.which(program or "blender"):
            flags = ["--background", "--factory-startup", "--python-exit-code", "1"]
            return [found, *flags, "--python-expr", script, "--"]
        raise MotionAdapterError(
            f"{program} is not a program."
            if program
            else "This needs Blender 5.1 or later. Name it with --blender PATH, or install this "
            "package with its `blender` extra on Python 3.13."
        )


def has_bpy() -> bool:
    """A folder of type stubs is not the module."""
    spec = importlib.util.find_spec("bpy")
    return bool(spec and spec.origin)


def _followed(lines: TextIO, writer: subprocess.Popen[bytes]) -> Iterator[dict[str, str]]:
    """The lines of a file that is still being written."""
    text, running = "", True
    while running:
        running = writer.poll() is None
        *whole, text = (text + lines.read()).split("\n")
        yield from map(json.loads, whole)
        time.sleep(0.02)
