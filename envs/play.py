"""Play-v0: the whole game from pixels and buttons, for people who bring their own algorithm."""

from typing import Any, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..bridge.controls import BUTTONS, Press, hold, wait
from ..bridge.nuzlocke.clauses import Clause
from ..bridge.nuzlocke.referee import NuzlockeReferee
from .session import EmulatorSession
from .start_state_cache import StartState
from .wrappers import NuzlockeWrapper

HELD, RELEASED = 8, 16  # frames
DEATH_COST, LOSS_COST = 0.1, 1.0  # under Nuzlocke rules
SCREEN = (144, 160, 3)
_HOLDS, _RELEASE = [*(hold(button, frames=HELD) for button in BUTTONS), wait(HELD)], wait(RELEASED)

Screen: TypeAlias = NDArray[np.uint8]


class PlayEnv(gymnasium.Env[Screen, np.int64]):
    """Play-v0. An episode is a playthrough, from the player's first step.

    Observation
        The screen: 144x160 RGB.
    Actions
        A, B, Select, Start, right, left, up, down, nothing: held for 8 frames, then released for 16.
    Reward
        1 for each milestone, the first time that it is reached.
    End
        Terminated at the milestone `until`. Truncated after `max_steps`.
    Arguments
        Those of `experiments.environments.make_play`.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2.5}  # noqa: RUF012

    def __init__(
        self,
        session: EmulatorSession,
        start: StartState,
        until: str,
        max_steps: int,
        render_mode: str | None = None,
    ) -> None:
        self.session, self._start, self._until, self._max_steps = session, start, until, max_steps
        self.render_mode = render_mode
        self.observation_space = gymnasium.spaces.Box(0, 255, SCREEN, np.uint8)
        self.action_space = gymnasium.spaces.Discrete(len(_HOLDS))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Screen, dict[str, Any]]:
        super().reset(seed=seed)
        self.session.load(self._start)
        self.session.randomize(self.np_random)
        for _ in range(2):  # PyBoy's first picture after a load has traces of the last before it
            self.session.emulator.run(wait(1), render=True)
        self._reached, self._steps = self.session.game.snapshot().milestones, 0
        return self.session.rgb_array(), {"milestones": self._reached}

    def step(self, action: np.int64 | int) -> tuple[Screen, float, bool, bool, dict[str, Any]]:
        session = self.session
        self._run(_HOLDS[action])
        self._run(_RELEASE, render=True)
        new = tuple(name for name in session.game.snapshot().milestones if name not in self._reached)
        self._reached += new
        self._steps += 1
        done = self._until in self._reached
        info = {"milestones": self._reached, "is_success": done}
        return session.rgb_array(), float(len(new)), done, not done and self._steps >= self._max_steps, info

    def _run(self, press: Press, render: bool = False) -> None:
        self.session.emulator.run(press, render)

    def render(self) -> Any:
        return self.session.rgb_array() if self.render_mode else None

    def close(self) -> None:
        self.session.emulator.close()


class NuzlockePlayEnv(PlayEnv):
    """Play-v0 under Nuzlocke rules. Raw buttons cannot be masked, so breaking a rule forfeits the episode.

    Observation
        As in `PlayEnv`. `info` also has `deaths`, `wiped` and `breach`.
    Actions
        As in `PlayEnv`.
    Reward
        As in `PlayEnv`, less 0.1 for each death. A wipe or a breach costs 1, and all who are left in the
        party count as deaths.
    End
        As in `PlayEnv`, and also terminated by a wipe or a breach.
    Arguments
        Those of `experiments.environments.make_play`, with `rules="nuzlocke"`.
    """

    def __init__(self, clauses: frozenset[Clause], *parts: Any) -> None:
        super().__init__(*parts)
        self._clauses = clauses

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Screen, dict[str, Any]]:
        start, session = super().reset(seed=seed), self.session
        referee = NuzlockeReferee(session.game, self._clauses)
        self._refereed, self._deaths = NuzlockeWrapper(session.emulator, session.game, referee), 0
        return start

    def step(self, action: np.int64 | int) -> tuple[Screen, float, bool, bool, dict[str, Any]]:
        screen, reward, done, truncated, info = super().step(action)
        self._refereed.look()
        referee, before = self._refereed.referee, self._deaths
        tally, party = referee.ledger.tally, referee.ledger.roster.in_party()
        lost = referee.lost or bool(tally.breaches)
        self._deaths = len(tally.deaths) + lost * sum(not member.dead for member in party)
        reward -= DEATH_COST * (self._deaths - before) + LOSS_COST * lost
        breach = str(tally.breaches[0].offence) if tally.breaches else None
        info |= {
            "deaths": self._deaths,
            "wiped": referee.lost,
            "breach": breach,
            "is_success": done and not lost,
        }
        return screen, reward, done or lost, truncated and not lost, info

    def _run(self, press: Press, render: bool = False) -> None:
        self._refereed.run(press, render)
