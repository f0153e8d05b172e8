"""Packs the engine, a world and its story into a cartridge image."""

from ctypes import sizeof
from importlib.resources import files
from random import Random

from .. import layout
from ..cartridge import checksum
from ..layout import BANK_SIZE, NONE, AreaRecord, Exit, Place, Rules, Span
from . import art, portraits, tables
from .art import Terrain
from .plot import Plot, Port
from .world import generate

ROM_SIZE_OFFSET = 0x148
HEADER_CHECKSUM_OFFSET = 0x14D


class _Packer:
    def __init__(self) -> None:
        engine = (files((__package__ or "").rpartition(".")[0]) / "engine.bin").read_bytes()
        self.image = bytearray(engine) + bytes(sizeof(Rules))

    def add(self, blob: bytes) -> Span:
        """Only a blob longer than a bank, which the engine could not read, crosses into the next."""
        if len(blob) > (room := -len(self.image) % BANK_SIZE):
            self.image += bytes(room)
        bank, offset = divmod(len(self.image), BANK_SIZE)
        self.image += blob
        return Span(bank, BANK_SIZE + offset, len(blob))

    def finish(self, rules: Rules) -> bytes:
        size_code = ((len(self.image) - 1) // (2 * BANK_SIZE)).bit_length()
        image = self.image.ljust(2 * BANK_SIZE << size_code, b"\0")
        image[layout.RULES_OFFSET : layout.RULES_OFFSET + sizeof(Rules)] = bytes(rules)
        image[ROM_SIZE_OFFSET] = size_code
        header = image[layout.TITLE_OFFSET : HEADER_CHECKSUM_OFFSET]
        image[HEADER_CHECKSUM_OFFSET] = (-sum(header) - len(header)) & 0xFF
        image[layout.CHECKSUM_OFFSET : layout.CHECKSUM_OFFSET + 2] = checksum(image)
        return bytes(image)


def _place(port: Port, plots: list[Plot]) -> Place:
    return Place(plots.index(port.plot), *port.landing)


def _area(plot: Plot, plots: list[Plot]) -> bytes:
    record = AreaRecord(
        name=plot.name.encode(),
        width=plot.width,
        height=plot.height,
        border=Terrain.VOID if plot.ground is Terrain.FLOOR else NONE,
        outdoors=plot.ground is Terrain.LAWN,
        encounter_rate=plot.encounter_rate,
        thing_count=len(plot.figures),
        exit_count=len(plot.exits),
        wild_species=tuple(species for species, _ in plot.wild),
        wild_levels=tuple(level for _, level in plot.wild),
    )
    for at, (near, far) in enumerate(sorted(plot.exits, key=lambda way: way[0].cell)):
        record.exits[at] = Exit(*near.cell, NONE if near.push is None else near.push, _place(far, plots))
    data = plot.terrain.tobytes()
    for at, figure in enumerate(sorted(plot.figures, key=lambda figure: figure.cell)):
        record.things[at] = figure.record()
        record.things[at].script = len(data)
        data += figure.program()
    assert sizeof(record) + len(data) <= layout.AREA_ROOM
    return bytes(record) + data


def build_cartridge(seed: int) -> bytes:
    world, packer, rng = generate(seed), _Packer(), Random(f"portraits {seed}")
    # Areas and things are sorted, so that their order in the cartridge says nothing of the story's.
    plots = sorted(world.plots, key=lambda plot: plot.name)
    pictures = [portraits.portrait(element, rng) for element in tables.SPECIES_ELEMENTS]
    rules = Rules(
        font=packer.add(art.font()),
        sprites=packer.add(art.sprites()),
        terrain=packer.add(art.terrain()),
        pictures=tuple(packer.add(art.encode(drawn)) for drawn in [*pictures, portraits.lettering("MEADOW")]),
        areas=tuple(packer.add(_area(plot, plots)) for plot in plots),
        story=packer.add(world.story.model_dump_json().encode()),
        start=_place(world.start, plots),
        area_count=len(plots),
        roles=tuple(art.ROLES.tolist()),
        chart=tuple(tuple(tables.halves(move, foe) for foe in tables.ELEMENTS) for move in tables.ELEMENTS),
        moves=tuple(tables.move_records()),
        species=tuple(world.cast.species),
        items=tuple(tables.item_records(world.cast.items)),
        prologue=world.prologue.encode(),
    )
    for slot, element in zip(rules.type_names, tables.ELEMENTS, strict=True):
        slot.value = element.encode()
    return packer.finish(rules)
