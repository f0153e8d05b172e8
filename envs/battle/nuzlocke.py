"""A battle under Nuzlocke rules."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from numpy.random import Generator

from ...bridge.creatures import Creature
from ...bridge.nuzlocke.clauses import Clause, allowed_in_battle
from ...bridge.simulation.battle import Result
from ...bridge.simulation.rollout import Goal
from ...bridge.snapshot import BattleAction, Switch, UseItem
from .environment import FAINT_COST, LOSS, REWARDS, Arena, BattleEnv, Step
from .scenarios import Scenario

ESCAPE = 0.2  # what fleeing is worth under `survive`: it keeps the party, and earns it nothing
_REWARDS: Mapping[Goal, Mapping[Result, float]] = {**REWARDS, "survive": {"won": 1.0, "fled": ESCAPE}}


class NuzlockeBattleEnv(BattleEnv):
    """Battle-v0 under Nuzlocke rules, where a faint is a death.

    Observation
        As in `BattleEnv`. `info` also has `deaths` and `overruled`.
    Actions
        As in `BattleEnv`, but nothing revives, and under `no-items` balls are the only items. A masked action
        is replaced by the first legal one, so that no turn passes without the foe's move. `info["overruled"]`
        says when.
    Reward
        As in `BattleEnv`, but each death costs 0.5 under every goal. Fleeing is worth 0.2 under `survive`.
    End
        Terminated with the battle, or after 200 actions as a wipe in which all who are left die.
    Arguments
        Those of `experiments.environments.make_battle`, with `rules="nuzlocke"`.
    """

    rewards = _REWARDS
    faint_cost_goals = tuple(REWARDS)

    def __init__(
        self,
        arena: Arena,
        draw: Callable[[Generator], Scenario],
        clauses: frozenset[Clause],
        render_mode: str | None = None,
        effects: bool = False,
    ) -> None:
        super().__init__(arena, draw, render_mode, effects)
        self._clauses = clauses

    def play(self, action: BattleAction | None) -> Step:
        overruled = not self._allows(action)
        if overruled and self.choices:
            action = self.choices[min(self.choices)]
        observation, reward, ended, stalled, info = super().play(action)
        left = sum(member.hp > 0 for member in self.arena.snapshot.party) * stalled
        info |= {"deaths": self._faints + left, "overruled": overruled}
        if stalled:
            return observation, reward + LOSS - FAINT_COST * left, True, False, info | {"result": "lost"}
        return observation, reward, ended, False, info

    def _allows(self, action: BattleAction | None) -> bool:
        now = self.arena.snapshot
        match action:
            case UseItem(item, member):
                return item in now.bag and (member is None or now.party[member].hp > 0)
            case Switch():
                return action in self.choices.values()
            case _:
                return action is not None

    def _prepare(self, scenario: Scenario) -> Scenario:
        """Removes forbidden items, and lowers the party to the level cap against a trainer."""
        rules, cap = scenario.rules, max(foe.level for foe in scenario.foes)

        def capped(member: Creature) -> Creature:
            if member.level <= cap or not scenario.trainer or Clause.LEVEL_CAP not in self._clauses:
                return member
            young = rules.typical(member.species, cap)
            hp = -(-member.hp * young.max_hp // member.max_hp)
            return replace(young, hp=hp, moves=member.moves, status=member.status)

        bag = allowed_in_battle(scenario.bag, rules, self._clauses)
        return replace(scenario, party=tuple(map(capped, scenario.party)), bag=bag)
