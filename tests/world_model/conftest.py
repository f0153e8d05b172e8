import pytest
import torch
from tallgrass.cli.main import app
from tallgrass.experiments.world_model.collecting import collect, plan_collection
from typer.testing import CliRunner


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """The openings of one training world and one held-out world."""
    plan = plan_collection(None, seed=7, worlds=1, held_out=1, steps=500, until="starter")
    return collect(None, plan, tmp_path_factory.mktemp("clips"), lambda *_: None)


@pytest.fixture(autouse=True)
def one_thread():
    """Tests run side by side."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def world_model():
    def run(*arguments):
        return CliRunner().invoke(app, ["world-model", *map(str, arguments)], catch_exceptions=False).stdout

    return run
