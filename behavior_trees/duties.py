"""What the tree does for Nuzlocke rules, whatever the subgoal."""

from ..bridge.controls import Routine
from ..bridge.creatures import Status
from ..bridge.geography import ThingKind
from ..bridge.mechanics.party_health import TIRED, party_health, strongest
from ..bridge.mechanics.remedies import cure_for, potion_for
from ..bridge.nuzlocke.game import Rank
from ..bridge.subgoals import TalkTo, Train
from ..executor.pathfinding.interaction_tiles import beside
from .blackboard import Blackboard
from .travel import travel

LAST_HP = 4  # at which poison will not wait for a healer
LOST_SINCE = 0.1  # vigour: less than this since the subgoal began is no news to the planner
FRESH, TRAINING_ON = 0.9, 0.55  # vigour, at a trainer's door and among wild creatures


def keep_order(context: Blackboard) -> Routine[bool] | None:
    if context.bound is None or (places := context.bound.misplaced()) is None:
        return None
    context.bound.overrule("order", "One that may not fight goes to the back.")
    return context.game.swap(*places)


def stave_off_poison(context: Blackboard) -> Routine[bool] | None:
    if context.bound is None:
        return None
    now, rules = context.bound.unmasked.snapshot(), context.game.rulebook
    for place, (one, rank) in enumerate(zip(now.party, context.bound.ranks(now), strict=False)):
        dying = rank is not Rank.DEAD and one.status is Status.POISONED and 0 < one.hp <= LAST_HP
        if dying and (item := cure_for(one, now.bag, rules) or potion_for(one, now.bag, rules)):
            return context.game.use_item(item.name, place)
    return None


def bury(context: Blackboard) -> Routine[object] | None:
    """The dead go into any storage that the player comes by. One that is full is tried once."""
    if (game := context.bound) is None or context.attempt.failure:
        return None
    now, refused = context.now, context.attempt.journey.refused
    ranks, name = game.ranks(now), f"{now.position.area}/burial"
    if Rank.DEAD not in ranks or name in refused or not now.party:
        return None
    things = game.atlas.areas[now.position.area].things
    if not (stands := beside(game.atlas, (one for one in things if one.kind is ThingKind.STORAGE), now)):
        return None

    def deposit() -> Routine[None]:
        if (yield from game.deposit(stands[now.position][0], ranks.index(Rank.DEAD))):
            game.overrule("burial", "A dead creature goes into storage.")
        else:
            refused.append(name)

    return travel(context, "burial", stands) or deposit()


def needs_new_plan(context: Blackboard) -> bool:
    """The fighter is gone, or so much weaker that the planner should think again about going on."""
    attempt, now, rules = context.attempt, context.now, context.game.rulebook
    start, subgoal = attempt.start, attempt.subgoal
    if context.bound is None or not (start.party and now.party):
        return False
    if now.party[strongest(now)].level < start.party[strongest(start)].level:
        return True
    least = TRAINING_ON if isinstance(subgoal, Train) else TIRED
    if isinstance(subgoal, TalkTo) and (thing := context.game.atlas.things[subgoal.thing]).party:
        least = FRESH if thing.position.area == now.position.area else least
    return party_health(now, rules) < min(least, party_health(start, rules) - LOST_SINCE)
