"""A battler: PYTHONPATH=examples tallgrass play --battle my_battler:HardestHit"""

from tallgrass.bridge.creatures import ItemRole, Rulebook
from tallgrass.bridge.mechanics.matchups import mean_damage, usable
from tallgrass.bridge.snapshot import Aim, BattleAction, Fight, Flee, Mode, Snapshot, Switch, UseItem


class HardestHit:
    """Throws a ball at what the subgoal wants caught, and otherwise uses the move that does most damage."""

    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook

    def choose(self, snapshot: Snapshot, aim: Aim) -> BattleAction:
        battle, rulebook = snapshot.battle, self.rulebook
        assert battle is not None
        if snapshot.mode is Mode.REPLACE:
            return Switch(next(place for place, member in enumerate(snapshot.party) if member.hp))
        balls = [item for item in snapshot.bag if rulebook.items[item].role is ItemRole.CAPTURE]
        if balls and battle.catchable and battle.foe.species in aim.catch:
            return UseItem(balls[0])
        if not battle.can_fight:
            return Flee()
        damage = {
            place: mean_damage(battle.mine, battle.foe, move, rulebook) for place, move in usable(battle.mine)
        }
        return Fight(max(damage, key=lambda place: damage[place], default=0))
