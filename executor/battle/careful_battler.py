"""The rule-based battler for Nuzlocke rules, under which a faint is permanent."""

from collections.abc import Iterator
from dataclasses import replace

from ...bridge.creatures import Creature, Effect, Status
from ...bridge.mechanics.matchups import usable
from ...bridge.mechanics.remedies import cure_for, potion_for
from ...bridge.mechanics.risk import faint_probability, fleeing_faint_probability, max_turn_damage
from ...bridge.snapshot import Aim, Battle, BattleAction, Fight, Flee, Mode, Snapshot, Switch, UseItem
from .rule_battler import RuleBattler, TurnAnalysis

SAFE = 0.002  # a chance to faint that is ignored
NEEDED = 0.1  # one that is accepted, against a wild creature that was sought out or bars the way
WIPE = 3.0  # what losing the run costs, where the strongest creature is worth 1
SWITCH_GAIN = 0.6  # a switch must cut the risk to this share, so that two members do not take turns
CATCHING_MARGIN = 2  # worst-case turns that a creature must be able to survive, to go on throwing


class CarefulBattler(RuleBattler):
    """A risk-averse `RuleBattler`. Where a faint is possible, it takes the action of least expected loss."""

    def choose(self, snapshot: Snapshot, aim: Aim) -> BattleAction:
        battle, rules = snapshot.battle, self._rules
        assert battle is not None
        self.reason = "Rule: take the action that is least likely to lose a member."
        if snapshot.mode is Mode.REPLACE:
            return Switch(min(self._switches(snapshot, battle, idle=0))[-1])
        worst = max_turn_damage(battle.foe, battle.mine, rules)
        turn = self._assess(snapshot, aim)._replace(worst=worst)
        if not battle.can_fight:
            return self._catch(turn) or Flee()
        if battle.mine.hp > CATCHING_MARGIN * worst and (throw := self._catch(turn)):
            return throw
        danger = faint_probability(battle.mine, [battle.foe], rules)
        self.reason += f" Fighting on, this one faints with a chance of {danger:.0%}."
        if battle.wild and battle.can_flee and self._should_flee(turn, danger):
            return Flee()
        rescue = self._rescue(turn, danger) if danger > SAFE else None
        spare_turn = battle.mine.hp > CATCHING_MARGIN * worst
        aid = (self._cure(turn) or self._relieve(turn) or self._boost(turn)) if spare_turn else None
        return rescue or aid or self._strike(turn, danger)

    def _should_flee(self, turn: TurnAnalysis, danger: float) -> bool:
        if turn.aim.fight and not turn.aim.skip_slow_fights and danger < NEEDED:
            return False
        risk = fleeing_faint_probability(turn.battle.mine, turn.battle.foe, self._rules)
        if risk > SAFE:
            return risk < danger and not self._rescue(turn, risk)
        return danger > SAFE or self._flee(turn) is not None

    def _rescue(self, turn: TurnAnalysis, danger: float) -> BattleAction | None:
        """A medicine or a switch that lowers the risk, if there is one.

        Medicine is put off while the creature is sure to get another turn, as the foe may faint first.
        """
        battle, now = turn.battle, turn.snapshot
        options: list[tuple[float, BattleAction]] = [
            (self._risk(now, battle.member, left), action)
            for left, action in self._treatments(turn)
            if left < danger
        ]
        staying = self._risk(now, battle.member, danger)
        if not options and battle.mine.hp > turn.worst and potion_for(battle.mine, now.bag, self._rules):
            return None
        switches = self._switches(now, battle, idle=1) if battle.can_switch else ()
        risk, _, member = min(switches, default=(staying, 0, 0))
        if risk + SAFE < SWITCH_GAIN * min([staying, *(risk for risk, _ in options)]):
            return Switch(member)
        return min(options, key=lambda option: option[0])[1] if options else None

    def _treatments(self, turn: TurnAnalysis) -> Iterator[tuple[float, BattleAction]]:
        """Each medicine that is due, after the chance to faint that it would leave."""
        battle, bag, rules = turn.battle, turn.snapshot.bag, self._rules
        mine, missing = battle.mine, battle.mine.max_hp - battle.mine.hp
        for item in filter(None, (potion_for(mine, bag, rules), cure_for(mine, bag, rules))):
            cures = mine.status in item.cures
            # A small potion cannot make up for lost ground, so it is taken as soon as none of it is wasted.
            due = mine.hp <= turn.worst + turn.usual * (item.amount <= missing)
            if due or (cures and not item.amount):
                status = Status.NONE if cures else mine.status
                treated = replace(mine, hp=mine.hp + min(item.amount, missing), status=status)
                yield (
                    faint_probability(treated, [battle.foe], rules, idle=1),
                    UseItem(item.name, battle.member),
                )

    def _switches(self, now: Snapshot, battle: Battle, idle: int) -> Iterator[tuple[float, int, int]]:
        """(risk, -level, index) for each member that could come in and give the foe `idle` free turns."""
        for place, member in enumerate(now.party):
            if member.hp and place != battle.member:
                danger = faint_probability(member, [battle.foe], self._rules, idle=idle)
                yield self._risk(now, place, danger), -member.level, place

    def _risk(self, now: Snapshot, place: int, danger: float) -> float:
        """The expected loss from this chance to faint: the creature, and the risk to its replacement."""
        assert now.battle is not None
        top, foes = max(one.level for one in now.party if one.hp), [now.battle.foe]

        def worth(member: Creature) -> float:
            return 0.1 + 0.9 * (member.level / top) ** 3

        others = (one for at, one in enumerate(now.party) if one.hp and at != place)
        after = min(
            (faint_probability(one, foes, self._rules) * (worth(one) + WIPE) for one in others), default=WIPE
        )
        return danger * (worth(now.party[place]) + after)

    def _strike(self, turn: TurnAnalysis, danger: float) -> BattleAction:
        """The quickest attack, unless another is clearly safer. Recoil is only taken with HP to spare."""
        mine, foe, rules = turn.battle.mine, turn.battle.foe, self._rules
        usual = self._attack(turn)
        if danger <= SAFE and mine.hp > turn.worst + foe.hp / 2:
            return usual

        def cost(option: tuple[int, str]) -> float:
            place, move = option
            recoil = rules.damage(mine, foe, move).critical_high // 4 + 1
            hurt = replace(mine, hp=max(0, mine.hp - recoil * (rules.moves[move].effect is Effect.RECOIL)))
            return faint_probability(hurt, [foe], rules, move) - SAFE * (Fight(place) == usual)

        return Fight(min(usable(mine), key=cost, default=(0, ""))[0])
