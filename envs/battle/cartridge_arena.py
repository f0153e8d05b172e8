"""A battle on the emulator, set up by writing the party and the opponent into memory."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...bridge.geography import Specimen
from ...bridge.simulation.battle import Result
from ...bridge.snapshot import BattleAction, Flee, Mode, Snapshot
from ..session import EmulatorSession
from ..start_state_cache import StartState
from .scenarios import Scenario


class CartridgeArena:
    """Battle-v0's `Arena`: the game's own battle engine, started from one emulator state."""

    snapshot: Snapshot
    result: Result | None

    def __init__(self, session: EmulatorSession, state: StartState) -> None:
        self.session, self._state = session, state

    def start(self, scenario: Scenario, rng: Generator) -> None:
        session, foe = self.session, scenario.foes[0]
        session.load(self._state)
        session.stagehand.equip(scenario.party, scenario.bag)
        session.randomize(rng)
        self._owned = _owned(session.game.snapshot())
        session.perform(session.stagehand.start_battle(scenario.trainer or Specimen(foe.species, foe.level)))
        self._advance(fleeing=False)

    def act(self, action: BattleAction) -> None:
        self.session.perform(self.session.game.act(action))
        self._advance(fleeing=isinstance(action, Flee))

    def rgb_array(self) -> NDArray[np.uint8]:
        return self.session.rgb_array()

    def close(self) -> None:
        self.session.emulator.close()

    def _advance(self, fleeing: bool) -> None:
        """Advances the text to the next choice or the battle's end, and updates `snapshot` and `result`."""
        game = self.session.game

        def is_settled(mode: Mode) -> bool:
            if mode in (Mode.COMMAND, Mode.REPLACE) or not game.in_battle():
                return True
            # A loss must be seen during its text, before the game heals the party.
            return not any(member.hp for member in game.snapshot().party)

        if not self.session.advance_until(is_settled):
            raise RuntimeError("the battle asked for no choice, and did not end")
        now = self.snapshot = game.snapshot()
        if now.battle:
            self.result = None
        elif not any(member.hp for member in now.party):
            self.result = "lost"
        elif _owned(now) > self._owned:
            self.result = "caught"
        else:
            self.result = "fled" if fleeing else "won"


def _owned(snapshot: Snapshot) -> int:
    return len(snapshot.party) + len(snapshot.stored)
