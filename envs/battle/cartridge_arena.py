"""A battle on the emulator, set up by writing the party and the opponent into memory."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...bridge.geography import Specimen
from ...bridge.snapshot import BattleAction, Flee, Mode, Snapshot
from ..session import EmulatorSession
from ..start_state_cache import StartState
from .scenarios import Result, Scenario


class CartridgeArena:
    """An `Arena`."""

    snapshot: Snapshot
    result: Result | None

    def __init__(self, stage: EmulatorSession, state: StartState) -> None:
        self.stage, self._state = stage, state

    def start(self, scenario: Scenario, rng: Generator) -> None:
        stage, foe = self.stage, scenario.foes[0]
        stage.load(self._state)
        stage.hand.equip(scenario.party, scenario.bag)
        stage.shuffle_luck(rng)
        self._owned = _owned(stage.game.snapshot())
        stage.perform(stage.hand.start_battle(scenario.trainer or Specimen(foe.species, foe.level)))
        self._go_on(fleeing=False)

    def act(self, action: BattleAction) -> None:
        self.stage.perform(self.stage.game.act(action))
        self._go_on(fleeing=isinstance(action, Flee))

    def picture(self) -> NDArray[np.uint8]:
        return self.stage.picture()

    def close(self) -> None:
        self.stage.emulator.close()

    def _go_on(self, fleeing: bool) -> None:
        game = self.stage.game

        def is_settled(mode: Mode) -> bool:
            if mode in (Mode.COMMAND, Mode.REPLACE) or not game.in_battle():
                return True
            # A loss is followed by words, and only then by the healing that would hide it.
            return not any(member.hp for member in game.snapshot().party)

        if not self.stage.read_on(is_settled):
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
