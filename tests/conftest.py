"""Fixtures for the cartridge images that a user brings, which are known by their hashes."""

import hashlib
import os
from pathlib import Path

import pytest
from support.tiny_model import save_tiny_model

ROMS = Path(os.environ.get("TALLGRASS_ROMS", "~/.tallgrass/roms")).expanduser()
RED_SHA1 = "ea9bcae617fdf159b045185467ae58b2e4a48b9a"
BLUE_SHA1 = "d7037c83e1ae5b39bde3c30787637ba1d4c48ce2"
CRYSTAL_SHA1 = "f4cd194bdee0d04ca4eac29e09b8e4e9d818c133"
CRYSTAL_11_SHA1 = "f2f52230b536214ef7c9924f483392993e226cfb"
IMAGE_SIZES = (1 << 20, 2 << 20)
IMAGES = {"red_image", "blue_image", "crystal_image", "crystal_11_image"}


def find_image(name, sha1):
    for path in sorted(ROMS.glob("*")):
        if path.is_file() and path.stat().st_size in IMAGE_SIZES:
            image = path.read_bytes()
            if hashlib.sha1(image).hexdigest() == sha1:
                return image
    pytest.skip(f"no image of {name} (SHA-1 {sha1}) in $TALLGRASS_ROMS ({ROMS})")


@pytest.fixture(scope="session")
def red_image():
    return find_image("Pokémon Red", RED_SHA1)


@pytest.fixture(scope="session")
def blue_image():
    return find_image("Pokémon Blue", BLUE_SHA1)


@pytest.fixture(scope="session")
def crystal_image():
    return find_image("Pokémon Crystal 1.0", CRYSTAL_SHA1)


@pytest.fixture(scope="session")
def crystal_11_image():
    return find_image("Pokémon Crystal 1.1", CRYSTAL_11_SHA1)


@pytest.fixture(scope="session", autouse=True)
def start_state_cache(tmp_path_factory):
    """So that no test reads or writes the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TALLGRASS_CACHE", str(tmp_path_factory.mktemp("states")))
        yield


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if IMAGES & set(item.fixturenames):
            item.add_marker(pytest.mark.cartridge)
