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
