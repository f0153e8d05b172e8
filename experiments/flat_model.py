"""The flat baseline without an executor: a language model presses each button, while the game waits."""

import asyncio
from collections import deque

from ..bridge.controls import BUTTONS
from ..bridge.game import Game
from ..bridge.geography import Position, Tile
from ..bridge.snapshot import Mode, Snapshot
from ..executor.stands import tile_at
from ..planner.base import NoDecision
from ..planner.chat import Query
from ..planner.consultant import Consultant
from ..planner.factory import LEAST_CONTEXT, make_backend
from ..planner.meter import Meter
from .settings import Settings

SIGHT = 4  # tiles each way
REMEMBERED, REPLY_TOKENS = 8, 30
_MARKS = {Tile.WALL: "#", Tile.OBSTACLE: "#", Tile.WATER: "~", Tile.GRASS: ","}
_SCHEMA = {
    "type": "object",
    "properties": {"choice": {"type": "string", "enum": list(BUTTONS)}},
    "required": ["choice"],
}
_SYSTEM = (
    "You play a Game Boy game, one button at a time. Goal: {goal}\n"
    "up, down, left and right walk or move a cursor. a talks to what you face, reads on and confirms. "
    "b backs out. On the map @ is you, P a person or thing, D a door, # a wall and a comma grass. "
    'Reply with JSON: {{"choice": BUTTON}}.'
)


class ModelPresser:
    """A call that fails presses nothing: no other layer steps in."""

    def __init__(
        self, settings: Settings, spec: str, game: Game, meter: Meter, runner: asyncio.Runner
    ) -> None:
        backend = make_backend(spec, LEAST_CONTEXT)
        assert backend is not None
        self._consultant = Consultant(backend, meter, settings.planner_timeout, attempts=1)
        self._seed, self._game, self._runner = settings.seed, game, runner
        self._pressed, self._words = deque[str](maxlen=REMEMBERED), ""

    def choose(self) -> str | None:
        system = {"role": "system", "content": _SYSTEM.format(goal=self._game.story.goal)}
        seed = (self._seed * 1_000_003 + self._consultant.meter.usage.calls) % (1 << 30)
        query = Query((system, {"role": "user", "content": self._picture()}), _SCHEMA, seed, REPLY_TOKENS)
        try:
            button = self._runner.run(self._consultant.consult(query)).choice
        except NoDecision:
            button = None
        self._pressed.append(button or "nothing")
        return button

    def _picture(self) -> str:
        now = self._game.snapshot()
        if speech := self._game.take_speech():
            self._words = speech.text[-300:]
        party = ", ".join(f"{one.species} level {one.level}, {one.hp}/{one.max_hp} HP" for one in now.party)
        lines = [
            f"Party: {party or 'none'}.",
            f"Last words heard: {self._words or 'none'}",
            f"You are in {self._game.atlas.areas[now.position.area].name}, facing {now.facing.button}.",
            self._map(now) if now.mode is Mode.FREE else f"You cannot walk. On the screen: {now.mode}.",
            now.question and f"{now.question.text} ({' or '.join(now.question.choices)})",
            now.battle and f"You fight {now.battle.foe.species}, which has {now.battle.foe.hp} HP.",
            f"Last buttons: {', '.join(self._pressed) or 'none'}.",
        ]
        return "\n".join(filter(None, lines))

    def _map(self, now: Snapshot) -> str:
        here, area = now.position, self._game.atlas.areas[now.position.area]
        marks = {link.cell: "D" for link in area.links} | dict.fromkeys(now.actors.values(), "P")
        marks[here.cell] = "@"
        return "\n".join(
            "".join(
                marks.get((x, y)) or _MARKS.get(Tile(tile_at(area, Position(area.id, x, y))), ".")
                for x in range(here.x - SIGHT, here.x + SIGHT + 1)
            )
            for y in range(here.y - SIGHT, here.y + SIGHT + 1)
        )
