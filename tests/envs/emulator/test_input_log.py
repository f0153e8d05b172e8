import pytest
from tallgrass.bridge.controls import hold, wait
from tallgrass.bridge.io.errors import BadInput
from tallgrass.envs.emulator.input_log import InputLog, read_presses
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.games.cartridge import load_cartridge


def test_the_log_has_a_row_for_each_change_and_reads_back(tmp_path):
    path = tmp_path / "inputs.csv"
    with path.open("wb") as file:
        log = InputLog(file)
        emulator = Emulator(load_cartridge(None).image, log.change)
        both = hold("up", "b", frames=2)
        for press in (wait(3), both, hold("start", frames=0), both, hold("a", frames=5)):
            emulator.run(press)
        log.end(emulator.frame)
    assert path.read_text() == "frame,buttons\n3,b+up\n7,a\n12,\n"
    assert list(read_presses(path, 12)) == [wait(3), hold("b", "up", frames=4), hold("a", frames=5)]


@pytest.mark.parametrize(
    "content",
    [
        '\ufeff"frame","buttons"\r\n3,"up+b"\r\n\r\n7000,""',
        "sep=;\nFrame;Buttons;\n3;Up + B;\n;;\n7.000;;\n",
        "My run,\n,\nframe,buttons\n3.0,up+b\n7000.00\n",
        'note\tbuttons\tframe\rgo\tup+b\t3\r\t\t"7,000"\r',
        ",frame, buttons\n0, 3, up+b\n1, 7\u202f000,\n",
    ],
)
def test_a_log_saved_by_a_spreadsheet_reads_the_same(tmp_path, content):
    path = tmp_path / "inputs.csv"
    path.write_bytes(content.encode())
    assert list(read_presses(path, 7000)) == [wait(3), hold("b", "up", frames=6997)]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "does not start with"),
        (b"3,a\n5,\n", "does not start with"),
        (b"frame,buttons\n1.2E+01,a\n", "line 2: '1.2E.01' is not a frame"),
        (b"frame,buttons\n3.000,a\n", "line 2: '3.000' is not a frame"),
        (b"frame,buttons\n3.5,a\n", "line 2: '3.5' is not a frame"),
        (b"frame,buttons\n,a\n", "line 2: '' is not a frame"),
        (b"frame,buttons\n-3,a\n", "line 2: '-3' is not a frame"),
        (b"frame,buttons\n5,a\n4,b\n", "line 3: frame 4 comes after frame 5"),
        (b"frame,buttons\n9999999999,a\n", "the run's last, 100"),
        (b"frame,buttons\n5,a+x\n", "line 2: 'a.x' is not buttons"),
        (b"\xff\xfef\0", "UTF-8"),
    ],
)
def test_a_damaged_log_is_refused_with_its_line(tmp_path, content, complaint):
    (tmp_path / "inputs.csv").write_bytes(content)
    with pytest.raises(BadInput, match=complaint):
        list(read_presses(tmp_path / "inputs.csv", 100))
