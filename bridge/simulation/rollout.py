"""The rollout policy: a fast rule that plays a simulated battle to its end.

It attacks, sets up where a fight is long, heals when the next hit could be fatal, and sends in the member
that suits the foe. Search and forecasts are only as good as this rule is, and only as fast.
"""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from ..creatures import Item, ItemRole, Rulebook, Status, Volatile
from ..mechanics.remedies import carried
from ..snapshot import BattleAction, Fight, Flee, Switch, UseItem
from .battle import SimulatedBattle
from .fighter import Fighter
from .moves import STRUGGLE
from .ranking import MoveRanking, ranking

Goal: TypeAlias = Literal["win", "catch", "flee", "survive"]

MAX_TURNS = 120  # of a rollout; what is undecided by then is a stalemate
AMPLE = 1.5  # times the foe's HP; a member that should take this much suits it
SWITCH_GAIN = 3.0  # how much more of the foe another member must be able to take
TURNS_OF_OTHERS = 3  # that a weakened foe is taken to last once the member has fainted
MOST_STAGES = 3  # that the rule raises a stat by
_NO_ATTACK = STRUGGLE, 0.0
_HELPLESS = (Status.ASLEEP, Status.FROZEN)
_ASLEEP, _FROZEN, _BOUND = Status.ASLEEP, Status.FROZEN, Volatile.BOUND


class RolloutPolicy:
    """Plays battles out with one bag, for one goal.

    With `boosts`, it also uses items that raise stats. Without `switches`, a member stays to the end.
    """

    def __init__(
        self,
        bag: Mapping[str, int],
        rules: Rulebook,
        goal: Goal = "win",
        boosts: bool = False,
        switches: bool = True,
    ) -> None:
        def by_size(*roles: ItemRole) -> list[Item]:
            return sorted(carried(bag, rules, *roles), key=lambda item: (item.amount, item.price))

        self._careful, self._leaves = goal == "survive", goal in ("catch", "flee")
        self._switches = switches
        self._potions, self._revives = by_size(ItemRole.HEAL), by_size(ItemRole.REVIVE)
        self._cures = [item for item in by_size(ItemRole.CURE, ItemRole.HEAL) if item.cures]
        self._boosts = by_size(ItemRole.BOOST) if boosts else []
        self._tonics = by_size(ItemRole.RESTORE_PP)
        self._balls = by_size(ItemRole.CAPTURE)[::-1] if goal == "catch" else []
        self._balls.sort(key=lambda ball: not ball.price)  # one that no shop sells is thrown last

    def play_out(self, battle: SimulatedBattle, turns: int = MAX_TURNS) -> None:
        last, met = battle.turns + turns, battle.foe if battle.turns else None
        while not battle.result and battle.turns < last:
            new_foe, met = battle.foe is not met, battle.foe
            action = self._decide(battle, new_foe)
            if isinstance(action, int):
                battle.attack(action)
            else:
                battle.act(action)

    def choose(self, battle: SimulatedBattle) -> BattleAction:
        action = self._decide(battle, not battle.foe.turns)
        return Fight(max(0, action)) if isinstance(action, int) else action

    def _decide(self, battle: SimulatedBattle, new_foe: bool) -> BattleAction | int:
        """An attack is just its place, to save time."""
        mine, foe = battle.mine, battle.foe
        if not mine.hp:
            return Switch(_best_reserve(battle, 0)[1])
        known = ranking(mine.stats, foe.stats, battle.foe_policy.tactics)
        if self._leaves and (action := self._leave_or_catch(battle, known)) is not None:
            return action
        hp, pp, finisher = foe.hp, mine.pp, None
        for place, least, first in known.finishers:
            if least >= hp and pp[place]:
                if first or mine.hp > known.worst:
                    if not mine.stats.hindered:
                        return place
                    finisher = place
                break
        if battle.bag and (action := self._item(battle, known)):
            return action
        if finisher is not None:
            return finisher
        place, worth = known.ranked[0] if pp else _NO_ATTACK
        if not pp or not pp[place]:
            place, worth = next((one for one in known.ranked if pp[one[0]]), _NO_ATTACK)
        stuck = not worth or mine.stats.status is _FROZEN
        endangered = self._careful and mine.hp <= known.worst
        if (
            (new_foe or stuck or endangered)
            and self._switches
            and (action := _switch(battle, stuck, endangered))
        ):
            return action
        lasts = mine.hp / (known.usual or 0.1) + known.faster
        if (
            known.sacrifice
            and not self._careful
            and _should_sacrifice(battle, *known.sacrifice, lasts * worth)
        ):
            return known.sacrifice[0]
        for setup, payback, lasting in known.setups:
            if lasting:  # it helps against the later foes too, but only while this member stands
                turns = min((hp + sum([one.hp for one in battle.reserves])) / (worth + 0.1), lasts) / 1.5
            else:
                turns = min(hp / (worth + 0.1), lasts + TURNS_OF_OTHERS)
            if turns > payback and pp[setup]:
                return setup
        return place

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

    def _item(self, battle: SimulatedBattle, known: MoveRanking) -> UseItem | None:
        mine, item = battle.mine, None
        margin = 2 if self._careful else 1  # for a critical hit
        if mine.hp <= margin * known.worst + mine.stats.wasting * (mine.max_hp // 8):
            item = self._potion(battle, mine)
            gain = min(item.amount, mine.max_hp - mine.hp) if item else 0
            if gain < max(1.2 * known.usual, mine.max_hp / 6):
                item = None
        if not item and self._cures and mine.stats.status in _HELPLESS:
            item = self._cure(battle, mine)
        if not item and self._boosts and battle.reserves and mine.hp > 2 * known.worst:
            item = self._boost(battle, known)
        if item:
            return UseItem(item.name, battle.member)
        if self._revives and (item := _first_held(self._revives, battle)):
            one_attack = _reach(battle, mine, mine.hp, 0) / max(1.0, mine.hp / (known.usual or 0.1))
            for place, one in enumerate(battle.party):
                if not one.hp and _reach(battle, one, one.max_hp // 2, 0) > 1.5 * one_attack:
                    return UseItem(item.name, place)
        if self._tonics and known.ranked and not mine.pp[best := known.ranked[0][0]]:
            left = max([worth for at, worth in known.ranked if mine.pp[at]], default=0.0)
            if 2 * left < known.ranked[0][1] and (item := _first_held(self._tonics, battle)):
                return UseItem(item.name, battle.member, best)
        return None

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

    def _leave_or_catch(self, battle: SimulatedBattle, known: MoveRanking) -> BattleAction | int | None:
        """The turn for the goals `flee` and `catch`. None if the rule for winning should take it."""
        mine, foe, ball = battle.mine, battle.foe, _first_held(self._balls, battle)
        if ball is None:
            return Flee() if battle.wild and _BOUND not in mine.stats.volatiles else None
        if ball.price and 3 * foe.hp > foe.max_hp and mine.hp > known.worst:
            attacks = mine.stats.against(foe.stats).attacks
            for place, _ in known.ranked:
                one = attacks[place]
                if (
                    one.simple
                    and mine.pp[place]
                    and foe.max_hp < 8 * one.high
                    and max(one.high, one.critical_high) < foe.hp
                ):
                    return place
        return UseItem(ball.name)


def _first_held(items: list[Item], battle: SimulatedBattle) -> Item | None:
    return next((item for item in items if item.name in battle.bag), None)


def _should_sacrifice(battle: SimulatedBattle, place: int, damage: float, otherwise: float) -> bool:
    """Whether the move beats what the member would `otherwise` still do, and others can fight on."""
    mine = battle.mine
    worthwhile = mine.pp[place] > 0 and otherwise < min(battle.foe.hp, damage)
    return worthwhile and any(one.hp and one is not mine for one in battle.party)


def _switch(battle: SimulatedBattle, stuck: bool, endangered: bool) -> Switch | None:
    """A switch to a member that suits the foe far better, though it takes a hit as it comes in."""
    own = _reach(battle, battle.mine, battle.mine.hp, 0)
    if (own > AMPLE and not endangered) or _BOUND in battle.mine.stats.volatiles:
        return None
    reach, place = _best_reserve(battle, 1)
    needed = 1.0 if endangered else max(0.0 if stuck else AMPLE, SWITCH_GAIN * own)
    return Switch(place) if reach > needed else None


def _best_reserve(battle: SimulatedBattle, free_hits: int) -> tuple[float, int]:
    """The reserve that can beat most of the foe after taking `free_hits`: that share, and its place."""
    found = -1.0, battle.member
    for place, one in enumerate(battle.party):
        if one.hp and one is not battle.mine and (reach := _reach(battle, one, one.hp, free_hits)) > found[0]:
            found = reach, place
    return found


def _reach(battle: SimulatedBattle, member: Fighter, hp: int, free_hits: int) -> float:
    """How many times the foe's HP the member should take before it faints, from this much HP."""
    foe, status = battle.foe, member.stats.status
    if status is _FROZEN:
        return 0.0
    known, pp = ranking(member.stats, foe.stats, battle.foe_policy.tactics), member.pp
    turns = hp / (known.usual or 0.1) - free_hits + (0.5 if known.faster else -0.4) - 2 * (status is _ASLEEP)
    for place, worth in known.ranked:
        if pp[place]:
            return (0.0 if turns < 0 else 20.0 if turns > 20 else turns) * min(1.0, worth / foe.hp)
    return 0.0
