"""The Motion tab of the 3D viewport's sidebar."""

import textwrap

from bpy.types import Context, Panel, UILayout

from ..core.errors import RigError
from ..core.motion.skeleton import JOINT_NAMES
from . import generation, operators
from .bone_map_fields import shown_map
from .properties import settings_of

_TRUNK_FIRST = sorted(JOINT_NAMES, key=lambda joint: joint.rpartition("_")[0])


class _Sidebar(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Motion"


class MainPanel(_Sidebar):
    bl_idname = "MOTION_ADAPTER_PT_main"
    bl_label = "Motion Adapter"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, settings_of(context.scene)
        layout.prop(settings, "prompt", text="", placeholder="waves while walking backward")
        row = layout.row(align=True)
        row.scale_y = 1.4
        if pending := generation.state.pending:
            row.progress(factor=pending.job.progress, text=pending.job.stage)
            row.operator(operators.Cancel.bl_idname, text="", icon="X")
        else:
            row.operator(operators.Generate.bl_idname, icon="ARMATURE_DATA")
        if generation.state.error:
            _paragraph(layout.box(), context, generation.state.error, "ERROR")
        column = _form(layout)
        for name in ("armature", "seconds", "seed"):
            column.prop(settings, name)
        for action in settings.understood:
            box = layout.box()
            _paragraph(box, context, action.name, "ACTION")
            details = box.column()
            details.active = False
            _paragraph(
                details, context, f"{action.start:.3g} to {action.end:.3g} s: {action.parts}"
            )
        for note in settings.notes:
            _paragraph(layout.box(), context, note.name, "INFO")


class KeysPanel(_Sidebar):
    bl_idname = "MOTION_ADAPTER_PT_keys"
    bl_parent_id = MainPanel.bl_idname
    bl_label = "Keys"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        column, settings = _form(self.layout), settings_of(context.scene)
        for name in settings.keying():
            column.prop(settings, name)
        self.layout.operator(operators.ImportClip.bl_idname, icon="IMPORT")


class BoneMapPanel(_Sidebar):
    bl_idname = "MOTION_ADAPTER_PT_bone_map"
    bl_parent_id = MainPanel.bl_idname
    bl_label = "Bone Map"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        try:
            armature = generation.chosen_armature(context.scene)
        except RigError as error:
            _paragraph(self.layout, context, str(error), "INFO")
            return
        if armature is None:
            _paragraph(self.layout, context, "The scene has no armature.", "INFO")
            return
        if problem := shown_map(armature)[1]:
            _paragraph(self.layout.box(), context, problem, "ERROR")
        column = _form(self.layout)
        for joint in _TRUNK_FIRST:
            column.prop_search(armature.motion_adapter_bones, joint, armature.data, "bones")
        self.layout.operator(operators.ResetBoneMap.bl_idname, icon="LOOP_BACK")


def _form(layout: UILayout) -> UILayout:
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column


def _paragraph(layout: UILayout, context: Context, text: str, icon: str = "BLANK1") -> None:
    """Labels do not wrap by themselves."""
    letters = int(context.region.width / context.preferences.system.ui_scale - 85) // 6
    column = layout.column(align=True)
    column.scale_y = 0.85
    for number, line in enumerate(textwrap.wrap(text, max(letters, 12))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)
