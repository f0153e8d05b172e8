"""A battle without an emulator, under any `Rulebook`. It is a model of the genre, not of one game."""

from random import Random

from numpy.random import Generator

from ...bridge.creatures import Effect, ItemRole, Status
from ...bridge.geography import Position
from ...bridge.mechanics.matchups import mean_damage
from ...bridge.snapshot import Battle, BattleAction, Fight, Flee, Mode, Snapshot, Switch, UseItem
from .fighter import Fighter
from .move_resolver import MoveResolver
from .scenarios import Result, Scenario

GREEDY_RATES = (0.0, 0.0, 0.0, 0.3, 0.7)  # how often a trainer picks its best move; sampled per battle
_NOWHERE = Position("", 0, 0)
_AILING = (Effect.SLEEP, Effect.PARALYSE, Effect.POISON)


class BattleSimulator:
    """BattleSim-v0's `Arena`. It orders each turn and handles switches, items and fleeing."""

    snapshot: Snapshot
    result: Result | None

    def start(self, scenario: Scenario, rng: Generator) -> None:
        self._random, self._rules = Random(int(rng.integers(1 << 62))), scenario.rules
        self._resolver = MoveResolver(self._rules, self._random)
        self._party, self._foes = list(map(Fighter, scenario.party)), list(map(Fighter, scenario.foes))
        self._bag, self._wild = dict(scenario.bag), scenario.trainer is None
        self._member = next(place for place, member in enumerate(self._party) if member.hp)
        self._greedy_rate = 0.0 if self._wild else self._random.choice(GREEDY_RATES)
        self._escapes, self.result = 0, None
        self._update_snapshot()

    def act(self, action: BattleAction) -> None:
        mine = self._party[self._member]
        match action:
            case Switch(member):
                mine.withdraw()
                self._member = member
                if self._foes[0].locked and self._effect(self._foes[0].locked[0]) is Effect.TRAP:
                    self._foes[0].locked = None
            case UseItem():
                self._use(action)
            case Flee():
                self._flee()
        if mine.hp and not self.result:  # sending one out for another that fainted takes no turn
            self._play_turn(action.move if isinstance(action, Fight) else None)
        while not self.result and (mine := self._party[self._member]).hp and mine.locked:
            self._play_turn(mine.locked[0])
        self._update_snapshot()

    def rgb_array(self) -> None:
        return None

    def close(self) -> None:
        pass

    def _effect(self, place: int | None) -> Effect:
        return self._resolver.effect(self._foes[0], place)

    def _play_turn(self, move: int | None) -> None:
        mine, foe, resolver = self._party[self._member], self._foes[0], self._resolver
        turns: list[tuple[Fighter, Fighter, int | None]] = [(foe, mine, self._foe_move(foe, mine))]
        if move is not None:
            able = mine.locked or any(known.pp for known in mine.moves)
            turns.append((mine, foe, move if able else None))
            turns.sort(
                key=lambda turn: (
                    resolver.effect(turn[0], turn[2]) is not Effect.FIRST,
                    -turn[0].creature.stats.speed,
                    self._random.random(),
                )
            )
        for user, target, place in turns:
            if user.hp and target.hp:
                resolver.take_turn(user, target, place, spend=user is mine)
        if not foe.hp:
            self._foes.pop(0)
        if not any(member.hp for member in self._party):
            self.result = "lost"
        elif not self._foes:
            self.result = "won"

    def _foe_move(self, foe: Fighter, mine: Fighter) -> int:
        if foe.locked:
            return foe.locked[0]
        places = range(len(foe.moves))
        if self._random.random() < self._greedy_rate:
            return max(
                places,
                key=lambda at: mean_damage(foe.creature, mine.creature, foe.moves[at].name, self._rules),
            )
        if not self._wild and mine.status is not Status.NONE:
            places = [place for place in places if self._effect(place) not in _AILING] or places
        return self._random.choice(places)

    def _use(self, action: UseItem) -> None:
        item = self._rules.items[action.item]
        patient = self._party[self._member if action.member is None else action.member]
        self._bag = {name: left for name, count in self._bag.items() if (left := count - (name == item.name))}
        if patient.status in item.cures:
            patient.status = Status.NONE
        match item.role:
            case ItemRole.HEAL:
                patient.change_hp(item.amount)
            case ItemRole.REVIVE:
                patient.change_hp(max(item.amount, patient.max_hp // 2))
            case ItemRole.RESTORE_PP:
                patient.change_pp(action.move or 0, item.amount)
            case ItemRole.BOOST if item.stat:
                patient.shift(item.stat, 1)
            case ItemRole.CAPTURE if self._wild:
                if self._random.random() < self._rules.catch_chance(self._foes[0].creature, item.name):
                    self.result = "caught"

    def _flee(self) -> None:
        pace = self._party[self._member].creature.stats.speed / self._foes[0].creature.stats.speed
        if self._wild and (pace >= 1 or self._random.random() < pace / 2 + self._escapes / 8):
            self.result = "fled"
        self._escapes += 1

    def _update_snapshot(self) -> None:
        party = tuple(member.creature for member in self._party)
        mode, battle = Mode.FREE, None
        if not self.result:
            mine, (foe, *reserves) = party[self._member], (foe.creature for foe in self._foes)
            mode = Mode.COMMAND if mine.hp else Mode.REPLACE
            battle = Battle(self._wild, self._member, mine, foe, tuple(reserves), catchable=self._wild)
        self.snapshot = Snapshot(mode, _NOWHERE, party=party, bag=self._bag, battle=battle)
