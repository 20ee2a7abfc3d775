import numpy as np
import pytest
from made_up_rigs import LAYOUTS, made_up
from rig_files import HUMANOIDS, description, nameless, rig_from

from motion_adapter import MotionAdapterError
from motion_adapter.core.retarget.mapping import map_joints

MATTERS_OF_JUDGEMENT = ("spine1", "spine2", "spine3", "neck")


def misplaced(described, *, named):
    """Joints whose bone is missing, or is not where the expected one is."""
    rig = rig_from(described)
    joints = map_joints(rig if named else nameless(rig), {})
    near = 0.015 * np.ptp(rig.heads, axis=0).max()
    return {
        joint: (rig.names[joints[joint]] if joint in joints else None, name)
        for joint, name in described["expected"].items()
        if joint not in MATTERS_OF_JUDGEMENT
        and (
            (joint in joints) != bool(name)
            or (
                name
                and np.linalg.norm(rig.heads[joints[joint]] - rig.heads[rig.index[name]]) > near
            )
        )
    }


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("name", HUMANOIDS)
def test_real_humanoids_are_mapped(name, named):
    assert misplaced(description(name), named=named) == {}


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_tools_layouts_are_mapped_at_any_proportions(layout, named):
    for seed in range(12):
        assert misplaced(made_up(layout, seed), named=named) == {}, seed


@pytest.mark.parametrize("name", ["fox", "eagle", "godot_robot_bug"])
def test_animals_are_refused(name):
    with pytest.raises(MotionAdapterError, match=r"not a humanoid\. It lacks .*(arms|legs)"):
        map_joints(rig_from(description(name)), {})


def test_corrections_overrule_and_are_checked():
    rig = rig_from(made_up("smpl", 0))
    joints = map_joints(rig, {"left_wrist": "L_Hand", "neck": None})
    assert rig.names[joints["left_wrist"]] == "L_Hand"
    assert "neck" not in joints
    with pytest.raises(MotionAdapterError, match='"Gone"'):
        map_joints(rig, {"head": "Gone"})
    with pytest.raises(MotionAdapterError, match="no bone for pelvis"):
        map_joints(rig, {"pelvis": None})
