"""A simulated battle: the order of each turn, switches, items and fleeing."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

from ..creatures import NO_COUNTERS, Badges, Creature, Effect, Item, ItemRole, RareEffect, Volatile
from ..opponents import Tactics
from ..snapshot import Battle, BattleAction, Fight, Flee, Snapshot, Switch, UseItem
from .field import Field
from .fighter import Fighter
from .foe import FoePolicy
from .luck import SIZE, TURN_DRAWS, Luck
from .moves import STRUGGLE, MoveResolver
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
        self.foe_policy, self._field = FoePolicy(start.tactics, random), Field(start.pool, random, start.wild)
        self._resolver = MoveResolver(start.pool, random, self._field)
        self._draw, self._seek, self._escapes = random.random, random.seek, 0
        self._throws = random.new_stretch()
        self._drifts = start.pool.mechanics.stats_drift
        self.turns = self.faints = self.switches = 0
        self.used: list[str] = []  # the player's items
        self.result: Result | None = None
        for fighter in (*self.party, self.foe):
            if fighter.stats.hindered or fighter.stats.volatiles or fighter.seen is not NO_COUNTERS:
                self._field.resume(fighter, mine=fighter is not self.foe)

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
        """In the middle of a trap or a bide, the games ask at each turn, and any move goes on with it."""
        mine = self.mine
        self._play_turn(place if mine.locked is None else mine.locked)
        while mine.locked is not None and mine.hp and not self.result and not _asks(mine):
            self._play_turn(mine.locked)

    def switch(self, member: int) -> None:
        """Sending out a creature for one that fainted takes no turn."""
        leaving, foe = self.mine, self.foe
        if not leaving.hp:
            self._bring_in(member)
            self._end_turn()
            return
        self.switches += 1
        if foe.is_doing(Effect.TRAP):
            foe.locked = None
        chosen = None
        pursues = RareEffect.PURSUIT in [move.rare for move in foe.stats.moves]
        if foe.locked is None and (pursues or self.foe_policy.tactics.decides_first):
            chosen = self.foe_policy.choose_move(foe, leaving)
            if chosen >= 0 and foe.stats.moves[chosen].rare is RareEffect.PURSUIT:
                self._resolver.pursue(foe, leaving, chosen)
                self.faints += not leaving.hp
                foe.flinched = True  # it has had its move
        self._bring_in(member)
        self._play_turn(None, chosen)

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
        item, ailing = self.rules.items[name], patient.stats.status
        self._spend(name)
        unhurt = item.role is ItemRole.CURE or patient.hp == patient.max_hp
        self._apply(item, patient, move)
        if self._drifts and unhurt and patient.stats.status is not ailing:
            patient.stats = patient.stats.unboosted()
        if self._drifts and patient is not self.mine:
            patient.withdraw(self._badges)

    def _apply(self, item: Item, patient: Fighter, move: int | None = None) -> None:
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
            self._resolver.effects.shift(
                patient, self.mine if patient is self.foe else self.foe, item.stat, 1, True
            )
        elif item.volatile:
            patient.gain(item.volatile)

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
            tactics=replace(self.foe_policy.tactics, items=self.foe_policy.items),
        )

    def _spend(self, name: str) -> None:
        self.used.append(name)
        if left := self.bag.pop(name) - 1:
            self.bag[name] = left

    def _play_turn(self, place: int | None, theirs: int | None = None) -> None:
        """One turn. With no `place`, the player has spent it on something other than a move."""
        mine, foe, resolver, policy = self.mine, self.foe, self._resolver, self.foe_policy
        self.turns += 1
        seek, luck = self._seek, foe.stretch
        foe.stretch = (luck + TURN_DRAWS) % SIZE
        seek(luck + TURN_DRAWS // 2)
        if theirs is None:
            theirs = foe.locked if foe.locked is not None else policy.choose_move(foe, mine)
        if policy.acts_first and foe.locked is None and self._trainer_acts():
            foe, theirs = self.foe, None
        if place is None:
            first = True
            if mine.stats.wasting:
                self._field.waste(mine, foe)
        else:
            ours, others, lead = mine.stats, foe.stats, 1
            if theirs is not None:
                lead = (place >= 0 and ours.priorities[place]) - (theirs >= 0 and others.priorities[theirs])
            if not lead and (ours.quick or others.quick):
                lead = (self._draw() < ours.quick) - (self._draw() < others.quick)
            lead = lead or ours.speed - others.speed
            if first := lead > 0 or (lead == 0 and self._draw() < 0.5):
                self._move(place)
        if mine.hp and foe.hp:
            seek(luck)
            if theirs is None or (policy.acts_in_turn and self._trainer_acts()):
                foe = self.foe
                self._field.waste(foe, mine)
            else:
                resolver.take_turn(foe, mine, theirs, False)
            if not first and place is not None and mine.hp and foe.hp:
                self._move(place)
        mine.flinched = foe.flinched = False
        if not (mine.hp and foe.hp) or self._field.active or mine.stats.lingering or foe.stats.lingering:
            self._end_turn()

    def _move(self, place: int) -> None:
        mine = self.mine
        self._seek(mine.stretch)
        mine.stretch = (mine.stretch + TURN_DRAWS) % SIZE
        self._resolver.take_turn(mine, self.foe, place, True)

    def _trainer_acts(self) -> bool:
        """Whether the foe's trainer spends this turn on an item or a switch."""
        match self.foe_policy.choose_action(self.foe, self.reserves):
            case None:
                return False
            case str(item):
                self._apply(self.rules.items[item], self.foe)
            case coming:
                self._exchange_foe(coming)
        return True

    def _end_turn(self) -> None:
        """The games replace whoever has fainted first, so the rest may wait for the player's `switch`."""
        field = self._field
        if field.leaving is not None:
            self._leave()
        if not (self.mine.hp and self.foe.hp):
            self._after_faint()
        mine, foe = self.mine, self.foe
        if (field.active or mine.stats.lingering or foe.stats.lingering) and mine.hp and not self.result:
            field.end_turn(mine, foe)
            if not (mine.hp and foe.hp):
                self._after_faint()

    def _leave(self) -> None:
        """After a move that ends a wild battle, or drags another creature out."""
        (effect, by_player), self._field.leaving = self._field.leaving or (None, False), None
        others = [place for place, one in enumerate(self.party) if one.hp and one is not self.mine]
        if self.wild:
            self.result = "fled"
        elif effect is not RareEffect.DRAG or not (self.mine.hp and self.foe.hp):
            return
        elif by_player and self.reserves:
            self._exchange_foe(self.reserves[int(self._draw() * len(self.reserves))])
        elif not by_player and others:
            self._bring_in(others[int(self._draw() * len(others))])

    def _after_faint(self) -> None:
        mine = self.mine
        if not mine.hp:
            self.faints += 1
            mine.cure()
            if not any(one.hp for one in self.party):
                self.result = "lost"
                return
        while not self.foe.hp:
            if not self.reserves:
                self.result = "won"
                return
            self._exchange_foe(self.foe_policy.choose_next(self.reserves, mine))

    def _bring_in(self, member: int) -> None:
        self.mine.withdraw(self._badges)
        self.member, self.mine = member, self.party[member]
        self._field.enter(self.mine, self.foe, mine=True)

    def _exchange_foe(self, coming: Fighter) -> None:
        self.reserves.remove(coming)
        if self.foe.hp:
            self.foe.withdraw(Badges())
            self.reserves.insert(0, self.foe)
        self.foe = coming
        self.foe_policy.refill()
        self._field.enter(coming, self.mine, mine=False)


def _asks(fighter: Fighter) -> bool:
    move = fighter.ongoing
    return move is not None and (move.effect is Effect.TRAP or move.rare is RareEffect.BIDE)


def _at_rest(creature: Creature) -> Creature:
    one = creature
    return replace(
        Creature(
            one.species, one.level, one.hp, one.max_hp, one.unboosted or one.stats, one.types, one.moves
        ),
        status=one.status,
        held=one.held,
        friendship=one.friendship,
        genes=one.genes,
    )
