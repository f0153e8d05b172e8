"""A simulated battle: the order of each turn, switches, items and fleeing."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

from ..creatures import Badges, Creature, Effect, ItemRole, Volatile
from ..opponents import Tactics
from ..snapshot import Battle, BattleAction, Fight, Flee, Snapshot, Switch, UseItem
from .fighter import Fighter
from .foe import FoePolicy
from .luck import SIZE, TURN_DRAWS, Luck
from .moves import STRUGGLE, MoveResolver, is_doing
from .stats import StatsPool

Result: TypeAlias = Literal["won", "lost", "fled", "caught"]


class BattleStart(NamedTuple):
    """What a player can see of a battle, from which any number of simulations can begin."""

    pool: StatsPool
    party: list[Fighter]
    member: int
    bag: Mapping[str, int]
    foes: list[Fighter]  # the first is out
    tactics: Tactics
    wild: bool
    badges: Badges

    @classmethod
    def of_turn(cls, now: Snapshot, pool: StatsPool) -> "BattleStart":
        """The battle in a snapshot, where it asks for an action."""
        battle = now.battle
        assert battle is not None
        party, foes = benched(now.party, now.badges, pool), benched(battle.reserves, Badges(), pool)
        party[battle.member] = Fighter.of(battle.mine, pool)
        foes.insert(0, Fighter.of(battle.foe, pool))
        return cls(pool, party, battle.member, now.bag, foes, battle.tactics, battle.wild, now.badges)


def benched(creatures: Iterable[Creature], badges: Badges, pool: StatsPool) -> list[Fighter]:
    """Fighters for creatures that are not in battle yet, each with the stats that it will come in with."""
    fighters = [Fighter.of(one, pool) for one in creatures]
    for fighter in fighters:
        fighter.withdraw(badges)
    return fighters


class SimulatedBattle:
    """One battle, from a `BattleStart` on. All of its luck comes from `random`, and none from the game."""

    def __init__(self, start: BattleStart, random: Luck) -> None:
        self.rules, self.wild, self._badges = start.pool.rules, start.wild, start.badges
        self.party, self.bag = [one.fresh_copy(random.new_stretch()) for one in start.party], dict(start.bag)
        self.foe, *self.reserves = [one.fresh_copy(random.new_stretch()) for one in start.foes]
        self.member, self.mine = start.member, self.party[start.member]
        self.foe_policy, self._resolver = FoePolicy(start.tactics, random), MoveResolver(start.pool, random)
        self._draw, self._seek, self._escapes = random.random, random.seek, 0
        self._throws = random.new_stretch()
        self.turns = self.faints = self.switches = 0
        self.used: list[str] = []  # the player's items
        self.result: Result | None = None
        for fighter in self.party:
            if fighter.stats.hindered or fighter.stats.volatiles:
                self._resolver.draw_hidden(fighter, mine=True)
        if self.foe.stats.hindered or self.foe.stats.volatiles:
            self._resolver.draw_hidden(self.foe, mine=False)

    def act(self, action: BattleAction) -> None:
        """Plays on to the player's next choice, or to the end."""
        match action:
            case Fight(place):
                self.attack(place if any(self.mine.pp) else STRUGGLE)
            case Switch(member):
                self.switch(member)
            case UseItem(item, member, move):
                self.use_item(item, member, move)
            case Flee():
                self.flee()

    def attack(self, place: int) -> None:
        mine = self.mine
        self._play_turn(place)
        while mine.locked is not None and mine.hp and not self.result:
            self._play_turn(mine.locked)

    def switch(self, member: int) -> None:
        """Sending out a creature for one that fainted takes no turn."""
        leaving, foe = self.mine, self.foe
        leaving.withdraw(self._badges)
        self.member, self.mine = member, self.party[member]
        self._resolver.enter(self.mine, mine=True)
        if is_doing(foe, Effect.TRAP):
            foe.locked = None
        if Volatile.BOUND in foe.stats.volatiles:
            foe.lose(Volatile.BOUND)
        if leaving.hp:
            self.switches += 1
            self._play_turn(None)

    def use_item(self, name: str, member: int | None = None, move: int | None = None) -> None:
        if self.rules.items[name].role is not ItemRole.CAPTURE:
            self.give(name, self.mine if member is None else self.party[member], move)
        else:
            self._spend(name)
            self._seek((self._throws + len(self.used)) % SIZE)
            if self.wild and self._draw() < self.rules.catch_chance(self.foe.as_creature(), name):
                self.result = "caught"
                self.turns += 1
                return
        self._play_turn(None)

    def give(self, name: str, patient: Fighter, move: int | None = None) -> None:
        """Applies an item, without taking a turn."""
        item = self.rules.items[name]
        self._spend(name)
        if item.role is ItemRole.REVIVE:
            patient.hp = patient.hp or min(patient.max_hp, max(item.amount, patient.max_hp // 2))
        elif not patient.hp:
            return
        if patient.stats.status in item.cures:
            patient.cure()
        if item.role is ItemRole.HEAL:
            patient.heal(item.amount)
        elif item.role is ItemRole.RESTORE_PP:
            place = move or 0
            patient.pp[place] = min(
                patient.stats.creature.moves[place].max_pp, patient.pp[place] + item.amount
            )
        elif item.role is ItemRole.BOOST and item.stat:
            patient.stats = patient.stats.shifted(item.stat, 1)

    def flee(self) -> None:
        mine, theirs = self.mine.stats.speed, self.foe.stats.speed
        odds = mine * 32 // max(1, theirs // 4) + 30 * self._escapes
        self._escapes += 1
        if self.wild and (mine >= theirs or self._draw() * 256 < odds + 1):
            self.result = "fled"
            self.turns += 1
        else:
            self._play_turn(None)

    def as_party(self) -> tuple[Creature, ...]:
        """The party as a game's menu shows it: without what holds only in battle."""
        return tuple([_at_rest(one.as_creature()) for one in self.party])

    def as_battle(self) -> Battle:
        free = Volatile.BOUND not in self.mine.stats.volatiles
        return Battle(
            self.wild,
            self.member,
            self.mine.as_creature(),
            self.foe.as_creature(),
            tuple([one.as_creature() for one in self.reserves]),
            catchable=self.wild,
            can_flee=free,
            can_switch=free,
            tactics=self.foe_policy.tactics,
        )

    def _spend(self, name: str) -> None:
        self.used.append(name)
        if left := self.bag.pop(name) - 1:
            self.bag[name] = left

    def _play_turn(self, place: int | None) -> None:
        """One turn. With None, the player has spent it on something other than a move."""
        mine, foe, resolver = self.mine, self.foe, self._resolver
        self.turns += 1
        seek, luck = self._seek, foe.stretch
        foe.stretch = (luck + TURN_DRAWS) % SIZE
        seek(luck + TURN_DRAWS // 2)
        theirs = foe.locked if foe.locked is not None else self.foe_policy.choose_move(foe, mine)
        if place is None:
            first = True
            if mine.stats.wasting:
                resolver.waste(mine, foe)
        else:
            ours, others = mine.stats, foe.stats
            lead = (place >= 0 and ours.priorities[place]) - (theirs >= 0 and others.priorities[theirs])
            lead = lead or ours.speed - others.speed
            if first := lead > 0 or (lead == 0 and self._draw() < 0.5):
                self._move(place)
        seek(luck)
        if mine.hp and foe.hp and not self.foe_policy.use_item(foe):
            resolver.take_turn(foe, mine, theirs, False)
        if not first and place is not None and mine.hp and foe.hp:
            self._move(place)
        mine.flinched = foe.flinched = False
        if resolver.timers:
            resolver.end_turn(mine, foe)
        if not (mine.hp and foe.hp):
            self._after_faint()

    def _move(self, place: int) -> None:
        mine = self.mine
        self._seek(mine.stretch)
        mine.stretch = (mine.stretch + TURN_DRAWS) % SIZE
        self._resolver.take_turn(mine, self.foe, place, True)

    def _after_faint(self) -> None:
        mine = self.mine
        if not mine.hp:
            self.faints += 1
            mine.cure()
            if not any(one.hp for one in self.party):
                self.result = "lost"
                return
        if self.foe.hp:
            return
        if not self.reserves:
            self.result = "won"
            return
        self.foe = self.foe_policy.send_out(self.reserves, mine)
        self._resolver.enter(self.foe, mine=False)
        if Volatile.BOUND in mine.stats.volatiles:
            mine.lose(Volatile.BOUND)


def _at_rest(creature: Creature) -> Creature:
    one = creature
    return replace(
        Creature(
            one.species, one.level, one.hp, one.max_hp, one.unboosted or one.stats, one.types, one.moves
        ),
        status=one.status,
        held=one.held,
        friendship=one.friendship,
    )
