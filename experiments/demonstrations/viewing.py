"""Replaying a run frame by frame, to note each step and battle choice. It never reads the run's events."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...bridge.controls import Direction, Press
from ...bridge.game import Game
from ...bridge.geography import Position, ledge
from ...bridge.snapshot import BattleAction, Flee, Mode, Snapshot
from ...envs.battle.scenarios import Result
from ...envs.emulator.checksums import CHECKSUM_EVERY, Drift
from ...executor.pathfinding.interaction_tiles import tile_at
from ...games.cartridge import Cartridge
from ...games.onlooking import Onlooker
from ..replay.verify import checked_presses, emulator_at_start
from ..run.folder import RunFolder

GLANCE = 6  # frames between looks at someone who stands still, or walks without a halt
_ASKING = (Mode.COMMAND, Mode.REPLACE)
_ARROWS = frozenset(direction.button for direction in Direction)
_LEDGES = frozenset(map(ledge, Direction))


class ObservedTurn(NamedTuple):
    asked: Snapshot
    action: BattleAction
    forced: bool


@dataclass
class ObservedBattle:
    frame: int
    turns: list[ObservedTurn] = field(default_factory=list)
    ending: Snapshot | None = None  # where the log ends first, the last time that the game asked
    result: Result | None = None
    last_frame: int = 0


class ObservedStep(NamedTuple):
    frame: int
    before: Snapshot
    direction: Direction
    after: Snapshot


@dataclass(frozen=True)
class Viewing:
    game: Game
    bouts: list[ObservedBattle]
    steps: list[ObservedStep]
    drift: Drift | None  # nothing after its last good frame is kept


def view_run(folder: RunFolder, cartridge: Cartridge, on_frame: Callable[[int], None]) -> Viewing:
    manifest, adapter, drift = folder.read_manifest(), cartridge.adapter, None
    with closing(emulator_at_start(folder, manifest, cartridge.image)) as emulator:
        game = adapter.make_game(cartridge.image, emulator, manifest.settings.seed)
        ringside, wayside = Ringside(game, adapter.make_onlooker(cartridge.image, emulator)), Wayside(game)
        last_mode = Mode.TITLE
        try:
            for buttons, frames in checked_presses(folder, emulator):
                one_frame = Press(buttons, 1)
                for _ in range(frames):
                    emulator.run(one_frame)
                    frame, mode = emulator.frame, game.mode()
                    if not ringside.look(frame, mode, mode is not last_mode):
                        wayside.look(frame, mode, mode is not last_mode, buttons)
                    last_mode = mode
                    if frame % CHECKSUM_EVERY == 0:
                        on_frame(frame)
        except Drift as found:
            drift = found
    end = drift.last_good if drift else emulator.frame
    bouts = [bout for bout in ringside.bouts if bout.last_frame <= end]
    return Viewing(game, bouts, [step for step in wayside.steps if step.frame <= end], drift)


class Ringside:
    def __init__(self, game: Game, onlooker: Onlooker) -> None:
        self._game, self._onlooker = game, onlooker
        self._bout: ObservedBattle | None = None
        self._asked: Snapshot | None = None
        self.bouts: list[ObservedBattle] = []

    def look(self, frame: int, mode: Mode, changed: bool) -> bool:
        """Says whether a battle is on."""
        game, bout = self._game, self._bout
        if not game.in_battle():
            if bout:
                self._take_choice(bout)
                self._conclude(bout, game.snapshot())
                self._bout = None
            return False
        if bout is None:
            bout = self._bout = ObservedBattle(frame)
            self.bouts.append(bout)
        bout.last_frame = frame
        if changed and mode in _ASKING:
            self._take_choice(bout)
            bout.ending = self._asked = game.snapshot()
        # A loss is followed by words, and only then by the healing that would hide it.
        elif changed and self._asked and not any(member.hp for member in game.snapshot().party):
            self._take_choice(bout)
            bout.ending, bout.result = game.snapshot(), "lost"
        self._onlooker.look()
        return True

    def _take_choice(self, bout: ObservedBattle) -> None:
        if self._asked and (action := self._onlooker.choice):
            bout.turns.append(ObservedTurn(self._asked, action, self._onlooker.forced))
        self._asked = None

    @staticmethod
    def _conclude(bout: ObservedBattle, now: Snapshot) -> None:
        if bout.result or not bout.turns:
            return
        first, bout.ending = bout.turns[0].asked, now
        if len(now.party) + len(now.stored) > len(first.party) + len(first.stored):
            bout.result = "caught"
        else:
            bout.result = "fled" if bout.turns[-1].action == Flee() else "won"


class Wayside:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._last: Snapshot | None = None
        self._pressed: set[str] = set()  # since the player came to this tile
        self.steps: list[ObservedStep] = []

    def look(self, frame: int, mode: Mode, changed: bool, buttons: frozenset[str]) -> None:
        self._pressed |= buttons
        walking = mode is Mode.BUSY and not _ARROWS.isdisjoint(buttons)
        if not ((mode is Mode.FREE and changed) or (frame % GLANCE == 0 and (walking or mode is Mode.FREE))):
            return
        last, now = self._last, self._game.snapshot()
        if last and now.position != last.position:
            if self._is_ledge(now.position):
                return  # in mid-hop
            # A scene or a slope also moves the player, who chose nothing then.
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
