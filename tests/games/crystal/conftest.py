import pytest
from support.crystal_stage import Stage


@pytest.fixture
def rig(crystal_image):
    staged = Stage(crystal_image)
    yield staged
    staged.machine.close()
