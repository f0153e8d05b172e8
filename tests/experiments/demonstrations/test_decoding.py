"""Choices and steps are recovered from a player who dithers and holds buttons, as the agent never does."""

import random
from contextlib import closing

import pytest
from tallgrass.bridge.controls import Direction, Press, hold, wait
from tallgrass.bridge.creatures import Status
from tallgrass.bridge.snapshot import Fight, Flee, Mode, Switch, UseItem
from tallgrass.envs.battle.actions import OtherAction
from tallgrass.experiments.demonstrations.battles import battle_episodes
from tallgrass.experiments.demonstrations.decoding import BattleDecoder, StepDecoder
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


def overlook(session, look):
    """Has `look` called after every frame that the session runs."""
    run, modes = session.emulator.run, [None]

    def run_slowly(press, render=False):
        for _ in range(press.frames):
            run(Press(press.buttons, 1))
            modes.append(session.game.mode())
            look(session.emulator.frame, modes[-1], modes[-1] is not modes[-2], press.buttons)

    session.emulator.run = run_slowly


def tap(session, rng, *buttons):
    for button in buttons:
        session.perform([hold(button, frames=rng.randint(3, 9)), wait(rng.randint(30, 50))])


def dither(session, rng):
    """Opens a menu, moves about in it and backs out."""
    healthy = session.game.snapshot().battle.mine.status is Status.NONE
    corner = rng.choice(list(CORNERS)[not healthy :])
    tap(session, rng, *CORNERS[corner], "a", *rng.choices(["up", "down"], k=rng.randint(0, 2)), "b")
    assert session.advance_until(lambda mode: mode is Mode.COMMAND)


def test_every_choice_is_recovered_and_makes_the_environment_s_own_episode(cartridge):
    rng, kinds = random.Random(0), set()
    with closing(make_battle(cartridge, supplies=1, wild=0.4, party=(2, 4), hazards=("wounds",))) as env:
        session, loaded = env.arena.session, load_cartridge(cartridge)
        battle_decoder = BattleDecoder(
            session.game, loaded.adapter.make_onlooker(loaded.image, session.emulator)
        )
        overlook(session, lambda frame, mode, changed, _: battle_decoder.look(frame, mode, changed))
        for seed in range(6):
            env.reset(seed=seed)
            made, numbers, rewards, over = [], [], [], False
            while not over:
                if session.game.mode() is Mode.COMMAND and rng.random() < 0.3:
                    dither(session, rng)
                attacks = [number for number, one in env.choices.items() if isinstance(one, Fight)]
                tired = len(made) > 1 and OtherAction.FLEE in env.choices
                numbers.append(OtherAction.FLEE if tired else rng.choice(list(env.choices) + 2 * attacks))
                made.append(env.choices[numbers[-1]])
                _, reward, over, _, info = env.step(numbers[-1])
                rewards.append(reward)
            session.advance_until(lambda _: not session.game.in_battle())
            observed = battle_decoder.battles[-1]
            assert observed.result == info["result"] and len(observed.turns) == len(made)
            for turn, action in zip(observed.turns, made, strict=True):
                assert turn.action == action or (turn.forced and isinstance(action, Fight))
            kinds |= set(map(type, made))
            (episode,) = battle_episodes(observed, session.game.rulebook)
            assert (episode.actions == numbers)[~episode.forced].all() and episode.terminated
            assert (
                episode.rewards[:-1] == pytest.approx(rewards[:-1], abs=1e-6)
                or env.scenario.goal == "survive"
            )
    assert kinds == {Fight, Switch, UseItem, Flee}


def test_a_move_that_was_reordered_keeps_the_place_that_the_observation_gave_it(red_image, tmp_path):
    (tmp_path / "red.gb").write_bytes(red_image)
    with closing(make_battle(tmp_path / "red.gb", goals=("win",), levels=(1.5, 2))) as env:
        session, rng = env.arena.session, random.Random(0)
        battle_decoder = BattleDecoder(
            session.game,
            load_cartridge(tmp_path / "red.gb").adapter.make_onlooker(red_image, session.emulator),
        )
        overlook(session, lambda frame, mode, changed, _: battle_decoder.look(frame, mode, changed))
        env.reset(seed=0)
        first, second, *_ = session.game.snapshot().battle.mine.moves
        tap(session, rng, "a", "select", "down", "select", "a")
        session.advance_until(lambda mode: mode in (Mode.COMMAND, Mode.REPLACE, Mode.FREE))
        assert [move.name for move in session.game.snapshot().party[0].moves[:2]] == [second.name, first.name]
        assert session.game.snapshot().party[0].moves[0].pp == second.pp - 1
        assert [turn.action for turn in battle_decoder.battles[0].turns] == [Fight(1)]


def test_steps_are_seen_while_an_arrow_is_held_down(cartridge):
    rng = random.Random(1)
    with closing(make_battle(cartridge)) as env:
        session, steps, pairs = env.arena.session, [], 0
        for way in Direction:
            session.load(env.arena._state)
            step_decoder, start = StepDecoder(session.game), session.game.snapshot().position
            run = session.emulator.run
            overlook(session, step_decoder.look)
            session.perform([wait(2), hold(way.button, frames=rng.randint(60, 70)), wait(30)])
            session.emulator.run, end = run, session.game.snapshot().position
            if session.game.mode() is Mode.FREE and end.area == start.area:
                trail = [start, *(step.after.position for step in step_decoder.steps)]
                assert (
                    trail[-1] == end and [step.before.position for step in step_decoder.steps] == trail[:-1]
                )
                assert {step.direction for step in step_decoder.steps} <= {way}
                steps += step_decoder.steps
        for episode in walk_episodes(steps, session.game):
            seen = episode.observations
            assert seen["player"][-1] == seen["waypoint"][0] != seen["player"][-2]
            pairs += len(episode.actions)
    assert pairs >= 4
