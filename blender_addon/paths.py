"""A path on the ground, from a curve object or a list of points."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core.errors import RequestError
from ..core.motion.skeleton import Floats

_SAMPLES_A_SEGMENT = 32


def ground_points(path: Any) -> Floats:
    """[points, 2] X and Y in the world. Heights are dropped."""
    if isinstance(path, Object):
        return _along(path)[:, :2]
    try:
        return np.array([tuple(point)[:2] for point in path], float).reshape(len(path), 2)
    except (TypeError, ValueError) as error:
        raise RequestError(
            "The path must be a curve object, or a list of points (x, y)."
        ) from error


def add_curve(points: Floats, name: str) -> Object:
    curve = bpy.data.curves.new(name, "CURVE")
    spline = curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    spline.points.foreach_set(
        "co", np.column_stack([points, np.tile([0, 1], (len(points), 1))]).ravel()
    )
    added = bpy.data.objects.new(name, curve)
    bpy.context.scene.collection.objects.link(added)
    return added


def _along(curve: Object) -> Floats:
    if curve.type != "CURVE" or len(curve.data.splines) != 1:
        raise RequestError(f'The path "{curve.name}" must be a curve with one spline.')
    if curve.mode == "EDIT":
        curve.update_from_editmode()
    # A bare copy, so that a bevel or a fill does not become the path.
    line = curve.data.copy()
    line.dimensions, line.bevel_object, line.bevel_depth, line.extrude, line.offset = (
        "3D",
        None,
        0,
        0,
        0,
    )
    line.splines[0].resolution_u, closed = _SAMPLES_A_SEGMENT, line.splines[0].use_cyclic_u
    holder = bpy.data.objects.new("Path", line)
    try:
        mesh = holder.to_mesh()
        points = [curve.matrix_world @ vertex.co for vertex in mesh.vertices] if mesh else []
    finally:
        bpy.data.batch_remove([holder, line])
    if len(points) < 2:
        raise RequestError(f'The path "{curve.name}" needs at least two points.')
    return np.array(points + points[:closed])
