"""Battle-v0 and BattleSim-v0: the Gymnasium interface and the reward, over any `Arena`."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import gymnasium
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...bridge.simulation.battle import Result
from ...bridge.simulation.rollout import Goal
from ...bridge.snapshot import BattleAction, Snapshot, UseItem
from .actions import ACTIONS, Choices, choices
from .invented import InventedOpponents
from .observation import FULL_SIZE, SIZE, Observation, ObservationEncoder, observation_space
from .scenarios import BattleSettings, Scenario, ScenarioSampler
from .simulator import BattleSimulator

MAX_TURNS = 200
TURN_COST, ITEM_COST = 0.003, 0.01
LOSS = -1.0
# Reward shaping, for each creature's worth of HP that the party loses, and that a winning foe has left.
# The margin of a win or loss says far more about a choice than the result alone does.
DAMAGE_COST = 0.25
# The terminal reward of each result but a loss; 0 if it is not listed. The goal is met where it is 1.
REWARDS: dict[Goal, dict[Result, float]] = {
    "win": {"won": 1.0},
    "catch": {"caught": 1.0},
    "flee": {"fled": 1.0, "won": 0.8},
    "survive": {"won": 1.0, "fled": 1.0},
}
FAINT_COST = 0.5  # for each member

Step = tuple[Observation, float, bool, bool, dict[str, Any]]


class Arena(Protocol):
    """A battle engine: the emulator, the simulator, or a recording.

    After `start` and after each `act`, either `snapshot` waits for a choice or `result` is set.
    """

    @property
    def snapshot(self) -> Snapshot: ...
    @property
    def result(self) -> Result | None: ...

    def start(self, scenario: Scenario, rng: Generator) -> None: ...
    def act(self, action: BattleAction) -> None: ...
    def rgb_array(self) -> NDArray[np.uint8] | None: ...
    def close(self) -> None: ...


class BattleEnv(gymnasium.Env[Observation, np.int64]):
    """Battle-v0, given a `CartridgeArena`. An episode is one battle, for a goal: win, catch, flee or survive.

    Observation
        A vector of features that name no species, move or type: the state of the battle with the goal, then a
        row for each action. `effects=True` adds what moves do beside damage. See `observation.py`.
    Actions
        Four moves, six switches, and those of `OtherAction`. `action_masks` gives the legal ones; any other
        costs a turn's reward and does nothing.
    Reward
        At the end, 1 for meeting the goal (see `REWARDS`) or -1 for a loss. A turn costs 0.003, an item 0.01,
        and a creature's worth of HP 0.25. Under `survive`, a faint costs 0.5.
    End
        Terminated with the battle. Truncated after 200 actions.
    Arguments
        Those of `experiments.environments.make_battle`.
    """

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 1}  # noqa: RUF012
    rewards: Mapping[Goal, Mapping[Result, float]] = REWARDS
    faint_cost_goals: tuple[Goal, ...] = ("survive",)  # the goals under which a faint is penalised
    scenario: Scenario
    choices: Choices

    def __init__(
        self,
        arena: Arena,
        draw: Callable[[Generator], Scenario],
        render_mode: str | None = None,
        effects: bool = False,
    ) -> None:
        self.arena, self._draw, self.render_mode = arena, draw, render_mode
        self.observation_space, self._effects = observation_space(effects), effects
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options={"scenario": Scenario}` fights that battle instead of a sampled one."""
        super().reset(seed=seed)
        self.scenario = self._prepare((options or {}).get("scenario") or self._draw(self.np_random))
        self.arena.start(self.scenario, self.np_random)
        self._observer, self._turns = ObservationEncoder(self.scenario.rules, self._effects), 0
        self._faints, self._lowest = 0, [one.hp / one.max_hp for one in self.arena.snapshot.party]
        return self._observe(), {"goal": self.scenario.goal}

    def step(self, action: np.int64 | int) -> Step:
        return self.play(self.choices.get(int(action)))

    def play(self, action: BattleAction | None) -> Step:
        """Like `step`, but takes a `BattleAction`, so that a rule-based battler can use any item."""
        arena, goal, before = self.arena, self.scenario.goal, self.arena.snapshot
        if action is not None:
            arena.act(action)
        self._turns += 1
        result, pairs = arena.result, list(zip(before.party, arena.snapshot.party, strict=False))
        # Only a new low counts: healing earns nothing, and what it restores is not charged for twice.
        lowest = [min(low, now.hp / now.max_hp) for low, (_, now) in zip(self._lowest, pairs, strict=True)]
        harm, self._lowest = sum(self._lowest) - sum(lowest), lowest
        if result == "lost" and before.battle:
            harm += sum(foe.hp / foe.max_hp for foe in (before.battle.foe, *before.battle.reserves))
        faints = sum(was.hp > now.hp == 0 for was, now in pairs) if goal in self.faint_cost_goals else 0
        self._faints += faints
        reward = (
            -TURN_COST - ITEM_COST * isinstance(action, UseItem) - DAMAGE_COST * harm - FAINT_COST * faints
        )
        worth = 0.0 if result is None else LOSS if result == "lost" else self.rewards[goal].get(result, 0.0)
        info = {"cost": 1, "result": result, "is_success": worth == 1 and not self._faints}
        return self._observe(), reward + worth, bool(result), not result and self._turns >= MAX_TURNS, info

    def action_masks(self) -> NDArray[np.bool_]:
        allowed = np.zeros(ACTIONS, np.bool_)
        allowed[list(self.choices) or 0] = True
        return allowed

    def render(self) -> Any:
        if self.render_mode != "ansi":
            return self.arena.rgb_array() if self.render_mode else None
        if (battle := self.arena.snapshot.battle) is None:
            return str(self.arena.result)
        sides = {"foe": battle.foe, "mine": battle.mine}.items()
        return "\n".join(
            f"{side:5}{one.species} L{one.level} {one.hp}/{one.max_hp} {one.status}" for side, one in sides
        )

    def close(self) -> None:
        self.arena.close()

    def _prepare(self, scenario: Scenario) -> Scenario:
        """A hook for a subclass to change each scenario before it is played."""
        return scenario

    def _observe(self) -> Observation:
        if self.arena.result:
            self.choices = {}
            return np.zeros(FULL_SIZE if self._effects else SIZE, np.float32)
        snapshot, goal = self.arena.snapshot, self.scenario.goal
        self.choices = choices(snapshot, goal, self.scenario.rules)
        return self._observer.observe(snapshot, goal, self.choices)


class BattleSimEnv(BattleEnv):
    """BattleSim-v0: battles in the simulator. Observation, actions, reward and end are `BattleEnv`'s.

    Arguments
        The fields of `BattleSettings`, for battles in generated games; or `draw`, a function from a generator
        to each episode's `Scenario`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        render_mode: str | None = None,
        draw: Callable[[Generator], Scenario] | None = None,
        effects: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__(
            BattleSimulator(),
            draw or ScenarioSampler(InventedOpponents(), BattleSettings(**settings)),
            render_mode,
            effects,
        )
