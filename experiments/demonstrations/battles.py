"""A battle that was played, as an episode of the battle environment."""

from collections.abc import Iterator

from numpy.random import Generator

from ...bridge.creatures import ItemRole, Rulebook
from ...bridge.snapshot import BattleAction, Flee, Snapshot, UseItem
from ...envs.battle.actions import Choices
from ...envs.battle.environment import BattleEnv
from ...envs.battle.scenarios import Goal, Result, Scenario
from ...executor.training.demonstrations import Demonstration
from .viewing import ObservedBattle


class _Playback:
    """An `Arena` in which things go as they went, so the environment itself observes, masks and rewards."""

    snapshot: Snapshot
    result: Result | None

    def __init__(self, bout: ObservedBattle) -> None:
        assert bout.ending is not None
        moments: list[tuple[Snapshot, Result | None]] = [(turn.asked, None) for turn in bout.turns]
        moments.append((bout.ending, bout.result))
        self._moments: Iterator[tuple[Snapshot, Result | None]] = iter(moments)

    def start(self, scenario: Scenario, rng: Generator) -> None:
        self.act(Flee())

    def act(self, action: BattleAction) -> None:
        self.snapshot, self.result = next(self._moments)

    def picture(self) -> None:
        return None

    def close(self) -> None:
        pass


def goal_in_hindsight(bout: ObservedBattle, rules: Rulebook) -> Goal:
    """Whoever threw a ball wanted to catch, and whoever last tried to run wanted to flee."""
    actions, battle = [turn.action for turn in bout.turns], bout.turns[0].asked.battle
    if battle is None or not battle.wild:
        return "win"
    if any(isinstance(one, UseItem) and rules.items[one.item].role is ItemRole.CAPTURE for one in actions):
        return "catch"
    return "flee" if actions[-1] == Flee() else "win"


def number_of(action: BattleAction, turn: Snapshot, offered: Choices, rules: Rulebook) -> int | None:
    """Actions stand for roles, so any potion is the healing one. None for a choice that is masked."""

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


def battle_episodes(bout: ObservedBattle, rules: Rulebook) -> Iterator[Demonstration]:
    """Mostly one. A choice that no action stands for is left out: it truncates one and starts another."""
    if not bout.turns:
        return
    first, goal = bout.turns[0].asked, goal_in_hindsight(bout, rules)
    assert first.battle is not None
    foes, trainer = (first.battle.foe, *first.battle.reserves), None if first.battle.wild else "trainer"
    scenario = Scenario(rules, first.party, first.bag, foes, trainer, goal)
    env = BattleEnv(_Playback(bout), lambda _: scenario)
    notes = {"frame": bout.frame, "goal": goal, "result": bout.result or "unfinished", "wild": not trainer}
    seen, done = [(env.reset()[0], env.action_masks())], list[tuple[int, float, bool]]()
    for asked, action, forced in bout.turns:
        number = number_of(action, asked, env.choices, rules)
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
        yield Demonstration.of(seen, done, bout.result is not None, **notes)
