"""The add-on's preferences."""

import bpy
from bpy.props import StringProperty
from bpy.types import AddonPreferences, Context

_ADDON = __package__.rpartition(".")[0]


class Preferences(AddonPreferences):
    bl_idname = _ADDON

    python: StringProperty(
        name="Sampler's Python",
        description="A Python that has Motion Adapter's libraries: torch and open_clip among them",
        subtype="FILE_PATH",
    )

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "python")


def sampler_python() -> str:
    """Empty if none is named, or if a script uses the package without enabling the add-on."""
    addon = bpy.context.preferences.addons.get(_ADDON)
    return bpy.path.abspath(addon.preferences.python) if addon and addon.preferences else ""
