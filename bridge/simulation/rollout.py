"""The rollout policy: a fast rule that plays a simulated battle to its end.

It attacks, heals when the next hit could be fatal, and sends in the member that suits the foe. Search and
forecasts are only as good as this rule is, and only as fast.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

from ..creatures import Effect, Item, ItemRole, Rulebook, Status, Volatile
from ..mechanics.remedies import carried
from .battle import SimulatedBattle
from .fighter import Fighter
from .foe import move_chances
from .moves import STRUGGLE
from .stats import Attack, BattleStats

Goal: TypeAlias = Literal["win", "catch", "flee", "survive"]

MAX_TURNS = 120  # of a rollout; what is undecided by then is a stalemate
SLOW_FIGHT = 2.5  # turns to win, from which it pays to put the foe to sleep
SWITCH_GAIN = 2.0  # how much more of the foe another member must be able to beat
MOST_STAGES = 3  # that the rule raises a stat by
# How much of its mean damage a move is worth for each turn that it takes.
_WORTH = {
    Effect.CHARGE: 0.5,
    Effect.VANISH: 0.7,
    Effect.RECHARGE: 0.55,
    Effect.RECOIL: 0.85,
    Effect.RAMPAGE: 0.9,
    Effect.DRAIN: 1.2,
    Effect.TRAP: 2.5,
    Effect.ESCALATE: 2.2,
    Effect.SACRIFICE: 0.0,
}
_FINISHING = (Effect.NONE, Effect.FIRST, Effect.DRAIN, Effect.RECHARGE, Effect.TRAP)
_HELPLESS = (Status.ASLEEP, Status.FROZEN)


class MoveRanking(NamedTuple):
    """What the rule needs to know of one member against one foe."""

    ranked: tuple[tuple[int, float], ...]  # each attack's place and worth, the best first
    finishers: tuple[tuple[int, int, bool], ...]  # place, least damage, whether it strikes before the foe
    sleep: int | None  # the place of a move that would put the foe to sleep
    worst: int  # the foe's hardest likely hit
    usual: float  # and its mean damage in a turn
    faster: bool


def _worth(attack: Attack) -> float:
    return attack.mean * _WORTH.get(attack.move.effect, 1.0)


def ranking(battle: SimulatedBattle, mine: BattleStats, foe: BattleStats) -> MoveRanking:
    matchup = mine.against(foe)
    tactics = battle.foe_policy.tactics
    if matchup.rollout_policy is not None and matchup.rollout_tactics == tactics:
        matchup.rollout_tactics = tactics  # so that the test by identity passes next time
        return matchup.rollout_policy
    attacks, threats, faster = (
        list(enumerate(matchup.attacks)),
        foe.against(mine).attacks,
        mine.speed > foe.speed,
    )
    chances = move_chances(tactics, foe, mine)
    ranked = sorted(((place, _worth(one)) for place, one in attacks), key=lambda entry: -entry[1])
    sure = [
        (place, one, faster or mine.priorities[place] > 0)
        for place, one in attacks
        if one.low and one.hit_chance > 0.8 and one.move.effect in _FINISHING and not one.move.depends_on_hp
    ]
    sure.sort(key=lambda entry: (not entry[2], -round(entry[1].hit_chance, 1), -entry[1].move.pp))
    lullabies = [(one.hit_chance, at) for at, one in attacks if one.move.effect is Effect.SLEEP]
    chance, sleep = max(lullabies, default=(0.0, None))
    likely = [one for one, share in zip(threats, chances, strict=True) if share and one.hit_chance > 0.35]
    hits = (
        (one.critical_high if one.critical_chance > 0.3 else one.high) * one.move.hits[0] for one in likely
    )
    matchup.rollout_tactics = tactics
    matchup.rollout_policy = found = MoveRanking(
        tuple(ranked),
        tuple((place, one.low * min(one.move.hits), first) for place, one, first in sure),
        sleep if chance > 0.5 else None,
        max(hits, default=0),
        sum(one.mean * share for one, share in zip(threats, chances, strict=True)),
        faster,
    )
    return found


class RolloutPolicy:
    """Plays battles out with one bag, for one goal. With `boosts`, it also uses items that raise stats."""

    def __init__(
        self, bag: Mapping[str, int], rules: Rulebook, goal: Goal = "win", boosts: bool = False
    ) -> None:
        def by_size(*roles: ItemRole) -> list[Item]:
            return sorted(carried(bag, rules, *roles), key=lambda item: (item.amount, item.price))

        self._goal, self._rules = goal, rules
        self._potions, self._revives = by_size(ItemRole.HEAL), by_size(ItemRole.REVIVE)
        self._cures = [item for item in by_size(ItemRole.CURE, ItemRole.HEAL) if item.cures]
        self._boosts = by_size(ItemRole.BOOST) if boosts else []
        self._tonics = by_size(ItemRole.RESTORE_PP)
        self._balls = by_size(ItemRole.CAPTURE)[::-1] if goal == "catch" else []
        self._balls.sort(key=lambda ball: not ball.price)  # one that no shop sells is thrown last

    def play_out(self, battle: SimulatedBattle) -> None:
        last, met = battle.turns + MAX_TURNS, battle.foe
        while not battle.result and battle.turns < last:
            mine, foe = battle.mine, battle.foe
            if not mine.hp:
                battle.switch(self.best_member(battle, 0)[1])
                met = foe
                continue
            matchup = mine.stats.matchups.get(foe.stats)
            known = (
                matchup and matchup.rollout_tactics is battle.foe_policy.tactics and matchup.rollout_policy
            )
            known = known or ranking(battle, mine.stats, foe.stats)
            if self._goal in ("catch", "flee") and self._leave_or_catch(battle, known):
                continue
            hp, pp, place = foe.hp, mine.pp, None
            for at, least, first in known.finishers:
                if least >= hp and pp[at]:
                    place = at if first or mine.hp > known.worst else None
                    break
            if place is not None and not mine.stats.hindered:
                battle.attack(place)
            elif not self._tend(battle, known, new_foe=foe is not met):
                battle.attack(self._attack(battle, known) if place is None else place)
            met = foe

    def best_member(self, battle: SimulatedBattle, free_hits: int) -> tuple[float, int]:
        """The reserve that can beat most of the foe after taking `free_hits`: that share, and its place."""
        found = -1.0, battle.member
        for place, one in enumerate(battle.party):
            if one.hp and one is not battle.mine and (reach := _reach(battle, one, free_hits)) > found[0]:
                found = reach, place
        return found

    def recover(self, battle: SimulatedBattle, fighters: list[int]) -> None:
        """Gives medicine after a battle, to the members in these places."""
        for place in fighters:
            one = battle.party[place]
            if not one.hp and (item := _first_held(self._revives, battle)):
                battle.give(item.name, one)
            while 0 < one.hp < 0.7 * one.max_hp and (item := self._potion(battle, one)):
                battle.give(item.name, one)
            if one.hp and (item := self._cure(battle, one)):
                battle.give(item.name, one)

    def _attack(self, battle: SimulatedBattle, known: MoveRanking) -> int:
        pp = battle.mine.pp
        for place, worth in known.ranked:
            if pp[place]:
                sleep = known.sleep
                return (
                    sleep if sleep is not None and pp[sleep] and battle.foe.hp > SLOW_FIGHT * worth else place
                )
        return STRUGGLE

    def _tend(self, battle: SimulatedBattle, known: MoveRanking, new_foe: bool) -> bool:
        """Spends the turn on an item or a switch, if one is called for."""
        mine = battle.mine
        if battle.bag and self._use_item(battle, known):
            return True
        stuck = mine.stats.status is Status.FROZEN or not any(mine.pp[at] and w for at, w in known.ranked)
        endangered = self._goal == "survive" and mine.hp <= known.worst
        if not (new_foe or stuck or endangered) or Volatile.BOUND in mine.stats.volatiles:
            return False
        own = _reach(battle, mine, 0)
        if own > 1.5 and not endangered:
            return False
        reach, place = self.best_member(battle, 1)
        if reach > (1.0 if endangered else max(0.0 if stuck else 0.7, SWITCH_GAIN * own)):
            battle.switch(place)
            return True
        return False

    def _use_item(self, battle: SimulatedBattle, known: MoveRanking) -> bool:
        mine, item = battle.mine, None
        margin = 2 if self._goal == "survive" else 1  # for a critical hit
        if mine.hp <= margin * known.worst + mine.stats.wasting * (mine.max_hp // 8):
            item = self._potion(battle, mine)
            if item and min(item.amount, mine.max_hp - mine.hp) < max(1.2 * known.usual, mine.max_hp / 6):
                item = None
        if not item and mine.stats.status in _HELPLESS:
            item = self._cure(battle, mine)
        if not item and self._boosts and battle.reserves and mine.hp > 2 * known.worst:
            item = self._boost(battle, known)
        if item:
            battle.use_item(item.name)
        elif self._tonics and known.ranked and not mine.pp[best := known.ranked[0][0]]:
            left = max([worth for at, worth in known.ranked if mine.pp[at]], default=0.0)
            if 2 * left < known.ranked[0][1] and (item := _first_held(self._tonics, battle)):
                battle.use_item(item.name, None, best)
        return item is not None

    def _potion(self, battle: SimulatedBattle, patient: Fighter) -> Item | None:
        """The smallest that restores most of the missing HP, or else the largest."""
        found, wanted = None, 0.8 * (patient.max_hp - patient.hp)
        for item in self._potions:
            if item.name in battle.bag:
                found = item
                if item.amount >= wanted:
                    break
        return found

    def _cure(self, battle: SimulatedBattle, patient: Fighter) -> Item | None:
        status = patient.stats.status
        return next((item for item in self._cures if status in item.cures and item.name in battle.bag), None)

    def _boost(self, battle: SimulatedBattle, known: MoveRanking) -> Item | None:
        """An item for the stat of the best attack, or for speed if a foe is faster."""
        stats = battle.mine.stats
        attack, _, _, special, *_ = stats.creature.stages
        if known.ranked and stats.moves[known.ranked[0][0]].special:
            wanted = "special" if special < MOST_STAGES else ""
        else:
            wanted = "attack" if attack < MOST_STAGES else ""
        outrun = stats.creature.stages[2] < 2 and any(
            one.stats.speed >= stats.speed for one in battle.reserves
        )
        for item in self._boosts:
            stat = item.stat or ""
            if item.name in battle.bag and (
                outrun if stat == "speed" else wanted and stat.startswith(wanted)
            ):
                return item
        return None

    def _leave_or_catch(self, battle: SimulatedBattle, known: MoveRanking) -> bool:
        """Takes the turn for the goals `flee` and `catch`. False if the rule for winning should."""
        mine, foe, ball = battle.mine, battle.foe, _first_held(self._balls, battle)
        if ball is None:
            if not battle.wild or Volatile.BOUND in mine.stats.volatiles:
                return False
            battle.flee()
            return True
        if 3 * foe.hp > foe.max_hp and mine.hp > known.worst:
            attacks = mine.stats.against(foe.stats).attacks
            for place, _ in known.ranked:
                one = attacks[place]
                if one.plain and mine.pp[place] and foe.max_hp < 8 * one.high and one.critical_high < foe.hp:
                    battle.attack(place)
                    return True
        battle.use_item(ball.name)
        return True


def _first_held(items: list[Item], battle: SimulatedBattle) -> Item | None:
    return next((item for item in items if item.name in battle.bag), None)


def _reach(battle: SimulatedBattle, member: Fighter, free_hits: int) -> float:
    """How many times the foe's HP the member should take before it faints."""
    foe = battle.foe
    if member.stats.status is Status.FROZEN:
        return 0.0
    known, pp = ranking(battle, member.stats, foe.stats), member.pp
    turns = member.hp / (known.usual or 0.1) - free_hits + (0.5 if known.faster else -0.4)
    if member.stats.status is Status.ASLEEP:
        turns -= 2
    for place, worth in known.ranked:
        if pp[place]:
            return (0.0 if turns < 0 else 20.0 if turns > 20 else turns) * min(1.0, worth / foe.hp)
    return 0.0
