"""Turns of emulator battles with random parties and random actions, for checking the simulator."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from ...bridge.controls import Routine
from ...bridge.creatures import ItemRole
from ...bridge.io.errors import BadInput
from ...bridge.simulation.battle import Result
from ...bridge.snapshot import BattleAction, Fight, Flee, Mode, Snapshot, Switch
from ...envs.battle.actions import choices
from ...envs.battle.cartridge_arena import CartridgeArena
from ...envs.battle.scenarios import BattleSettings, GameOpponents, Scenario, ScenarioSampler
from ...envs.session import EmulatorSession
from ...envs.start_state_cache import StartState
from ...games.cartridge import Cartridge
from ...games.staging import BattleWitness

SETTINGS = BattleSettings(
    goals=("win",), levels=(0.7, 1.3), party=(2, 4), wild=0.15, hazards=("wounds", "ailments", "low pp")
)
LONGEST_BATTLE = 20  # turns, so that no stalemate weighs much
EQUIPPED = 0.2  # the share of battles that are drawn among trainers who use items or switch, who are few
HOLDING = 0.4  # the share of members that are given an item, where the game has any to hold
FIGHTING, SWITCHING = 0.8, 0.1  # shares of the actions; the rest are items


class RecordedTurn(NamedTuple):
    """From one choice of the player's to the next. A move that goes on by itself makes it several turns."""

    before: Snapshot
    action: BattleAction
    seen: tuple[str, ...]  # what the text said that the foe did
    after: Snapshot
    result: Result | None


class WatchedSession(EmulatorSession):
    """A session that reads the screen after each press, and gives the player `badges` at each load."""

    def __init__(self, cartridge: Cartridge) -> None:
        super().__init__(cartridge)
        if not isinstance(self.stagehand, BattleWitness):
            raise BadInput("This game's stagehand lacks `award_badges` or `announced`: see adding-a-game.md.")
        self._witness: BattleWitness = self.stagehand
        self.badges, self.seen = 0, list[str]()
        self._shown: str | None = None

    def load(self, state: StartState) -> None:
        super().load(state)
        self._witness.award_badges(self.badges)

    def perform(self, routine: Routine[object]) -> None:
        for press in routine:
            self.emulator.run(press, False)
            shown = self._witness.announced(self.game.screen_text())
            if shown and shown != self._shown:
                self.seen.append(shown)
            self._shown = shown


def record_turns(session: WatchedSession, state: StartState, seed: int) -> Iterator[RecordedTurn]:
    """Battle after battle, without end."""
    arena, rules = CartridgeArena(session, state), session.game.rulebook
    draw = ScenarioSampler(GameOpponents(session.game, "all"), SETTINGS)
    rng, random = np.random.default_rng(seed), Random(seed)
    things = session.game.atlas.things.values()
    equipped = {
        one.id for one in things if one.party and any(other.tactics.triggers for other in one.opponents)
    }
    while True:
        session.badges, scenario = random.randint(0, 8), draw(rng)
        if equipped and random.random() < EQUIPPED:
            while scenario.trainer not in equipped:
                scenario = draw(rng)
        arena.start(_with_held_items(scenario, random), rng)
        for _ in range(LONGEST_BATTLE):
            before, session.seen = arena.snapshot, []
            action = _random_action(list(choices(before, "win", rules).values()), random)
            arena.act(action)
            yield RecordedTurn(before, action, tuple(session.seen), arena.snapshot, arena.result)
            if arena.result or arena.snapshot.mode not in (Mode.COMMAND, Mode.REPLACE):
                break


def _with_held_items(scenario: Scenario, random: Random) -> Scenario:
    items = [one.name for one in scenario.rules.items.values() if one.when_held or one.role is ItemRole.HOLD]
    party = (
        replace(member, held=random.choice(items)) if items and random.random() < HOLDING else member
        for member in scenario.party
    )
    return replace(scenario, party=tuple(party))


def _random_action(actions: list[BattleAction], random: Random) -> BattleAction:
    drawn = random.random()
    moves, switches = ([one for one in actions if isinstance(one, kind)] for kind in (Fight, Switch))
    items = [one for one in actions if not isinstance(one, Fight | Switch | Flee)]
    wanted = moves if drawn < FIGHTING else switches if drawn < FIGHTING + SWITCHING else items
    return random.choice(wanted or moves or switches)
