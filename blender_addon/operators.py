"""The panel's buttons: thin wrappers that turn our errors into Blender's reports."""

from collections.abc import Callable
from pathlib import Path

from bpy.props import StringProperty
from bpy.types import Context, Event, Operator
from bpy_extras.io_utils import ImportHelper

from ..core.errors import MotionAdapterError
from ..core.motion.clip import Motion
from . import corrections, generation
from .properties import settings_of


def _reporting(operator: Operator, *steps: Callable[[], object]) -> set[str]:
    try:
        for step in steps:
            step()
    except MotionAdapterError as error:
        operator.report({"ERROR"}, str(error))
        return {"CANCELLED"}
    return {"FINISHED"}


class Generate(Operator):
    """Make an action from the prompt, and give it to the armature"""

    bl_idname = "motion_adapter.generate"
    bl_label = "Generate"
    # No UNDO option: the step is pushed when the clip arrives.

    def invoke(self, context: Context, event: Event) -> set[str]:
        return _reporting(self, lambda: generation.begin(context.scene))

    def execute(self, context: Context) -> set[str]:
        return _reporting(self, lambda: generation.begin(context.scene), generation.wait)


class Cancel(Operator):
    """Stop generating, and leave the scene as it is"""

    bl_idname = "motion_adapter.cancel"
    bl_label = "Cancel"

    def execute(self, context: Context) -> set[str]:
        generation.cancel()
        return {"FINISHED"}


class ImportClip(Operator, ImportHelper):  # type: ignore[misc]
    """Put 22-joint positions from a NumPy file on the armature"""

    bl_idname = "motion_adapter.import_clip"
    bl_label = "Import Clip"
    bl_options = {"UNDO"}

    filter_glob: StringProperty(default="*.npz;*.npy", options={"HIDDEN"})

    def execute(self, context: Context) -> set[str]:
        scene, path = context.scene, Path(self.filepath)
        keying = settings_of(scene).keying() | {"name": path.stem}
        return _reporting(
            self,
            lambda: generation.deliver(
                Motion.load(path), scene, generation.chosen_armature(scene), **keying
            ),
        )


class ResetBoneMap(Operator):
    """Forget the corrections, and find every bone again"""

    bl_idname = "motion_adapter.reset_bone_map"
    bl_label = "Reset"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> set[str]:
        def reset() -> None:
            if armature := generation.chosen_armature(context.scene):
                corrections.clear(armature)

        return _reporting(self, reset)
