"""Adding the add-on to Blender, and taking it out again."""

from contextlib import suppress

import bpy
from bpy.app.handlers import load_post, load_pre, persistent
from bpy.props import BoolProperty, PointerProperty

from ..core.errors import MotionAdapterError
from . import directing_panels as directing
from . import operators, panel, preferences, properties, sampler_panel
from .bone_map_fields import BoneMapFields
from .deferred import generation, live, maintenance

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        sampler_panel.Preferences,
        properties.Understood,
        properties.Note,
        properties.TimedAction,
        properties.StoredPose,
        properties.Candidate,
        properties.SceneSettings,
        BoneMapFields,
        operators.Generate,
        operators.Cancel,
        operators.UsePrompt,
        operators.KeepTake,
        operators.ImportClip,
        operators.ExportForTraining,
        operators.ResetBoneMap,
        directing.FillTimeline,
        directing.AddAction,
        directing.RemoveAction,
        directing.AddKeyPose,
        directing.RemoveKeyPose,
        directing.UseAsBase,
        directing.LoadRequest,
        directing.TimelineList,
        directing.KeyPoseList,
        sampler_panel.SetUp,
        sampler_panel.CancelSetUp,
        sampler_panel.Remove,
        sampler_panel.Check,
        panel.PromptMenu,
        panel.MainPanel,
        panel.UnderstoodPanel,
        directing.TimelinePanel,
        directing.DirectionPanel,
        panel.KeysPanel,
        panel.BoneMapPanel,
        panel.ModelPanel,
        sampler_panel.SamplerPanel,
    )
)


@persistent
def _around_loading(*_: object) -> None:
    """Nothing that was asked in one file reaches the next, and no file starts out live."""
    if generation:
        generation.cancel()
    for window_manager in bpy.data.window_managers:
        if window_manager.motion_adapter_live:
            window_manager.motion_adapter_live = False


def register() -> None:
    _register_classes()
    bpy.types.Scene.motion_adapter = PointerProperty(type=properties.SceneSettings)
    bpy.types.Object.motion_adapter_bones = PointerProperty(type=BoneMapFields)
    bpy.types.WindowManager.motion_adapter_live = BoolProperty(
        name="Live",
        description="Make the take again whenever a field changes, in the place of the last one",
        update=lambda window_manager, _: live.switch(on=window_manager.motion_adapter_live),
    )
    for handlers in (load_pre, load_post):
        handlers.append(_around_loading)
    with suppress(MotionAdapterError):  # The first request says what is wrong with the folder.
        preferences.publish()


def unregister() -> None:
    for work in filter(None, (generation, live, maintenance)):
        work.cancel()
    for handlers in (load_pre, load_post):
        handlers.remove(_around_loading)
    del bpy.types.Scene.motion_adapter, bpy.types.Object.motion_adapter_bones
    del bpy.types.WindowManager.motion_adapter_live
    _unregister_classes()
