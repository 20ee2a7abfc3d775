import random

import numpy as np
import pytest

from motion_adapter.core.evaluation import physical
from motion_adapter.core.evaluation.action_tests import ACTION_TESTS
from motion_adapter.core.motion.kinematics import LEFT, RIGHT, Kinematics
from motion_adapter.core.motion.skeleton import Part
from motion_adapter.core.prompt.request import Request
from motion_adapter.core.sampling.casting import cast
from motion_adapter.core.sampling.sampler import Sampling
from motion_adapter.core.sampling.tracks import Track


def make(models, prompt, seconds=5, seeds=1, **options):
    return Sampling(
        models, [Request(prompt, seconds, seed, **options) for seed in range(seeds)]
    ).run()


def shows(joints, test, side=None):
    return ACTION_TESTS[test].passes(Kinematics(joints), side)


@pytest.mark.parametrize(
    ("prompt", "tests"),
    [
        ("waves with the left hand while walking backward", [("wave", LEFT), ("backward", None)]),
        ("claps while crouching", [("clap", None), ("crouch", None)]),
        (
            "drinks with the left hand and points with the right while strolling",
            [("drink", LEFT), ("point", RIGHT), ("walk", None)],
        ),
        ("jumps while turning", [("jump", None), ("turn", None)]),
    ],
)
def test_every_action_shows(models, prompt, tests):
    clips = make(models, prompt, seeds=5)
    assert sum(all(shows(clip.joints, *test) for test in tests) for clip in clips) >= 4


@pytest.mark.parametrize("action", ["kick", "jump"])
def test_legs_that_cannot_do_both_take_turns(models, action):
    clips = make(models, f"{action}s while walking backward", seconds=6, seeds=5)
    both = [shows(clip.joints, action) and clip.joints[-1, 0, 2] < -1.5 for clip in clips]
    assert sum(both) >= 4


def test_then_puts_actions_in_turn_without_a_pop(models):
    (clip,) = make(models, "walks forward, then waves", seconds=8)
    first, second = clip.joints[:70], clip.joints[90:]
    assert shows(first, "walk") and not shows(first, "wave")
    assert shows(second, "wave") and not shows(second, "walk")
    assert physical.transition(clip.joints) < 0.08


def test_a_long_run_does_not_stop(models):
    (clip,) = make(models, "runs", seconds=30)
    assert all(shows(part, "run") for part in np.split(clip.joints, 10))


@pytest.mark.parametrize("seconds", [0.5, 1.33, 9.8])
def test_a_clip_is_tidy_and_starts_at_the_origin(models, seconds):
    (clip,) = make(models, "throws a ball while jogging", seconds)
    assert clip.joints.shape == (round(seconds * 20), 22, 3)
    assert np.allclose(clip.joints[0, 0, [0, 2]], 0, atol=1e-5)
    assert abs(Kinematics(clip.joints).heading[0]) < 0.35
    assert physical.bone_stretch(clip.joints) < 1e-4
    assert physical.depth_under_floor(clip.joints) < 1e-6


def test_a_seed_repeats_and_another_differs(models):
    first, other = make(models, "waves while walking", seeds=2)
    assert np.array_equal(first.joints, make(models, "waves while walking", seeds=2)[0].joints)
    assert abs(first.joints - other.joints).max() > 0.2


def test_without_composing_the_prompt_is_one_action(models):
    (action,) = make(models, "waves while walking", compose=False)[0].actions
    assert (action.text, set(action.parts)) == ("waves while walking", set(Part))


def test_two_gestures_get_an_arm_each(models):
    wave, drink = make(models, "waves and drinks")[0].actions
    assert Part.RIGHT_ARM in wave.parts
    assert Part.LEFT_ARM in drink.parts


@pytest.mark.parametrize("prompt", ["does a backflip", "plays the violin", "yodels while walking"])
def test_a_strange_action_is_owned_up_to(models, prompt):
    (note,) = make(models, prompt, 1)[0].notes
    assert "hardly seen" in note and "Near things" in note


@pytest.mark.parametrize(
    "prompt", ["eine Person winkt beim Gehen", "一个人边走边挥手", "una persona salta"]
)
def test_another_language_is_owned_up_to(models, prompt):
    assert "English" in make(models, prompt, 1)[0].notes[0]


@pytest.mark.parametrize("prompt", ["waves at a giraffe while strolling", "does jumping jacks"])
def test_a_known_action_has_no_note(models, prompt):
    assert make(models, prompt, 1)[0].notes == ()


def test_casting_covers_the_body_once_and_drops_no_action():
    rng = random.Random(0)
    for _ in range(500):
        limbs = [Part.LEFT_ARM, Part.RIGHT_ARM, Part.LEGS]
        claims = [
            Track(
                0,
                (n,),
                f"a person a{n}",
                0,
                100,
                frozenset(rng.sample(limbs, rng.randint(0, 3))),
            )
            for n in range(rng.randint(2, 6))
        ]
        tracks = cast(claims, 100)
        assert sorted(part for track in tracks for part in track.parts) == sorted(Part)
        assert sorted(text for track in tracks for text in track.actions) == [
            c.actions[0] for c in claims
        ]
