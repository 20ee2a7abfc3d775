"""The add-on's preferences, and the runtime that they make."""

from pathlib import Path

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import AddonPreferences, Context

from ..server.address import home
from ..server.environment import Environment
from ..server.runtime import Runtime
from .deferred import maintenance

ADDON = __package__.rpartition(".")[0]
_DEVICES = [
    ("auto", "Automatic", "An NVIDIA or Apple GPU if there is one, else the CPU", 0),
    ("cpu", "CPU", "Leave the GPU to Blender", 1),
    ("cuda", "NVIDIA GPU", "CUDA", 2),
    ("mps", "Apple GPU", "Metal", 3),
]


def _changed(preferences: AddonPreferences, context: Context) -> None:
    maintenance.restart()


class Choices:
    python: StringProperty(
        name="Sampler's Python",
        description="Instead of setting one up: a Python that has torch and open_clip",
        subtype="FILE_PATH",
        update=_changed,
    )
    models: StringProperty(
        name="Model Folder",
        description="Where CLIP is kept, as a Hugging Face cache. If empty: with the sampler",
        subtype="DIR_PATH",
        update=_changed,
    )
    device: EnumProperty(
        name="Device", description="What the sampler computes on", items=_DEVICES, update=_changed
    )


def managed_environment() -> Environment:
    is_extension = ADDON.startswith("bl_ext.")
    folder = Path(bpy.utils.extension_path_user(ADDON)) if is_extension else home()
    return Environment(folder / "sampler")


def runtime() -> Runtime:
    """A script that has not enabled the add-on gets whatever was chosen last."""
    addon = bpy.context.preferences.addons.get(ADDON)
    if not (chosen := addon and addon.preferences):
        return Runtime.load()
    python, models = (
        bpy.path.abspath(each.strip().strip('"')) for each in (chosen.python, chosen.models)
    )
    return Runtime(python, str(managed_environment().folder), models, chosen.device)


def publish() -> None:
    runtime().store()


def may_download() -> bool:
    """The bpy module has no preferences window in which to allow it."""
    return bpy.app.online_access or not bpy.app.binary_path
