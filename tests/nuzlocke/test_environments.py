from contextlib import closing
from dataclasses import replace
from statistics import mean

import gymnasium
import pytest
from tallgrass.behavior_trees.nuzlocke.rules import NuzlockeRules
from tallgrass.behavior_trees.runner import TreeRunner
from tallgrass.bridge.controls import BUTTONS
from tallgrass.bridge.creatures import Effect, ItemRole, KnownMove, Status
from tallgrass.bridge.io.errors import BadInput
from tallgrass.bridge.nuzlocke.clauses import parse_clauses
from tallgrass.bridge.nuzlocke.game import NuzlockeGame
from tallgrass.bridge.snapshot import Fight, Flee, Mode, UseItem
from tallgrass.envs.battle.actions import FIRST_OTHER, FIRST_SWITCH, OtherAction
from tallgrass.envs.battle.environment import FAINT_COST, LOSS, MAX_TURNS, BattleSimEnv
from tallgrass.envs.battle.invented import InventedOpponents
from tallgrass.envs.battle.nuzlocke import NuzlockeBattleEnv
from tallgrass.envs.battle.scenarios import BattleSettings, ScenarioSampler
from tallgrass.envs.battle.simulator import BattleSimulator
from tallgrass.envs.play import DEATH_COST, LOSS_COST
from tallgrass.executor.battle.careful_battler import CarefulBattler
from tallgrass.executor.battle.rule_battler import RuleBattler
from tallgrass.executor.navigation.walkers import AStarWalker
from tallgrass.executor.pathfinding.router import Router
from tallgrass.planner.config import PlannerOptions
from tallgrass.planner.registry import make_planner_runner


def make(name, **arguments):
    return closing(gymnasium.make(f"tallgrass.envs:{name}", rules="nuzlocke", **arguments).unwrapped)


def simulated(clauses="none", **settings):
    draw = ScenarioSampler(InventedOpponents(), BattleSettings(**settings))
    return NuzlockeBattleEnv(BattleSimulator(), draw, parse_clauses(clauses))


def fights(env):
    return RuleBattler(env.scenario.rules).choose(env.arena.snapshot, env.scenario.aim)


def flees(env):
    return env.choices.get(OtherAction.FLEE) or fights(env)


def switches_for_ever(env):
    return next((env.choices[at] for at in range(FIRST_SWITCH, FIRST_OTHER) if at in env.choices), None)


def presses_what_is_masked(env):
    return None


def episode(env, policy, seed, **options):
    env.reset(seed=seed, options=options)
    total, ended = 0.0, False
    while not ended:
        _, reward, ended, truncated, info = env.play(policy(env))
        total += reward
        assert not truncated
    return total, info


def returns(env, policy, episodes):
    return mean(episode(env, policy, seed)[0] for seed in range(episodes))


@pytest.mark.parametrize("wild", [0.0, 1.0])
def test_in_battle_neither_stalling_nor_always_fleeing_is_best(wild):
    env = simulated(goals=["survive"], levels=(0.9, 1.4), wild=wild)
    shirkers = (switches_for_ever, presses_what_is_masked, *[flees] * bool(wild))
    assert returns(env, fights, 30) > 0.1 + max(returns(env, policy, 30) for policy in shirkers)


def test_the_same_holds_on_the_emulator():
    with make("Battle-v0", split="all", goals=["survive"], levels=(1.1, 1.4), party=(2, 2), wild=1) as env:
        assert returns(env, fights, 5) > 0.3 + max(returns(env, one, 5) for one in (flees, switches_for_ever))


def test_running_out_the_clock_is_a_wipe():
    env = simulated(goals=["win"], party=(2, 2))
    env.reset(seed=0)
    party = tuple(replace(one, hp=10**6, max_hp=10**6, status=Status.NONE) for one in env.scenario.party)
    foe, moves = env.scenario.foes[0], env.scenario.rules.moves.values()
    plain = next(one for one in moves if one.effect is Effect.FIRST)  # poison would take a share of any HP
    foes = (replace(foe, moves=(KnownMove(plain.name, 30, 30),)),)
    env.reset(seed=0, options={"scenario": replace(env.scenario, party=party, foes=foes)})
    *_, (_, reward, ended, _, info) = (env.play(switches_for_ever(env)) for _ in range(MAX_TURNS))
    assert (ended, info["result"], info["deaths"]) == (True, "lost", 2)
    assert reward == pytest.approx(LOSS - 2 * FAINT_COST, abs=0.02)


def test_a_death_costs_under_every_goal():
    ruled = simulated(goals=["win"], supplies=0)
    plain = BattleSimEnv(goals=["win"], supplies=0)
    deaths = []
    for seed in range(10):
        total, info = episode(ruled, fights, seed)
        deaths.append(info["deaths"])
        assert total == pytest.approx(episode(plain, fights, seed)[0] - FAINT_COST * info["deaths"])
    assert any(deaths)


def test_the_clauses_hold_in_battle():
    strict, usual = simulated("level-cap,no-items", supplies=1, levels=(1.5, 2)), simulated(supplies=1)
    for seed in range(30):
        strict.reset(seed=seed), usual.reset(seed=seed)
        scenario, items = strict.scenario, usual.scenario.rules.items
        assert {scenario.rules.items[name].role for name in scenario.bag} <= {ItemRole.CAPTURE}
        if scenario.trainer:
            assert max(one.level for one in scenario.party) <= max(one.level for one in scenario.foes)
        assert ItemRole.REVIVE not in {items[name].role for name in usual.scenario.bag}
    revive = next(item.name for item in items.values() if item.role is ItemRole.REVIVE)
    assert usual.play(UseItem(revive, 0))[-1]["overruled"]


def test_unknown_rules_are_refused():
    with pytest.raises(BadInput, match="normal or nuzlocke"):
        gymnasium.make("tallgrass.envs:Play-v0", rules="hard")


class Coward(RuleBattler):
    def choose(self, snapshot, aim):
        wild = snapshot.battle.wild and snapshot.mode is Mode.COMMAND
        return Flee() if wild else super().choose(snapshot, aim)


def play_by_buttons(env, battler, under_rules):
    """The walkthrough, with each of its presses sent through `step`."""
    env.reset(seed=0)
    game, machine, ignore = env.session.game, env.session.emulator, lambda event: None
    game = NuzlockeGame(game, machine, parse_clauses("none"), ignore) if under_rules else game
    router = Router(game.atlas, game.story.backbone.gates)
    rules = NuzlockeRules(game) if under_rules else None
    tree = TreeRunner(game, machine, router, AStarWalker(), None, battler(game.rulebook), ignore, rules=rules)
    total = 0.0
    with closing(
        make_planner_runner(game, router, ignore, PlannerOptions(planner="walkthrough", latency=0))
    ) as planner_runner:
        while True:
            planner_runner.step(tree, machine.frame)
            for buttons, _ in tree.tick():
                # A direction comes before A. A wait is only a step while the game is busy.
                actions = sorted(map(BUTTONS.index, buttons), reverse=True)
                for action in actions or [len(BUTTONS)] * (game.mode() is Mode.BUSY):
                    _, reward, ended, truncated, info = env.step(action)
                    total += reward
                    if ended or truncated:
                        return total, info


class Weakling(RuleBattler):
    def choose(self, snapshot, aim):
        """Only ever uses the weakest attack."""
        powers = [self._rules.moves[one.name].power for one in snapshot.battle.mine.moves]
        return Fight(powers.index(min(powers)))


def test_a_wipe_ends_a_playthrough_and_costs():
    with make("Play-v0", world=3, clauses="none", max_steps=2000) as env:
        total, info = play_by_buttons(env, Weakling, under_rules=False)
    assert info["wiped"] and total == pytest.approx(len(info["milestones"]) - LOSS_COST - DEATH_COST)


def test_in_a_playthrough_neither_stalling_nor_always_fleeing_is_best():
    with make("Play-v0", clauses="none", max_steps=7000) as env:
        timid, _ = play_by_buttons(env, Coward, under_rules=False)
        careful, info = play_by_buttons(env, CarefulBattler, under_rules=True)
        # Whoever stalls has at best the starter, which is the only milestone without a fight.
        assert careful > max(timid, 1) and info["is_success"]
    with make("Play-v0", max_steps=30) as env:
        env.reset(seed=0)
        steps = [env.step(len(BUTTONS))[1:4] for _ in range(30)]
        assert steps == [(0, False, False)] * 29 + [(0, False, True)]
