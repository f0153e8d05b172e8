"""Subgoal-v0's scenes: random play from a start state, as a row of skill episodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import cast

from numpy.random import Generator

from ...bridge.controls import hold, wait
from ...bridge.creatures import ItemRole
from ...bridge.game import CursorGame
from ...bridge.geography import LinkKind, Position, Specimen, Thing, ThingKind
from ...bridge.io.errors import BadInput
from ...bridge.snapshot import BattleAction, Fight, Flee, Menu, Mode, Snapshot, Switch, UseItem
from ...envs.battle.actions import choices
from ...envs.battle.scenarios import BattleSettings, GameOpponents, ScenarioSampler
from ...envs.session import EmulatorSession
from ...envs.skills.episode import HELD, RELEASED, SkillEpisode
from ...envs.skills.field import Using
from ...envs.skills.goals import MOST_BOUGHT, PLACES, SkillKind
from ...envs.skills.menus import BATTLE_ITEMS, FIELD_ITEMS, MEDICINES, Buying, Choosing, Entering
from ...envs.skills.settings import MOST_STEPS, SkillSettings
from ...envs.skills.text import Closing, Reading
from ...envs.start_state_cache import StartState, in_split
from ..pathfinding.interaction_tiles import InteractionTiles, tiles_beside
from ..pathfinding.router import Router
from ..pathfinding.segments import SegmentWindow, cut_segment
from .walks import next_walk

PAGES = 6  # that one episode reads at most
NEARBY, TRIES = 30, 6  # the steps within which a scene looks for somewhere to go, and how often
FAVOUR = 0.6  # the share of battle actions that are of the wanted kind
_ACTIONS: dict[SkillKind, type[BattleAction]] = {
    SkillKind.ATTACK: Fight,
    SkillKind.SWITCH: Switch,
    SkillKind.ITEM: UseItem,
    SkillKind.FLEE: Flee,
}
# Where each skill's scenes take place, with equal chances.
_PLACES = dict.fromkeys(_ACTIONS, ("battle",)) | {
    SkillKind.REACH: ("map",),
    SkillKind.USE: ("map",),
    SkillKind.READ: ("map", "battle"),
    SkillKind.CHOOSE: ("map", "menus"),
    SkillKind.ITEM: ("battle", "menus"),
    SkillKind.BUY: ("shop",),
    SkillKind.CLOSE: ("menus", "menus", "shop"),
}


@dataclass(frozen=True)
class OpenGame:
    """A game that scenes can be set up in."""

    session: EmulatorSession
    router: Router
    states: Sequence[StartState]
    opponents: GameOpponents


class RandomScene:
    """A `Scene` in which the player walks to things, talks, shops, fights or opens menus at random."""

    def __init__(self, opened: OpenGame, settings: SkillSettings, wanted: SkillKind, rng: Generator) -> None:
        self.session, self._router, self._game = (
            opened.session,
            opened.router,
            cast(CursorGame, opened.session.game),
        )
        self._settings, self._wanted, self._random = settings, wanted, Random(int(rng.integers(1 << 62)))
        self._place = self._random.choice(_PLACES[wanted])
        self._heading: Thing | Position | None = None
        self.session.load(state := self._pick_state(opened.states))
        self._area = state.area
        self.session.randomize(rng)
        if not settings.state:
            self.session.stagehand.calm_trainers(state.area)
        elif self._game.mode() is Mode.FREE:
            self.session.perform(self._game.set_options())
        if self._place in ("battle", "menus") and self._game.mode() is Mode.FREE:
            self._stage(opened.opponents, rng)
        for _ in range(2):  # PyBoy's first picture after a load has traces of the last before it
            self.session.emulator.run(wait(1), render=True)

    @property
    def in_bounds(self) -> bool:
        return self._allows(self._area)

    def next_episode(self) -> SkillEpisode | None:
        game, random = self._game, self._random
        if game.mode() in (Mode.TEXT, Mode.BUSY):
            return Reading(game, PAGES)
        now, cursor = game.snapshot(), game.cursor()
        self._area = now.position.area
        if now.battle:
            return Entering.of(game, now, self._battle_action(now))
        if now.mode is Mode.FREE:
            return self._on_the_map(now)
        if now.mode is Mode.SHOP and random.random() < (0.9 if self._wanted is SkillKind.BUY else 0.3):
            return self._purchase(now) or Closing(game)
        goes_deeper = self._place == "menus" and random.random() < 0.6
        if cursor and (goes_deeper or cursor.menu in (Menu.QUESTION, Menu.FORGET)):
            return Choosing(game, cursor, random.randrange(min(len(cursor.entries), PLACES)))
        return Closing(game)

    def _allows(self, area: str) -> bool:
        settings = self._settings
        return (
            area in settings.areas
            if settings.areas
            else bool(settings.state) or in_split(area, settings.split)
        )

    def _shops_near(self, area: str) -> list[Thing]:
        areas = self._game.atlas.areas
        near = dict.fromkeys(
            [area, *(link.target.area for link in areas[area].links if link.kind is LinkKind.WARP)]
        )
        things = (thing for name in near if self._allows(name) for thing in areas[name].things)
        return [thing for thing in things if thing.kind is ThingKind.SHOP]

    def _pick_state(self, states: Sequence[StartState]) -> StartState:
        if self._place == "shop" and (found := [one for one in states if self._shops_near(one.area)]):
            return self._random.choice(found)
        if not (found := [one for one in states if self._allows(one.area)]):
            raise BadInput("No start state is in those areas. Give other areas, or another split or until.")
        return self._random.choice(found)

    def _stage(self, opponents: GameOpponents, rng: Generator) -> None:
        """Gives the player a random party and bag, unless the state is the user's, and starts any battle."""
        session, settings, random = self.session, self._settings, self._random
        sizes = tuple(max(size, 1 + (self._wanted is SkillKind.SWITCH)) for size in settings.party)
        wild = 1.0 if self._wanted is SkillKind.FLEE else 0.5
        battles = BattleSettings.model_validate(
            {"goals": ["win"], "party": sizes, "wild": wild, "hazards": ["wounds"]}
        )
        scenario = ScenarioSampler(opponents, battles)(rng)
        if not settings.state:
            items = self._game.rulebook.items.values()
            usable = [item.name for item in items if item.role in (*FIELD_ITEMS, *BATTLE_ITEMS)]
            others = [item.name for item in items if item.role is not ItemRole.KEY and item.price]
            names = [
                random.choice(others if number % 2 else usable)
                for number in range(random.randint(*settings.items))
            ]
            random.shuffle(names)
            session.stagehand.equip(scenario.party, {name: random.randint(1, 12) for name in names})
            session.perform(self._game.idle(1))
        if self._place == "battle" and any(member.hp for member in self._game.snapshot().party):
            foe = scenario.foes[0]
            session.perform(
                session.stagehand.start_battle(scenario.trainer or Specimen(foe.species, foe.level))
            )

    def _battle_action(self, now: Snapshot) -> BattleAction:
        assert now.battle is not None
        legal = choices(now, "win", self._game.rulebook).values()
        actions = [action for action in legal if not isinstance(action, UseItem)]
        if now.mode is Mode.COMMAND:
            actions += self._uses(now, BATTLE_ITEMS)
        # Otherwise it mostly attacks, so that the battle moves on.
        kind = (
            _ACTIONS.get(self._wanted, Fight)
            if self._random.random() < FAVOUR
            else self._random.choice((Fight, object))
        )
        return self._random.choice([action for action in actions if isinstance(action, kind)] or actions)

    def _uses(self, now: Snapshot, roles: Sequence[ItemRole]) -> list[UseItem]:
        items = self._game.rulebook.items
        return [
            UseItem(name, self._random.randrange(len(now.party)) if items[name].role in MEDICINES else None)
            for name in now.bag
            if items[name].role in roles and now.party
        ]

    def _purchase(self, now: Snapshot) -> Buying | None:
        items, things = self._game.rulebook.items, self._game.atlas.areas[now.position.area].things
        stock = (
            self._heading.stock
            if isinstance(self._heading, Thing)
            else [one for thing in things for one in thing.stock]
        )
        has_room = sum(items[name].bulky for name in now.bag) < self._game.rulebook.bag_size
        if not (
            wares := [
                name for name in stock if 0 < items[name].price <= now.money and (has_room or name in now.bag)
            ]
        ):
            return None
        item = self._random.choice(wares)
        most = min(now.money // items[item].price, self._random.choice((1, 3, 3, MOST_BOUGHT)))
        return Buying.of(self._game, now, item, self._random.randint(1, most))

    def _on_the_map(self, now: Snapshot) -> SkillEpisode | None:
        if self._place == "battle":
            return None
        if self._place == "menus":
            if self._wanted is SkillKind.ITEM:
                uses = self._uses(now, FIELD_ITEMS)
                return Entering.of(self._game, now, self._random.choice(uses)) if uses else None
            for press in (hold("start", frames=HELD), wait(2 * RELEASED)):
                self.session.emulator.run(press, render=True)
            return None if self._game.mode() is Mode.FREE else self.next_episode()
        for _ in range(TRIES if self._place == "shop" or self.in_bounds else 0):
            self._heading = self._heading or self._pick_heading(now)
            if self._heading and (episode := self._head_on(now, self._heading)):
                return episode
            self._heading = None
        return None

    def _pick_heading(self, now: Snapshot) -> Thing | Position | None:
        """A shop, a thing nearby, a way out or just a tile."""
        random, here = self._random, now.position
        area = self._game.atlas.areas[here.area]

        def is_near(x: int, y: int) -> bool:
            return abs(x - here.x) + abs(y - here.y) <= NEARBY

        if self._place == "shop":
            found: Sequence[Thing | Position] = self._shops_near(here.area)
        elif self._wanted is not SkillKind.REACH or (draw := random.random()) < 0.3:
            kinds = (ThingKind.TRAINER, ThingKind.CREATURE, ThingKind.BOULDER)
            found = [
                one
                for one in area.things
                if one.solid and one.kind not in kinds and is_near(*one.position.cell)
            ]
        elif draw < 0.6:
            found = [link.target for link in area.links if is_near(*link.cell)]
        else:
            x, y = (random.randrange(size) for size in area.tiles.shape[::-1])
            found = [Position(area.id, x, y)] if is_near(x, y) else []
        return random.choice(found) if found else None

    def _head_on(self, now: Snapshot, heading: Thing | Position) -> SkillEpisode | None:
        router, game, here = self._router, self._game, now.position
        stands: InteractionTiles = (
            tiles_beside(game.atlas, [heading], now) if isinstance(heading, Thing) else {}
        )
        if here in stands:
            self._heading = heading if self._place == "shop" else None
            return Using(game, stands[here][0])
        costs = router.cost_to_go(
            router.circumstances(now), stands if isinstance(heading, Thing) else [heading]
        )
        area = game.atlas.areas[here.area]
        if costs.cost(here) > 4 * NEARBY:
            return None
        segment = cut_segment(router.graph, area, now, costs.edges(here), costs.edge_costs)
        if segment is None or segment.slides:
            return None
        window = SegmentWindow(router.graph, area, now, segment, costs.edge_costs)
        steps = (
            self._random.randint(*self._settings.distance)
            if SkillKind.REACH in self._settings.goals
            else MOST_STEPS
        )
        return next_walk(game, now, window, steps)
