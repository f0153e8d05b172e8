"""`--battle rules`: the rule-based battler, and the baseline for learned ones."""

from dataclasses import replace
from typing import NamedTuple

from ...bridge.creatures import Creature, Effect, ItemRole, Rulebook, Status
from ...bridge.mechanics.matchups import (
    HOPELESS,
    expected_damage,
    fewest_turns,
    turns_to_win,
    typical_foe_damage,
    usable,
    worst_foe_damage,
)
from ...bridge.mechanics.remedies import carried, cure_for, emptiest_attack, potion_for
from ...bridge.snapshot import Aim, Battle, BattleAction, Fight, Flee, Mode, Snapshot, Switch, UseItem
from ..memoryless import Memoryless
from .goal_battler import TEDIOUS

SURE = 1.15  # turns to win: as good as a one-hit knockout
BOOST, MAX_BOOST = 0.5, 2.4  # of a stat: what an item adds, and where adding stops
OUTCLASSED = 1.5  # the ratio of levels at which a member counts as much stronger


class TurnAnalysis(NamedTuple):
    """What the rules know about this turn."""

    snapshot: Snapshot
    battle: Battle
    aim: Aim
    turns: float  # to beat this foe
    worst: int  # the foe's damage in a turn, at worst
    usual: float  # and on average

    @property
    def finishing(self) -> bool:
        """Whether the active creature should knock the foe out before the foe moves."""
        mine, foe = self.battle.mine, self.battle.foe
        return self.turns <= SURE and mine.stats.speed > foe.stats.speed and mine.status is Status.NONE


class RuleBattler(Memoryless):
    """A battler with a fixed list of rules, which uses the game's own damage formula.

    The first rule that applies decides: catch, flee, revive, heal, cure, relieve, boost, and else attack.
    """

    def __init__(self, rulebook: Rulebook) -> None:
        self._rules, self.reason = rulebook, ""

    def choose(self, snapshot: Snapshot, aim: Aim) -> BattleAction:
        battle = snapshot.battle
        assert battle is not None
        if snapshot.mode is Mode.REPLACE:
            self.reason = "Rule: send the member with the best matchup."
            standing = [place for place, one in enumerate(snapshot.party) if one.hp]
            return Switch(
                max(standing, key=lambda place: self._matchup_score(snapshot.party[place], battle.foe))
            )
        turn = self._assess(snapshot, aim)
        for rule, reason in (
            (self._catch, "Rule: weaken and catch a creature that is wanted."),
            (self._flee, "Rule: flee from a wild creature that is not worth fighting."),
            (self._revive, "Rule: get a much stronger member into the battle."),
            (self._heal, "Rule: heal, since the next attack could be fatal."),
            (self._cure, "Rule: cure a condition that hinders the fight."),
            (self._relieve, "Rule: this member cannot hurt the foe."),
            (self._boost, "Rule: raise a stat, since that saves more HP than the turn costs."),
        ):
            if (action := rule(turn)) is not None:
                self.reason = reason
                return action
        self.reason = "Rule: put a dangerous foe to sleep, or else win in the fewest turns."
        return self._attack(turn)

    def _assess(self, snapshot: Snapshot, aim: Aim) -> TurnAnalysis:
        battle, rules = snapshot.battle, self._rules
        assert battle is not None
        mine, foe = battle.mine, battle.foe
        harm = worst_foe_damage(foe, mine, rules), typical_foe_damage(foe, mine, rules)
        return TurnAnalysis(snapshot, battle, aim, fewest_turns(mine, foe, rules), *harm)

    def _matchup_score(self, member: Creature, foe: Creature) -> float:
        """How much of the foe this member is expected to defeat before it faints."""
        lasts = member.hp / max(1.0, typical_foe_damage(foe, member, self._rules))
        return min(lasts, HOPELESS) / fewest_turns(member, foe, self._rules)

    def _catch(self, turn: TurnAnalysis) -> BattleAction | None:
        """Weakens a wanted wild creature without knocking it out, and throws a ball."""
        battle, rules = turn.battle, self._rules
        balls = carried(turn.snapshot.bag, rules, ItemRole.CAPTURE)
        if not (battle.catchable and battle.foe.species in turn.aim.catch and balls):
            return None
        if battle.can_fight and battle.mine.hp <= turn.worst:
            return self._heal(turn) or (Flee() if battle.can_flee else None)
        chances = {ball.name: rules.catch_chance(battle.foe, ball.name) for ball in balls}
        # A ball that cannot fail is kept for when nothing else has much hope.
        ordinary = {ball: chance for ball, chance in chances.items() if 0.1 < chance < 1} or chances
        ball = max(ordinary, key=ordinary.__getitem__)
        if battle.can_fight and chances[ball] < 0.6 and battle.foe.hp > battle.foe.max_hp / 3:
            hits = [
                (rules.damage(battle.mine, battle.foe, move), place, move)
                for place, move in usable(battle.mine)
            ]
            gentle = [
                (hit.high, place)
                for hit, place, move in hits
                if battle.foe.max_hp / 8 < hit.high and max(hit.high, hit.critical_high) < battle.foe.hp
                if rules.moves[move].effect in (Effect.NONE, Effect.FIRST, Effect.DRAIN)
            ]
            if gentle:
                return Fight(max(gentle)[1])
        return UseItem(ball)

    def _flee(self, turn: TurnAnalysis) -> BattleAction | None:
        """Runs from a wild creature that is not wanted, or that would take too long or win."""
        battle = turn.battle
        if not (battle.wild and battle.can_flee):
            return None
        if not battle.can_fight or turn.turns >= HOPELESS:
            return Flee()
        if turn.aim.fight:
            if turn.aim.skip_slow_fights and turn.turns > TEDIOUS:
                return Flee()
            losing = (
                not turn.finishing
                and expected_damage(battle.mine, [battle.foe], self._rules) + turn.worst > battle.mine.hp
            )
            return Flee() if losing and not potion_for(battle.mine, turn.snapshot.bag, self._rules) else None
        # Running from a faster foe often fails, so one that falls quickly is fought.
        slower = battle.mine.stats.speed < battle.foe.stats.speed
        return None if slower and turn.turns <= 2 and battle.mine.hp > 3 * turn.worst else Flee()

    def _revive(self, turn: TurnAnalysis) -> BattleAction | None:
        """When a much stronger member is on the bench: revives it, heals it or sends it in."""
        party, mine = turn.snapshot.party, turn.battle.mine
        best = max(range(len(party)), key=lambda place: party[place].level)
        if party[best].level < OUTCLASSED * mine.level or turn.finishing:
            return None
        if party[best].hp and party[best].status is Status.FROZEN:
            return None  # it would only be called back again
        if party[best].hp:
            potion = potion_for(party[best], turn.snapshot.bag, self._rules)
            if potion and party[best].hp < 0.6 * party[best].max_hp:
                return UseItem(potion.name, best)
            quicker = fewest_turns(party[best], turn.battle.foe, self._rules) < turn.turns
            return Switch(best) if quicker and turn.battle.can_switch else None
        revives = carried(turn.snapshot.bag, self._rules, ItemRole.REVIVE)
        return UseItem(max(revives, key=lambda item: item.amount).name, best) if revives else None

    def _heal(self, turn: TurnAnalysis) -> BattleAction | None:
        """Uses a potion if the next attack could be fatal, and it heals more than a usual attack takes."""
        mine = turn.battle.mine
        if any(one.level >= OUTCLASSED * mine.level for one in turn.snapshot.party):
            return None  # potions would only draw out a lost fight
        wasting = mine.max_hp / 12 if mine.status in (Status.POISONED, Status.BURNED) else 0
        # A faster foe strikes before the next chance to heal is used, a slower one after.
        if mine.hp > 1.15 * turn.worst + wasting or turn.finishing:
            return None
        potion = potion_for(mine, turn.snapshot.bag, self._rules)
        if potion and min(potion.amount, mine.max_hp - mine.hp) > max(1.2 * turn.usual, mine.max_hp / 6):
            return UseItem(potion.name, turn.battle.member)
        return None

    def _cure(self, turn: TurnAnalysis) -> BattleAction | None:
        """Cures sleep and freezing, and paralysis and burns if the battle will be long."""
        battle = turn.battle
        helpless = battle.mine.status in (Status.ASLEEP, Status.FROZEN)
        slowed = battle.mine.status in (Status.PARALYSED, Status.BURNED) and len(battle.reserves) >= 2
        cure = cure_for(battle.mine, turn.snapshot.bag, self._rules)
        if (
            cure
            and battle.mine.hp > turn.worst * (not cure.amount)
            and (helpless or (slowed and turn.turns > SURE))
        ):
            return UseItem(cure.name, battle.member)
        return None

    def _relieve(self, turn: TurnAnalysis) -> BattleAction | None:
        """When the active creature cannot hurt the foe: restores PP, or switches."""
        battle, party, rules = turn.battle, turn.snapshot.party, self._rules
        frozen = battle.mine.status is Status.FROZEN
        refilled = replace(battle.mine, moves=tuple(move._replace(pp=1) for move in battle.mine.moves))
        tonics = carried(turn.snapshot.bag, rules, ItemRole.RESTORE_PP)
        if tonics and not frozen and turn.turns > 3 * fewest_turns(refilled, battle.foe, rules):
            spent = [(place, move.name) for place, move in enumerate(battle.mine.moves) if not move.pp]
            best = min(spent, key=lambda one: turns_to_win(refilled, battle.foe, one[1], rules), default=None)
            return UseItem(
                tonics[0].name, battle.member, best[0] if best else emptiest_attack(battle.mine, rules)
            )
        if (turn.turns < HOPELESS and not frozen) or not battle.can_switch:
            return None
        able = [
            place
            for place, one in enumerate(party)
            if place != battle.member and one.hp and one.status is not Status.FROZEN
            if fewest_turns(one, battle.foe, rules) < HOPELESS
        ]
        return (
            Switch(max(able, key=lambda place: self._matchup_score(party[place], battle.foe)))
            if able
            else None
        )

    def _boost(self, turn: TurnAnalysis) -> BattleAction | None:
        """Uses a stat-raising item if it saves more HP over the battle than its turn costs."""
        battle, rules = turn.battle, self._rules
        mine, foes = battle.mine, (battle.foe, *battle.reserves)
        boosts = carried(turn.snapshot.bag, rules, ItemRole.BOOST)
        if (
            not boosts
            or mine.hp <= 2 * turn.worst
            or (before := expected_damage(mine, foes, rules)) < 0.7 * mine.max_hp
        ):
            return None
        plain, gains = mine.unboosted or mine.stats, []
        for item in boosts:
            raised = {
                field: now + int(BOOST * getattr(plain, field))
                for field, now in mine.stats._asdict().items()
                if field.startswith(item.stat or "-") and now < MAX_BOOST * getattr(plain, field)
            }
            boosted = replace(mine, stats=mine.stats._replace(**raised), unboosted=plain)
            gains.append((before - expected_damage(boosted, foes, rules), item.name))
        gain, item = max(gains, default=(0.0, ""))
        return UseItem(item) if gain > turn.usual + 0.1 * mine.max_hp else None

    def _attack(self, turn: TurnAnalysis) -> BattleAction:
        """Puts a dangerous foe to sleep, or else picks the move that wins in the fewest turns."""
        mine, foe, rules = turn.battle.mine, turn.battle.foe, self._rules
        moves = usable(mine)
        if turn.turns > 3 and turn.usual > mine.max_hp / 8:
            for place, move in moves:
                if (
                    rules.moves[move].effect is Effect.SLEEP
                    and rules.damage(mine, foe, move).hit_chance > 0.5
                ):
                    return Fight(place)

        def cost(option: tuple[int, str]) -> float:
            place, move = option
            effect = rules.moves[move].effect
            turns = turns_to_win(mine, foe, move, rules)
            first = effect is Effect.FIRST and turns <= SURE and mine.stats.speed <= foe.stats.speed
            # Between moves that are as quick, spend the one with PP to spare.
            return turns - 0.5 * first + 0.4 / mine.moves[place].pp + HOPELESS * (effect is Effect.SACRIFICE)

        return Fight(min(moves, key=cost)[0] if moves else 0)
