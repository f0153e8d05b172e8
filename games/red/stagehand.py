"""Writes parties, bags and battles to memory, for the environments."""

import struct
from collections.abc import Mapping, Sequence

from ...bridge.controls import Routine, wait
from ...bridge.creatures import Creature
from ...bridge.facts import beaten
from ...bridge.geography import Specimen, ThingKind
from ..pokemon.creatures import AVERAGE_GENES, LIST_END, NAME_SIZE, encode_status
from ..pokemon.text import END, announced
from ..staging import WritableMemory, write
from .addresses import Addresses
from .ram.party import PARTY_RECORD
from .rom.rulebook import LAST_LISTED
from .rom.trainers import FIRST_TRAINER, LEADERS, RIVALS
from .rom.world import read_world
from .story.flags import STARTERS

GROWTH_RATE = 19  # its place in a row of base stats
LONGEST_START = 600  # frames


class RedStagehand:
    """The `Stagehand` (state writer) for Red and Blue."""

    def __init__(self, image: bytes, memory: WritableMemory, at: Addresses | None = None) -> None:
        self._world = world = read_world(image, at)
        self._memory, self._rules, self._at = memory, world.rules, world.rom.at
        self._species_numbers = {name: number for number, name in world.rules.species_names.items()}
        self._opponents = {
            thing: sprite.opponent
            for number, raw in world.maps.items()
            for thing, sprite in zip(world.objects.sprites[number], raw.sprites, strict=True)
            if sprite.opponent
        }

    def calm_trainers(self, area: str) -> None:
        for thing in self._world.atlas.areas[area].things:
            bit = self._world.objects.bits.get(beaten(thing.id), 0)
            # Earlier bits say whether someone is there at all.
            if thing.kind is ThingKind.TRAINER and bit >= 8 * self._at.wEventFlags:
                self._memory[bit // 8] |= 1 << bit % 8

    def equip(self, party: Sequence[Creature], bag: Mapping[str, int]) -> None:
        memory = self._memory
        numbers = [self._species_numbers[member.species] for member in party]
        write(memory, self._at.wPartyCount, bytes([len(party), *numbers, LIST_END]))
        for place, (member, number) in enumerate(zip(party, numbers, strict=True)):
            write(memory, self._at.wPartyMons + place * PARTY_RECORD, self._record(member, number))
            name = self._world.rom.read(self._at.MonsterNames + 10 * (number - 1), 10) + bytes([END])
            write(memory, self._at.wPartyMonNicks + place * NAME_SIZE, name)
        slots = [value for item, count in bag.items() for value in (self._rules.item_numbers[item], count)]
        write(memory, self._at.wNumBagItems, bytes([len(bag), *slots, LIST_END]))

    def award_badges(self, count: int) -> None:
        self._memory[self._at.wObtainedBadges] = (1 << count) - 1

    def announced(self, text: str) -> str | None:
        return announced(text)

    def start_battle(self, opponent: str | Specimen) -> Routine[None]:
        memory = self._memory
        if isinstance(opponent, str):
            if opponent in RIVALS:
                group, number = RIVALS[opponent]
                group, number = (
                    FIRST_TRAINER + group,
                    number + [*STARTERS].index(memory[self._at.wRivalStarter]),
                )
            else:
                group, number = self._opponents[opponent]
            memory[self._at.wCurOpponent], memory[self._at.wTrainerNo] = group, number
            memory[self._at.wGymLeaderNo] = LEADERS.get(opponent, 0)
        else:
            memory[self._at.wCurOpponent] = self._species_numbers[opponent.species]
            memory[self._at.wCurEnemyLevel] = opponent.level
        for _ in range(0, LONGEST_START, 10):
            if not memory[self._at.wIsInBattle]:
                yield wait(10)

    def _record(self, member: Creature, number: int) -> bytes:
        rules, stats = self._rules, member.stats
        return struct.pack(
            ">BHBB2Bx4s2s3s10xH4sB5H",
            number,
            member.hp,
            member.level,
            encode_status(member.status),
            rules.type_names.index(member.types[0]),
            rules.type_names.index(member.types[-1]),
            bytes(rules.move_names.index(move.name) for move in member.moves),
            bytes(self._memory[self._at.wPlayerID : self._at.wPlayerID + 2]),  # or it would disobey
            self._experience(number, member.level).to_bytes(3),
            AVERAGE_GENES,
            bytes(move.pp for move in member.moves),
            member.level,
            *(member.max_hp, stats.attack, stats.defense, stats.speed, stats.special_attack),
        )

    def _experience(self, number: int, level: int) -> int:
        """The least experience for the level. The game works the level out again from this after each win."""
        rom, cube = self._world.rom, level**3
        listed = rom.image[self._at.PokedexOrder + number - 1]
        row = self._at.BaseStats + 28 * (listed - 1) if listed <= LAST_LISTED else self._at.MewBaseStats
        curves = {3: 6 * cube // 5 - 15 * level**2 + 100 * level - 140, 4: 4 * cube // 5, 5: 5 * cube // 4}
        return curves.get(rom.image[row + GROWTH_RATE], cube)
