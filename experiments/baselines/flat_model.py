"""The flat LLM baseline: a language model presses each button, while the game waits."""

import threading
from collections import deque

from ...bridge.controls import BUTTONS
from ...bridge.game import Game
from ...bridge.geography import Position, Tile
from ...bridge.mailbox import wait_for
from ...bridge.snapshot import Mode, Snapshot
from ...executor.pathfinding.interaction_tiles import tile_at
from ...planner.base import NoDecision
from ...planner.llm.backends.base import Request
from ...planner.llm.pool import ModelPool

SIGHT = 4  # tiles each way
REMEMBERED = 8  # buttons
_MARKS = {Tile.WALL: "#", Tile.OBSTACLE: "#", Tile.WATER: "~", Tile.GRASS: ","}
_SCHEMA = {
    "type": "object",
    "properties": {"choice": {"type": "string", "enum": list(BUTTONS)}},
    "required": ["choice"],
    "additionalProperties": False,
}
_SYSTEM = (
    "You play a Game Boy game, one button at a time. Goal: {goal}\n"
    "up, down, left and right walk or move a cursor. a talks to what you face, reads on and confirms. "
    "b backs out. On the map @ is you, P a person or thing, D a door, # a wall and a comma grass. "
    'Reply with JSON: {{"choice": BUTTON}}.'
)


class ModelPresser:
    """A model that picks each button. With a fallback, a call that fails presses nothing."""

    def __init__(self, spec: str, models: ModelPool, game: Game, seed: int, stop: threading.Event) -> None:
        client = models.client(spec)
        assert client is not None
        self._client, self._models, self._game, self._seed, self._stop = client, models, game, seed, stop
        self._pressed, self._words = deque[str](maxlen=REMEMBERED), ""
        self.decisions = {"planner": 0, "fallback": 0}

    def choose(self) -> str | None:
        system = {"role": "system", "content": _SYSTEM.format(goal=self._game.story.goal)}
        seed = (self._seed * 1_000_003 + self._models.tracker.usage.calls) % (1 << 30)
        request = Request((system, {"role": "user", "content": self._observation_text()}), _SCHEMA, seed)
        try:
            reply = wait_for(self._models.choose(self._client, request), self._stop.is_set)
            self.decisions["planner"] += reply is not None
        except NoDecision:
            reply = None
            self.decisions["fallback"] += 1
        self._pressed.append(reply.choice if reply else "nothing")
        return reply and reply.choice

    def _observation_text(self) -> str:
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
