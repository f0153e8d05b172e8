"""Writes parties, bags and battles to memory, for the environments."""

import struct
from collections.abc import Mapping, Sequence

from ...bridge.controls import Routine, wait
from ...bridge.creatures import Creature
from ...bridge.facts import beaten
from ...bridge.geography import Specimen
from ..banks import BANK, address_of
from ..pokemon.creatures import AVERAGE_GENES, LIST_END, NAME_SIZE, encode_status
from ..pokemon.text import END, announced
from ..staging import WritableMemory
from . import addresses as at
from .ram.memory import Ram, locate
from .ram.party import PARTY_RECORD
from .rom.items import Pocket
from .rom.trainers import RIVAL, SCENES
from .rom.world import read_world
from .story.flags import STARTERS

CALM_STEPS = 5
LONGEST_START = 900  # frames
_WILD_SCRIPT, _TRAINER_SCRIPT = 0x80, 0x81  # wBattleScriptFlags
_COUNTED = {Pocket.ITEMS: at.wNumItems, Pocket.BALLS: at.wNumBalls}


class CrystalStagehand:
    """The `Stagehand` (state writer) for Crystal."""

    def __init__(self, image: bytes, memory: WritableMemory) -> None:
        self._world = read_world(image)
        self._memory, self._ram, self._rules = memory, Ram(memory), self._world.rules

    def write(self, address: int, data: bytes | Sequence[int]) -> None:
        for place, byte in enumerate(data):
            self._memory[locate(address + place)] = byte

    def set_flag(self, flag: int, on: bool = True) -> None:
        address, bit = at.wEventFlags + flag // 8, 1 << flag % 8
        self.write(address, [self._ram[address] & ~bit | bit * on])

    def calm_trainers(self, area: str) -> None:
        for thing in self._world.objects.slots[area]:
            if thing.id in self._world.objects.opponents:
                self.set_flag(self._world.objects.flags[beaten(thing.id)])

    def equip(self, party: Sequence[Creature], bag: Mapping[str, int]) -> None:
        rules = self._rules
        numbers = [rules.species_names.index(member.species) for member in party]
        self.write(at.wPartyCount, [len(party), *numbers, LIST_END])
        for place, (member, number) in enumerate(zip(party, numbers, strict=True)):
            self.write(at.wPartyMons + place * PARTY_RECORD, self._record(member, number))
            name = self._world.rom.read(at.PokemonNames + 10 * (number - 1), 10) + bytes([END])
            self.write(at.wPartyMonNicknames + place * NAME_SIZE, name)
            self.write(at.wPartyMonOTs + place * NAME_SIZE, self._ram.read(at.wPlayerName, NAME_SIZE))

        def rows(pocket: Pocket) -> list[tuple[int, int]]:
            return [(rules.item_numbers[item], n) for item, n in bag.items() if rules.pockets[item] is pocket]

        for pocket, address in _COUNTED.items():
            self.write(
                address, [len(rows(pocket)), *(byte for row in rows(pocket) for byte in row), LIST_END]
            )
        keys = [number for number, _ in rows(Pocket.KEYS)]
        self.write(at.wNumKeyItems, [len(keys), *keys, LIST_END])
        self.write(at.wTMsHMs, [bag.get(machine, 0) for machine in rules.machines])

    def award_badges(self, count: int) -> None:
        self.write(at.wJohtoBadges, [(1 << count) - 1])

    def announced(self, text: str) -> str | None:
        return announced(text)

    def start_battle(self, opponent: str | Specimen) -> Routine[None]:
        """Queues the game's own script for a wild battle, from after the command that draws the foe."""
        # The game may not have judged the last step yet, and that would draw a foe of its own, or none.
        self.write(at.wWildEncounterCooldown, [CALM_STEPS])
        if isinstance(opponent, str):
            group, number = self._trainer(opponent)
            self.write(at.wOtherTrainerClass, [group])
            self.write(at.wOtherTrainerID, [number])
            self.write(at.wWinTextPointer, struct.pack("<H", self._world.rom.image.index(END, 0x150)) * 2)
        else:
            self.write(at.wTempWildMonSpecies, [self._rules.species_names.index(opponent.species)])
            self.write(at.wCurPartyLevel, [opponent.level])
        self.write(at.wBattleScriptFlags, [_TRAINER_SCRIPT if isinstance(opponent, str) else _WILD_SCRIPT])
        script = at.WildBattleScript + 1
        self.write(at.wMapReentryScriptQueueFlag, struct.pack("<BBH", 1, script // BANK, address_of(script)))
        for _ in range(0, LONGEST_START, 10):
            if not self._ram[at.wBattleMode]:
                yield wait(10)

    def _trainer(self, thing: str) -> tuple[int, int]:
        """A trainer's class and number."""
        if thing not in SCENES:
            return self._world.objects.opponents[thing]
        group, number = SCENES[thing]
        taken = [self._ram[at.wEventFlags + flag // 8] >> flag % 8 & 1 for flag in STARTERS.values()]
        return group, number + (taken.index(1) if group == RIVAL else 0)

    def _record(self, member: Creature, number: int) -> bytes:
        rules = self._rules
        status = encode_status(member.status)
        return struct.pack(
            ">2B4s2s3s10xH4sB3x2Bx7H",
            number,
            rules.item_numbers.get(member.held or "", 0),
            bytes(rules.move_names.index(move.name) for move in member.moves),
            self._ram.read(at.wPlayerID, 2),  # or it would disobey
            max(member.experience, self._experience(member)).to_bytes(3),
            member.genes or AVERAGE_GENES,
            bytes(move.pp for move in member.moves),
            *(member.friendship, member.level, status, member.hp, member.max_hp, *member.stats),
        )

    def _experience(self, member: Creature) -> int:
        """The least experience for the level. The game works the level out again from this after each win."""
        curve, level = self._rules.growth[member.species].curve, member.level
        ratio, squares, linear, less = self._world.rom.read(at.GrowthRates + 4 * curve, 4)
        squares = -(squares & 0x7F) if squares & 0x80 else squares
        return max(0, (ratio >> 4) * level**3 // (ratio & 15) + squares * level**2 + linear * level - less)
