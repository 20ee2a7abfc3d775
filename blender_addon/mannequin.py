"""A simple visible character, for scenes that have no armature."""

import bmesh
import bpy
from bpy.types import Object
from mathutils import Matrix, Vector

from ..core.motion.skeleton import INDEX, JOINT_NAMES, PARENTS, REST, SIDES

# Each bone's tail, as a joint or an offset from its head, and the half-widths of its shape.
_TRUNK: dict[str, tuple[str | tuple[float, float, float], float, float]] = {
    "pelvis": ("spine1", 0.145, 0.1),
    "spine1": ("spine2", 0.115, 0.085),
    "spine2": ("spine3", 0.13, 0.095),
    "spine3": ("neck", 0.15, 0.1),
    "neck": ("head", 0.04, 0.04),
    "head": ((0, 0.17, 0), 0.082, 0.095),
}
_LEFT_LIMBS: dict[str, tuple[str | tuple[float, float, float], float, float]] = {
    "collar": ("shoulder", 0.05, 0.05),
    "shoulder": ("elbow", 0.045, 0.045),
    "elbow": ("wrist", 0.036, 0.036),
    "wrist": ((0.14, 0, 0), 0.042, 0.017),
    "hip": ("knee", 0.072, 0.072),
    "knee": ("ankle", 0.05, 0.05),
    "ankle": ("foot", 0.042, 0.03),
    "foot": ((0, 0, 0.06), 0.04, 0.015),
}


def add_mannequin() -> Object:
    """At the 3D cursor, facing -Y, selected and active."""
    context = bpy.context
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for selected in context.selected_objects:
        selected.select_set(False)
    armature = bpy.data.objects.new("Mannequin", bpy.data.armatures.new("Mannequin"))
    body = bpy.data.objects.new("Mannequin Body", bpy.data.meshes.new("Mannequin Body"))
    for each in (armature, body):
        context.scene.collection.objects.link(each)
    armature.location = context.scene.cursor.location
    armature.data.display_type = "STICK"
    armature.show_in_front = True
    armature.select_set(True)
    context.view_layer.objects.active = armature
    _add_bones(armature)
    _add_skin(body, armature)
    return armature


def _in_blender(x: float, y: float, z: float) -> Vector:
    return Vector((x, -z, y))


def _shape(name: str) -> tuple[Vector, float, float]:
    side, _, joint = name.partition("_")
    tail, width, depth = _LEFT_LIMBS[joint] if side in SIDES else _TRUNK[name]
    if isinstance(tail, str):
        return _in_blender(*REST[INDEX[f"{side}_{tail}" if joint else tail]]), width, depth
    return (
        _in_blender(*REST[INDEX[name]] + (tail[0] * (-1 if side == "right" else 1), *tail[1:])),
        width,
        depth,
    )


def _add_bones(armature: Object) -> None:
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    root = bones.new("root")
    root.tail, root.use_deform = (0, 0.3, 0), False
    for name, parent in zip(JOINT_NAMES, PARENTS, strict=False):
        bone = bones.new(name)
        bone.head, bone.tail = _in_blender(*REST[INDEX[name]]), _shape(name)[0]
        bone.align_roll(Vector((0, -1, 0) if abs(bone.vector.normalized().z) > 0.7 else (0, 0, 1)))
        bone.parent = bones[JOINT_NAMES[parent]] if parent >= 0 else root
    bpy.ops.object.mode_set(mode="OBJECT")


def _add_skin(body: Object, armature: Object) -> None:
    mesh = bmesh.new()
    weights = mesh.verts.layers.deform.verify()

    def blob(group: int, matrix: Matrix) -> None:
        for vertex in bmesh.ops.create_uvsphere(mesh, u_segments=16, v_segments=10, radius=1)[
            "verts"
        ]:
            # Fuller than an ellipsoid towards the ends, so that limbs meet.
            ring = max(vertex.co.xy.length, 1e-6) ** -0.35
            vertex.co = matrix @ Vector((vertex.co.x * ring, vertex.co.z, -vertex.co.y * ring))
            vertex[weights][group] = 1.0

    for name in JOINT_NAMES:
        bone, (_, width, depth) = armature.data.bones[name], _shape(name)
        group = body.vertex_groups.new(name=name).index
        half = bone.length / 2 + (0.9 if name == "pelvis" else 0.45) * min(width, depth)
        middle = bone.matrix_local @ Matrix.Translation(
            (0, 0.0 if name == "pelvis" else bone.length / 2, 0)
        )
        blob(group, middle @ Matrix.Diagonal((width, half, depth, 1)))
        if name == "head":  # A visor shows which way it looks.
            blob(
                group,
                middle
                @ Matrix.Translation((0, 0.02, 0.07))
                @ Matrix.Diagonal((0.062, 0.022, 0.04, 1)),
            )
    mesh.to_mesh(body.data)
    mesh.free()
    body.data.shade_smooth()
    body.parent = armature
    body.modifiers.new("Armature", "ARMATURE").object = armature
