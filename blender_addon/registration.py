"""Adding the add-on to Blender, and taking it out again."""

import bpy
from bpy.app.handlers import load_pre, persistent
from bpy.props import PointerProperty

from . import generation, operators, panel
from .bone_map_fields import BoneMapFields
from .preferences import Preferences
from .properties import Note, SceneSettings, Understood

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        Preferences,
        Understood,
        Note,
        SceneSettings,
        BoneMapFields,
        operators.Generate,
        operators.Cancel,
        operators.ImportClip,
        operators.ResetBoneMap,
        panel.MainPanel,
        panel.KeysPanel,
        panel.BoneMapPanel,
    )
)


@persistent
def _before_loading(*_: object) -> None:
    generation.cancel()


def register() -> None:
    _register_classes()
    bpy.types.Scene.motion_adapter = PointerProperty(type=SceneSettings)
    bpy.types.Object.motion_adapter_bones = PointerProperty(type=BoneMapFields)
    load_pre.append(_before_loading)


def unregister() -> None:
    generation.cancel()
    load_pre.remove(_before_loading)
    del bpy.types.Scene.motion_adapter, bpy.types.Object.motion_adapter_bones
    _unregister_classes()
