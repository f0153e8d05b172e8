"""Facts and milestones from memory."""

from collections.abc import Iterator, Mapping

from ....bridge.creatures import Creature
from ....bridge.facts import Ability, Facts, beaten, has, visited
from ....bridge.game import Memory
from ...pokemon.progress import CHAMPION, ability_facts, milestones
from ..addresses import Addresses
from ..rom.links import LEAGUE, LIFTS
from ..rom.mechanisms import BINS
from ..rom.places import AREA_IDS, MAP_NUMBERS, TOWNS
from ..rom.wild import SAFARI_FEE
from ..rom.world import World
from ..story import flags

DRINKS = (0x3C, 0x3D, 0x3E)
_HALL_OF_FAME = MAP_NUMBERS["hall-of-fame"]
_RIVAL_LEAVES = 3  # the stage of the scene on the ship
_IN_LEAGUE = "in-league"
_LEAGUE_WINS = {beaten(f"{name}s-room/{name}") for name in ("lorelei", "bruno", "agatha", "lance")}
_LEAGUE_WINS.add("lance-door-shut")


def _spans(at: Addresses) -> tuple[tuple[int, int], ...]:
    """The stretches of memory that hold the bits of facts."""
    return (
        (at.wObtainedBadges, at.wObtainedBadges + 1),
        (at.wToggleableObjectFlags, at.wToggleableObjectFlagsEnd),
        (at.wObtainedHiddenItemsFlags, at.wObtainedHiddenCoinsFlags),
        (at.wTownVisitedFlag, at.wTownVisitedFlag + 2),
        (at.wEventFlags, at.wEventFlags + 320),
    )


class FactReader:
    """Reads the story's facts from the game's flags, and works them out again only when those change."""

    def __init__(self, world: World, memory: Memory) -> None:
        self._memory, self._rules, self._at = memory, world.rules, world.rom.at
        self._spans = _spans(self._at)
        bits = {
            **world.objects.bits,
            **{fact: 8 * self._at.wEventFlags + event for fact, event in flags.EVENTS.items()},
            **{badge: 8 * self._at.wObtainedBadges + bit for bit, badge in enumerate(flags.BADGES)},
            **{visited(AREA_IDS[town]): 8 * self._at.wTownVisitedFlag + town for town in range(TOWNS)},
        }
        self._by_span = [
            [(fact, bit // 8 - start, 1 << bit % 8) for fact, bit in bits.items() if start <= bit // 8 < end]
            for start, end in self._spans
        ]
        self._key: object = None
        self._party: tuple[Creature, ...] = ()
        self._abilities: set[Ability | None] = set()
        self._facts: Facts = frozenset()

    def facts(self, party: tuple[Creature, ...], bag: Mapping[str, int], money: int) -> Facts:
        memory = self._memory
        spans = [memory[start:end] for start, end in self._spans]
        if party is not self._party:
            self._party = party
            self._abilities = {self._rules.moves[move.name].ability for one in party for move in one.moves}
        abilities = self._abilities
        computed = list(self._computed_facts(money))
        key = spans, abilities, tuple(bag), computed
        if key != self._key:
            found = {
                fact
                for span, bits in zip(spans, self._by_span, strict=True)
                for fact, place, mask in bits
                if span[place] & mask
            }
            found.update(computed, map(has, bag))
            found.update(ability_facts(abilities, flags.BADGE_FOR, found))
            if found & {"got-dome-fossil", "got-helix-fossil"}:
                found.add(flags.ANY_FOSSIL)
            if flags.GAVE_DRINK in found or any(
                self._rules.item_by_number[one].name in bag for one in DRINKS
            ):
                found.add(flags.CAN_PASS_GUARDS)
            if "in-safari" in found:
                found.add(flags.CAN_ENTER_SAFARI)
            if _IN_LEAGUE not in found:  # the game forgets these too, but only on the way back in
                found -= _LEAGUE_WINS
            self._key = key
            if found != self._facts:
                self._facts = frozenset(found)
        return self._facts

    def _computed_facts(self, money: int) -> Iterator[str]:
        """Facts that are not one bit of a table."""
        memory = self._memory
        number = memory[self._at.wCurMap]
        area = AREA_IDS.get(number)
        if money >= SAFARI_FEE:
            yield flags.CAN_ENTER_SAFARI
        if memory[self._at.wStatusFlags1] & 0x40:
            yield flags.GAVE_DRINK
        if memory[self._at.wStatusFlags4] & 0x01:
            yield flags.GOT_LAPRAS
        if (script := self._at.wSSAnne2FCurScript) and memory[script] >= _RIVAL_LEAVES:
            yield flags.BEAT_RIVAL_ON_SHIP
        if (
            int.from_bytes(bytes(memory[self._at.wPokedexOwned : self._at.wPokedexOwnedEnd])).bit_count()
            >= 10
        ):
            yield flags.TEN_SPECIES
        if number == _HALL_OF_FAME or memory[self._at.wNumHoFTeams]:
            yield CHAMPION
        if starter := flags.STARTERS.get(memory[self._at.wRivalStarter]):
            yield starter
        if area in LEAGUE[1:]:
            yield _IN_LEAGUE
        if area in LIFTS and (floor := AREA_IDS.get(memory[self._at.wWarpEntries + 3])):
            yield flags.lift_at(area, floor)
        yield flags.first_switch_in(memory[self._at.wFirstLockTrashCanIndex])
        yield flags.second_switch_in(min(BINS - 1, memory[self._at.wSecondLockTrashCanIndex]))

    def milestones(self) -> tuple[str, ...]:
        memory, at = self._memory, self._at
        return milestones(memory[at.wPartyCount], memory[at.wObtainedBadges], self._facts)
