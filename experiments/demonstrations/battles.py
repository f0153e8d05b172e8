"""A battle that was played, as an episode of the battle environment."""

from collections.abc import Iterator

from numpy.random import Generator

from ...bridge.creatures import ItemRole, Rulebook
from ...bridge.simulation.battle import Result
from ...bridge.simulation.rollout import Goal
from ...bridge.snapshot import BattleAction, Flee, Snapshot, UseItem
from ...envs.battle.actions import Choices
from ...envs.battle.environment import BattleEnv
from ...envs.battle.scenarios import Scenario
from ...executor.training.demonstrations import Demonstration
from .decoding import ObservedBattle


class _Playback:
    """An `Arena` that plays back a recorded battle, so that `BattleEnv` observes, masks and rewards."""

    snapshot: Snapshot
    result: Result | None

    def __init__(self, observed: ObservedBattle) -> None:
        assert observed.ending is not None
        moments: list[tuple[Snapshot, Result | None]] = [(turn.asked, None) for turn in observed.turns]
        moments.append((observed.ending, observed.result))
        self._moments: Iterator[tuple[Snapshot, Result | None]] = iter(moments)

    def start(self, scenario: Scenario, rng: Generator) -> None:
        self.act(Flee())

    def act(self, action: BattleAction) -> None:
        self.snapshot, self.result = next(self._moments)

    def rgb_array(self) -> None:
        return None

    def close(self) -> None:
        pass


def goal_in_hindsight(observed: ObservedBattle, rules: Rulebook) -> Goal:
    """Labels a battle's goal: `catch` if a ball was thrown, `flee` if it ended on an escape, else `win`."""
    actions, battle = [turn.action for turn in observed.turns], observed.turns[0].asked.battle
    if battle is None or not battle.wild:
        return "win"
    if any(isinstance(one, UseItem) and rules.items[one.item].role is ItemRole.CAPTURE for one in actions):
        return "catch"
    return "flee" if actions[-1] == Flee() else "win"


def action_number(action: BattleAction, turn: Snapshot, offered: Choices, rules: Rulebook) -> int | None:
    """The environment's action for a recorded choice, or None if it is masked.

    Items match by role, so any potion is the action `HEAL`.
    """

    def purposes(one: BattleAction) -> list[object]:
        if not isinstance(one, UseItem):
            return [one]
        item, active = rules.items[one.item], turn.battle is not None and one.member == turn.battle.member
        role = (item.role, item.stat, active)
        return [one, (role, one.member), role]

    for wanted in purposes(action):
        for number, choice in offered.items():
            if wanted in purposes(choice):
                return int(number)
    return None


def battle_episodes(observed: ObservedBattle, rules: Rulebook) -> Iterator[Demonstration]:
    """The episodes of a recorded battle, usually one.

    A choice that no action stands for is left out: it truncates the episode, and another starts after it.
    """
    if not observed.turns:
        return
    first, goal = observed.turns[0].asked, goal_in_hindsight(observed, rules)
    assert first.battle is not None
    foes, trainer = (first.battle.foe, *first.battle.reserves), None if first.battle.wild else "trainer"
    scenario = Scenario(rules, first.party, first.bag, foes, trainer, goal)
    env = BattleEnv(_Playback(observed), lambda _: scenario)
    notes = {
        "frame": observed.frame,
        "goal": goal,
        "result": observed.result or "unfinished",
        "wild": not trainer,
    }
    seen, done = [(env.reset()[0], env.action_masks())], list[tuple[int, float, bool]]()
    for asked, action, forced in observed.turns:
        number = action_number(action, asked, env.choices, rules)
        if number is None and forced:  # the move made no difference
            number = min(env.choices)
        observation, reward, *_ = env.play(action)
        if number is None:
            if done:
                yield Demonstration.of(seen, done, False, **notes)
            seen, done = [], []
        else:
            done.append((number, reward, forced))
        seen.append((observation, env.action_masks()))
    if done:
        yield Demonstration.of(seen, done, observed.result is not None, **notes)
