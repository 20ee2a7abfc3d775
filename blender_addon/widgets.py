"""Pieces of interface that several panels use."""

import textwrap
from collections.abc import Callable

import blf
import bpy
from bpy.types import Context, Operator, Panel, UILayout

from ..core.errors import MotionAdapterError

_SAMPLE = "The quick brown fox jumps over 1 lazy dog. "


class Sidebar(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Motion"


class SubPanel(Sidebar):
    bl_parent_id = "MOTION_ADAPTER_PT_main"
    bl_options = {"DEFAULT_CLOSED"}


def form(layout: UILayout) -> UILayout:
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column


def paragraph(layout: UILayout, context: Context, text: str, icon: str = "BLANK1") -> None:
    """Labels do not wrap by themselves."""
    scale = context.preferences.system.ui_scale
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    letters = (context.region.width - 90 * scale) * len(_SAMPLE) / blf.dimensions(0, _SAMPLE)[0]
    column = layout.column(align=True)
    column.scale_y = 0.85
    for number, line in enumerate(textwrap.wrap(text, max(int(letters), 12))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def redraw() -> None:
    """Our panels alone: a heavy viewport would make Blender lag."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if (area.type, region.type) in (("VIEW_3D", "UI"), ("PREFERENCES", "WINDOW")):
                    region.tag_redraw()


def reporting(operator: Operator, *steps: Callable[[], object]) -> set[str]:
    """An operator's result. Our errors become Blender's reports."""
    try:
        for step in steps:
            step()
    except MotionAdapterError as error:
        operator.report({"ERROR"}, str(error))
        return {"CANCELLED"}
    return {"FINISHED"}
