"""Finding the places, things, items and creatures that a command names, among those that are known."""

import re
from collections.abc import Iterable, Mapping, Sequence
from math import inf

from ...bridge.creatures import Creature, Item
from ...bridge.geography import Area, Thing
from ..base import Briefing, Situation
from ..knowledge import KnownWorld
from .grammar import CommandError
from .names import best_matches, did_you_mean, name_words

_FIRST = (("lead",), ("leader",), ("first",))
DEEPEST = 8  # doors and stairs between a town and a room that counts as in it


class Targets:
    """The names of one situation. Each method raises CommandError, with the nearest names, if none fits."""

    def __init__(self, briefing: Briefing, situation: Situation) -> None:
        self.briefing, self.situation = briefing, situation
        self.atlas, self.rulebook = briefing.atlas, briefing.rulebook
        self.now, self.reach = situation.snapshot, situation.reach
        self.known = KnownWorld(briefing, situation.journal, situation.snapshot)
        self.here = self.atlas.areas[self.now.position.area]

    def matching_areas(self, typed: str) -> list[Area]:
        """Those that the name fits. The best is first: outdoors, then within reach, then the nearest."""

        def rank(area: Area) -> tuple[bool, bool, float]:
            steps = self.reach.to_area(area.id)
            return not area.outdoors, steps is None, inf if steps is None else steps

        if name_words(typed) == ("here",):
            return [self.here]
        found = best_matches(typed, self.atlas.areas.values(), lambda area: (area.name, *area.aliases))
        return sorted(found, key=rank)

    def areas(self, typed: str) -> list[Area]:
        if found := self.matching_areas(typed):
            return found
        names = (area.name for area in self.atlas.areas.values())
        raise CommandError(f"There is no place called {typed!r}.{did_you_mean(typed, names)}")

    def with_buildings(self, areas: Sequence[Area]) -> list[Area]:
        """The areas, and then the rooms without wild creatures that their doors lead to."""
        found = frontier = {area.id: area for area in areas}
        for _ in range(DEEPEST):
            beyond = (self.atlas.areas[link.target.area] for one in frontier.values() for link in one.links)
            frontier = {one.id: one for one in beyond if not (one.outdoors or one.wild or one.id in found)}
            found = found | frontier
        return list(found.values())

    def steps_to(self, thing: Thing) -> float:
        steps = self.reach.to_thing(thing.id)
        return inf if steps is None else steps

    def number_of(self, thing: Thing) -> int:
        """Its place among the things of its area that have its title. It never changes."""
        namesakes = [
            one.id for one in self.atlas.areas[thing.position.area].things if one.title == thing.title
        ]
        return namesakes.index(thing.id) + 1

    def label(self, thing: Thing) -> str:
        """The title, with a number if others in its area answer to it too."""
        others = best_matches(thing.title, self.known.things_in(thing.position.area), self._names)
        return thing.title + (f" #{self.number_of(thing)}" if len(others) > 1 else "")

    def full_label(self, thing: Thing) -> str:
        area = self.atlas.areas[thing.position.area]
        return self.label(thing) + ("" if area is self.here else f" in {area.name}")

    def matching_things(self, typed: str, areas: Iterable[Area]) -> list[Thing]:
        """The known things in these areas that the name fits, nearest first. It may end in a number."""
        things = [thing for area in areas for thing in self.known.things_in(area.id)]
        found = [] if "#" in typed else best_matches(typed, things, self._names)
        if not found and (numbered := re.fullmatch(r"(.+?) ?#? ?([0-9]+)", typed)):
            named = best_matches(numbered[1], things, self._names)
            found = [one for one in named if self.number_of(one) == int(numbered[2])]
            found = [one for one in found if name_words(one.title) == name_words(numbered[1])] or found
        return sorted(found, key=self.steps_to)

    def _names(self, thing: Thing) -> tuple[str, ...]:
        return (thing.name, *thing.aliases, *self.known.contents(thing))

    def matching_items(self, typed: str) -> list[Item]:
        """By name, or else by the move that one teaches. Those in the bag are preferred."""
        items = self.known.items
        found = best_matches(typed, items, lambda item: (item.name, *filter(None, [item.teaches])))
        named = [item for item in found if name_words(item.name) == name_words(typed)]
        return named or [item for item in found if item.name in self.now.bag] or found

    def item(self, typed: str) -> Item:
        found = self.matching_items(typed)
        if len(found) > 1:
            raise CommandError(f"{typed!r} could be {', '.join(item.name for item in found[:8])}. Say which.")
        if not found:
            names = (item.name for item in self.known.items)
            raise CommandError(f"You know of no item called {typed!r}.{did_you_mean(typed, names)}")
        return found[0]

    def carried(self, typed: str) -> Item:
        item = self.item(typed)
        if item.name not in self.now.bag:
            stored = f" It is in storage: fetch {item.name}." if item.name in self.now.stored_items else ""
            raise CommandError(f"There is no {item.name} in the bag.{stored}")
        return item

    def one_of(self, typed: str, names: Iterable[str], kind: str) -> str:
        """The one name that fits. `kind` says what they are, as in "species"."""
        names = list(names)
        found = best_matches(typed, names, lambda name: (name,))
        if len(found) > 1:
            raise CommandError(f"{typed!r} could be {', '.join(found[:8])}. Say which.")
        if not found:
            advice = f" There are: {', '.join(names)}." if 0 < len(names) <= 8 else did_you_mean(typed, names)
            raise CommandError(f"There is no {kind} {typed!r}.{advice}")
        return found[0]

    def matching_member(self, typed: str, creatures: Sequence[Creature]) -> int | None:
        """A creature's place, by its species, an earlier species of it, or `#` and its place in the list."""
        if name_words(typed) in _FIRST and creatures:
            return 0
        numbered = re.fullmatch(r"(.*?) ?# ?([0-9]+)|()([0-9]+)", typed)
        name, number = (numbered[1] or "", int(numbered[2] or numbered[4])) if numbered else (typed, None)
        evolved = self.situation.plans.evolved
        places = range(len(creatures))
        found = best_matches(name, places, lambda at: (creatures[at].species,)) if name else list(places)
        found = found or best_matches(
            name, places, lambda at: _earlier_species(creatures[at].species, evolved)
        )
        return next((at for at in found if number in (None, at + 1)), None)

    def member(self, typed: str) -> int:
        if (place := self.matching_member(typed, self.now.party)) is not None:
            return place
        if not (party := ", ".join(one.species for one in self.now.party)):
            raise CommandError("You have no creature yet.")
        stored = self.matching_member(typed, self.now.stored) is not None and not typed.isdecimal()
        advice = f" It is in storage: withdraw {typed}." if stored else ""
        raise CommandError(f"The party has no {typed!r}. It has {party}.{advice}")


def member_label(place: int, creatures: Sequence[Creature]) -> str:
    """The species, with its place in the list if there are two of it. An empty place has only its number."""
    if place >= len(creatures):
        return f"#{place + 1}"
    species = creatures[place].species
    return species + (f" #{place + 1}" if sum(one.species == species for one in creatures) > 1 else "")


def _earlier_species(species: str, evolved: Mapping[str, str]) -> list[str]:
    found = [species]
    while (earlier := evolved.get(found[-1])) and earlier not in found:
        found.append(earlier)
    return found
