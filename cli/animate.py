"""`motion-adapter animate`."""

import importlib.util
import json
import shutil
import subprocess
import tempfile
from argparse import Namespace
from pathlib import Path

from ..core.errors import MotionAdapterError
from ..server.launcher import bootstrap
from .generate import generate

_WRITTEN = (".blend", ".glb", ".fbx")
_READ = (*_WRITTEN, ".gltf")
_SETTINGS = ("armature", "root_motion", "left_hand", "right_hand", "dense_keys")


def run(options: Namespace) -> None:
    _check_files(options)
    blender = _find_blender(options.blender)
    with tempfile.TemporaryDirectory() as folder:
        generate(options).save(clip := Path(folder, "clip.npz"))
        job = {name: getattr(options, name) for name in _SETTINGS} | {
            "clip": str(clip),
            "rig_file": options.rig_file and str(options.rig_file.absolute()),
            "output": str(options.output.absolute().with_suffix(options.output.suffix.lower())),
        }
        if blender:
            _run_in(blender, job, Path(folder, "job.json"))
        else:
            from ..blender_addon.scene_files import animate_file

            animate_file(**job)
    print(f"Wrote {options.output}")


def _check_files(options: Namespace) -> None:
    rig_file, output = options.rig_file, options.output
    if rig_file is None and options.prompt.lower().endswith(_READ):
        raise MotionAdapterError(f"The prompt is missing after {options.prompt}.")
    for path, suffixes in ((rig_file, _READ), (output, _WRITTEN)):
        if path and path.suffix.lower() not in suffixes:
            raise MotionAdapterError(f"{path} must end in one of {', '.join(suffixes)}.")
    if rig_file and not rig_file.is_file():
        raise MotionAdapterError(f"{rig_file} does not exist.")
    if (
        rig_file
        and output.suffix.lower() != ".blend"
        and output.exists()
        and output.samefile(rig_file)
    ):
        raise MotionAdapterError(
            f"Writing over {rig_file} would lose its other animations. Name another file."
        )


def _find_blender(named: str | None) -> str | None:
    """The program to run, or None to use the bpy module."""
    if not named and importlib.util.find_spec("bpy"):
        return None
    if found := shutil.which(named or "blender"):
        return found
    raise MotionAdapterError(
        f"{named} is not a program."
        if named
        else "This needs Blender 5.1 or later. Name it with --blender PATH, or install this "
        "package with its `blender` extra on Python 3.13."
    )


def _run_in(blender: str, job: dict[str, object], job_file: Path) -> None:
    job_file.write_text(json.dumps(job))
    script = bootstrap("motion_adapter.blender_addon.scene_files")
    flags = ["--background", "--factory-startup", "--python-exit-code", "1"]
    command = [blender, *flags, "--python-expr", script, "--", str(job_file)]
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    if (error := job_file.with_suffix(".error")).exists():
        raise MotionAdapterError(error.read_text("utf-8"))
    if done.returncode:
        raise MotionAdapterError(f"Blender failed:\n{(done.stdout + done.stderr)[-2000:]}")
