"""Red and Crystal, each ready to be made a stranded save."""

import pytest
from support.stranded_stage import StrandedCrystal, StrandedRed


@pytest.fixture
def red(red_image):
    rig = StrandedRed(red_image)
    yield rig
    rig.machine.close()


@pytest.fixture
def crystal(crystal_image):
    rig = StrandedCrystal(crystal_image)
    yield rig
    rig.machine.close()
