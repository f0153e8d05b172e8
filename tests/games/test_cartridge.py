import io
import zipfile

import pytest
from tallgrass.bridge.io.errors import BadInput
from tallgrass.games.cartridge import MAX_IMAGE_BYTES, MAX_ZIP_ENTRIES, load_cartridge

IMAGE = load_cartridge(None, seed=1).image


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def other_game(title):
    image = bytearray(0x8000)
    image[0x134 : 0x134 + len(title)] = title
    image[0x14D] = -(sum(image[0x134:0x14D]) + 25) % 256
    return bytes(image)


def advance_game():
    image = bytearray(0x8000)
    image[0xB2] = 0x96
    image[0xBD] = -(0x96 + 25) % 256
    return bytes(image)


def with_password(archive):
    flags = archive.index(b"PK\x01\x02") + 8
    return archive[:flags] + b"\x01" + archive[flags + 1 :]


PLAYABLE = {
    "My Game (USA).GB": IMAGE,
    "jeu préféré": IMAGE,
    "not really.zip": IMAGE,
    "game.ZIP": zipped({"Game.GBC": IMAGE}),
    "zip in disguise.gb": zipped({"game": IMAGE}),
    "from a mac.zip": zipped({"é/": b"", "é/g.gb": IMAGE, "__MACOSX/é/._g.gb": b"\0" * 400, "readme": b"hi"}),
}
UNPLAYABLE = {
    "is empty": b"",
    "only 100 bytes": IMAGE[:100],
    f"truncated: it has 20,000 of {len(IMAGE):,} bytes": IMAGE[:20000],
    "too long": IMAGE + bytes(512),
    "titled 'BLOCKS'": other_game(b"BLOCKS"),
    "no valid header": b"Dear diary. " * 100,
    "Game Boy Advance": advance_game(),
    "7z archive": b"7z\xbc\xaf\x27\x1c" + bytes(999),
    "holds no Game Boy image": zipped({"readme.txt": b"hi"}),
    "zip of 2 images": zipped({"a.gb": IMAGE, "b.gb": other_game(b"BLOCKS")}),
    "cannot be unpacked": zipped({"a.gb": IMAGE})[:-30],
    "password": with_password(zipped({"a.gb": IMAGE})),
    "zip of more than": zipped({str(number): b"" for number in range(MAX_ZIP_ENTRIES + 1)}),
    "an image of more than": zipped({"a.gb": IMAGE + bytes(MAX_IMAGE_BYTES)}),
}


@pytest.mark.parametrize("name", PLAYABLE)
def test_a_cartridge_is_known_by_its_content(tmp_path, name):
    (tmp_path / name).write_bytes(PLAYABLE[name])
    cartridge = load_cartridge(tmp_path / name)
    assert (cartridge.image, cartridge.adapter.name) == (IMAGE, "Meadow")


@pytest.mark.parametrize("diagnosis", UNPLAYABLE)
def test_a_refusal_says_what_the_file_is_and_what_is_supported(tmp_path, diagnosis):
    (tmp_path / "game.gb").write_bytes(UNPLAYABLE[diagnosis])
    with pytest.raises(BadInput, match=f"game.gb .*{diagnosis}.*Supported: .*Red.*Blue.*Meadow"):
        load_cartridge(tmp_path / "game.gb")


def test_what_is_no_small_file_is_refused_unread(tmp_path):
    with pytest.raises(BadInput, match="There is no cartridge"):
        load_cartridge(tmp_path / "missing.gb")
    with pytest.raises(BadInput, match="not a file"):
        load_cartridge(tmp_path)
    with (tmp_path / "disc.iso").open("wb") as file:
        file.truncate(MAX_IMAGE_BYTES + 1)
    with pytest.raises(BadInput, match="at most"):
        load_cartridge(tmp_path / "disc.iso")


def test_editions_are_told_apart_and_a_changed_copy_is_refused(tmp_path, red_image, blue_image):
    path = tmp_path / "game"
    for image, edition in ((red_image, "Red"), (blue_image, "Blue")):
        path.write_bytes(image)
        assert edition in load_cartridge(path).adapter.name
    path.write_bytes(red_image[:-1] + b"\x01")
    with pytest.raises(BadInput, match="changed copy"):
        load_cartridge(path)
