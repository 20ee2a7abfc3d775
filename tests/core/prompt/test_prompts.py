import random

import numpy as np
import pytest
from sentences import HELD_OUT, WORKED, is_right

from motion_adapter import Action, MotionAdapterError
from motion_adapter.core.prompt.plan import plan
from motion_adapter.core.prompt.request import Request
from motion_adapter.core.prompt.sides import swap_sides
from motion_adapter.core.prompt.splitter import caption, split_actions


@pytest.mark.parametrize(("sentence", "answer"), WORKED)
def test_sentences_are_split(sentence, answer):
    assert is_right(split_actions(sentence), answer)


def test_95_of_100_other_sentences_are_split():
    assert len(HELD_OUT) == 100
    assert sum(is_right(split_actions(text), answer) for text, answer in HELD_OUT) >= 95


def test_any_jumble_of_words_gives_actions_that_fill_the_clip():
    words = [word for text, _ in WORKED for word in text.split()] + [
        *",.;&\n\"'(",
        "走る",
        "for 2 s",
    ]
    rng = random.Random(0)
    for _ in range(2000):
        text = " ".join(rng.choices(words, k=rng.randint(1, 9))) + rng.choice(["", " x"])
        if any(map(str.isalpha, text)):
            actions = plan(Request(text, 60))
            assert (actions[0].start, actions[-1].end) == (0, 60)
            assert all(action.text and caption(action.text) is not None for action in actions)


@pytest.mark.parametrize("typed", ["wave", "Waving", "he waved.", "The knight is waving", "WAVES"])
def test_tense_and_case_make_no_difference(typed):
    assert caption(split_actions(typed)[0][0]) == "a person waves"


def test_stages_share_the_time_that_is_not_claimed():
    actions = plan(Request("runs for 2 seconds, then jumps, then waves while walking", 8))
    assert [(a.text, a.start, a.end) for a in actions] == [
        ("runs", 0, 2),
        ("jumps", 2, 5),
        ("waves", 5, 8),
        ("walking", 5, 8),
    ]


def test_sides_swap():
    assert swap_sides("left hand, upright, anti-clockwise") == "right hand, upright, clockwise"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"prompt": " ... "}, "empty"),
        ({"prompt": None}, "text"),
        ({"prompt": "walk " * 300}, "longer"),
        *(({"seconds": bad}, "length") for bad in (0, -1, 1e9, float("nan"), "5", True)),
        *(({"seed": bad}, "seed") for bad in (-1, 1.5, 2**40)),
        ({"prompt": "runs for 9 seconds then jumps"}, "at least 9.5 seconds"),
        ({"prompt": [Action("jumps", 0, 1)] * 13}, "13 actions"),
    ],
)
def test_impossible_requests_name_the_cause(fields, cause):
    with pytest.raises(MotionAdapterError, match=cause):
        plan(Request(**{"prompt": "walk"} | fields))


def test_numpy_numbers_are_taken():
    assert type(Request("walk", np.float32(2), np.int64(3)).seed) is int
