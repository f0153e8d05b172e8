"""The battle simulator as an environment's arena."""

from numpy.random import Generator

from ...bridge.creatures import Badges
from ...bridge.geography import Position
from ...bridge.simulation.battle import BattleStart, Result, SimulatedBattle, benched
from ...bridge.simulation.luck import Luck
from ...bridge.simulation.stats import shared_pool
from ...bridge.snapshot import BattleAction, Mode, Snapshot
from .scenarios import Scenario

_NOWHERE = Position("", 0, 0)


class BattleSimulator:
    """BattleSim-v0's `Arena`: a `SimulatedBattle`, shown as snapshots."""

    snapshot: Snapshot
    result: Result | None

    def start(self, scenario: Scenario, rng: Generator) -> None:
        pool, badges = shared_pool(scenario.rules), Badges()
        party, foes = benched(scenario.party, badges, pool), benched(scenario.foes, badges, pool)
        first, wild = next(place for place, one in enumerate(party) if one.hp), scenario.trainer is None
        start = BattleStart(pool, party, first, scenario.bag, foes, scenario.tactics, wild, badges)
        self._battle = SimulatedBattle(start, Luck(int(rng.integers(1 << 62))))
        self._update_snapshot()

    def act(self, action: BattleAction) -> None:
        self._battle.act(action)
        self._update_snapshot()

    def rgb_array(self) -> None:
        return None

    def close(self) -> None:
        pass

    def _update_snapshot(self) -> None:
        battle = self._battle
        self.result = battle.result
        mode = Mode.FREE if self.result else Mode.COMMAND if battle.mine.hp else Mode.REPLACE
        shown = None if self.result else battle.as_battle()
        self.snapshot = Snapshot(mode, _NOWHERE, party=battle.as_party(), bag=dict(battle.bag), battle=shown)
