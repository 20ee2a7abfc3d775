import bpy
import pytest
from blender_scenes import build
from made_up_rigs import made_up


@pytest.fixture(autouse=True)
def scene():
    """Empty, and at the clips' own frame rate, so that frames compare one to one."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 20
    return bpy.context.scene


@pytest.fixture
def rig():
    """Scaled, turned and off the origin, with a root bone, twist bones and fingers."""
    return build(made_up("unreal5", 1))


@pytest.fixture(scope="session")
def rigify_file(tmp_path_factory):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_basic_human_metarig_add()
    bpy.ops.pose.rigify_generate()
    bpy.data.objects.remove(bpy.data.objects["metarig"])
    path = tmp_path_factory.mktemp("rigify") / "rig.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


@pytest.fixture
def rigify(rigify_file, scene):
    bpy.ops.wm.open_mainfile(filepath=str(rigify_file))
    bpy.context.scene.render.fps = 24
    return bpy.data.objects["rig"]
