"""`motion-adapter animate`."""

import tempfile
from argparse import Namespace
from pathlib import Path

from ..core.errors import MotionAdapterError
from .blender_runs import READ, Stage
from .generate import generate

_SETTINGS = ("root_motion", "left_hand", "right_hand", "dense_keys")


def run(options: Namespace) -> None:
    # Both are optional, so a lone word lands in the first.
    if options.prompt is None and options.rig_file and options.rig_file.lower().endswith(READ):
        if not options.actions:
            raise MotionAdapterError(f"The prompt is missing after {options.rig_file}.")
    elif options.prompt is None:
        options.prompt, options.rig_file = options.rig_file, None
    stage = Stage(options.rig_file and Path(options.rig_file), options.armature, options.blender)
    stage.check(options.output)
    settings = {name: getattr(options, name) for name in _SETTINGS}
    with tempfile.TemporaryDirectory() as folder:
        clips, outputs = [], generate(options)
        for number, (output, motion) in enumerate(outputs.items()):
            motion.save(file := Path(folder, f"{number}.npz"))
            written = output.absolute().with_suffix(output.suffix.lower())
            clips.append({"file": file, "name": "", "settings": settings, "output": written})
        for output, problem in zip(outputs, stage.run(clips), strict=True):
            if problem:
                raise MotionAdapterError(problem)
            print(f"Wrote {output}")
