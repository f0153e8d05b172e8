import shutil
import subprocess
from pathlib import Path

import pytest
from tallgrass.games import meadow

FOLDER = Path(meadow.__file__).parent


@pytest.mark.skipif(not shutil.which("sdcc"), reason="needs sdcc")
def test_the_committed_engine_is_what_its_source_builds(tmp_path):
    if " 4.2." not in subprocess.check_output(["sdcc", "--version"], text=True):
        pytest.skip("other versions of SDCC than 4.2 make other code")
    built = tmp_path / "engine.bin"
    subprocess.run(["make", "-C", FOLDER, f"BUILD={tmp_path}", f"ENGINE={built}"], check=True)
    assert built.read_bytes() == (FOLDER / "engine.bin").read_bytes()


def test_the_header_has_no_boot_logo():
    assert len(set(meadow.build_cartridge(0)[0x104:0x134])) == 1
