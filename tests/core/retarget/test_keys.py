import numpy as np
import pytest

from motion_adapter.core.retarget.keys import fit_keys


def evaluate(keys, frames):
    span = (np.searchsorted(keys.frames, frames, "right") - 1).clip(0, len(keys.frames) - 2)
    t = ((frames - keys.frames[span]) / np.diff(keys.frames)[span])[:, None]
    points = keys.values[span], keys.right[span], keys.left[span + 1], keys.values[span + 1]
    return sum(
        w * t**i * (1 - t) ** (3 - i) * p
        for i, (w, p) in enumerate(zip((1, 3, 3, 1), points, strict=True))
    )


@pytest.mark.parametrize("frames", [2, 3, 4, 35, 241])
def test_keys_stay_within_tolerance_and_take_a_third_of_the_frames(frames):
    rng = np.random.default_rng(frames)
    time = np.arange(frames)
    tracks = [rng.normal(size=(frames, 4)), np.sin(time[:, None] * rng.uniform(0.02, 0.2, 3) + 1)]
    for track, keys in zip(tracks, fit_keys(tracks, [1e-3, 1e-3]), strict=True):
        assert abs(evaluate(keys, time) - track).max() <= 1e-3
        assert len(keys.frames) <= frames / 3 + 2


def test_a_hold_costs_no_keys():
    step = np.repeat([[0.0], [1.0]], 500, axis=0)
    still, held = fit_keys([np.ones((1000, 3)), step], [1e-3, 1e-3])
    assert len(still.frames) == 1
    assert len(held.frames) <= 6
