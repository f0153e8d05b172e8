import pytest
from support.crystal_stage import CrystalRig


@pytest.fixture
def rig(crystal_image):
    staged = CrystalRig(crystal_image)
    yield staged
    staged.machine.close()
