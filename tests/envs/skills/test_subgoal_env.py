"""Subgoal-v0: its interface, its expert, and whether its judge agrees with what the game did."""

from collections import Counter
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3 import DQN, HerReplayBuffer
from stable_baselines3.common import env_checker
from tallgrass.bridge.io.errors import BadInput
from tallgrass.bridge.snapshot import Fight, Mode
from tallgrass.envs.navigation.view import WINDOW, View
from tallgrass.envs.skills.episode import ACTION_OF, ACTIONS
from tallgrass.envs.skills.field import Reaching
from tallgrass.envs.skills.goals import KINDS, SkillGoal, SkillKind, encode_goal, goal_rewards
from tallgrass.envs.skills.menus import Entering
from tallgrass.experiments.api import Settings, play
from tallgrass.experiments.environments import make_battle, make_navigate, make_play, make_subgoal

WANDERING = [ACTION_OF[button] for button in ("up", "down", "left", "right", "b", None)]


def make(**options):
    return closing(make_subgoal(**{"split": "all", "until": "badge-1"} | options))


@pytest.fixture(scope="module", params=["meadow", "red", "crystal"])
def cartridge(request, tmp_path_factory):
    if request.param == "meadow":
        return None
    path = tmp_path_factory.mktemp("image") / "game.gb"
    path.write_bytes(request.getfixturevalue(f"{request.param}_image"))
    return path


GAMES = pytest.mark.parametrize(
    "cartridge",
    ["meadow", *(pytest.param(name, marks=pytest.mark.cartridge) for name in ("red", "crystal"))],
    indirect=True,
)


@pytest.mark.parametrize("observation", ["pixels", "roles"])
def test_it_passes_both_checkers(observation):
    env = gymnasium.make("tallgrass.envs:Subgoal-v0", observation=observation, until="badge-1")
    check_env(env.unwrapped)
    env_checker.check_env(env.unwrapped, warn=False)
    env.close()


def test_hindsight_replay_works_unchanged_and_finds_rewards_that_play_did_not():
    with make(observation="roles", goals=["reach"], distance=(6, 8)) as env:
        model = DQN(
            "MultiInputPolicy",
            env,
            replay_buffer_class=HerReplayBuffer,
            buffer_size=500,
            learning_starts=190,
            seed=0,
        )
        buffer = model.learn(200).replay_buffer
    assert buffer.sample(200).rewards.mean() > 0.1 > buffer.rewards[:200].mean()


@GAMES
def test_the_expert_does_every_skill_and_recovers_from_stray_presses(cartridge):
    rng, endings = np.random.default_rng(0), {kind: Counter() for kind in KINDS}
    for kind in KINDS:
        with make(cartridge=cartridge, goals=[kind]) as env:
            for number in range(8):
                env.reset(seed=None if number else 0)
                # Steps and B would undo some skills for good.
                stray = kind in (SkillKind.ATTACK, SkillKind.SWITCH, SkillKind.FLEE) and number % 2
                for action in rng.choice(WANDERING, 3) if stray else ():
                    env.step(action)
                while not env.episode.ending:
                    observation, reward, *_, info = env.step(rng.choice(env.expert_actions()))
                    assert reward == env.compute_reward(
                        observation["achieved_goal"], observation["desired_goal"], info
                    )
                endings[kind][env.episode.ending] += 1
    assert all(set(found) <= {"done", "interrupted"} and found["done"] >= 4 for found in endings.values()), (
        endings
    )


@GAMES
def test_an_attack_is_judged_by_the_move_that_lost_pp(cartridge):
    """The expert is given another goal than the judge."""
    checked = Counter()
    with make(cartridge=cartridge, goals=["attack"]) as env:
        for seed in range(12):
            env.reset(seed=seed)
            game, judged = env.session.game, env.episode
            before = game.snapshot()
            move = seed % len(before.battle.mine.moves)
            other = Entering.of(game, before, Fight(move))
            while not other.ending:
                env.step(other.expert()[0])
                other.mode, other.cursor, other.ending = judged.mode, judged.cursor, judged.ending
            env.session.advance_until(lambda mode: mode in (Mode.COMMAND, Mode.REPLACE, Mode.FREE))
            pairs = zip(
                before.battle.mine.moves, game.snapshot().party[before.battle.member].moves, strict=False
            )
            if spent := [place for place, (was, now) in enumerate(pairs) if now.pp < was.pp]:
                assert judged.achieved == SkillGoal(SkillKind.ATTACK, entry=spent[0])
                assert judged.ending == ("done" if spent[0] == judged.goal.entry else "wrong")
                checked[judged.ending] += 1
    assert checked["done"] and checked["wrong"]


def test_the_reward_is_that_of_the_goals_under_random_buttons_too():
    rng, endings = np.random.default_rng(0), set()
    with make(goals=["attack", "item", "switch"]) as env:
        for number in range(40):
            env.reset(seed=None if number else 0)
            while not env.episode.ending:
                action = rng.choice(env.expert_actions() if rng.random() < 0.6 else len(ACTIONS))
                observation, reward, *_ = env.step(action)
                assert reward == env.compute_reward(observation["achieved_goal"], observation["desired_goal"])
            endings.add(env.episode.ending)
    assert {"done", "wrong"} <= endings
    nine, ten = (encode_goal(SkillGoal(SkillKind.BUY, amount=amount)) for amount in (9, 10))
    assert not goal_rewards(ten, nine)


def test_text_that_the_policy_opened_on_a_walk_is_its_own_fault():
    """The game is busy while the text is typed, so the last action before the verdict is a wait."""
    with make(goals=["use"]) as env:
        env.reset(seed=0)
        while env.expert_actions() != (ACTION_OF["a"],):
            env.step(env.expert_actions()[0])
        view = View(*np.zeros((3, WINDOW, WINDOW), np.uint8), (7, 7), (7, 9))
        walk = Reaching(env.session.game, lambda _: view, view.waypoint, 2)
        for action in ("a", None, None, None, None):
            if not walk.ending:
                env.session.perform(walk.step(ACTION_OF[action]))
    assert walk.ending == "wrong"


def test_an_attack_is_wrong_once_the_moves_have_been_swapped(red_image, tmp_path):
    (tmp_path / "red.gb").write_bytes(red_image)
    with make(cartridge=tmp_path / "red.gb", goals=["attack"]) as env:
        env.reset(seed=0)
        while not (env.episode.cursor and env.episode.cursor.menu == "moves"):
            env.step(env.expert_actions()[0])
        for button in ("select", "down", "select"):
            env.step(ACTION_OF[button])
        while not env.episode.ending:
            env.step(env.expert_actions()[0])
    assert env.episode.ending == "wrong"


def test_pixels_and_the_goal_say_nothing_of_the_cursor_but_by_the_screen():
    with make(goals=["attack"]) as env:
        first, _ = env.reset(seed=0)
        moved = env.step(ACTION_OF["down"])[0]
    assert [key for key in first if not np.array_equal(first[key], moved[key])] == ["observation"]
    assert np.array_equal(moved["observation"][1], first["observation"][0])


def test_doing_nothing_runs_out_of_time():
    with make(goals=["flee"]) as env:
        env.reset(seed=0)
        ends = [env.step(len(ACTIONS) - 1)[2:] for _ in range(14)]
    assert [truncated for _, truncated, _ in ends] == [False] * 13 + [True]
    assert ends[-1][2]["ending"] == "timeout"


def test_rewards_come_in_batches_and_having_done_nothing_meets_no_goal():
    goals = [None, SkillGoal(SkillKind.REACH, (1, -2)), SkillGoal(SkillKind.ITEM, entry=30, name="Poké Ball")]
    vectors = np.stack([encode_goal(goal) for goal in goals])
    assert goal_rewards(vectors[:, None], vectors[None]).tolist() == [[0, 0, 0], [0, 1, 0], [0, 0, 1]]


def test_every_emulator_environment_starts_from_a_run(tmp_path):
    play(Settings(until="badge-1", planner="walkthrough", latency=0), tmp_path / "run")
    state = f"{tmp_path / 'run'}@badge-1"
    for factory in (make_subgoal, make_navigate, make_battle, make_play):
        with closing(factory(state=state)) as env:
            env.reset(seed=0)
            assert "badge-1" in getattr(env, "arena", env).session.game.snapshot().milestones
    with pytest.raises(BadInput, match="another cartridge or world"):
        make_subgoal(state=state, world=1)


@pytest.mark.parametrize(
    ("options", "words"),
    [({"areas": ["moon"]}, "no area 'moon'"), ({"observation": "ram"}, "pixels or roles")],
)
def test_a_mistake_is_named(options, words):
    with pytest.raises(BadInput, match=words):
        make(**options)
