"""The sampler's set-up and state, in the sidebar and in the preferences."""

import bpy
from bpy.types import AddonPreferences, Context, Event, Operator, UILayout

from . import preferences
from .deferred import maintenance
from .widgets import SubPanel, form, paragraph, reporting


class SetUp(Operator):
    """Download the sampler's private Python and its models. Afterwards all works offline"""

    bl_idname = "motion_adapter.set_up"
    bl_label = "Set Up"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Online access is off in Blender's System preferences")
        return preferences.may_download()

    def invoke(self, context: Context, event: Event) -> set[str]:
        return reporting(self, maintenance.set_up)

    def execute(self, context: Context) -> set[str]:
        return reporting(self, lambda: maintenance.set_up().wait(), maintenance.cancel)


class CancelSetUp(Operator):
    """Stop downloading. What has arrived is kept for the next attempt"""

    bl_idname = "motion_adapter.cancel_set_up"
    bl_label = "Cancel"

    def execute(self, context: Context) -> set[str]:
        return reporting(self, maintenance.cancel)


class Remove(Operator):
    """Delete the sampler's private Python, and the models that were downloaded into it"""

    bl_idname = "motion_adapter.remove_sampler"
    bl_label = "Remove"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Nothing has been set up")
        return preferences.managed_environment().folder.exists()

    def invoke(self, context: Context, event: Event) -> set[str]:
        return context.window_manager.invoke_confirm(
            self,
            event,
            title="Remove the sampler?",
            message="Setting it up again needs a download.",
        )

    def execute(self, context: Context) -> set[str]:
        return reporting(self, maintenance.remove)


class Check(Operator):
    """Start the sampler, try its models, and show what it runs on"""

    bl_idname = "motion_adapter.check"
    bl_label = "Check"

    def execute(self, context: Context) -> set[str]:
        return reporting(self, maintenance.check)


def draw_set_up(layout: UILayout, context: Context) -> bool:
    """Whether there was anything to draw: if so, no clip can be made yet."""
    if installer := maintenance.state.installer:
        row = layout.row(align=True)
        row.scale_y = 1.4
        row.progress(factor=installer.progress, text=installer.stage)
        row.operator(CancelSetUp.bl_idname, text="", icon="X")
        return True
    if not (need := maintenance.need()):
        return False
    opening = "This version needs newer libraries." if need == "Update" else "One step is left."
    paragraph(layout, context, f"{opening} {need} downloads:", "INFO")
    for download in maintenance.downloads():
        paragraph(layout, context, str(download), "DOT")
    row = layout.row()
    row.scale_y = 1.4
    row.operator(SetUp.bl_idname, text=need, icon="IMPORT")
    if not preferences.may_download():
        paragraph(layout, context, "It needs Blender to be online.", "INTERNET_OFFLINE")
        if not bpy.app.online_access_override:
            layout.prop(context.preferences.system, "use_online_access", text="Allow Online Access")
    if maintenance.state.error:
        paragraph(layout.box(), context, maintenance.state.error, "ERROR")
    return True


def _draw_state(layout: UILayout, context: Context) -> None:
    if checkup := maintenance.state.checkup:
        paragraph(layout, context, f"{checkup.stage}...", "TIME")
    elif diagnosis := maintenance.state.diagnosis:
        verdict = (diagnosis.problem, "ERROR") if diagnosis.problem else ("Ready", "CHECKMARK")
        paragraph(layout, context, *verdict)
        details = layout.column()
        details.active = False
        for name, value in diagnosis.facts.items():
            paragraph(details, context, f"{name}: {value}", "DOT")
    row = layout.row()
    row.operator(Check.bl_idname, icon="FILE_REFRESH")
    row.operator(Remove.bl_idname, icon="TRASH")


class SamplerPanel(SubPanel):
    bl_idname = "MOTION_ADAPTER_PT_sampler"
    bl_label = "Sampler"

    def draw(self, context: Context) -> None:
        _draw_state(self.layout, context)
        shown = self.layout.operator(
            "preferences.addon_show", text="Preferences", icon="PREFERENCES"
        )
        shown.module = preferences.ADDON


class Preferences(preferences.Choices, AddonPreferences):
    bl_idname = preferences.ADDON

    def draw(self, context: Context) -> None:
        draw_set_up(self.layout, context)
        column = form(self.layout)
        for name in ("python", "models", "device"):
            column.prop(self, name)
        _draw_state(self.layout, context)
