"""The default planner, `explorer`: rules over the list of options, with no model and no route."""

from collections.abc import Sequence
from typing import NamedTuple

from ...bridge.creatures import ItemRole
from ...bridge.facts import beaten
from ...bridge.geography import ThingKind
from ...bridge.mechanics.grinding import opponents, training_areas
from ...bridge.mechanics.party_health import strongest
from ...bridge.outcomes import Cause
from ...bridge.subgoals import Buy, TalkTo, Use
from ..base import Situation
from ..memory.journal import LastTry
from ..options.option import Option, OptionKind
from ..options.trials import nearest_sellers
from .hunches import Hunches
from .scout import GreedyPlanner, worth_retrying
from .upkeep.explorer import Pick
from .upkeep.teaching import worth_teaching


class Provisions(NamedTuple):
    """How many healing items to buy before hard battles, and of what strength."""

    potions: int
    share: float  # of the fighter's HP, that each must restore
    walk: int  # the most steps to a shop
    reason: str


REMATCH = Provisions(5, 0.4, 120, "Potions may turn the rematch.")
GAUNTLET = Provisions(12, 0.7, 400, "There is no healer between the battles ahead.")


class Explorer(GreedyPlanner):
    """The default planner. To its base class it adds teaching moves, training on trainers and buying potions.

    It also prepares for a gauntlet: a row of battles that one loss undoes, which shows as a done deed that is
    open again, or a beaten trainer who is ready again.
    """

    def _upkeep(self, options: Sequence[Option], situation: Situation) -> Pick | None:
        return super()._upkeep(options, situation) or self._lesson(options, situation)

    def _lesson(self, options: Sequence[Option], situation: Situation) -> Pick | None:
        snapshot, rulebook = situation.snapshot, self.briefing.rulebook
        for option in options:
            use = option.subgoal
            if option.kind is OptionKind.TEACH and isinstance(use, Use) and use.member == strongest(snapshot):
                move = rulebook.moves[rulebook.items[use.item].teaches or ""]
                untried = situation.journal.last(use) is None
                if untried and worth_teaching(snapshot.party[strongest(snapshot)], move, rulebook):
                    return Pick(option, f"{move.name} is better than a move that it has.")
        return None

    def _cost(self, option: Option, situation: Situation, hunches: Hunches) -> int:
        if self._undone_by(option, situation):
            return option.steps + self._detour(option, situation)
        return super()._cost(option, situation, hunches)

    def _prepare(self, target: Option, options: Sequence[Option], situation: Situation) -> Pick | None:
        if loss := self._undone_by(target, situation):
            return self._rematch(loss, options, situation) or self._provision(situation, GAUNTLET)
        last = situation.journal.last(target.subgoal)
        pick = super()._prepare(target, options, situation)
        return pick or (
            self._provision(situation, REMATCH) if last and last.cause is Cause.LOST_BATTLE else None
        )

    def _rematch(self, last: LastTry, options: Sequence[Option], situation: Situation) -> Pick | None:
        pick = super()._rematch(last, options, situation)
        if pick and pick.option.kind is OptionKind.TRAIN:
            return self._trainer_to_practise_on(situation) or pick
        return pick

    def _trainer_to_practise_on(self, situation: Situation) -> Pick | None:
        """A trainer who was passed by, and gives experience faster than wild creatures do."""
        now, atlas, rulebook = situation.snapshot, self.briefing.atlas, self.briefing.rulebook
        if not self.briefing.knows_trainer_parties:
            return None
        wild = max(training_areas(now, atlas, rulebook, situation.reach), default=(0.0, ""))[0]
        for pay, trainer in sorted(opponents(now, atlas, rulebook, situation.reach), reverse=True):
            challenge = TalkTo(thing=trainer, until=(beaten(trainer),))
            passed = atlas.things[trainer].position.area in situation.journal.areas_seen
            if pay > wild and passed and situation.journal.last(challenge) is None:
                option = Option(OptionKind.ELSEWHERE, challenge, situation.reach.to_thing(trainer) or 0)
                return Pick(option, "A trainer teaches more than wild creatures do.")
        return None

    def _provision(self, situation: Situation, wanted: Provisions) -> Pick | None:
        """Buys the cheapest potion that restores enough. A loss costs money, so it is better spent."""
        snapshot, rulebook = situation.snapshot, self.briefing.rulebook
        enough = wanted.share * snapshot.party[strongest(snapshot)].max_hp
        potions = [
            one for one in rulebook.items.values() if one.role is ItemRole.HEAL and one.amount >= enough
        ]
        missing = wanted.potions - sum(snapshot.bag.get(item.name, 0) for item in potions)
        known = self.briefing.known_areas(situation.journal.areas_seen)
        sellers = nearest_sellers(self.briefing, situation, known)
        for item in sorted(potions, key=lambda item: item.price):
            if (count := min(missing, snapshot.money // max(item.price, 1))) < 1 or item.name not in sellers:
                continue
            # Left to itself the tree takes the nearest shop, which may be one that was never seen.
            seller = None if self.briefing.knows_story else sellers[item.name][1]
            purchase = Buy(item=item.name, count=snapshot.bag.get(item.name, 0) + count, thing=seller)
            steps = situation.reach.to_subgoal(purchase)
            option = Option(OptionKind.BUY, purchase, steps or 0)
            if steps is not None and steps <= wanted.walk and worth_retrying(option, situation):
                return Pick(option, wanted.reason)
        return None

    def _undone_by(self, option: Option, situation: Situation) -> LastTry | None:
        """The latest loss since this deed was done or this trainer was beaten, if that is open again."""
        journal, subgoal = situation.journal, option.subgoal
        thing = self.briefing.atlas.things[subgoal.thing] if isinstance(subgoal, TalkTo) else None
        unbeaten = (
            thing and thing.kind is ThingKind.TRAINER and beaten(thing.id) not in situation.snapshot.facts
        )
        if not (option.deed or (unbeaten and not self.briefing.knows_story)):
            return None
        last = journal.last(subgoal)
        if last is None or last.cause is not Cause.DONE or last.subgoal != subgoal:
            return None
        losses = [
            one
            for one in journal.attempts.values()
            if one.cause is Cause.LOST_BATTLE and one.turn > last.turn
        ]
        return max(losses, key=lambda loss: loss.turn, default=None)
