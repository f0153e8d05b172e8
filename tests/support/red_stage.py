"""Sets scenes in Red by writing to memory, which only tests and training may do."""

import struct
from functools import cache

from support.rig import Rig
from tallgrass.bridge.controls import wait
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.games.red import RedGame
from tallgrass.games.red.addresses import RED as at
from tallgrass.games.red.rom.places import MAP_NUMBERS
from tallgrass.games.red.rom.world import read_world
from tallgrass.games.red.story.flags import BADGES, EVENTS

# Addresses that the agent itself has no use for.
PLAYER_ID, NICKNAMES, OWNERS, WARP_MAP, WARP_NUMBER, LAST_MAP = 0xD359, 0xD2B5, 0xD273, 0xFF8B, 0xD42F, 0xD365


@cache
def opening(image):
    """The state just after the Pokédex, with the fire starter."""
    emulator = Emulator(image)
    rig = Rig(RedGame(image, emulator, 0), emulator, walker="astar")
    for step in rig.game.story.route:
        if not step.optional and "got-pokedex" not in rig.now.facts:
            rig.succeed(step.subgoal)
    rig.settle()
    return emulator.save_state()


class RedRig(Rig):
    """A `Rig` on Red, just after the Pokédex, with methods that write the party, the flags and the place."""

    def __init__(self, image, knows_gates=True):
        emulator = Emulator(image)
        emulator.load_state(opening(image))
        game = RedGame(image, emulator, 0)
        super().__init__(game, emulator, game.story.backbone.gates if knows_gates else ())
        self.memory, self.world, self.rules = emulator.memory, read_world(image), game.rulebook

    def write(self, address, data):
        for place, byte in enumerate(data):
            self.memory[address + place] = byte
        self.machine.run(wait(1))

    def member(self, species, level, *moves, hp=None, pp=None, experience=None):
        rules, one = self.rules, self.rules.typical(species, level)
        moves = moves or [move.name for move in one.moves]
        number = next(number for number, name in rules.species_names.items() if name == species)
        types = [rules.type_names.index(one.types[place]) for place in (0, -1)]
        return b"".join(
            [
                struct.pack(">BHBB3B", number, one.hp if hp is None else hp, level, 0, *types, 45),
                bytes(map(rules.move_names.index, moves)).ljust(4, b"\0"),
                bytes(self.memory[PLAYER_ID : PLAYER_ID + 2]),
                (experience or level**3).to_bytes(3) + bytes(10) + b"\x88\x88",
                bytes(rules.moves[move].pp if pp is None else pp for move in moves).ljust(4, b"\0"),
                struct.pack(">B5H", level, one.max_hp, *one.stats[:4]),
            ]
        )

    def party(self, *members):
        """All of them get one name."""
        self.write(at.wPartyCount, [len(members), *(member[0] for member in members), 0xFF])
        self.write(at.wPartyMons, b"".join(members))
        for names in (NICKNAMES, OWNERS):
            self.write(names, b"\x80\x81\x50".ljust(11, b"\x50") * 6)

    def hero(self, *moves):
        """One who wins any fight at once, with a helper who has every ability, and every badge."""
        helper = self.member("MEWTWO", 5, "CUT", "SURF", "STRENGTH", "FLASH")
        self.party(
            self.member("MEWTWO", 100, *(moves or ("PSYCHIC", "THUNDERBOLT", "ICE BEAM")), pp=60), helper
        )
        self.facts(*BADGES)
        self.write(at.wRepelRemainingSteps, [255])

    def bag(self, items):
        slots = [byte for name, count in items.items() for byte in (self.rules.item_numbers[name], count)]
        self.write(at.wNumBagItems, [len(items), *slots, 0xFF])

    def money(self, amount):
        self.write(at.wPlayerMoney, bytes.fromhex(f"{amount:06}"))

    def facts(self, *facts):
        bits = {fact: 8 * at.wEventFlags + event for fact, event in EVENTS.items()} | self.world.objects.bits
        bits |= {badge: 8 * at.wObtainedBadges + bit for bit, badge in enumerate(BADGES)}
        for fact in facts:
            self.memory[bits[fact] // 8] |= 1 << bits[fact] % 8
        self.machine.run(wait(1))

    def calm(self, *areas):
        """Their trainers have all been beaten."""
        wins = (fact for fact in self.world.objects.bits if fact.startswith("beaten:"))
        self.facts(*(fact for fact in wins if fact.split(":")[1].split("/")[0] in areas))

    def warp(self, area, number=0, outside=None):
        self.memory[WARP_MAP], self.memory[WARP_NUMBER] = MAP_NUMBERS[area], number
        self.memory[at.wStatusFlags3] |= 0x08
        self.machine.run(wait(120))
        if outside:
            self.memory[LAST_MAP] = MAP_NUMBERS[outside]
        self.settle()
        assert self.now.position.area == area
