"""The sub-panels that direct a shot: its timeline, base, path and key poses."""

from typing import Any

from bpy.types import Context, Operator, UILayout, UIList

from ..core.errors import RequestError
from .deferred import api, form_shots, playback, shots
from .operators import the_armature
from .properties import settings_of
from .widgets import SubPanel, form, reporting

_NEW_ACTION_SECONDS = 2


class _Edit(Operator):
    """A change to the panel's fields, as one step to undo."""

    bl_options = {"UNDO", "INTERNAL"}

    def execute(self, context: Context) -> set[str]:
        return reporting(self, lambda: self.edit(context, settings_of(context.scene)))

    def edit(self, context: Context, settings: Any) -> None:
        raise NotImplementedError


class FillTimeline(_Edit):
    """Replace the timeline with the actions in the prompt"""

    bl_idname = "motion_adapter.fill_timeline"
    bl_label = "Fill from Prompt"

    def edit(self, context: Context, settings: Any) -> None:
        form_shots.fill_timeline(context.scene)


class AddAction(_Edit):
    """Add an action that starts at the current frame"""

    bl_idname = "motion_adapter.add_action"
    bl_label = "Add Action"

    def edit(self, context: Context, settings: Any) -> None:
        entry, scene = settings.timeline.add(), context.scene
        entry.start = max(scene.frame_current, form_shots.first_frame(scene))
        entry.end = entry.start + round(_NEW_ACTION_SECONDS * playback.scene_fps(scene)) - 1
        settings.use_timeline, settings.timeline_index = True, len(settings.timeline) - 1


class RemoveAction(_Edit):
    """Take the selected action off the timeline"""

    bl_idname = "motion_adapter.remove_action"
    bl_label = "Remove Action"

    def edit(self, context: Context, settings: Any) -> None:
        settings.timeline.remove(settings.timeline_index)
        settings.timeline_index = max(settings.timeline_index - 1, 0)


class AddKeyPose(_Edit):
    """Have the clip pass through the armature's present pose, at the current frame"""

    bl_idname = "motion_adapter.add_key_pose"
    bl_label = "Add Key Pose"

    def edit(self, context: Context, settings: Any) -> None:
        pose, frame = api.read_pose(the_armature(context)), context.scene.frame_current
        entry = next((each for each in settings.key_poses if each.frame == frame), None)
        entry = entry or settings.key_poses.add()
        entry.frame, entry.pose = frame, shots.pose_to_text(pose)
        settings.key_pose_index = list(settings.key_poses).index(entry)


class RemoveKeyPose(_Edit):
    """Forget the selected key pose"""

    bl_idname = "motion_adapter.remove_key_pose"
    bl_label = "Remove Key Pose"

    def edit(self, context: Context, settings: Any) -> None:
        settings.key_poses.remove(settings.key_pose_index)
        settings.key_pose_index = max(settings.key_pose_index - 1, 0)


class _OnTheAction(_Edit):
    def action(self, context: Context) -> Any:
        armature = the_armature(context)
        if not (action := armature.animation_data and armature.animation_data.action):
            raise RequestError(f'"{armature.name}" has no action.')
        return action


class UseAsBase(_OnTheAction):
    """Layer over the action that the armature has now"""

    bl_idname = "motion_adapter.use_as_base"
    bl_label = "Use the Armature's Action"

    def edit(self, context: Context, settings: Any) -> None:
        settings.base = self.action(context)


class LoadRequest(_OnTheAction):
    """Fill the panel with the request that made the armature's action, to make it again"""

    bl_idname = "motion_adapter.load_request"
    bl_label = "Load the Action's Request"

    def edit(self, context: Context, settings: Any) -> None:
        shot, model = shots.recall(self.action(context))
        form_shots.load(context.scene, shot)
        self.report({"INFO"}, f"It was made by the model {model}")


class TimelineList(UIList):
    bl_idname = "MOTION_ADAPTER_UL_timeline"

    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: Any,
        item: Any,
        icon: int,
        active_data: Any,
        active_property: str,
    ) -> None:
        layout.label(text=item.text or "(empty)", translate=False)
        frames = layout.row()
        frames.alignment, frames.alert = "RIGHT", item.end < item.start
        frames.label(text=f"{item.start} to {item.end}")


class KeyPoseList(UIList):
    bl_idname = "MOTION_ADAPTER_UL_key_poses"

    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: Any,
        item: Any,
        icon: int,
        active_data: Any,
        active_property: str,
    ) -> None:
        layout.label(text="Pose", icon="ARMATURE_DATA")
        layout.prop(item, "frame")


class TimelinePanel(SubPanel):
    bl_idname = "MOTION_ADAPTER_PT_timeline"
    bl_label = "Timeline"

    def draw_header(self, context: Context) -> None:
        self.layout.prop(settings_of(context.scene), "use_timeline", text="")

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, settings_of(context.scene)
        layout.operator(FillTimeline.bl_idname, icon="NLA")
        column = layout.column()
        column.active = settings.use_timeline
        _list(
            column, TimelineList, settings, ("timeline", "timeline_index"), AddAction, RemoveAction
        )
        if 0 <= settings.timeline_index < len(settings.timeline):
            entry = settings.timeline[settings.timeline_index]
            column.prop(entry, "text", text="", placeholder="waves")
            frames = column.row(align=True)
            frames.prop(entry, "start")
            frames.prop(entry, "end")
            column.label(text="Parts" if entry.parts else "Parts: found for you")
            column.grid_flow(row_major=True, columns=2, align=True).prop(entry, "parts")


class DirectionPanel(SubPanel):
    bl_idname = "MOTION_ADAPTER_PT_direction"
    bl_label = "Direction"

    def draw(self, context: Context) -> None:
        column, settings = form(self.layout), settings_of(context.scene)
        row = column.row(align=True)
        row.prop(settings, "base")
        row.operator(UseAsBase.bl_idname, text="", icon="ARMATURE_DATA")
        for name in ("path", "loop"):
            column.prop(settings, name)
        self.layout.label(text="Key Poses")
        fields = "key_poses", "key_pose_index"
        _list(self.layout, KeyPoseList, settings, fields, AddKeyPose, RemoveKeyPose)


def _list(
    layout: UILayout,
    kind: type[UIList],
    settings: Any,
    fields: tuple[str, str],
    add: type[Operator],
    remove: type[Operator],
) -> None:
    row = layout.row()
    row.template_list(kind.bl_idname, "", settings, fields[0], settings, fields[1], rows=3)
    buttons = row.column(align=True)
    buttons.operator(add.bl_idname, text="", icon="ADD")
    buttons.operator(remove.bl_idname, text="", icon="REMOVE")
