"""The last word of Nuzlocke rules on a subgoal or a battle action, whoever chose it."""

from dataclasses import replace
from typing import Any

from ...bridge.creatures import ItemRole, Rulebook
from ...bridge.mechanics.hunts import habitats
from ...bridge.mechanics.remedies import carried
from ...bridge.nuzlocke.game import NuzlockeGame
from ...bridge.nuzlocke.referee import highest_level
from ...bridge.nuzlocke.team import wanted_species
from ...bridge.snapshot import Aim, BattleAction, Snapshot, Switch, UseItem
from ...bridge.subgoals import Buy, Catch, Subgoal, TalkTo, Train, Use, Withdraw
from ...executor.battle.battlers import Battler, battlers_reason
from ...executor.battle.careful_battler import CarefulBattler


def rule_violation(subgoal: Subgoal, game: NuzlockeGame) -> str | None:
    """Why the rules forbid a subgoal that is otherwise sound."""
    now, rules = game.snapshot(), game.rulebook
    assert now.limits is not None
    cap = now.limits.level_cap
    match subgoal:
        case Use(item=item) | Buy(item=item) if rules.items[item].role is ItemRole.REVIVE:
            return "The dead are not revived."
        case Catch(thing=str(thing)) if game.atlas.things[thing].position.area in now.limits.spent:
            return "The first encounter has been, where that one stands."
        case Catch() if habitats(game.atlas, subgoal) and not habitats(game.atlas, subgoal, now.limits):
            return "The first encounter has been, wherever those live."
        case Train(level=level) if cap and level > cap:
            return f"The level cap is {cap}."
        case TalkTo(thing=thing) if cap and thing in now.limits.leaders:
            leader = game.atlas.things[thing]
            first = next((one for one in now.party if one.hp), None)
            if first is None or first.level > highest_level(leader):
                return f"Nobody above level {highest_level(leader)} may face {leader.name}."
            return None
        case Withdraw() if game.unmasked.snapshot().places_taken >= rules.party_size:
            return "The party is full, with those that may not fight."
        case _:
            return None


def is_forbidden(action: BattleAction, now: Snapshot, rules: Rulebook) -> bool:
    """`now` is a masked snapshot, which shows what is left to choose from."""
    assert now.battle is not None
    match action:
        case Switch(member):
            return not now.party[member].hp
        case UseItem(item) if rules.items[item].role is ItemRole.CAPTURE:
            return not now.battle.catchable
        case UseItem(item, member):
            return item not in now.bag or (member is not None and not now.party[member].hp)
        case _:
            return False


class NuzlockeBattler:
    """Points any battler at the first encounters that the team needs, and replaces a forbidden choice."""

    def __init__(self, battler: Battler, game: NuzlockeGame) -> None:
        self._battler, self._game, self._careful = battler, game, CarefulBattler(game.rulebook)
        self._was_overruled = False

    @property
    def reason(self) -> str:
        if self._was_overruled:
            return f"The battler's choice was against the rules. {self._careful.reason}"
        return battlers_reason(self._battler)

    def choose(self, snapshot: Snapshot, aim: Aim) -> BattleAction:
        battle, rules = snapshot.battle, self._game.rulebook
        assert battle is not None
        species = battle.foe.species
        if battle.catchable and species not in aim.catch and wanted_species([species], snapshot, rules):
            # A ball that no shop sells is kept for a catch that was asked for.
            rare = {one.name for one in carried(snapshot.bag, rules, ItemRole.CAPTURE) if not one.price}
            bag = {name: count for name, count in snapshot.bag.items() if name not in rare}
            snapshot = replace(snapshot, bag=bag) if battle.can_fight else snapshot
            aim = aim._replace(catch=(*aim.catch, species))
        action = self._battler.choose(snapshot, aim)
        self._was_overruled = is_forbidden(action, snapshot, rules)
        if not self._was_overruled:
            return action
        self._game.overrule("battle", f"{action} is against the rules.")
        return self._careful.choose(snapshot, aim)

    def state(self) -> dict[str, Any]:
        return self._battler.state()

    def restore(self, state: dict[str, Any]) -> None:
        self._battler.restore(state)
