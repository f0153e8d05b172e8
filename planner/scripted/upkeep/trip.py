"""The way to a planner's goal: the battles on it, where to stop, and what an errand adds to it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import TypeAlias

from ....bridge.controls import Direction
from ....bridge.creatures import Creature, Item, ItemRole
from ....bridge.facts import beaten, holds
from ....bridge.geography import Position, Sight, Thing, ThingKind, Tile
from ....bridge.mechanics.grinding import STEP
from ....bridge.mechanics.party_health import fighters, strongest
from ....bridge.mechanics.remedies import carried
from ....bridge.outcomes import Cause
from ....bridge.subgoals import GoTo, Heal, Subgoal
from ...base import Briefing, Situation
from ...forecasts import ExpectedBattle, Forecaster
from ...knowledge import KnownWorld
from .profiles import Profile, Requirements

Proposals: TypeAlias = Iterator[tuple[Subgoal, str]]  # each with its reason, the most pressing first

USUAL_SIGHT = Sight(3, tuple(Direction))  # where the atlas does not give it
WILD_BATTLE = 700  # frames, for one that is fled from
SAVING = 25_000  # coins, that the gauntlet may take
PUZZLE = 9000  # frames
AT_THE_DOOR, DOORWAY = 300, 40  # steps from the gauntlet
STOP_DETOUR = 70  # steps, within which a healer counts as on the way
FOR_ONE_BATTLE = 30  # rollouts
WORTH_AN_ESCAPE, WITHIN_A_CAVE = 60, 250  # steps
LIKELY = 0.7  # as a chance to win
COIN = 10  # a coin is worth this many frames, divided by the strongest member's level


class Trip:
    """One decision's view of the way to `goal`. It holds only what `--knowledge` allows."""

    def __init__(
        self,
        briefing: Briefing,
        situation: Situation,
        goal: Subgoal,
        needs: Requirements,
        profile: Profile,
        forecaster: Forecaster,
        allowed: Callable[[Subgoal], bool],
    ) -> None:
        self.briefing, self.situation, self.goal, self.needs = briefing, situation, goal, needs
        self.profile, self.forecaster, self._allowed = profile, forecaster, allowed
        self.atlas, self.rules = briefing.atlas, briefing.rulebook
        self.now, self.reach, self.journal = situation.snapshot, situation.reach, situation.journal
        self.known = KnownWorld(briefing, self.journal, self.now)
        self.strongest = self.now.party[strongest(self.now)]
        self.fighters = [self.now.party[place] for place in fighters(self.now)]
        self.coin = COIN / self.strongest.level  # in frames
        self._met: dict[Subgoal, list[Thing]] = {}

    def to(self, errand: Subgoal) -> "Trip":
        """The trip to an errand, as a goal of its own."""
        needs = replace(self.needs, rest=False)
        return Trip(
            self.briefing, self.situation, errand, needs, self.profile, self.forecaster, self._allowed
        )

    def carried(self, *roles: ItemRole) -> list[Item]:
        return carried(self.now.bag, self.rules, *roles)

    def can(self, errand: Subgoal) -> bool:
        """Whether there is a way to the errand, and it has not just failed."""
        return self._allowed(errand) and self.reach.to_subgoal(errand) is not None

    def steps(self, errand: Subgoal) -> float:
        return inf if (steps := self.reach.to_subgoal(errand)) is None else steps

    def detour(self, errand: Subgoal) -> float:
        """The steps that the errand adds to the way. Infinite if it cannot be reached."""
        if (there := self.reach.arrival(errand)) is None:
            return inf
        if not (steps := self.reach.to_position(there)):
            return 0
        if steps < WITHIN_A_CAVE and self._leaves_by_escape and not self._leads_outdoors(errand):
            return steps
        onward = self.reach.onward(there, self.goal)
        return 2 * steps if onward is None else max(0, steps + onward - self.steps(self.goal))

    @cached_property
    def _leaves_by_escape(self) -> bool:
        """Whether the way to the goal starts with an escape, which is as quick from anywhere in here."""
        escape = self.now.escape
        if escape is None or not (self.can_escape or self.carried(ItemRole.ESCAPE)):
            return False
        onward = self.reach.onward(escape.to, self.goal)
        return onward is not None and onward + WORTH_AN_ESCAPE < self.steps(self.goal) < inf

    def _leads_outdoors(self, errand: Subgoal) -> bool:
        return any(self.atlas.areas[area].outdoors for area in self.reach.way(errand))

    def frames(self, errand: Subgoal) -> float:
        """What the detour costs. Distances count far too little for boulders that have to be pushed."""
        there = self.reach.arrival(errand)
        return STEP * self.detour(errand) + PUZZLE * bool(there and there.area in self._puzzles_elsewhere)

    @cached_property
    def _puzzles_elsewhere(self) -> set[str]:
        puzzles = {lever.plate.area for lever in self.atlas.levers if lever.plate}
        return puzzles and puzzles - {self.now.position.area, *self.reach.way(self.goal)}

    def extra_trainers(self, errand: Subgoal) -> int:
        """How many trainers on the way to the errand are not on the way to the goal."""
        return len(set(self.trainers_before(errand)) - set(self.trainers_before(self.goal)))

    def encounter_rates(self, errand: Subgoal) -> list[float]:
        """The chance of a wild battle at each step of the way on which there is one."""
        return [
            table.rate
            for tile in self.reach.path(errand)
            for table in self.atlas.areas[tile.area].tables
            if table.rod is None and self.atlas.areas[tile.area].tiles.item(tile.y, tile.x) == table.tile
        ]

    @cached_property
    def crosses_wild_ground(self) -> bool:
        return sum(self.encounter_rates(self.goal)) >= 1

    def trainers_before(self, errand: Subgoal) -> list[Thing]:
        """Those who may stop the player on the way to the errand, or whom it seeks, in order."""
        if errand not in self._met:
            sought = getattr(errand, "thing", None)
            met = self._trainers_on(self.reach.path(errand), sought)
            if self.needs.avoid_trainers and any(one.id != sought for one in met):
                met = self._trainers_on(self.reach.round_trainers().path(errand), sought)
            self._met[errand] = met
        return self._met[errand]

    def is_safe(self, errand: Subgoal) -> bool:
        """Whether every known battle with a trainer on the way to the errand is an easy one."""
        return all(map(self.is_easy, self._known_battles(self.trainers_before(errand))))

    def is_passable(self, errand: Subgoal) -> bool:
        """Whether it is safe; or, for the sake of the gauntlet, whether each battle is likely to be won."""
        judge = self.is_likely_won if self.at_gauntlet else self.is_easy
        return all(map(judge, self._known_battles(self.trainers_before(errand))))

    def is_easy(self, battle: ExpectedBattle) -> bool:
        most = self.profile.most_faint_risk
        return (
            battle.thing not in self.briefing.backbone.gauntlet
            and self.strain([battle]) < self.profile.easy_strain
            and (most is None or self.forecaster.faint_risk(self.strongest, battle) < most / 4)
        )

    def is_likely_won(self, battle: ExpectedBattle) -> bool:
        """Whether it is easy, or the forecast is good for the party and the bag as they are."""
        if self.is_easy(battle):
            return True
        if self.profile.most_faint_risk is not None or battle.thing in self.briefing.backbone.gauntlet:
            return False
        return self.forecaster.forecast(self.now, [battle], self.profile.rollouts).win_chance >= LIKELY

    def rollouts(self, battles: Sequence[ExpectedBattle]) -> int:
        """How many a forecast gets. Those of a single battle are cheap, and a few hide a fair risk."""
        return max(self.profile.rollouts, FOR_ONE_BATTLE * (len(battles) == 1))

    def strain(self, battles: Sequence[ExpectedBattle], members: Sequence[Creature] = ()) -> float:
        return self.forecaster.strain(members or self.fighters, battles)

    @property
    def stop(self) -> GoTo | None:
        """Where to break the way and decide again, if anywhere."""
        return None if self.at_gauntlet else self._next_town

    @cached_property
    def _next_town(self) -> GoTo | None:
        """The first place on the way that has a healer, if there are battles before it and more way after."""
        if not self.briefing.knows_story or not self.trainers_before(self.goal):
            return None
        path = self.reach.path(self.goal)
        places, here = {tile: at for at, tile in enumerate(path)}, self.now.position.area
        first = self.trainers_before(self.goal)[0]
        visits = (Heal(thing=one.id) for one in self.known.services(ThingKind.HEALER))
        turnings = sorted(
            max(places.get(tile, 0) for tile in self.reach.path(visit))
            for visit in visits
            if self.steps(visit) < self.steps(self.goal) + STOP_DETOUR and self.detour(visit) <= STOP_DETOUR
        )
        for at in turnings:
            stop = GoTo(area=path[at].area)
            if (
                stop.area not in (here, path[-1].area)
                and self.can(stop)
                and first in self.trainers_before(stop)
            ):
                return stop
        return None

    @cached_property
    def battles(self) -> list[ExpectedBattle]:
        """The known battles before the next stop, in order."""
        end = self.stop or self.goal
        trainers = self.trainers_before(end)
        if self.profile.most_faint_risk is not None:  # a guess at who will be met is not enough
            trainers = list(dict.fromkeys([*self._trainers_around(end), *trainers]))
        found = self._known_battles(trainers)
        if trainers and not found:
            teams = (one.team for one in self.journal.attempts.values() if one.cause is Cause.DONE)
            if team := max(teams, key=lambda team: sum(one.level**3 for one in team), default=()):
                found.append(ExpectedBattle.remembered(team, self.rules))  # strangers may be as strong
        last = self.journal.last(self.goal)
        if last and last.team and last.failures and all(one.team[0] != last.team[0] for one in found):
            found.append(ExpectedBattle.remembered(last.team, self.rules))
        return found

    @cached_property
    def gauntlet(self) -> list[ExpectedBattle]:
        """What is left of the row of battles with no healer between them, once there is a way to it."""
        if not (row := self.known.gauntlet()):
            return []
        if not self.briefing.knows_story:
            return row if any(one.thing == getattr(self.goal, "thing", None) for one in row) else []
        begun = len(row) < len(self.briefing.backbone.gauntlet)
        return row if begun or self.reach.to_thing(row[0].thing) is not None else []

    @cached_property
    def at_gauntlet(self) -> bool:
        """Whether the gauntlet is the goal, and this is the last chance to prepare for it."""
        if not self.gauntlet or not self.briefing.knows_story:
            return bool(self.gauntlet)
        is_goal = any(one.id == self.gauntlet[0].thing for one in self.trainers_before(self.goal))
        if not is_goal or self.steps(self.goal) < AT_THE_DOOR:
            return is_goal
        # Whoever has been at its door has come away to prepare, and need not go back to decide.
        doorway = self.reach.path(self.goal)[-DOORWAY:]
        return any(tile.area in self.journal.areas_seen for tile in doorway) or self._next_town is None

    @property
    def can_escape(self) -> bool:
        """Whether a member has a move that leads out of a cave. Under Nuzlocke rules it is not used."""
        return self.now.limits is None and self.now.knows_escape

    @property
    def is_saving(self) -> bool:
        """Whether money is short for the gauntlet."""
        return bool(self.gauntlet) and self.now.money < SAVING

    @cached_property
    def is_shut_in(self) -> bool:
        return self.reach.to_subgoal(Heal()) is None

    @cached_property
    def hard_battles(self) -> list[ExpectedBattle]:
        return [one for one in self.battles if self.strain([one]) >= self.profile.hard_strain]

    @cached_property
    def hardest(self) -> list[ExpectedBattle]:
        """The hardest battles before the next stop, in order. The gauntlet has a plan of its own."""
        if self.at_gauntlet:
            return []
        hardest = sorted(self.hard_battles, key=lambda one: -self.strain([one]))[: self.profile.hardest]
        return [one for one in self.hard_battles if one in hardest]

    def _known_battles(self, trainers: Sequence[Thing]) -> list[ExpectedBattle]:
        return [battle for one in trainers if (battle := self.known.battle(one))]

    def unbeaten(self, area: str) -> Iterator[Thing]:
        for thing in self.known.things_in(area):
            if thing.kind is ThingKind.TRAINER and beaten(thing.id) not in self.now.facts:
                yield thing

    def _trainers_around(self, end: Subgoal) -> Iterator[Thing]:
        leaders = (*(self.now.limits.leaders if self.now.limits else ()), *self.briefing.backbone.gauntlet)
        for area in dict.fromkeys(self.reach.way(end)):
            for thing in self.unbeaten(area):
                steps = self.reach.to_thing(thing.id)
                if thing.id not in leaders and steps is not None and steps <= self.steps(end) + STOP_DETOUR:
                    yield thing

    def _trainers_on(self, path: Sequence[Position], sought: str | None) -> list[Thing]:
        places = {tile: at for at, tile in reversed(list(enumerate(path)))}
        entries = {tile.area: at for tile, at in places.items()}
        met: dict[str, int] = {}
        for area in entries:
            for thing in self.unbeaten(area):
                if seen := [places[tile] for tile in self._in_sight(thing) if tile in places]:
                    met[thing.id] = min(seen)
        for ambush in self.briefing.backbone.ambushes:
            if ambush.area in entries and holds(ambush.needs, self.now.facts):
                met[ambush.thing] = entries[ambush.area]
        thing = self.atlas.things.get(sought or "")
        if path and thing and thing.kind is ThingKind.TRAINER and beaten(thing.id) not in self.now.facts:
            met[thing.id] = len(path)
        return [self.atlas.things[name] for name in sorted(met, key=lambda name: (met[name], name))]

    def _in_sight(self, trainer: Thing) -> Iterator[Position]:
        tiles = self.atlas.areas[trainer.position.area].tiles
        sight = trainer.sight or USUAL_SIGHT
        for direction in sight.directions:
            for steps in range(1, sight.steps + 1):
                tile = trainer.position.ahead(direction, steps)
                inside = 0 <= tile.y < tiles.shape[0] and 0 <= tile.x < tiles.shape[1]
                if not inside or tiles.item(tile.y, tile.x) == Tile.WALL:
                    break
                yield tile
