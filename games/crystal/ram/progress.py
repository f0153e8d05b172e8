"""Facts and milestones from memory."""

from collections.abc import Iterator, Mapping

from ....bridge.creatures import Creature
from ....bridge.facts import Facts, gone, has, holds, visited
from ...pokemon.progress import CHAMPION, ability_facts, milestones
from .. import addresses as at
from ..rom.links import LIFT
from ..rom.places import AREA_IDS, LEAGUE
from ..rom.things import BIRD_SLOT, PERCHES
from ..rom.world import World
from ..story import flags
from .memory import Ram

_FLAG_BYTES, _VISITED_BYTES, _CONTEST_RUNNING, _SUNDAY_GIFT = 256, 4, 0x04, 0x08
_EGG_CALL = 3


class FactReader:
    """Reads the story's facts from the game's flags, and works them out again only when those change."""

    def __init__(self, world: World, ram: Ram) -> None:
        self._world, self._ram = world, ram
        self._flags = [
            (fact, n >> 3, 1 << (n & 7)) for fact, n in (world.objects.flags | flags.EVENTS).items()
        ]
        self._scenes = [
            (fact, world.maps[area].scene or 0, scene) for fact, (area, scene) in flags.SCENES.items()
        ]
        self._key: object = None
        self._facts: Facts = frozenset()

    def facts(
        self, party: tuple[Creature, ...], bag: Mapping[str, int], area: str, seen: Facts | None
    ) -> Facts:
        """`seen` is what the player's area shows of its things, which may not yet match their flags."""
        ram, moves = self._ram, self._world.rules.moves
        events = ram.read(at.wEventFlags, _FLAG_BYTES)
        abilities = {moves[move.name].ability for member in party for move in member.moves}
        counters = (
            *(ram[address] for address in (at.wJohtoBadges, at.wFarfetchdPosition, at.wTimeOfDay)),
            int.from_bytes(ram.read(at.wVisitedSpawns, _VISITED_BYTES), "little"),
        )
        key = events, abilities, counters, tuple(bag), area, seen, list(self._computed_facts(area))
        if key == self._key:
            return self._facts
        badges, perch, time, visits = counters
        found = {fact for fact, place, mask in self._flags if events[place] & mask}
        found.update(key[-1], map(has, bag))
        found.update(badge for bit, badge in enumerate(flags.BADGES) if badges >> bit & 1)
        found.update(visited(town) for town, one in self._world.landings.items() if visits >> one.bit & 1)
        found.update(
            gone(thing) for thing, times in self._world.objects.times.items() if not times >> time & 1
        )
        if seen is not None:
            found = found - {gone(thing.id) for thing in self._world.objects.slots[area]} | seen
        found.update(self._bird(max(1, perch), found))
        found.update(ability_facts(abilities, flags.BADGE_FOR, found))
        if area not in LEAGUE:
            found -= flags.LEAGUE_FACTS
        found.update(
            [fact for fact, condition in flags.DERIVED.items() if holds(condition, frozenset(found))]
        )
        self._key = key
        if found != self._facts:
            self._facts = frozenset(found)
        return self._facts

    def _bird(self, perch: int, found: set[str]) -> list[str]:
        away = gone(self._world.objects.slots[BIRD_SLOT[0]][BIRD_SLOT[1]].id) in found
        empty = [gone(thing) for number, thing in enumerate(PERCHES, 1) if away or number != perch]
        return empty + [flags.BIRD_DRIVEN.format(number) for number in range(1, perch)]

    def _computed_facts(self, area: str) -> Iterator[str]:
        """Facts that are not one bit of a table."""
        ram = self._ram
        yield from (fact for fact, address, scene in self._scenes if ram[address] == scene)
        if ram[at.wHallOfFameCount]:
            yield CHAMPION
        if ram[at.wStatusFlags2] & _CONTEST_RUNNING:
            yield flags.IN_CONTEST
        if ram[at.wDailyFlags2] & _SUNDAY_GIFT:
            yield flags.SUNDAY_GIFT
        if ram[at.wSpecialPhoneCallID] == _EGG_CALL:
            yield flags.EGG_CALL_DUE
        if area == LIFT and (floor := AREA_IDS.get((ram[at.wBackupMapGroup], ram[at.wBackupMapNumber]))):
            yield flags.lift_at(floor)

    def milestones(self) -> tuple[str, ...]:
        return milestones(self._ram[at.wPartyCount], self._ram[at.wJohtoBadges], self._facts)
