from pathlib import Path

import numpy as np
import pytest

import motion_adapter as ma
from motion_adapter.core.motion.skeleton import REST

STILL = np.tile(REST[:22], (5, 1, 1))


@pytest.mark.parametrize(
    ("joints", "cause"),
    [
        (np.zeros((5, 21, 3)), "22"),
        (np.zeros((0, 22, 3)), "frames"),
        (STILL * np.nan, "NaN"),
        (STILL * 1e300, "infinite"),
        ("walk", "numbers"),
    ],
)
def test_bad_positions_are_refused(joints, cause):
    with pytest.raises(ma.MotionAdapterError, match=cause):
        ma.Motion(joints)


def test_npz_keeps_the_whole_clip(clip, tmp_path):
    clip.save(tmp_path / "new folder" / "clip.NPZ")
    again = ma.Motion.load(tmp_path / "new folder" / "clip.NPZ")
    assert np.array_equal(again.points, clip.points)
    assert (again.fps, again.actions, again.notes) == (clip.fps, clip.actions, clip.notes)


def test_a_version_1_clip_opens():
    motion = ma.Motion.load(Path(__file__).parents[2] / "samples" / "clip-1.npz")
    assert motion.points.shape == (10, 26, 3)
    assert motion.actions[0] == ma.Action("waves", 0, 0.5, ["right_arm"])


@pytest.mark.parametrize(
    "stored", [STILL, STILL[None], STILL.reshape(5, 66), STILL.transpose(1, 2, 0)[None]]
)
def test_other_tools_layouts_are_read(stored, tmp_path):
    np.save(tmp_path / "clip.npy", stored)
    assert np.allclose(ma.Motion.load(tmp_path / "clip.npy").joints, STILL)


def test_unreadable_files_name_the_cause(tmp_path):
    np.save(tmp_path / "results.npy", {"motion": STILL})
    np.save(tmp_path / "many.npy", np.stack([STILL, STILL]))
    np.savez(tmp_path / "future.npz", joints=STILL, version=2)
    (tmp_path / "cut.npz").write_bytes((tmp_path / "future.npz").read_bytes()[:200])
    causes = {"results.npy": "pickled", "many.npy": "2 clips", "future.npz": "newer"}
    for name, cause in (causes | {"cut.npz": "damaged", "absent.npz": "No such file"}).items():
        with pytest.raises(ma.MotionAdapterError, match=cause):
            ma.Motion.load(tmp_path / name)


def test_an_unknown_suffix_writes_nothing(tmp_path):
    with pytest.raises(ma.MotionAdapterError, match=r"\.bvh or \.npz"):
        ma.Motion(STILL).save(tmp_path / "clip.txt")
    assert not list(tmp_path.iterdir())
