import pytest

from motion_adapter.core.models.bundle import Models
from motion_adapter.core.models.clip import ClipEncoder
from motion_adapter.core.models.device import best_device


@pytest.fixture(scope="session")
def models():
    return Models.load(ClipEncoder(best_device()), best_device())
