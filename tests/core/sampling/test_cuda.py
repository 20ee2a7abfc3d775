import numpy as np
import pytest
import torch

from motion_adapter.core.models.bundle import Models
from motion_adapter.core.models.clip import ClipEncoder
from motion_adapter.core.motion.kinematics import Kinematics
from motion_adapter.core.motion.signals import length
from motion_adapter.core.prompt.request import Request
from motion_adapter.core.sampling.sampler import Sampling

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU")


def test_a_request_gives_the_same_bits_where_several_actions_hand_over(models):
    request = Request("waves while walking, then jumps, then claps while running", 7.3, seed=3)
    first, *later = (Sampling(models, [request]).run()[0].joints for _ in range(5))
    assert all(np.array_equal(first, each) for each in later)


def test_a_seed_means_the_same_clip_as_on_a_cpu(models):
    cpu = torch.device("cpu")
    request = Request("waves while walking backward", 4, seed=1)
    here, there = (
        Kinematics(Sampling(each, [request]).run()[0].joints).local
        for each in (models, Models.load(ClipEncoder(cpu), cpu))
    )
    assert length(here - there).mean() < 0.02
