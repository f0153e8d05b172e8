import pytest
from support.red_stage import Stage


@pytest.fixture
def rig(red_image):
    staged = Stage(red_image)
    yield staged
    staged.machine.close()
