import numpy as np
import pytest
from rig_files import shared

from motion_adapter.cli.parser import main
from motion_adapter.core.evaluation import metrics
from motion_adapter.core.evaluation.action_tests import ACTION_TESTS
from motion_adapter.core.evaluation.calibration import calibrate
from motion_adapter.core.evaluation.directing import Directing
from motion_adapter.core.evaluation.prompts import LOWER, PAIRS, UPPER, sentence
from motion_adapter.core.motion.kinematics import Kinematics
from motion_adapter.core.motion.skeleton import REST
from motion_adapter.core.prompt.splitter import split_actions


def test_frechet_distance_of_known_gaussians():
    points = np.random.default_rng(0).normal(size=(20000, 4))
    assert metrics.frechet_distance(points, points) == pytest.approx(0, abs=1e-6)
    assert metrics.frechet_distance(points, 2 * points + 1) == pytest.approx(8, abs=0.2)


def test_r_precision_is_whole_for_a_match_and_chance_for_none():
    rng = np.random.default_rng(0)
    texts, others = rng.normal(size=(2, 3200, 8))
    assert metrics.r_precision(texts, texts, rng) == [1, 1, 1]
    assert metrics.r_precision(others, texts, rng)[2] == pytest.approx(3 / 32, abs=0.02)


def test_the_benchmark_has_484_two_action_sentences_in_each_wording():
    assert (len(UPPER), len(LOWER)) == (22, 22)
    sentences = {sentence(pair, wording) for pair in range(len(PAIRS)) for wording in (0, 1)}
    assert len(sentences) == 968
    assert all([len(stage) for stage in split_actions(text)] == [2] for text in sentences)


def test_standing_still_shows_no_action():
    pose = REST[:22].copy()
    pose[[18, 19, 20, 21]] = [(0.2, 1.08, 0), (-0.2, 1.08, 0), (0.22, 0.84, 0), (-0.22, 0.84, 0)]
    body = Kinematics(np.tile(pose, (100, 1, 1)))
    assert not any(test.passes(body) for test in ACTION_TESTS.values())


def test_action_tests_agree_with_real_captions(takes):
    for name, result in calibrate(list(takes.values())).items():
        if result.spans >= 10:
            assert result.hits > 1.5 * result.false_alarms, name


def test_the_quick_benchmark_has_every_row_and_composing_wins(capsys):
    assert main(["evaluate", str(shared("motion")), "--quick", "--tuning"]) == 0
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines()[2:9]]
    both = {row[0].strip("| "): float(row[1].split()[0]) for row in rows}
    assert len(both) == 7
    assert both["Ours"] > 2 * both["Backbone alone"]


def test_directing_is_measured_within_its_tolerances(models, takes):
    figures = Directing(models, list(takes.values()), wording=0, count=4).figures(longest=20)
    worst = {figure.what: max(figure.values) for figure in figures}
    assert worst["Path: furthest from it, cm"] < 10
    assert worst["Key pose: furthest joint, cm"] < 2
    assert worst["Loop: last pose from first, cm"] < 1
    assert worst["Layer on a take: kept parts move, cm"] < 1
