"""A creature's mutable state in the simulator."""

from ...bridge.creatures import Creature, KnownMove, Stats, Status

MAX_STAGES = 6


def _scale(stage: int) -> float:
    return (2 + stage) / 2 if stage >= 0 else 2 / (2 - stage)


class Fighter:
    """A creature during a simulated battle: its HP, status, PP and stat stages."""

    def __init__(self, creature: Creature) -> None:
        self._start = self._shown = creature
        self.hp, self.max_hp, self.status = creature.hp, creature.max_hp, creature.status
        self.moves = creature.moves
        self.sleep = 3  # turns, if it is asleep
        self.confusion = 0  # turns
        self.locked: tuple[int, int] | None = None  # a move that goes on by itself, and for how many turns
        self._stages: dict[str, int] = {}
        self._key: object = None

    def withdraw(self) -> None:
        """Clears what does not outlast a switch."""
        self.confusion, self.locked, self._stages = 0, None, {}

    def shift(self, stat: str, stages: int) -> None:
        """Changes a stat stage: a field of `Stats`, `special` (both specials), `aim` or `evasion`."""
        for name in ("special_attack", "special_defense") if stat == "special" else (stat,):
            stage = self._stages.get(name, 0) + stages
            self._stages = self._stages | {name: max(-MAX_STAGES, min(MAX_STAGES, stage))}

    def change_hp(self, amount: int) -> None:
        self.hp = max(0, min(self.max_hp, self.hp + amount))
        if not self.hp:
            self.status = Status.NONE

    def change_pp(self, place: int, amount: int) -> None:
        name, pp, most, _ = self.moves[place]
        self.moves = (
            *self.moves[:place],
            KnownMove(name, min(most, pp + amount), most),
            *self.moves[place + 1 :],
        )

    @property
    def creature(self) -> Creature:
        """An immutable copy of the present state, cached until that changes."""
        if (key := (self.hp, self.status, self.moves, self._stages)) != self._key:
            start, stages, stats = self._start, self._stages, self._stats()
            self._key = key
            self._shown = Creature(
                *(start.species, start.level, self.hp, self.max_hp, stats, start.types, self.moves),
                status=self.status,
                unboosted=None if stats == start.stats else start.stats,
                aim=_scale(stages.get("aim", 0)),
                evasion=_scale(stages.get("evasion", 0)),
            )
        return self._shown

    def _stats(self) -> Stats:
        stats = self._start.stats
        if self._stages:
            scales = (_scale(self._stages.get(name, 0)) for name in Stats._fields)
            stats = Stats(*(max(1, int(stat * scale)) for stat, scale in zip(stats, scales, strict=True)))
        if self.status is Status.PARALYSED:
            return stats._replace(speed=max(1, stats.speed // 4))
        if self.status is Status.BURNED:
            return stats._replace(attack=max(1, stats.attack // 2))
        return stats
