"""The Motion tab of the 3D viewport's sidebar."""

from bpy.types import Context, Menu, UILayout

from ..core.errors import RigError
from ..core.motion.anatomy import JOINT_NAMES
from . import operators
from .bone_map_fields import shown_map
from .deferred import generation, maintenance
from .directing_panels import LoadRequest
from .properties import settings_of
from .sampler_panel import draw_set_up
from .widgets import Sidebar, SubPanel, form, paragraph

EXAMPLES = (
    "waves while walking backward",
    "runs and punches",
    "claps while crouching",
    "drinks with the left hand while strolling",
    "walks for 3 seconds, then jumps",
    "stretches, then jogs in a circle",
)
_TRUNK_FIRST = sorted(JOINT_NAMES, key=lambda joint: joint.rpartition("_")[0])
_MOST_SHOWN = 6


class PromptMenu(Menu):
    bl_idname = "MOTION_ADAPTER_MT_prompts"
    bl_label = "Prompts"
    bl_description = "Recent prompts, and examples"

    def draw(self, context: Context) -> None:
        recent = [each.name for each in settings_of(context.scene).recent]
        for title, prompts in (("Recent", recent), ("Examples", EXAMPLES)):
            if prompts:
                self.layout.label(text=title)
                for prompt in prompts:
                    button = self.layout.operator(
                        operators.UsePrompt.bl_idname, text=prompt, translate=False
                    )
                    button.prompt = prompt
                self.layout.separator()
        self.layout.operator(LoadRequest.bl_idname, icon="ACTION")


class MainPanel(Sidebar):
    bl_idname = SubPanel.bl_parent_id
    bl_label = "Motion Adapter"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, settings_of(context.scene)
        if draw_set_up(layout, context):
            return
        maintenance.warm()
        row = layout.row(align=True)
        row.active = not settings.use_timeline
        row.prop(settings, "prompt", text="", placeholder=EXAMPLES[0])
        row.menu(PromptMenu.bl_idname, text="", icon="DOWNARROW_HLT")
        _draw_generate(layout, context)
        if settings.candidates:
            row = layout.row(align=True)
            row.prop(settings, "take", text=f"Take (of {settings.take_count})")
            row.operator(operators.KeepTake.bl_idname, icon="CHECKMARK")
        column = form(layout)
        for name in ("armature", "extend" if settings.base else "seconds", "seed", "takes"):
            column.prop(settings, name)
        for note in settings.notes:
            paragraph(layout.box(), context, note.name, "INFO")


def _draw_generate(layout: UILayout, context: Context) -> None:
    settings, row = settings_of(context.scene), layout.row(align=True)
    row.scale_y = 1.4
    if pending := generation.state.pending:
        row.progress(factor=pending.job.progress, text=pending.job.stage)
        row.operator(operators.Cancel.bl_idname, text="", icon="X")
    else:
        row.operator(operators.Generate.bl_idname, icon="ARMATURE_DATA")
    row.prop(context.window_manager, "motion_adapter_live", text="", icon="FILE_REFRESH")
    # What sits in a closed sub-panel must not steer the clip unseen.
    uses = {
        "the timeline": settings.use_timeline,
        "a base action": settings.base,
        "a path": settings.path,
        "key poses": settings.key_poses,
        "a loop": settings.loop,
        "another backbone": settings.backbone,
    }
    used = ", ".join(name for name, value in uses.items() if value)
    if hint := operators.why_not_generate(context) or (used and f"With {used}"):
        column = layout.column()
        column.active = False
        paragraph(column, context, hint, "INFO")
    if generation.state.error:
        paragraph(layout.box(), context, generation.state.error, "ERROR")


class UnderstoodPanel(SubPanel):
    bl_idname = "MOTION_ADAPTER_PT_understood"
    bl_label = "Last Clip"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(settings_of(context.scene).understood)

    def draw(self, context: Context) -> None:
        understood = settings_of(context.scene).understood
        for action in understood[:_MOST_SHOWN]:
            column = self.layout.column(align=True)
            paragraph(column, context, action.name, "ACTION")
            details = column.column()
            details.active = False
            paragraph(details, context, f"{action.start:.3g} to {action.end:.3g} s: {action.parts}")
        if len(understood) > _MOST_SHOWN:
            self.layout.label(text=f"and {len(understood) - _MOST_SHOWN} more")


class KeysPanel(SubPanel):
    bl_idname = "MOTION_ADAPTER_PT_keys"
    bl_label = "Keys"

    def draw(self, context: Context) -> None:
        column, settings = form(self.layout), settings_of(context.scene)
        for name in settings.keying():
            column.prop(settings, name)
        self.layout.operator(operators.ImportClip.bl_idname, icon="IMPORT")


class BoneMapPanel(SubPanel):
    bl_idname = "MOTION_ADAPTER_PT_bone_map"
    bl_label = "Bone Map"

    def draw(self, context: Context) -> None:
        try:
            armature = operators.the_armature(context)
        except RigError as error:
            paragraph(self.layout, context, str(error), "INFO")
            return
        if problem := shown_map(armature)[1]:
            paragraph(self.layout.box(), context, problem, "ERROR")
        column = form(self.layout)
        for joint in _TRUNK_FIRST:
            column.prop_search(armature.motion_adapter_bones, joint, armature.data, "bones")
        self.layout.operator(operators.ResetBoneMap.bl_idname, icon="LOOP_BACK")


class ModelPanel(SubPanel):
    bl_idname = "MOTION_ADAPTER_PT_model"
    bl_label = "Model"

    def draw(self, context: Context) -> None:
        column, settings = form(self.layout), settings_of(context.scene)
        for name in ("backbone", "steps", "compose"):
            column.prop(settings, name)
        self.layout.operator(operators.ExportForTraining.bl_idname, icon="EXPORT")
