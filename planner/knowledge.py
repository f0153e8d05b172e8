"""What a planner may know of the game. This is the only module that filters by `--knowledge`.

The backbone is the game's quest graph, and a deed is one quest in it. Other modules ask the `Briefing`
or a `KnownWorld` what is known, and never look at the level.
"""

from collections.abc import Container, Iterable, Set
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..bridge.creatures import Item, ItemRole, Rulebook
from ..bridge.facts import beaten, gone, has
from ..bridge.game import Game
from ..bridge.geography import Area, Atlas, Encounter, Specimen, Thing, ThingKind, WildTable
from ..bridge.io.errors import BadInput
from ..bridge.layers import Obstacle, ObstacleKind
from ..bridge.mechanics.hunts import owns, rod_givers
from ..bridge.mechanics.trainers import opponent
from ..bridge.outcomes import Cause, Conversation
from ..bridge.snapshot import Snapshot
from ..bridge.story import Backbone, Deed, Gate
from ..bridge.subgoals import TalkTo
from .commands.names import is_mentioned
from .forecasts import ExpectedBattle
from .memory.guide import Guide
from .memory.journal import Journal

if TYPE_CHECKING:
    from .options.custom import OptionSource


class Knowledge(StrEnum):
    """The levels of `--knowledge`: how much a planner is given before it plays."""

    BACKBONE = "backbone"  # the map, the quest graph, and all shops, wildlife and trainers' parties
    NONE = "none"  # the map, and what this run saw and heard
    GUIDE = "guide"  # as BACKBONE, with look-ups in notes on the game


@dataclass(frozen=True)
class Briefing:
    """All that a planner is given at the start of a run. It never holds the reference route."""

    atlas: Atlas
    rulebook: Rulebook
    goal: str
    backbone: Backbone = field(default_factory=Backbone)  # empty with Knowledge.NONE
    seed: int = 0
    guide: Guide | None = None  # only with Knowledge.GUIDE
    option_sources: tuple["OptionSource", ...] = ()  # the user's own, which `list_options` calls

    @classmethod
    def of(
        cls,
        game: Game,
        knowledge: Knowledge = Knowledge.BACKBONE,
        seed: int = 0,
        guide: Guide | None = None,
        option_sources: Iterable["OptionSource"] = (),
    ) -> "Briefing":
        """The briefing for this game at this level of knowledge."""
        story = game.story
        full = cls(game.atlas, game.rulebook, story.goal, story.backbone, seed, guide, tuple(option_sources))
        return full.limited_to(knowledge)

    def limited_to(self, knowledge: Knowledge) -> "Briefing":
        """A copy without what this level of knowledge withholds."""
        return replace(
            self,
            backbone=Backbone() if knowledge == Knowledge.NONE else self.backbone,
            guide=self.guide if knowledge == Knowledge.GUIDE else None,
        )

    @property
    def knows_story(self) -> bool:
        """Whether deeds say what moves the story. Without them a planner goes by what it hears."""
        return bool(self.backbone.deeds)

    @property
    def knows_trainer_parties(self) -> bool:
        """Whether a planner may choose whom to train on by the parties in the atlas."""
        return self.knows_story

    def known_areas(self, visited: Set[str]) -> Set[str]:
        """The areas whose shops and wildlife are known: all with a backbone, or else the visited ones."""
        areas = self.atlas.areas.keys()
        return areas if self.knows_story else visited & areas

    def is_story(self, deed: Deed) -> bool:
        """False for a deed that only gives what shops sell."""
        return not (deed.gives and self._goods.issuperset(deed.gives))

    @cached_property
    def _goods(self) -> frozenset[str]:
        return frozenset(
            has(one.name) for one in self.rulebook.items.values() if one.price and not one.permanent
        )

    @cached_property
    def awaited(self) -> frozenset[str]:
        """The facts that some deed, gate, door or link needs."""
        backbone, atlas, rulebook = self.backbone, self.atlas, self.rulebook
        conditions = [entry.needs for entry in (*backbone.deeds, *backbone.gates, *atlas.levers)]
        for area in atlas.areas.values():
            conditions += [link.needs for link in area.links]
            conditions += [
                (*door.open_when, *(door.opener.needs if door.opener else ())) for door in area.doors
            ]
        teachers = [
            has(item.name)
            for item in rulebook.items.values()
            if item.teaches and rulebook.moves[item.teaches].ability
        ]
        return frozenset(term for condition in (*conditions, teachers) for term in condition)


class KnownWorld:
    """What a planner knows at one moment. Commands, look-ups and error messages read the world through it.

    The map is always known, with its healers, shops and storage. Without the backbone, all else in an area is
    known once the player has been there.
    """

    def __init__(self, briefing: Briefing, journal: Journal, snapshot: Snapshot) -> None:
        self._briefing, self._journal, self._now = briefing, journal, snapshot
        self._areas = briefing.known_areas(journal.areas_seen | {snapshot.position.area})

    def has_seen(self, area: str) -> bool:
        return area in self._areas

    def knows_of(self, obstacle: Obstacle) -> bool:
        """Terrain is on the map. Who stands in the way, or what is locked, must have been seen."""
        return obstacle.kind not in (ObstacleKind.THING, ObstacleKind.LOCK) or self.has_seen(
            obstacle.position.area
        )

    def things_in(self, area: str) -> list[Thing]:
        """Those that are there now, and in plain sight."""
        things = _in_plain_sight(self._briefing.atlas)[area] if area in self._areas else ()
        facts = self._now.facts
        return [thing for absent, thing in things if absent not in facts]

    @cached_property
    def things(self) -> list[Thing]:
        areas, facts = _in_plain_sight(self._briefing.atlas), self._now.facts
        return [
            thing
            for area, things in areas.items()
            if area in self._areas
            for absent, thing in things
            if absent not in facts
        ]

    def services(self, kind: str) -> list[Thing]:
        """The healers, the shops or the storage on the map. Vending machines count as shops."""
        return list(_services(self._briefing.atlas, kind))

    def sellers(self, item: str) -> list[Thing]:
        shops, facts = _services(self._briefing.atlas, ThingKind.SHOP), self._now.facts
        stocked = (shop for shop in shops if item in shop.stock)
        return [shop for shop in stocked if self.has_seen(shop.position.area) and gone(shop.id) not in facts]

    def unseen_shops(self) -> list[Thing]:
        return [one for one in self.services(ThingKind.SHOP) if one.position.area not in self._areas]

    def wild(self, area: str) -> tuple[Encounter, ...]:
        return self._briefing.atlas.areas[area].wild if area in self._areas else ()

    def tables(self, area: str) -> list[WildTable]:
        """Those on land, on water, and for each rod that the player has or knows where to get."""
        tables = self._briefing.atlas.areas[area].tables if area in self._areas else ()
        return [one for one in tables if one.rod is None or self._knows_of_rod(one.rod)]

    def _knows_of_rod(self, rod: str) -> bool:
        givers = rod_givers(rod, self._briefing.atlas)
        met = any(self._briefing.knows_story or giver in self._journal.heard for giver in givers)
        return met or owns(rod, self._now)

    def habitats(self, species: Container[str]) -> list[tuple[Area, WildTable]]:
        """The known tables that have any of these species."""
        areas = self._briefing.atlas.areas.values()
        return [(area, table) for area in areas for table in self.tables(area.id) if table.share(species)]

    def contents(self, thing: Thing) -> tuple[str, ...]:
        """What picking it up gives, if that is known."""
        return (thing.item,) if thing.item and self._briefing.knows_story else ()

    def team(self, thing: Thing) -> tuple[Specimen, ...]:
        return thing.party if self._briefing.knows_trainer_parties else ()

    def battle(self, thing: Thing) -> ExpectedBattle | None:
        """The battle with it, if it fights. Without the backbone, it is with the team met on the last try."""
        rulebook = self._briefing.rulebook
        if self._briefing.knows_trainer_parties:
            other = opponent(thing, self._now, rulebook)
            return other and ExpectedBattle.against(thing.id, other)
        last = self._journal.last(TalkTo(thing=thing.id))
        if last and last.team and last.cause in (Cause.DONE, Cause.LOST_BATTLE):
            return replace(ExpectedBattle.remembered(last.team, rulebook), thing=thing.id)
        return None

    def gauntlet(self) -> list[ExpectedBattle]:
        """What is left of the row of battles that one loss undoes.

        Without the backbone it shows as beaten trainers who are ready again, and ends with the team that won.
        """
        briefing, things = self._briefing, self._briefing.atlas.things
        names = briefing.backbone.gauntlet
        tries = sorted(self._journal.attempts.values(), key=lambda one: one.turn)
        if not briefing.knows_story:
            talks = (one.subgoal for one in tries if one.cause is Cause.DONE and one.team)
            names = [one.thing for one in talks if isinstance(one, TalkTo) and things[one.thing].party]
        left = (things[name] for name in names if beaten(name) not in self._now.facts)
        row = [battle for thing in left if (battle := self.battle(thing))]
        if row and not briefing.knows_story:
            losses = [one.team for one in tries if one.cause is Cause.LOST_BATTLE and one.team]
            if losses and all(one.team != losses[-1] for one in row):
                row.append(ExpectedBattle.remembered(losses[-1], briefing.rulebook))
        return row

    @cached_property
    def heard(self) -> list[Conversation]:
        """All that was said, with each speaker's latest words last."""
        return [*self._journal.heard_earlier, *self._journal.heard.values()]

    @cached_property
    def items(self) -> list[Item]:
        """All but the key items that the player has neither held nor heard of."""
        now, briefing = self._now, self._briefing

        def is_known(name: str) -> bool:
            held = name in now.bag or name in now.stored_items or has(name) in self._journal.facts_seen
            return held or bool(self.sellers(name)) or any(is_mentioned(name, one.text) for one in self.heard)

        items = briefing.rulebook.items.values()
        return [
            one for one in items if briefing.knows_story or one.role is not ItemRole.KEY or is_known(one.name)
        ]


@lru_cache(maxsize=2)
def _in_plain_sight(atlas: Atlas) -> dict[str, list[tuple[str, Thing]]]:
    """By area, the things that are not hidden, each after the fact that says that it has gone."""
    return {
        name: [(gone(one.id), one) for one in area.things if one.kind is not ThingKind.HIDDEN_ITEM]
        for name, area in atlas.areas.items()
    }


@lru_cache(maxsize=8)
def _services(atlas: Atlas, kind: str) -> tuple[Thing, ...]:
    things = atlas.things.values()
    return tuple(one for one in things if one.kind == kind or (kind == ThingKind.SHOP and one.stock))


def known_gates(game: Game, knowledge: str) -> tuple[Gate, ...]:
    """The gates that pathfinding may plan around. Its distances reach the planner, so they are knowledge."""
    return Briefing.of(game, Knowledge(knowledge)).backbone.gates


def load_guide(knowledge: Knowledge, notes: str, folder: Path | None) -> Guide | None:
    """The guide made of the game's notes and the user's `--guide` folder, if this level has one."""
    if knowledge == Knowledge.GUIDE:
        return Guide(notes, folder)
    if folder:
        raise BadInput("--guide needs --knowledge guide.")
    return None
