"""The environments' speed: those on the emulator against bare PyBoy, and the grid against Navigate-v0."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...bridge.controls import Press
from ...envs.battle.cartridge_arena import CartridgeArena
from ...envs.emulator.machine import Emulator
from ...envs.navigation.grid_vector import NavigateGridVectorEnv
from ...envs.navigation.observation import ACTIONS, WAIT
from ...executor.navigation.walkers import AStarWalker
from ..environments import OPENING, make_battle, make_navigate, make_play, make_subgoal

MAX_FRAMES = 30_000  # for each environment
GRID_ENVS, GRID_POOL = 1024, 256


@dataclass(frozen=True)
class EnvSpeed:
    """One environment's speed, by the CPU time spent inside `step`."""

    steps_per_second: float
    ratio: float  # its speed over bare PyBoy's; for NavigateGrid-v0, over Navigate-v0's


def bench_environments(cartridge: Path | None, seed: int, frames: int) -> dict[str, EnvSpeed]:
    """Each environment's speed, by its id, over at most `frames` emulator frames."""
    rng, walker, frames = np.random.default_rng(seed), AStarWalker(), min(frames, MAX_FRAMES)
    with (
        closing(make_navigate(cartridge, seed, "all", until=OPENING)) as walking,
        closing(make_battle(cartridge, seed, "all")) as fighting,
        closing(make_play(cartridge, seed, max_steps=100)) as playing,
        closing(make_subgoal(cartridge=cartridge, world=seed, split="all", until=OPENING)) as practising,
    ):
        assert isinstance(fighting.arena, CartridgeArena)

        def walk() -> int:
            return WAIT if (move := walker.choose(walking.view)) is None else move

        def fight() -> int:
            return rng.choice(list(fighting.choices))

        practising.reset(seed=seed)
        speeds = {
            "Navigate-v0": _measure(walking, walking.session.emulator, walk, seed, frames),
            "Battle-v0": _measure(fighting, fighting.arena.session.emulator, fight, seed, frames),
            "Play-v0": _measure(
                playing, playing.session.emulator, lambda: int(rng.integers(9)), seed, frames
            ),
            "Subgoal-v0": _measure(
                practising, practising.session.emulator, lambda: practising.expert_actions()[0], seed, frames
            ),
        }
    pace = _grid_pace(rng, seed, 1 + frames // 100)
    ratio = pace / speeds["Navigate-v0"].steps_per_second
    return speeds | {"NavigateGrid-v0": EnvSpeed(round(pace, 1), round(ratio, 1))}


def _measure(env: Any, emulator: Emulator, choose: Callable[[], int], seed: int, frames: int) -> EnvSpeed:
    """Times an environment. Each episode is played twice: to be timed, and to note presses for bare PyBoy."""
    steps, seconds, bare_seconds = 0, 0.0, 0.0
    while frames > 0:
        env.reset(seed=seed + steps)
        actions, over, last = [], False, emulator.frame + frames
        while not over and emulator.frame < last:
            actions.append(choose())
            began = time.process_time()
            over = any(env.step(actions[-1])[2:4])
            seconds += time.process_time() - began
        frames = last - emulator.frame

        env.reset(seed=seed + steps)
        start, held = emulator.save_state(), emulator.held
        presses, ending = _presses(env, emulator, actions), emulator.wram_sha256()
        emulator.load_state(start, emulator.frame, held)
        began = time.process_time()
        for press, render in presses:
            emulator.run(press, render)
        bare_seconds += time.process_time() - began
        if emulator.wram_sha256() != ending:
            raise RuntimeError("bare PyBoy did not repeat an environment's episode")
        steps += len(actions)
    return EnvSpeed(round(steps / seconds, 1), round(bare_seconds / seconds, 3))


def _presses(env: Any, emulator: Emulator, actions: list[int]) -> list[tuple[Press, bool]]:
    """The presses that these actions cause, merged into as few as the buttons and the rendering allow."""
    presses: list[tuple[Press, bool]] = []
    run = emulator.run

    def note(press: Press, render: bool = False) -> None:
        run(press, render)
        if presses and not presses[-1][1] and presses[-1][0].buttons == press.buttons:
            press = press._replace(frames=press.frames + presses.pop()[0].frames)
        presses.append((press, render))

    emulator.run = note
    for action in actions:
        env.step(action)
    del emulator.run
    return presses


def _grid_pace(rng: np.random.Generator, seed: int, steps: int) -> float:
    env = NavigateGridVectorEnv(GRID_ENVS, GRID_POOL)
    env.reset(seed=seed)
    actions = rng.integers(ACTIONS, size=(steps, GRID_ENVS))
    began = time.process_time()
    for row in actions:
        env.step(row)
    return actions.size / (time.process_time() - began)
