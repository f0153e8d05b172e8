"""Stranded saves in Red and Crystal: one way to write the party, the bag, the boxes and the PC's items."""

from dataclasses import replace

from support.crystal_stage import CrystalRig
from support.red_stage import RedRig
from tallgrass.bridge.controls import wait
from tallgrass.bridge.creatures import KnownMove
from tallgrass.games.crystal import addresses as crystal
from tallgrass.games.pokemon.creatures import BOX_SIZE, LIST_END, NAME_SIZE
from tallgrass.games.red.addresses import RED as red
from tallgrass.games.red.stagehand import RedStagehand
from tallgrass.games.red.story.flags import BADGES

NAME = b"\x80\x81".ljust(NAME_SIZE, b"\x50")


class Stranded:
    def creature(self, species, level, *moves):
        one = self.rules.typical(species, level)
        known = tuple(KnownMove(move, self.rules.moves[move].pp, self.rules.moves[move].pp) for move in moves)
        return replace(one, moves=known or one.moves)

    def carry(self, party, bag=()):
        self.hand.equip(party, dict(bag))
        self.machine.run(wait(1))

    def junk(self, count):
        """So many kinds of item that do nothing but fill the bag."""
        plain = (one for one in self.rules.items.values() if one.bulky and one.price and not one.permanent)
        return {one.name: 1 for one in [one for one in plain if one.role in ("other", "teach")][:count]}

    def fill_box(self, species, count=BOX_SIZE):
        """The open box, with copies of one creature. It takes the party's place, so `carry` comes after."""
        self.carry([self.creature(species, 5)])
        record = self.first_record()
        listed = bytes([count, *[record[0]] * count, LIST_END]).ljust(BOX_SIZE + 2, b"\0")
        self.write(self.open_box, listed + record * BOX_SIZE + NAME * 2 * BOX_SIZE)

    def fill_pc(self, items):
        rows = [byte for name, count in items.items() for byte in (self.rules.item_numbers[name], count)]
        self.write(self.pc_items, [len(items), *rows, LIST_END])


class StrandedRed(Stranded, RedRig):
    open_box, pc_items = red.wBoxCount, red.wNumBoxItems

    def __init__(self, image):
        super().__init__(image)
        self.hand = RedStagehand(image, self.memory)
        self.facts(*BADGES[:7])

    def first_record(self):
        return bytes(self.memory[red.wPartyMons : red.wPartyMons + 33])


class StrandedCrystal(Stranded, CrystalRig):
    open_box, pc_items = crystal.sBoxCount, crystal.wNumPCItems

    def __init__(self, image):
        super().__init__(image)
        self.write(crystal.wJohtoBadges, [0xFF])

    def first_record(self):
        return self.ram.read(crystal.wPartyMons, 32)
