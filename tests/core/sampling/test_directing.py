import random
import re

import numpy as np
import pytest

from motion_adapter import Action, Motion, MotionAdapterError
from motion_adapter.core.evaluation import physical
from motion_adapter.core.evaluation.action_tests import ACTION_TESTS
from motion_adapter.core.evaluation.directing import distance_from_path, jolts, pose_error
from motion_adapter.core.models.bundle import Models
from motion_adapter.core.motion.kinematics import LEFT, Kinematics
from motion_adapter.core.motion.signals import length, spline_at
from motion_adapter.core.motion.skeleton import PART_POINTS, REST, Part
from motion_adapter.core.prompt.request import Request
from motion_adapter.core.sampling.casting import cast
from motion_adapter.core.sampling.legwork import Gait, Legwork
from motion_adapter.core.sampling.sampler import Sampling
from motion_adapter.core.sampling.tracks import Track, ownership

CORNER = np.array([(0, 0), (0, 3), (2, 5)])
ALL = list(Part)


@pytest.fixture(scope="module")
def make(models):
    return lambda *args, **options: Sampling(models, [Request(*args, **options)]).run()[0]


@pytest.fixture(scope="module")
def walk(make):
    return make("walks", 5)


def shows(joints, test, side=None):
    return ACTION_TESTS[test].passes(Kinematics(joints), side)


def moved(one, other, parts):
    joints = [point for part in parts for point in PART_POINTS[part] if point < 22]
    return length(one - other)[:, joints].max()


def seam(clip):
    return length(
        clip.joints[-1] - clip.joints[0] - (clip.joints[-1, 0] - clip.joints[0, 0]) * [1, 0, 1]
    ).max()


def test_an_action_shows_inside_its_span_alone(make):
    clip = make([Action("walk", 0, 8), Action("wave", 2, 5, parts=["left_arm"])])
    assert len(clip.joints) == 160
    assert shows(clip.joints[40:100], "wave", LEFT)
    assert Kinematics(clip.joints).hands[np.r_[:30, 110:160], :, 1].max() < -0.25
    assert all(shows(part, "walk") for part in np.split(clip.joints, 4))
    assert clip.actions[1].parts == (Part.LEFT_ARM,) and Part.LEGS in clip.actions[0].parts


def test_an_action_that_is_crowded_out_is_owned_up_to(make):
    (note,) = make([Action("walks", 0, 4), Action("runs", 0, 2), Action("jumps", 2, 4)]).notes
    assert '"walks", so it does not show' in note


def test_a_gap_in_the_timeline_stands_still(make):
    clip = make([Action("runs", 2, 4)], 6)
    speed = Kinematics(clip.joints).speed
    assert speed[60] > 1.5 and speed[np.r_[:20, 105:120]].max() < 0.2


def test_an_action_moves_only_the_parts_that_it_was_given(make):
    assert Kinematics(make([Action("walks", 0, 4, ["right_arm"])]).joints).speed.max() < 0.2


def test_a_brief_action_takes_the_legs_and_gives_them_back(make):
    joints = make([Action("walks", 0, 9), Action("jumps", 3, 6)]).joints
    assert (
        shows(joints[:50], "walk") and shows(joints[60:120], "jump") and shows(joints[130:], "walk")
    )


@pytest.mark.parametrize(
    ("prompt", "seconds"), [("walks", 5), ("walks backward", 8), ("waves", 6), ("runs", 3)]
)
def test_a_path_is_followed(make, prompt, seconds):
    clip = make(prompt, seconds, path=CORNER)
    assert distance_from_path(clip.joints, CORNER) < 0.1
    assert physical.skate_ratio(clip.joints) < 0.08
    assert np.sign(Kinematics(clip.joints).travel[:, 2].mean()) == (-1 if "back" in prompt else 1)


def test_a_path_that_is_too_long_says_how_long_it_needs(make):
    with pytest.raises(MotionAdapterError, match=r"20\.0 m long") as refusal:
        make("walks", 3, path=[(0, 0), (0, 20)])
    needed = int(re.search(r"needs (\d+) seconds", str(refusal.value))[1])
    assert make("walks", needed, path=[(0, 0), (0, 20)]).joints[-1, 0, 2] == pytest.approx(
        20, abs=0.1
    )


def test_key_poses_are_hit_without_a_pop(make, captured):
    poses = {0: REST[:22], 2.0: captured[1].joints[100], 5: captured[1].points[140]}
    clip = make("waves while walking", 5, poses=poses)
    for frame, pose in zip((0, 40, 99), poses.values(), strict=True):
        assert pose_error(clip.joints[frame], pose) < 0.02
    assert jolts(clip.joints).max() < jolts(captured[1].joints).max() * 1.5


@pytest.mark.parametrize(
    ("prompt", "seconds", "travels"),
    [
        ("walks", 1.15, True),
        ("waves while running", 3, True),
        ("claps", 0.5, False),
        ("walks in a circle", 6, False),
        ("walks, then jumps", 5, True),
    ],
)
def test_a_loop_closes(make, prompt, seconds, travels):
    clip = make(prompt, seconds, loop=True)
    travel = (clip.joints[-1, 0] - clip.joints[0, 0]) * [1, 0, 1]
    assert seam(clip) < 0.001
    assert length(travel) > 0.5 if travels else length(travel) < 0.001
    twice = jolts(np.concatenate([clip.joints, clip.joints[1:] + travel]))
    assert twice[len(clip.joints) - 2] < 1.3 * jolts(clip.joints).max()


@pytest.mark.parametrize(("fps", "size"), [(20, 1), (30, 1.2)])
def test_a_layer_leaves_the_other_parts_where_they_were(make, captured, fps, size):
    base = Motion(size * spline_at(captured[0].joints, np.arange(0, 100, 20 / fps)), fps)
    clip = make("wave", base=base)
    assert (clip.fps, len(clip.joints)) == (fps, len(base.joints))
    assert clip.actions[0].parts == (Part.RIGHT_ARM,)
    assert moved(clip.joints, base.joints, set(Part) - {Part.RIGHT_ARM}) < 1e-4
    assert shows(clip.joints / size, "wave")


def test_a_range_is_redone_and_the_rest_stays(make, walk):
    clip = make([Action("jumps", 1.5, 3.5, ALL)], base=walk)
    outside = np.r_[:30, 70:100]
    assert moved(clip.joints[outside], walk.joints[outside], Part) < 1e-4
    assert moved(clip.joints, walk.joints, [Part.LEGS]) > 0.2
    assert jolts(clip.joints).max() < 1.5


def test_hips_surge_with_each_step_along_a_path(make):
    speeds = 20 * np.diff(make("walks", 5, path=[(0, 0), (0, 6)]).joints[20:80, 0, 2])
    assert 0.04 < speeds.std() < 0.2


def test_a_clip_is_extended_along_a_path(make, walk):
    end = walk.joints[-1, 0, ::2]
    path = np.array([end, end + (0, 3), end + (4, 6)])
    clip = make("runs", 9, base=walk, path=path[1:])
    assert moved(clip.joints[:100], walk.joints, Part) < 1e-4
    assert distance_from_path(clip.joints[99:], path) < 0.1
    assert jolts(clip.joints[90:110]).max() < 1.3 * jolts(clip.joints[110:]).max()


def test_a_layer_over_a_loop_loops(make):
    clip = make("waves", base=make("walks", 2.3, loop=True), loop=True)
    assert seam(clip) < 0.001 and shows(clip.joints, "wave")


def test_everything_works_together(make, captured):
    square = np.array([(0, 0), (0, 3), (3, 3), (3, 0), (0, 0)])
    timeline = [Action("walks", 0, 12), Action("claps", 2, 5), Action("waves", 8, 12)]
    clip = make(timeline, path=square, loop=True, poses={6.5: captured[0].joints[50]})
    assert distance_from_path(clip.joints, square) < 0.1 and seam(clip) < 0.001
    assert pose_error(clip.joints[130], captured[0].joints[50]) < 0.02
    assert shows(clip.joints[40:100], "clap") and shows(clip.joints[160:], "wave")


def test_a_long_clip_has_no_seam_or_drift(make):
    pieces = np.split(make("walks", 120).joints, 12)
    assert all(shows(each, "walk") for each in pieces)
    assert np.ptp([each[:, 10:12, 1].min() for each in pieces]) < 0.005
    assert max(jolts(each).max() for each in pieces) < 0.6


@pytest.mark.parametrize("steps", [None, 4])
def test_mdm_is_directed_by_the_same_sampler(models, mdm_folder, captured, steps):
    mdm = Models.load(models.encoder, models.device, mdm_folder)
    timeline = [Action("walks", 0, 12, ["legs"]), Action("waves", 2, 5)]
    request = Request(timeline, steps=steps, loop=True, poses={3: captured[0].joints[50]})
    (clip,) = Sampling(mdm, [request]).run()
    assert clip.joints.shape == (240, 22, 3) and clip.model.startswith("Mdm")
    assert seam(clip) < 0.001 and pose_error(clip.joints[60], captured[0].joints[50]) < 0.02


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"prompt": [Action("walk", 3, 1)]}, "not after its start"),
        ({"prompt": [Action("walk", -1, 1)]}, "must lie from 0"),
        ({"prompt": [Action("walk", 0, 9)], "seconds": 5}, "after the clip's 5 s"),
        ({"prompt": [Action("wave the left hand", 0, 2, ["right_arm"])]}, "names one arm"),
        ({"prompt": [Action("walk", 0, 2)] * 13}, "most at once"),
        ({"prompt": []}, "1 to 300 actions"),
        ({"poses": {7: REST[:22]}}, "outside the clip"),
        ({"poses": {1: REST[:20]}}, r"\[22, 3\]"),
        ({"poses": {1: REST[:22] * np.nan}}, "finite"),
        ({"poses": {0: REST[:22], 5: REST[:22]}, "loop": True}, "same frame"),
        ({"path": [(0, 0, 0), (1, 1, 1)]}, r"points \(x, z\)"),
        ({"path": [(1, 1), (1, 1)]}, "no length"),
        ({"path": [(0, 0), (0, np.inf)]}, "numbers within"),
        ({"base": "walk.npz"}, "must be a Motion"),
        ({"seconds": 601}, "600 seconds"),
    ],
)
def test_a_contradiction_is_named(make, options, cause):
    with pytest.raises(MotionAdapterError, match=cause):
        make(**{"prompt": "walks"} | options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seconds": 2}, "base clip ends at 5 s"),
        ({"path": CORNER}, "keeps its legs"),
        ({"loop": True}, "does not end as it begins"),
    ],
)
def test_a_contradiction_with_the_base_is_named(make, walk, options, cause):
    with pytest.raises(MotionAdapterError, match=cause):
        make("waves", base=walk, **options)


def test_any_timeline_covers_the_body_once_in_every_frame():
    rng = random.Random(0)
    limbs = [Part.LEFT_ARM, Part.RIGHT_ARM, Part.LEGS]
    for _ in range(1500):
        claims = []
        for number in range(rng.randint(1, 5)):
            start, end = sorted(rng.sample(range(0, 201, 20), 2))
            fixed = rng.random() < 0.3
            parts = (
                rng.sample(ALL, rng.randint(1, 5))
                if fixed
                else rng.sample(limbs, rng.randint(0, 3))
            )
            gait = Gait(rng.choice(list(Legwork)))
            claims.append(
                Track(
                    0, (number,), f"a person a{number}", start, end, frozenset(parts), gait, fixed
                )
            )
        tracks = cast(claims, 200, rng.choice([0, 0, 90, 200]))
        assert (sum(ownership([track], 0, 200).astype(int) for track in tracks) == 1).all()
