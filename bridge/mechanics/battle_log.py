"""The record of a battle, as a player who watched it could give it."""

from pydantic import BaseModel

from ..creatures import Status
from ..snapshot import Battle, Snapshot

MOST_DUELS = 24  # the latest are kept
UNKNOWN_MOVE = ""


class Duel(BaseModel):
    """The turns in a row on which one party member faced one foe."""

    member: int
    mine: str  # a species, as is `foe`
    my_level: int
    my_max_hp: int
    foe: str
    foe_level: int
    foe_left: float  # its share of HP at the last turn
    foes_waiting: int  # that had not fainted, beside it
    outsped: bool
    turns: int = 0
    actions: dict[str, int] = {}  # the player's, in words
    damage: dict[str, int] = {}  # HP lost, by the move that the foe had just used
    ailments: dict[Status, int] = {}  # turns with each
    spent_moves: tuple[str, ...] = ()  # those without PP at the last turn


class BattleLog(BaseModel):
    """Who faced whom in one battle, and what did the damage."""

    wild: bool = True
    health_on_entry: float = 1.0  # the party's share of its HP
    duels: list[Duel] = []
    party_hp: tuple[int, ...] = ()  # at the last look

    @property
    def team(self) -> list[str]:
        """The foes that came out, each as its species and level."""
        return list({duel.foes_waiting: f"{duel.foe} {duel.foe_level}" for duel in self.duels}.values())

    def begin_turn(self, now: Snapshot, action: str, healing: int = 0) -> None:
        """Notes a turn on which the player does `action`, which restores up to `healing` HP."""
        battle = now.battle
        assert battle is not None
        if not self.duels:
            self.wild = battle.wild
            self.health_on_entry = sum(one.hp for one in now.party) / sum(one.max_hp for one in now.party)
        self.note_damage(now)
        duel, mine = self._duel(battle), battle.mine
        duel.foe_left = battle.foe.hp / battle.foe.max_hp
        if not mine.hp:
            return  # sending out the next is no turn
        duel.turns += 1
        duel.actions[action] = duel.actions.get(action, 0) + 1
        duel.spent_moves = tuple(move.name for move in mine.moves if not move.pp)
        if mine.status is not Status.NONE:
            duel.ailments[mine.status] = duel.ailments.get(mine.status, 0) + 1
        hp = list(self.party_hp)
        hp[battle.member] = min(mine.max_hp, mine.hp + healing)
        self.party_hp = tuple(hp)

    def note_damage(self, now: Snapshot) -> None:
        """Charges the HP that the party has lost since the last look to the foe's last move."""
        hp = tuple(one.hp for one in now.party)
        lost = sum(max(0, before - after) for before, after in zip(self.party_hp, hp, strict=False))
        if lost and self.duels:
            damage, move = self.duels[-1].damage, now.foe_move or UNKNOWN_MOVE
            damage[move] = damage.get(move, 0) + lost
        self.party_hp = hp

    def _duel(self, battle: Battle) -> Duel:
        mine, foe, last = battle.mine, battle.foe, self.duels[-1] if self.duels else None
        pair = battle.member, foe.species, foe.level, len(battle.reserves)
        if last and pair == (last.member, last.foe, last.foe_level, last.foes_waiting):
            return last
        duel = Duel(
            member=battle.member,
            mine=mine.species,
            my_level=mine.level,
            my_max_hp=mine.max_hp,
            foe=foe.species,
            foe_level=foe.level,
            foe_left=1.0,
            foes_waiting=len(battle.reserves),
            outsped=foe.stats.speed > mine.stats.speed,
        )
        self.duels = [*self.duels, duel][-MOST_DUELS:]
        return duel
