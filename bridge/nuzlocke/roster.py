"""Tracks each creature's identity through swaps, storage, growth and evolution."""

from collections.abc import Sequence
from itertools import combinations

from pydantic import BaseModel

from ..creatures import Creature


class Member(BaseModel):
    """A creature as it was last seen."""

    species: str
    level: int
    experience: int
    mark: int
    hp: int
    dead: bool = False

    def may_be(self, creature: Creature, in_sight: bool) -> bool:
        """Whether this could be that creature. `in_sight` says that the last snapshot had this member."""
        if self.mark != creature.mark:
            return False
        if self.mark or self.is_unchanged(creature):
            return True
        return in_sight and creature.experience >= self.experience

    def is_unchanged(self, creature: Creature) -> bool:
        return (self.species, self.experience) == (creature.species, creature.experience)


class Roster(BaseModel):
    """Every creature that the player has had. `party` and `stored` are indices into `members`."""

    members: list[Member] = []
    party: list[int] = []
    stored: list[int] = []

    def in_party(self) -> list[Member]:
        return [self.members[number] for number in self.party]

    def in_storage(self) -> list[Member]:
        return [self.members[number] for number in self.stored]

    def recognise(self, party: Sequence[Creature], stored: Sequence[Creature]) -> list[Member]:
        """Finds each creature's member, and returns the newcomers. It changes no member."""
        creatures, in_sight = (*party, *stored), {*self.party, *self.stored}

        def mismatch(number: int, place: int) -> tuple[bool, ...]:
            member, creature, carried = self.members[number], creatures[place], place < len(party)
            stayed = self.party[place : place + 1] == [number] if carried else number in self.stored
            return (
                not member.is_unchanged(creature),
                member.species != creature.species,
                bool(member.hp) != bool(creature.hp),
                not stayed,
                member.dead == carried,
            )

        pairs = sorted(
            (mismatch(number, place), number, place)
            for number, member in enumerate(self.members)
            for place, creature in enumerate(creatures)
            if member.may_be(creature, number in in_sight)
        )
        found: dict[int, int] = {}
        for _, number, place in pairs:
            if place not in found and number not in found.values():
                found[place] = number
        known = len(self.members)
        for place, creature in enumerate(creatures):
            if place not in found:
                found[place] = len(self.members)
                self.members.append(Member.model_validate(creature, from_attributes=True))
        # Twins that memory cannot tell apart get the benefit of the doubt: the living one goes first.
        for first, second in combinations(range(len(party)), 2):
            if self.members[found[first]].dead and party[first] == party[second]:
                found[first], found[second] = found[second], found[first]
        numbers = [found[place] for place in range(len(creatures))]
        self.party, self.stored = numbers[: len(party)], numbers[len(party) :]
        return self.members[known:]
