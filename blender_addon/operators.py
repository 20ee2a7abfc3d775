"""The panel's main buttons: thin wrappers over the API."""

from pathlib import Path

from bpy.props import StringProperty
from bpy.types import Context, Event, Object, Operator
from bpy_extras.io_utils import ImportHelper

from ..core.errors import RigError
from . import corrections
from .deferred import api, form_shots, generation, maintenance
from .properties import settings_of
from .widgets import reporting


def why_not_generate(context: Context) -> str:
    settings = settings_of(context.scene)
    if maintenance.state.installer:
        return "The sampler is being set up"
    if need := maintenance.need():
        return f"Press {need} first"
    if context.mode.startswith("EDIT_ARMATURE"):
        return "Leave Edit Mode first"
    if settings.use_timeline:
        return "" if settings.timeline else "The timeline is empty"
    return "" if settings.prompt.strip() else "The prompt is empty"


def the_armature(context: Context) -> Object:
    if (armature := form_shots.chosen_armatures(context.scene)[0]) is None:
        raise RigError("The scene has no armature.")
    return armature


class Generate(Operator):
    """Make an action from the prompt or the timeline, and give it to the armature"""

    bl_idname = "motion_adapter.generate"
    bl_label = "Generate"
    # No UNDO option: the step is pushed when the clip arrives.

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set(reason := why_not_generate(context))
        return not reason

    def invoke(self, context: Context, event: Event) -> set[str]:
        return reporting(self, lambda: generation.begin(context.scene))

    def execute(self, context: Context) -> set[str]:
        return reporting(self, lambda: generation.begin(context.scene), generation.wait)


class Cancel(Operator):
    """Stop generating, and leave the scene as it is"""

    bl_idname = "motion_adapter.cancel"
    bl_label = "Cancel"

    def execute(self, context: Context) -> set[str]:
        return reporting(self, generation.cancel)


class UsePrompt(Operator):
    """Put this in the prompt field"""

    bl_idname = "motion_adapter.use_prompt"
    bl_label = "Use Prompt"
    bl_options = {"UNDO", "INTERNAL"}

    prompt: StringProperty()

    def execute(self, context: Context) -> set[str]:
        settings = settings_of(context.scene)
        settings.prompt, settings.use_timeline = self.prompt, False
        return {"FINISHED"}


class KeepTake(Operator):
    """Keep the take that plays, and delete the others"""

    bl_idname = "motion_adapter.keep_take"
    bl_label = "Keep"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> set[str]:
        return reporting(self, lambda: generation.keep_shown_take(context.scene))


class ImportClip(Operator, ImportHelper):
    """Put 22-joint positions from a NumPy file on the armature"""

    bl_idname = "motion_adapter.import_clip"
    bl_label = "Import Clip"
    bl_options = {"UNDO"}

    filter_glob: StringProperty(default="*.npz;*.npy", options={"HIDDEN"})

    def execute(self, context: Context) -> set[str]:
        return reporting(self, lambda: generation.import_clip(context.scene, Path(self.filepath)))


class ExportForTraining(Operator):
    """Write the armature's actions to a folder, with a table of captions, for fine-tuning"""

    bl_idname = "motion_adapter.export_for_training"
    bl_label = "Export Actions for Training"

    directory: StringProperty(subtype="DIR_PATH")

    def invoke(self, context: Context, event: Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[str]:
        def export() -> None:
            table = api.export_for_training(the_armature(context), self.directory)
            self.report({"INFO"}, f"Describe each action in {table}")

        return reporting(self, export)


class ResetBoneMap(Operator):
    """Forget the corrections, and find every bone again"""

    bl_idname = "motion_adapter.reset_bone_map"
    bl_label = "Reset"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> set[str]:
        return reporting(self, lambda: corrections.clear(the_armature(context)))
