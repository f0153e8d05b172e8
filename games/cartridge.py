"""Loading a cartridge image. It is known by its content; its name never matters."""

import hashlib
import io
import lzma
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from ..bridge.io.errors import BadInput
from .adapters import Adapter, bundled_image, choose_adapter, hack_adapter, supported_games

MAX_IMAGE_BYTES = 8 << 20  # the most that a Game Boy can address
MAX_SYMBOL_BYTES = 16 << 20
MAX_ZIP_ENTRIES = 100
HEADER_END = 0x150
OTHER_ARCHIVES = {b"7z\xbc\xaf": "7z", b"Rar!": "RAR", b"\x1f\x8b": "gzip"}


@dataclass(frozen=True)
class Cartridge:
    """A cartridge image, with the adapter that plays it."""

    image: bytes = field(repr=False)
    adapter: Adapter
    symbols: bytes | None = field(default=None, repr=False)  # a hack's symbol file

    @property
    def sha1(self) -> str:
        return hashlib.sha1(self.image).hexdigest()


class _Unplayable(Exception):
    """Says what the file is instead, as the end of a sentence."""


def load_cartridge(path: Path | None, seed: int = 0, symbols: Path | None = None) -> Cartridge:
    """The image in a file or a zip; without a path, the bundled game's world for this seed.

    An image that no adapter knows needs a symbol file. By default that is the .sym beside it.
    """
    data = bundled_image(seed) if path is None else read_limited(path, "cartridge", MAX_IMAGE_BYTES)
    try:
        image = _unzip(data) if data.startswith(b"PK") and not _has_header(data) else data
        described = _describe_whole(image)
        if not symbols and (adapter := choose_adapter(image)):
            return Cartridge(image, adapter)
        if not symbols and not (path and (symbols := path.with_suffix(".sym")).is_file()):
            sha1 = hashlib.sha1(image).hexdigest()
            raise _Unplayable(
                f"is {described} (SHA-1 {sha1}): another game, another edition or a changed copy"
            )
    except _Unplayable as error:
        raise BadInput(f"{path} {error}. {supported_games()}") from None
    listing = read_limited(symbols, "symbol file", MAX_SYMBOL_BYTES)
    try:
        return Cartridge(image, hack_adapter(image, listing.decode("utf-8-sig", "replace")), listing)
    except BadInput as error:
        raise BadInput(f"{symbols} is no symbol file for {path or 'the bundled game'}. {error}") from None


def read_limited(path: Path, kind: str, limit: int) -> bytes:
    """A file that a user names, refused unread if it is too large to be a `kind`."""
    try:
        if not path.exists():
            raise BadInput(f"There is no {kind} at {path}.")
        if not path.is_file():
            raise BadInput(f"{path} is not a file. Give the {kind} itself.")
        if (size := path.stat().st_size) > limit:
            raise BadInput(f"{path} has {size:,} bytes, and a {kind} has at most {limit:,}.")
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None


def _has_header(data: bytes) -> bool:
    """Whether the header's size code is known and its checksum holds, as a console would test it."""
    if len(data) < HEADER_END:
        return False
    return data[0x148] <= 8 and (sum(data[0x134:0x14E]) + 25) % 256 == 0


def _unzip(data: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = archive.infolist()
            if len(entries) > MAX_ZIP_ENTRIES:
                raise _Unplayable(f"is a zip of more than {MAX_ZIP_ENTRIES} files; unpack the one to play")
            images = [entry for entry in entries if _has_header(_start_of(archive, entry, HEADER_END))]
            if not images:
                raise _Unplayable("is a zip that holds no Game Boy image")
            if len(images) > 1:
                names = ", ".join(repr(entry.filename) for entry in images)
                raise _Unplayable(f"is a zip of {len(images)} images ({names}); unpack the one to play")
            if images[0].file_size > MAX_IMAGE_BYTES:
                raise _Unplayable(f"is a zip of an image of more than {MAX_IMAGE_BYTES:,} bytes")
            return _start_of(archive, images[0], MAX_IMAGE_BYTES)
    # RuntimeError stands for a password or an unknown compression method.
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise _Unplayable(f"is a zip that cannot be unpacked ({error})") from None


def _start_of(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, size: int) -> bytes:
    with archive.open(entry.filename) as file:
        return file.read(size)


def _describe_whole(image: bytes) -> str:
    """Refuses anything but a whole Game Boy image."""
    if not image:
        raise _Unplayable("is empty")
    if not _has_header(image):
        raise _Unplayable(_describe_other(image))
    title = image[0x134:0x143].split(b"\0")[0].decode("ascii", "ignore")
    described = f"a Game Boy image titled {title!r}"
    whole = 0x8000 << image[0x148]
    if len(image) < whole:
        raise _Unplayable(f"is {described}, but truncated: it has {len(image):,} of {whole:,} bytes")
    if len(image) > whole:
        raise _Unplayable(f"is {described}, but too long: it has {len(image):,} bytes, not {whole:,}")
    return described


def _describe_other(data: bytes) -> str:
    for magic, kind in OTHER_ARCHIVES.items():
        if data.startswith(magic):
            return f"is a {kind} archive; unpack it first"
    if len(data) < HEADER_END:
        return f"is truncated or no Game Boy image: it has only {len(data)} bytes"
    if data[0xB2] == 0x96 and (sum(data[0xA0:0xBE]) + 25) % 256 == 0:
        return "is a Game Boy Advance image"
    return "is not a Game Boy image: it has no valid header (a state or a save goes after --state)"
