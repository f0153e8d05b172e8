import pytest
from support.red_stage import RedRig


@pytest.fixture
def rig(red_image):
    staged = RedRig(red_image)
    yield staged
    staged.machine.close()
