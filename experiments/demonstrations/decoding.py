"""Recovering steps and battle choices from a run's presses, by replaying it frame by frame.

It never reads the run's events, so it works the same whoever played.
"""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...bridge.controls import Direction, Press
from ...bridge.game import Game
from ...bridge.geography import Position, ledge
from ...bridge.simulation.battle import Result
from ...bridge.snapshot import BattleAction, Flee, Mode, Snapshot
from ...envs.emulator.checksums import CHECKSUM_EVERY, Drift
from ...executor.pathfinding.interaction_tiles import tile_at
from ...games.cartridge import Cartridge
from ...games.onlooking import Onlooker
from ..replay.verify import checked_presses, emulator_at_start
from ..run.folder import RunFolder

POLL_FRAMES = 6  # frames between snapshots of a player who stands still, or walks without stopping
_ASKING = (Mode.COMMAND, Mode.REPLACE)
_ARROWS = frozenset(direction.button for direction in Direction)
_LEDGES = frozenset(map(ledge, Direction))


class ObservedTurn(NamedTuple):
    """One battle choice, with the snapshot at which the game asked for it."""

    asked: Snapshot
    action: BattleAction
    forced: bool  # the game skipped its list of moves, as for a sleeping creature


@dataclass
class ObservedBattle:
    """One battle of a run, from `frame` to `last_frame`."""

    frame: int
    turns: list[ObservedTurn] = field(default_factory=list)
    ending: Snapshot | None = None  # if the log ends in mid-battle, the last time that the game asked
    result: Result | None = None
    last_frame: int = 0


class ObservedStep(NamedTuple):
    """One step that the player chose, with the snapshots around it."""

    frame: int
    before: Snapshot
    direction: Direction
    after: Snapshot


@dataclass(frozen=True)
class DecodedRun:
    """All the battles and steps that were recovered from a run."""

    game: Game
    battles: list[ObservedBattle]
    steps: list[ObservedStep]
    drift: Drift | None  # nothing after its last good frame is kept


def decode_run(folder: RunFolder, cartridge: Cartridge, on_frame: Callable[[int], None]) -> DecodedRun:
    """Replays a run, and recovers its battles and steps. `on_frame` is told of the progress."""
    manifest, adapter, drift = folder.read_manifest(), cartridge.adapter, None
    with closing(emulator_at_start(folder, manifest, cartridge.image)) as emulator:
        game = adapter.make_game(cartridge.image, emulator, manifest.settings.seed)
        battle_decoder = BattleDecoder(game, adapter.make_onlooker(cartridge.image, emulator))
        step_decoder, last_mode = StepDecoder(game), Mode.TITLE
        try:
            for buttons, frames in checked_presses(folder, emulator):
                one_frame = Press(buttons, 1)
                for _ in range(frames):
                    emulator.run(one_frame)
                    frame, mode = emulator.frame, game.mode()
                    if not battle_decoder.look(frame, mode, mode is not last_mode):
                        step_decoder.look(frame, mode, mode is not last_mode, buttons)
                    last_mode = mode
                    if frame % CHECKSUM_EVERY == 0:
                        on_frame(frame)
        except Drift as found:
            drift = found
    end = drift.last_good if drift else emulator.frame
    battles = [observed for observed in battle_decoder.battles if observed.last_frame <= end]
    return DecodedRun(game, battles, [step for step in step_decoder.steps if step.frame <= end], drift)


class BattleDecoder:
    """Collects a replay's battles. The adapter's `Onlooker` (action decoder) reads each choice."""

    def __init__(self, game: Game, onlooker: Onlooker) -> None:
        self._game, self._onlooker = game, onlooker
        self._current: ObservedBattle | None = None
        self._asked: Snapshot | None = None
        self.battles: list[ObservedBattle] = []

    def look(self, frame: int, mode: Mode, changed: bool) -> bool:
        """Takes in one frame, and returns whether a battle is on. `changed` is whether the mode is new."""
        game, observed = self._game, self._current
        if not game.in_battle():
            if observed:
                self._take_choice(observed)
                self._conclude(observed, game.snapshot())
                self._current = None
            return False
        if observed is None:
            observed = self._current = ObservedBattle(frame)
            self.battles.append(observed)
        observed.last_frame = frame
        if changed and mode in _ASKING:
            self._take_choice(observed)
            observed.ending = self._asked = game.snapshot()
        # A loss must be seen during its text, before the game heals the party.
        elif changed and self._asked and not any(member.hp for member in game.snapshot().party):
            self._take_choice(observed)
            observed.ending, observed.result = game.snapshot(), "lost"
        self._onlooker.look()
        return True

    def _take_choice(self, observed: ObservedBattle) -> None:
        if self._asked and (action := self._onlooker.choice):
            observed.turns.append(ObservedTurn(self._asked, action, self._onlooker.forced))
        self._asked = None

    @staticmethod
    def _conclude(observed: ObservedBattle, now: Snapshot) -> None:
        if observed.result or not observed.turns:
            return
        first, observed.ending = observed.turns[0].asked, now
        if len(now.party) + len(now.stored) > len(first.party) + len(first.stored):
            observed.result = "caught"
        else:
            observed.result = "fled" if observed.turns[-1].action == Flee() else "won"


class StepDecoder:
    """Collects a replay's steps, by matching changes of position with the arrows that were pressed."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._last: Snapshot | None = None
        self._pressed: set[str] = set()  # since the player came to this tile
        self.steps: list[ObservedStep] = []

    def look(self, frame: int, mode: Mode, changed: bool, buttons: frozenset[str]) -> None:
        """Takes in one frame outside battle. `changed` is whether the mode is new."""
        self._pressed |= buttons
        walking = mode is Mode.BUSY and not _ARROWS.isdisjoint(buttons)
        if not (
            (mode is Mode.FREE and changed) or (frame % POLL_FRAMES == 0 and (walking or mode is Mode.FREE))
        ):
            return
        last, now = self._last, self._game.snapshot()
        if last and now.position != last.position:
            if self._is_ledge(now.position):
                return  # in mid-hop
            # A cutscene or a slope also moves the player, who chose nothing then.
            for way in Direction:
                if way.button in self._pressed:
                    self.steps += self._steps_between(frame, last, way, now)
            self._pressed = set(buttons)
        self._last = now

    def _steps_between(self, frame: int, last: Snapshot, way: Direction, now: Snapshot) -> list[ObservedStep]:
        hop = self._is_ledge(last.position.ahead(way))
        landing = last.position.ahead(way, 1 + hop)
        if now.position == landing:
            return [ObservedStep(frame, last, way, now)]
        if hop and now.position == landing.ahead(way):  # with the arrow held, a hop runs on into a step
            landed = replace(last, position=landing)
            return [ObservedStep(frame, last, way, landed), ObservedStep(frame, landed, way, now)]
        return []

    def _is_ledge(self, position: Position) -> bool:
        return tile_at(self._game.atlas.areas[position.area], position) in _LEDGES
