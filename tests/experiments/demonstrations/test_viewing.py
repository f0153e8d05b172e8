"""Choices and steps are recovered from a player who dithers and holds buttons, as the agent never does."""

import random
from contextlib import closing

import pytest
from tallgrass.bridge.controls import Direction, Press, hold, wait
from tallgrass.bridge.creatures import Status
from tallgrass.bridge.snapshot import Fight, Flee, Mode, Switch, UseItem
from tallgrass.envs.battle.actions import Other
from tallgrass.experiments.demonstrations.battles import battle_episodes
from tallgrass.experiments.demonstrations.viewing import Ringside, Wayside
from tallgrass.experiments.demonstrations.walks import walk_episodes
from tallgrass.experiments.environments import make_battle
from tallgrass.games.cartridge import load_cartridge

CORNERS = {"fight": ("up", "left"), "party": ("up", "right"), "bag": ("down", "left")}


@pytest.fixture(
    params=["meadow", *(pytest.param(game, marks=pytest.mark.cartridge) for game in ("red", "crystal"))]
)
def cartridge(request, tmp_path):
    if request.param == "meadow":
        return None
    (tmp_path / "game.gb").write_bytes(request.getfixturevalue(f"{request.param}_image"))
    return tmp_path / "game.gb"


def overlook(stage, look):
    """Has `look` called after every frame that the stage runs."""
    run, modes = stage.emulator.run, [None]

    def run_slowly(press, render=False):
        for _ in range(press.frames):
            run(Press(press.buttons, 1))
            modes.append(stage.game.mode())
            look(stage.emulator.frame, modes[-1], modes[-1] is not modes[-2], press.buttons)

    stage.emulator.run = run_slowly


def tap(stage, luck, *buttons):
    for button in buttons:
        stage.perform([hold(button, frames=luck.randint(3, 9)), wait(luck.randint(30, 50))])


def dither(stage, luck):
    """Opens a menu, moves about in it and backs out."""
    healthy = stage.game.snapshot().battle.mine.status is Status.NONE
    corner = luck.choice(list(CORNERS)[not healthy :])
    tap(stage, luck, *CORNERS[corner], "a", *luck.choices(["up", "down"], k=luck.randint(0, 2)), "b")
    assert stage.read_on(lambda mode: mode is Mode.COMMAND)


def test_every_choice_is_recovered_and_makes_the_environment_s_own_episode(cartridge):
    luck, kinds = random.Random(0), set()
    with closing(make_battle(cartridge, supplies=1, wild=0.4, party=(2, 4), hazards=("wounds",))) as env:
        stage, loaded = env.arena.stage, load_cartridge(cartridge)
        ringside = Ringside(stage.game, loaded.adapter.make_onlooker(loaded.image, stage.emulator))
        overlook(stage, lambda frame, mode, changed, _: ringside.look(frame, mode, changed))
        for seed in range(6):
            env.reset(seed=seed)
            made, numbers, rewards, over = [], [], [], False
            while not over:
                if stage.game.mode() is Mode.COMMAND and luck.random() < 0.3:
                    dither(stage, luck)
                attacks = [number for number, one in env.choices.items() if isinstance(one, Fight)]
                tired = len(made) > 1 and Other.FLEE in env.choices
                numbers.append(Other.FLEE if tired else luck.choice(list(env.choices) + 2 * attacks))
                made.append(env.choices[numbers[-1]])
                _, reward, over, _, info = env.step(numbers[-1])
                rewards.append(reward)
            stage.read_on(lambda _: not stage.game.in_battle())
            bout = ringside.bouts[-1]
            assert bout.result == info["result"] and len(bout.turns) == len(made)
            for turn, action in zip(bout.turns, made, strict=True):
                assert turn.action == action or (turn.forced and isinstance(action, Fight))
            kinds |= set(map(type, made))
            (episode,) = battle_episodes(bout, stage.game.rulebook)
            assert (episode.actions == numbers)[~episode.forced].all() and episode.terminated
            assert (
                episode.rewards[:-1] == pytest.approx(rewards[:-1], abs=1e-6)
                or env.scenario.goal == "survive"
            )
    assert kinds == {Fight, Switch, UseItem, Flee}


def test_a_move_that_was_reordered_keeps_the_place_that_the_observation_gave_it(red_image, tmp_path):
    (tmp_path / "red.gb").write_bytes(red_image)
    with closing(make_battle(tmp_path / "red.gb", goals=("win",), levels=(1.5, 2))) as env:
        stage, luck = env.arena.stage, random.Random(0)
        ringside = Ringside(
            stage.game, load_cartridge(tmp_path / "red.gb").adapter.make_onlooker(red_image, stage.emulator)
        )
        overlook(stage, lambda frame, mode, changed, _: ringside.look(frame, mode, changed))
        env.reset(seed=0)
        first, second, *_ = stage.game.snapshot().battle.mine.moves
        tap(stage, luck, "a", "select", "down", "select", "a")
        stage.read_on(lambda mode: mode in (Mode.COMMAND, Mode.REPLACE, Mode.FREE))
        assert [move.name for move in stage.game.snapshot().party[0].moves[:2]] == [second.name, first.name]
        assert stage.game.snapshot().party[0].moves[0].pp == second.pp - 1
        assert [turn.action for turn in ringside.bouts[0].turns] == [Fight(1)]


def test_steps_are_seen_while_an_arrow_is_held_down(cartridge):
    luck = random.Random(1)
    with closing(make_battle(cartridge)) as env:
        stage, steps, pairs = env.arena.stage, [], 0
        for way in Direction:
            stage.load(env.arena._state)
            wayside, start = Wayside(stage.game), stage.game.snapshot().position
            run = stage.emulator.run
            overlook(stage, wayside.look)
            stage.perform([wait(2), hold(way.button, frames=luck.randint(60, 70)), wait(30)])
            stage.emulator.run, end = run, stage.game.snapshot().position
            if stage.game.mode() is Mode.FREE and end.area == start.area:
                trail = [start, *(step.after.position for step in wayside.steps)]
                assert trail[-1] == end and [step.before.position for step in wayside.steps] == trail[:-1]
                assert {step.direction for step in wayside.steps} <= {way}
                steps += wayside.steps
        for episode in walk_episodes(steps, stage.game):
            seen = episode.observations
            assert seen["player"][-1] == seen["waypoint"][0] != seen["player"][-2]
            pairs += len(episode.actions)
    assert pairs >= 4
